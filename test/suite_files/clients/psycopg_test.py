"""The README's queries with bound parameters, from psycopg 3."""

import datetime
import decimal
import ipaddress
import uuid

import psycopg


def check(name, got, expected):
    print(f"ok - psycopg: {name}" if got == expected else f"not ok - psycopg: {name}: {got!r}")


def value(query, *parameters, binary=False):
    return connection.execute(query, parameters, binary=binary).fetchone()[0]


KEYS = {
    "text": ("grüß", "other"),
    "bigint": (7, 2**40),
    "numeric": (decimal.Decimal("7.50"), decimal.Decimal(10**30)),
    "float8": (0.1, 0.2),
    "uuid": (uuid.UUID(int=1), uuid.UUID(int=2)),
    "bytea": (b"\x00 ", b"\x00"),
    "boolean": (True, False),
    "date": (datetime.date(2024, 2, 3), datetime.date(2024, 3, 2)),
    "timestamp": (datetime.datetime(2024, 2, 3, 4, 5), datetime.datetime(2024, 2, 3)),
    "timestamptz": tuple(datetime.datetime(2024, 2, day, tzinfo=datetime.timezone.utc) for day in (3, 4)),
    "interval": (datetime.timedelta(days=-1, seconds=5), datetime.timedelta(days=1)),
    "inet": (ipaddress.ip_address("10.0.0.1"), ipaddress.ip_address("10.0.0.2")),
}

with psycopg.connect(autocommit=True) as connection:
    for sql_type, (key, other) in KEYS.items():
        connection.execute(f"CREATE TEMP TABLE taken AS SELECT bloom_agg(%s::{sql_type}, %s) AS f", (key, 1e-9))
        for mark in ("%s", "%t", "%b"):
            answers = [
                value(f"SELECT f @> {mark} FROM taken", key),
                value(f"SELECT {mark} <@ f FROM taken", other),
                value(f"SELECT f && {mark} FROM taken", [other, key]),
                value(f"SELECT bloom_might_contain_each(f, {mark}) FROM taken", [key, None, other], binary=True),
                value(f"SELECT bloom_add_all(f, {mark}) @> {mark} FROM taken", [other], other),
            ]
            check(f"{sql_type} as {mark}", answers, [True, False, True, [True, None, False], True])
        connection.execute("DROP TABLE taken")

    create = "SELECT bloom_create(%s, %s, %s) + %s"
    binary = value(create, 0.01, 1000, "blocked", "alice", binary=True)
    text = value(create, 0.01, 1000, "blocked", "alice")
    check("a binary result is the bytes of the text", "\\x" + binary.hex(), text)
    check("a filter can be a parameter", value("SELECT %s::bloom @> %s AND %s::bloom @> %s", binary, "alice", text, "alice"), True)
    check("None is a NULL key", value("SELECT bloom_create() @> %s", None), None)
    check("an empty list matches nothing", value("SELECT bloom_create() && %s", []), False)
