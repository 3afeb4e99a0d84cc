"""duckdb_peer.py SCRATCH_FILE: the protocol that `against` describes, through a Parquet file."""
import sys
from pathlib import Path

import duckdb

# DuckDB 1.5.1 writes these filters, but ignores the first and misses its own keys in the second.
UNREAD = ("uuid", "bytea")

FILE = Path(sys.argv[1])
database = duckdb.connect(config={"autoinstall_known_extensions": False})


def literal(sql_type, written):
    if sql_type == "text":
        return f"decode(unhex('{written[1:]}'))"
    if sql_type == "bytea":
        return f"unhex('{written[1:]}')"
    return f"'{written}'::{sql_type}"


def write_file(sql_type, keys, rate=0.01):
    """Returns the file, and the place of its filter.  Only a dictionary gets one."""
    values = ",".join(f"({literal(sql_type, key)})" for key in keys)
    database.execute(
        f"COPY (SELECT key FROM (VALUES {values}) v (key), range(20)) TO '{FILE}' "
        f"(DICTIONARY_SIZE_LIMIT 100000, BLOOM_FILTER_FALSE_POSITIVE_RATIO {rate})"
    )
    [(offset, length)] = database.sql(
        f"SELECT bloom_filter_offset, bloom_filter_length FROM parquet_metadata('{FILE}')"
    ).fetchall()
    return bytearray(FILE.read_bytes()), slice(offset, offset + length)


def write_file_with(sql_type, keys, given):
    """Finds a rate at which DuckDB's filter is as long as the given one, and swaps them."""
    for exponent in range(1, 40):
        content, place = write_file(sql_type, keys, 0.5**exponent)
        if place.stop - place.start == len(given):
            content[place] = given
            FILE.write_bytes(content)
            return
    raise ValueError(f"no filter of {len(given)} bytes")


def might_contain(sql_type, key):
    query = f"SELECT bloom_filter_excludes FROM parquet_bloom_probe('{FILE}', 'key', {literal(sql_type, key)})"
    return not database.sql(query).fetchone()[0]


for line in sys.stdin:
    number, sql_type, start, adds, probes = line.rstrip("\n").split("\t")
    probes = probes.split(",")
    if start == "new":
        content, place = write_file(sql_type, adds.split(","))
        after = content[place]
        header = len(after) % 32
        before = after[:header] + bytes(len(after) - header)
    else:
        before = after = bytes.fromhex(start)
        write_file_with(sql_type, probes[-300:], after)
    answers = "-" if sql_type in UNREAD else "".join(str(int(might_contain(sql_type, key))) for key in probes)
    print(number, before.hex(), after.hex(), answers, sep="\t")
