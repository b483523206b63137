"""Turns the JSON of SQL values into Feast's values, without a detour that could round them."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from feast.protos.feast.types.Value_pb2 import Value
from feast.type_map import NULL_TIMESTAMP_INT_VALUE
from feast.value_type import ValueType

from footfall._types import SqlType, nanoseconds, parse_type

Converter = Callable[[Any], Value]


class NullInListError(Exception):
    """Feast's lists cannot hold a NULL, except as NaN or as a missing time."""


@dataclass(frozen=True)
class _Carrier:
    """One of Feast's types. `field` is its name in `Value`, and `null` is its NULL in a list."""

    field: str
    kinds: frozenset[str]
    convert: Callable[[Any, SqlType], Any]
    null: float | None = None


def _json(raw: Any) -> str:
    if isinstance(raw, list):
        return f"[{','.join(map(_json, raw))}]"
    if isinstance(raw, dict):
        return "{" + ",".join(f"{_json(key)}:{_json(raw[key])}" for key in raw) + "}"
    return raw.decode() if isinstance(raw, bytes) else json.dumps(raw, ensure_ascii=False)


def _entries(raw: Any, of: SqlType) -> dict[str, Any]:
    if of.kind == "ROW":
        types = dict(zip(of.names, of.children, strict=True))
    else:
        types = dict.fromkeys(raw, of.children[1])
    return {"val": {name: _natural(types[name])(raw[name]) for name in raw}}


_SMALL = frozenset({"TINYINT", "SMALLINT", "INT"})
_NUMBERS = _SMALL | {"BIGINT", "FLOAT", "DOUBLE", "DECIMAL"}
_TIMES = frozenset({"DATE", "TIMESTAMP", "TIMESTAMP_LTZ"})
_TEXT = _Carrier("string", frozenset(), lambda raw, _: raw if isinstance(raw, str) else _json(raw))

# The first that takes a SQL type is the one that `footfall feast` declares. Text takes every type.
_CARRIERS = {
    "BOOL": _Carrier("bool", frozenset({"BOOLEAN"}), lambda raw, _: raw),
    "INT32": _Carrier("int32", _SMALL, lambda raw, _: raw),
    "INT64": _Carrier("int64", _SMALL | {"BIGINT"}, lambda raw, _: raw),
    "FLOAT": _Carrier("float", frozenset({"FLOAT"}), lambda raw, _: float(raw), math.nan),
    "DOUBLE": _Carrier("double", _NUMBERS, lambda raw, _: float(raw), math.nan),
    "UNIX_TIMESTAMP": _Carrier(
        "unix_timestamp",
        _TIMES,
        lambda raw, _: nanoseconds(raw) // 10**9,
        int(NULL_TIMESTAMP_INT_VALUE),
    ),
    "MAP": _Carrier("map", frozenset({"MAP", "ROW"}), _entries),
    "STRING": _TEXT,
}


def _converter(of: SqlType, carrier: _Carrier, listed: bool) -> Converter:
    field = f"{carrier.field}_list_val" if listed else f"{carrier.field}_val"

    def item(raw: Any) -> Any:
        if raw is not None:
            return carrier.convert(raw, of.children[0])
        if carrier.null is None:
            raise NullInListError
        return carrier.null

    def convert(raw: Any) -> Value:
        if raw is None:
            return Value()
        content: Any = {"val": [item(it) for it in raw]} if listed else carrier.convert(raw, of)
        return Value(**{field: content})

    return convert


@lru_cache(maxsize=1024)
def _natural(of: SqlType) -> Converter:
    """For a value inside a map, which has no declared type. Feast has no list of lists."""
    listed = of.kind == "ARRAY" and of.children[0].kind != "ARRAY"
    kind = of.children[0].kind if listed else of.kind
    carrier = next((it for it in _CARRIERS.values() if kind in it.kinds), _TEXT)
    return _converter(of, carrier, listed)


@lru_cache(maxsize=1024)
def converter(sql_type: str, declared: ValueType) -> Converter | None:
    """Returns how to give a feature its declared type, or None if that cannot hold it."""
    of = parse_type(sql_type)
    listed = declared.name.endswith("_LIST")
    carrier = _CARRIERS.get(declared.name.removesuffix("_LIST"))
    if carrier is None or (listed and of.kind != "ARRAY"):
        return None
    kind = of.children[0].kind if listed else of.kind
    return _converter(of, carrier, listed) if carrier is _TEXT or kind in carrier.kinds else None
