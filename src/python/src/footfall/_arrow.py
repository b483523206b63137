"""Builds Arrow tables from the server's JSON, and data frames from Arrow tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from footfall._types import (
    INTEGER_DIGITS,
    Decoder,
    SqlType,
    decoder,
    nanoseconds,
    parse_type,
    plain_scalar,
)
from footfall.errors import FootfallError

try:
    import pyarrow as pa
except ImportError as missing:
    raise ImportError("Install footfall[pandas] for data frames, or footfall[arrow].") from missing

if TYPE_CHECKING:
    import pandas as pd

_TIMES = ("TIME", "TIMESTAMP", "TIMESTAMP_LTZ")
_NANOSECONDS = {"day": 86_400 * 10**9, "us": 1000, "ns": 1}
_SIMPLE = {
    "BOOLEAN": pa.bool_(),
    "TINYINT": pa.int8(),
    "SMALLINT": pa.int16(),
    "INT": pa.int32(),
    "BIGINT": pa.int64(),
    "FLOAT": pa.float32(),
    "DOUBLE": pa.float64(),
    "STRING": pa.string(),
    "DATE": pa.date32(),
}


def to_table(columns: Mapping[str, Iterable[str]], rows: Sequence[Mapping[str, Any]]) -> pa.Table:
    """Builds a table. `columns` gives each column all the types that its values have."""
    arrays = {}
    for name, types in columns.items():
        cells = [row.get(name) for row in rows]
        common = _common_type({parse_type(text) for text in types}, cells)
        decode = decoder(common, _scalar)
        try:
            arrays[name] = pa.array([decode(cell) for cell in cells], _arrow_type(common))
        except (OverflowError, ValueError) as cause:
            raise FootfallError(
                f"Arrow cannot hold a value of {name} ({cause}). Read the rows as plain values."
            ) from cause
    return pa.table(arrays)


def to_frame(table: pa.Table) -> "pd.DataFrame":
    """Converts a table so that no column's dtype or digits depend on whether it has a NULL."""
    try:
        import pandas as pd
    except ImportError as missing:
        raise ImportError("Install footfall[pandas] for data frames.") from missing

    dtypes = {
        pa.bool_(): pd.BooleanDtype(),
        pa.int8(): pd.Int8Dtype(),
        pa.int16(): pd.Int16Dtype(),
        pa.int32(): pd.Int32Dtype(),
        pa.int64(): pd.Int64Dtype(),
        pa.uint64(): pd.UInt64Dtype(),
        pa.string(): pd.StringDtype(),
        pa.time64("ns"): pd.ArrowDtype(pa.time64("ns")),
    }
    columns = {
        # Arrow's own conversion would turn the integers of a list that has a NULL into floats.
        name: pd.Series(column.to_pylist(maps_as_pydicts="strict"), dtype=object)
        if pa.types.is_nested(column.type)
        else column.to_pandas(types_mapper=dtypes.get)
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    return pd.DataFrame(columns)


def _common_type(types: set[SqlType], cells: list[Any]) -> SqlType:
    """Finds a type for values that were stored before and after an upgrade."""
    if len(types) == 1:
        return next(iter(types))
    kinds = {each.kind for each in types}
    if len(kinds) == 1 and kinds <= {*_TIMES}:
        return max(types, key=lambda each: each.precision)
    if kinds <= {*INTEGER_DIGITS}:
        return max(types, key=lambda each: INTEGER_DIGITS[each.kind])
    if kinds <= {*INTEGER_DIGITS, "DECIMAL"}:
        scale = max(each.scale for each in types)
        whole = max(INTEGER_DIGITS.get(each.kind, each.precision - each.scale) for each in types)
        return SqlType("DECIMAL", whole + scale, scale)
    if kinds <= {*INTEGER_DIGITS, "DECIMAL", "FLOAT", "DOUBLE"}:
        if all(float(cell) == cell for cell in cells if isinstance(cell, int)):
            return SqlType("DOUBLE")
    return SqlType("STRING")


def _unit(of: SqlType) -> str:
    return "day" if of.kind == "DATE" else "ns" if of.precision > 6 else "us"


def _scalar(of: SqlType) -> Decoder:
    """Times go to Arrow as counts, because a datetime has no nanoseconds."""
    if of.kind == "DATE" or of.kind in _TIMES:
        unit = _NANOSECONDS[_unit(of)]
        return lambda raw: nanoseconds(raw) // unit
    return plain_scalar(of)


def _arrow_type(of: SqlType) -> pa.DataType:
    children = [_arrow_type(child) for child in of.children]
    match of.kind:
        case "DECIMAL":
            return (pa.decimal128 if of.precision <= 38 else pa.decimal256)(of.precision, of.scale)
        case "TIME":
            return pa.time64(_unit(of))
        case "TIMESTAMP":
            return pa.timestamp(_unit(of))
        case "TIMESTAMP_LTZ":
            return pa.timestamp(_unit(of), "UTC")
        case "ARRAY":
            return pa.list_(*children)
        case "MAP":
            return pa.map_(*children)
        case "ROW":
            return pa.struct(list(zip(of.names, children, strict=True)))
    return _SIMPLE[of.kind]
