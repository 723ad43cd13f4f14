import json
import sqlite3
import struct
from contextlib import closing
from pathlib import Path

BLOCK_BYTES, HEADER_BYTES = 32_768, 7


def read_wandb_records(run):
    """The records of a run's offline sessions, in order. The files are LevelDB logs."""
    from wandb.proto.wandb_internal_pb2 import Record

    records = []
    for file in sorted(run.path.glob("tracking/wandb/offline-run-*/*.wandb")):
        data, offset, payload = file.read_bytes(), HEADER_BYTES, b""
        while offset + HEADER_BYTES <= len(data):
            if (remainder := -offset % BLOCK_BYTES) < HEADER_BYTES:
                offset += remainder
            _, length, kind = struct.unpack_from("<IHB", data, offset)
            payload += data[offset + HEADER_BYTES : (offset := offset + HEADER_BYTES + length)]
            if kind in (1, 4):  # a whole record, or its last part
                records.append(Record.FromString(payload))
                payload = b""
    return records


def select_records(records, kind):
    return [getattr(record, kind) for record in records if record.HasField(kind)]


def decode_items(items):
    return {x.key or ".".join(x.nested_key): json.loads(x.value_json) for x in items}


def read_wandb_curve(records, key):
    rows = [decode_items(history.item) for history in select_records(records, "history")]
    return [(row["_step"], row[key]) for row in rows if key in row]


def query_mlflow(query, *parameters):
    with closing(sqlite3.connect(Path("mlflow.db"))) as connection:
        return connection.execute(query, parameters).fetchall()


def read_mlflow_curve(key):
    return query_mlflow("SELECT step, value FROM metrics WHERE key = ? ORDER BY step", key)
