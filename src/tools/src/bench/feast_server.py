"""Runs Feast's own feature server on Redis, as an opponent for `footfall bench`.

Usage: python feast_server.py VIEW_FILE ROWS_FILE REDIS_HOST:PORT

VIEW_FILE is a JSON object with the view's "name", its "key", and the SQL types of its "features".
Each line of ROWS_FILE is a JSON array of a key, an as-of time and the values. Times are in seconds.
The working folder becomes the feature repository. Once the rows are stored, the process turns into
`feast serve`, which logs the loopback port that it has chosen.
"""

import json
import os
import sys
from collections.abc import Iterable
from datetime import datetime, timezone
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from feast import Entity, FeatureStore, FeatureView, Field, FileSource, ValueType
from feast.protos.feast.types.EntityKey_pb2 import EntityKey
from feast.protos.feast.types.Value_pb2 import Value
from feast.types import Float64, Int64, String, UnixTimestamp

# Each SQL type's Feast type, and the field of Feast's Value that holds it.
TYPES = {
    "BIGINT": (Int64, "int64_val"),
    "DOUBLE": (Float64, "double_val"),
    "TIMESTAMP_LTZ": (UnixTimestamp, "unix_timestamp_val"),
}
ROWS_PER_WRITE = 1_000

# The registry is never refreshed during a request. One worker is enough for one connection.
SERVE = "serve --host 127.0.0.1 --port 0 --workers 1 --no-access-log"
TUNING = "--keep-alive-timeout 600 --registry_ttl_sec 3600"


def create_store(redis: str) -> FeatureStore:
    config = {
        "project": "bench",
        "provider": "local",
        "registry": {"path": "registry.db", "cache_ttl_seconds": 0},
        # The mirror has database 0, so each side's hash table holds only its own rows.
        "online_store": {"type": "redis", "connection_string": f"{redis},db=1"},
        "entity_key_serialization_version": 3,
    }
    Path("feature_store.yaml").write_text(json.dumps(config))
    return FeatureStore(repo_path=".")


def define(store: FeatureStore, view: dict[str, Any]) -> FeatureView:
    entity = Entity(name=view["key"], join_keys=[view["key"]], value_type=ValueType.STRING)
    features = [Field(name=name, dtype=TYPES[sql][0]) for name, sql in view["features"].items()]
    defined = FeatureView(
        name=view["name"],
        entities=[entity],
        schema=[Field(name=view["key"], dtype=String), *features],
        source=FileSource(path="never-read.parquet", timestamp_field="as_of"),
    )
    store.apply([entity, defined])
    return defined


@lru_cache(maxsize=1 << 18)
def to_value(sql_type: str, value: float | None) -> Value:
    fields: dict[str, Any] = {} if value is None else {TYPES[sql_type][1]: value}
    return Value(**fields)


def load(store: FeatureStore, view: dict[str, Any], lines: Iterable[str]) -> None:
    """Stores the rows with the call that `feast materialize` ends in."""
    defined = define(store, view)
    names, sql_types = list(view["features"]), list(view["features"].values())
    rows = (
        (
            EntityKey(join_keys=[view["key"]], entity_values=[Value(string_val=key)]),
            dict(zip(names, map(to_value, sql_types, values), strict=True)),
            datetime.fromtimestamp(as_of, timezone.utc),
            None,
        )
        for key, as_of, *values in map(json.loads, lines)
    )
    while batch := list(islice(rows, ROWS_PER_WRITE)):
        store._get_provider().online_write_batch(store.config, defined, list(batch), None)


def main(view_file: str, rows_file: str, redis: str) -> None:
    with open(rows_file, encoding="utf-8") as lines:
        load(create_store(redis), json.loads(Path(view_file).read_bytes()), lines)
    cli = "from feast.cli.cli import cli; cli()"
    os.execv(sys.executable, [sys.executable, "-c", cli, *SERVE.split(), *TUNING.split()])


if __name__ == "__main__":
    main(*sys.argv[1:])
