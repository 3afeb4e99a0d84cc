from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from typing import TypeAlias, final
from uuid import UUID

_Field: TypeAlias = (
    str | int | bytes | bytearray | memoryview | UUID | IPv4Address | IPv6Address | IPv4Network | IPv6Network
)
_Key: TypeAlias = _Field | tuple[_Field | None, ...]

@final
class Filter:
    def __new__(cls, data: bytes | bytearray | memoryview, /) -> Filter: ...
    @property
    def kind(self) -> str: ...
    @property
    def key_type(self) -> str | None: ...
    def __contains__(self, key: _Key, /) -> bool: ...
    def might_contain_each(self, keys: Iterable[_Key], /) -> list[bool]: ...
