"""python_test.py CASES: the installed Python package, against SQL."""

import ipaddress
import json
import re
import subprocess
import sys
from uuid import UUID

from pg_bloomfilter import open_filter


def check(passed, name):
    print(f"{'ok' if passed else 'not ok'} - {name}")


def from_hex(text):
    return bytes.fromhex(text[2:])


def bytes_of(expression):
    return from_hex(subprocess.check_output(["psql", "-XAtc", f"SELECT {expression}"], text=True).strip())


def refuses(action, error, cause, name):
    try:
        action()
        check(False, f"Python refuses {name}")
    except error as raised:
        check(re.search(cause, str(raised)), f"Python refuses {name}")


def packed_if_host(key):
    address = ipaddress.ip_interface(key)
    return address.packed if address.network.num_addresses == 1 else key


def row(fields):
    number, text, uuid, address = fields
    return (number and int(number), text, uuid and UUID(uuid), address)


# The ways to write a key of each type, which are used in turn.
FORMS = {
    "text": [str],
    "integer": [int, str, lambda key: f" {key}\n"],
    "uuid": [UUID, str.upper, lambda key: UUID(key).bytes],
    "inet": [ipaddress.ip_interface, str, packed_if_host],
    "bytea": [from_hex, lambda key: memoryview(from_hex(key)), lambda key: bytearray(from_hex(key))],
    "(integer, text, uuid, inet)": [tuple, row],
}

compared = 0
with open(sys.argv[1], encoding="utf-8") as cases:
    for case in map(json.loads, re.split(r"\n(?=\{)", cases.read().strip())):
        forms = FORMS[case["type"]]
        keys = [forms[i % len(forms)](key) for i, key in enumerate(case["keys"])]
        for stored in case["filters"]:
            bloom = open_filter(from_hex(stored["bytes"]))
            wanted = [answer == "1" for answer in stored["answers"]]
            check(
                (bloom.kind, bloom.key_type) == (stored["kind"], case["type"])
                and [key in bloom for key in keys] == wanted == bloom.might_contain_each(iter(keys)),
                f"Python answers as SQL does for {case['type']} keys: {stored['kind']}, layers: {stored['layers']}",
            )
            compared += 1
check(compared == 9 * len(FORMS), "Python was given every filter")

data = bytearray(bytes_of("bloom_create() + 'alice'::text"))
refuses(lambda: open_filter(data[:-1]), ValueError, "shorter than its layers", "a filter that is cut short")
refuses(lambda: open_filter("\\x42"), TypeError, "not from a str", "a string for bytes")
texts = open_filter(data)
data[:] = bytes(len(data))
check("alice" in texts and "bob" not in texts, "a Python filter does not depend on a buffer that can change")
check(texts.might_contain_each([]) == [], "no keys get no answers")
refuses(lambda: texts.might_contain_each("alice"), TypeError, "not one key", "one key for many")
refuses(lambda: texts.might_contain_each(["a"] * 2000 + [7]), TypeError, "^7 is not", "a late key of the wrong type")

for expression, wrong_keys in {
    "'a'::text": [7, None, b"a", ("a",), UUID(int=0)],
    "7": [True, 7.0, 2**63, "7.5", "", b"7"],
    "inet '10.0.0.1'": ["10.0.0", "10.0.0.1/33", "10.0.0.1/", 167772161, b"abc"],
    "ROW(7, 'a'::text)": [(7,), (7, "a", 1), ("a", 7), [7, "a"], 7],
}.items():
    bloom = open_filter(bytes_of(f"bloom_create() + {expression}"))
    for wrong in wrong_keys:
        refuses(lambda: wrong in bloom, TypeError, "is not a key of type", f"{wrong!r} for {bloom.key_type}")

empty = open_filter(bytes_of("bloom_create()"))
check(empty.key_type is None and empty.might_contain_each(["a", 1, (2, 3)]) == [False] * 3, "an empty Python filter holds no key")
