"""Probes a filter that the PostgreSQL extension bloomfilter has built."""

from pg_bloomfilter._core import Filter

__all__ = ["Filter", "open_filter"]


def open_filter(data: bytes | bytearray | memoryview) -> Filter:
    """Opens the bytes of f::bytea, or raises ValueError if they are not a whole filter."""
    return Filter(data)
