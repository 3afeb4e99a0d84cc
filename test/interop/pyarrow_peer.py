"""pyarrow_peer.py SCRATCH_FILE COUNT

Writes a Parquet file for each type of column, with its extremes and COUNT random values.  Prints a line of CSV
for each: the row of the manual that the file's own schema leads to, the values, some others, and the filter.
"""
import csv
import json
import random
import struct
import sys
import uuid
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

FILE = Path(sys.argv[1])
COUNT = int(sys.argv[2])
EPOCH = datetime(1970, 1, 1)
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
output = csv.writer(sys.stdout, lineterminator="\n")
random.seed(1)


def manual_row(column):
    logical = json.loads(column.logical_type.to_json())
    kind, physical = logical["Type"], column.physical_type
    if physical in ("INT32", "INT64") and kind in ("Int", "None"):
        bits = "64" if physical == "INT64" else "8, 16 or 32"
        name = f"Signed INT of {bits} bits, or none" if logical.get("isSigned", True) else f"Unsigned INT of {bits} bits"
    elif kind in ("Time", "Timestamp"):
        name = f"{kind.upper()} in {logical['timeUnit']}"
        if name == "TIMESTAMP in microseconds" and logical["isAdjustedToUTC"]:
            name += ", adjusted to UTC"
    elif kind in ("String", "JSON"):
        name = "STRING, ENUM or JSON"
    elif kind == "None" and physical.endswith("BYTE_ARRAY"):
        return "None, or any other", "BYTE_ARRAY or FIXED_LEN_BYTE_ARRAY"
    else:
        name = "None" if kind == "None" else kind.upper()
    return name, physical


def sql_array(texts):
    return "{" + ",".join('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' for text in texts) + "}"


def sample(name, arrow_type, sql_type, extremes, draw, as_sql=str, as_arrow=lambda value: value, row=None, **options):
    present = [*extremes, *(draw() for _ in range(COUNT))]
    absent = [value for value in (draw() for _ in range(COUNT + 3)) if value not in present]
    pq.write_table(pa.table({"v": pa.array(map(as_arrow, present), arrow_type)}), FILE,
                   bloom_filter_options={"v": {"ndv": len(present), "fpp": 0.001}}, **options)
    file = pq.ParquetFile(FILE)
    column, chunk = file.schema.column(0), file.metadata.row_group(0).column(0)
    written = FILE.read_bytes()[chunk.bloom_filter_offset:][:chunk.bloom_filter_length]
    output.writerow([name, *(row or (*manual_row(column), column.scale)), column.length, sql_type,
                     sql_array(map(as_sql, present)), sql_array(map(as_sql, absent)), written.hex()])


def between(low, high):
    return lambda: random.randint(low, high)


def integers():
    for bits in (8, 16, 32, 64):
        half = 2 ** (bits - 1)
        sample(f"int{bits}", getattr(pa, f"int{bits}")(), "bigint", [0, -1, -half, half - 1], between(-half, half - 1))
        sample(f"uint{bits}", getattr(pa, f"uint{bits}")(), "numeric" if bits == 64 else "bigint",
               [0, half - 1, half, 2 * half - 1], between(0, 2 * half - 1))


def floats():
    for bits, code, infinity, sql_type in ((16, "e", 0x7C00, "real"), (32, "f", 0x7F8 << 20, "real"),
                                           (64, "d", 0x7FF << 52, "float8")):
        sign = 1 << bits - 1

        def from_bits(word):
            return struct.unpack("<" + code, word.to_bytes(bits // 8, "little"))[0]

        sample(f"float{bits}", getattr(pa, f"float{bits}")(), sql_type,
               list(map(from_bits, [sign, 1, infinity - 1, infinity, sign | infinity])),
               lambda: from_bits(random.randint(1, infinity) | random.choice([0, sign])))


def decimals():
    def values(precision, scale):
        most = 10**precision - 1
        extremes = [n for n in (0, -1, 128, -128, -129, most, -most) if abs(n) <= most]
        return extremes, lambda: random.randint(-most, most) >> random.randrange(most.bit_length()), \
            lambda n: f"{n}e-{scale}"

    def decimal(precision, scale, suffix="", **options):
        arrow_type = (pa.decimal128 if precision <= 38 else pa.decimal256)(precision, scale)
        sample(f"decimal({precision}, {scale}){suffix}", arrow_type, "numeric", *values(precision, scale),
               lambda n: Decimal(f"{n}e-{scale}"), **options)

    # The long run has every length from 1 to 32 bytes.
    for precision in range(2, 77) if COUNT > 10 else (2, 9, 18, 20, 38, 76):
        decimal(precision, precision // 4)
    decimal(38, 38)
    for precision, scale in ((4, 0), (9, 2), (10, 2), (18, 18)):
        decimal(precision, scale, " as an integer", store_decimal_as_integer=True)

    # pyarrow puts no decimal on BYTE_ARRAY, but a filter depends only on the stored bytes.
    sample("decimal in the fewest bytes", pa.binary(), "numeric", *values(38, 2),
           lambda n: n.to_bytes(max(n, ~n).bit_length() // 8 + 1, "big", signed=True), row=("DECIMAL", "BYTE_ARRAY", 2))


def dates_and_times():
    def day(n):
        return str((EPOCH + timedelta(days=n)).date())

    sample("date32", pa.date32(), "date", [0, -1], between(-700000, 700000), day)
    sample("date64", pa.date64(), "date", [0, -1], between(-700000, 700000), day, lambda n: n * 86400000)

    for unit, per_second in PER_SECOND.items():
        # Values are counted in steps that PostgreSQL can hold.
        steps = min(per_second, 10**6)

        def moment(n):
            return EPOCH + timedelta(microseconds=n * (10**6 // steps))

        def in_units(n):
            return n * (per_second // steps)

        for adjusted in (False, True):
            sample(f"time in {unit}" + " in UTC" * adjusted, (pa.time32 if steps < 10**6 else pa.time64)(unit), "time",
                   [0, 86400 * steps - 1], between(0, 86400 * steps - 1), lambda n: str(moment(n).time()), in_units,
                   write_time_adjusted_to_utc=adjusted)
            for int96 in (False, True):
                sample(f"timestamp in {unit}" + " with a zone" * adjusted + " as INT96" * int96,
                       pa.timestamp(unit, "America/New_York" if adjusted else None),
                       "timestamptz" if adjusted else "timestamp", [0, -1], between(-9 * 10**9 * steps, 9 * 10**9 * steps),
                       lambda n: str(moment(n)) + "+00" * adjusted, in_units, use_deprecated_int96_timestamps=int96)


def strings():
    def word():
        return "".join(random.choices("abc é€😀", k=random.randint(6, 20)))

    def as_bytea(value):
        return "\\x" + value.hex()

    sample("string", pa.string(), "text", ["", "a "], word)
    sample("dictionary", pa.dictionary(pa.int32(), pa.string()), "text", [""], word)
    sample("json", pa.json_(), "text", ["{}"], lambda: json.dumps({"a": word()}, ensure_ascii=False))
    sample("uuid", pa.uuid(), "uuid", [bytes(16)], lambda: random.randbytes(16), lambda value: str(uuid.UUID(bytes=value)))
    sample("binary", pa.binary(), "bytea", [b""], lambda: random.randbytes(random.randint(1, 40)), as_bytea)
    sample("binary(5)", pa.binary(5), "bytea", [bytes(5)], lambda: random.randbytes(5), as_bytea)


integers()
floats()
decimals()
dates_and_times()
strings()
