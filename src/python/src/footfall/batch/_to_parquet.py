"""Writes a caller's frame as the Parquet file that the command reads."""

import datetime
import decimal
import json
import numbers
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from footfall.errors import InvalidArgumentError

_NOT_CONVERTED = (pa.ArrowException, OverflowError, TypeError)
_SCALARS = (str, bytes, bool, numbers.Integral, decimal.Decimal, numbers.Real, datetime.time)


def write(frame: Any, file: Path, needed: Callable[[str], bool] = lambda _: True) -> pa.Table:
    """Writes a pandas frame or an Arrow table. A column that is not needed goes as NULLs."""
    arrow = isinstance(frame, pa.Table)
    columns = list(zip(frame.column_names, frame.columns, strict=True) if arrow else _of(frame))
    names = [name for name, _ in columns]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InvalidArgumentError(f"{file.name} has two columns named {repeated[0]}.")
    convert = _from_arrow if arrow else _from_pandas
    blank = pa.nulls(len(frame), pa.int32())
    table = pa.table({name: convert(cells) if needed(name) else blank for name, cells in columns})
    try:
        pq.write_table(table, file)
    except pa.ArrowException as cause:
        raise InvalidArgumentError(f"{file.name} cannot be written as Parquet: {cause}") from None
    return table


def _of(frame: Any) -> Iterator[tuple[str, Any]]:
    """Yields a pandas frame's columns, among them the named levels of its index."""
    for level, name in enumerate(frame.index.names):
        if name is not None and name not in frame.columns:
            yield str(name), frame.index.get_level_values(level).to_series()
    for name, series in frame.items():
        yield str(name), series


def _from_pandas(series: Any) -> Any:
    import pandas as pd

    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        categories = _from_pandas(series.cat.categories.to_series())
        return categories.take(pa.array(codes, mask=codes < 0))
    try:
        if series.dtype == object and pd.api.types.infer_dtype(series) != "string":
            kind = _type_of(series.dropna().tolist())
            return pa.array(series.where(series.notna(), None), kind, from_pandas=True)
        array = pa.array(series, from_pandas=True)
        if not _is_opaque(array.type):
            return _from_arrow(array)
    except _NOT_CONVERTED:
        pass
    # The command reads text as whatever type a column declares, or rejects the row and says why.
    cells = zip(series, series.isna(), strict=True)
    return pa.array([None if null else _text(cell) for cell, null in cells], pa.string())


def _from_arrow(array: Any) -> Any:
    if pa.types.is_dictionary(array.type):
        array = array.cast(array.type.value_type)
    if pa.types.is_duration(array.type):
        return pa.array([cell and str(cell) for cell in array.to_pylist()], pa.string())
    return array


def _is_opaque(kind: pa.DataType) -> bool:
    """Whether Parquet would hold a number without its unit, as for a period."""
    return isinstance(kind, pa.ExtensionType) or pa.types.is_duration(kind)


def _type_of(values: Sequence[Any]) -> pa.DataType:
    """Infers a type as Arrow does, but throws where Arrow would change values to fit one."""
    kinds = {_kind(value) for value in values}
    if kinds == {Mapping}:
        return _type_of_dicts(values)
    if object in kinds or (len(kinds) > 1 and kinds != {numbers.Integral, numbers.Real}):
        raise TypeError("The values have no one type.")
    inferred = pa.infer_type(values, from_pandas=True) if values else pa.null()
    if kinds == {Sequence} and "struct" in str(inferred):
        return pa.list_(_type_of([item for each in values for item in each if _exists(item)]))
    return inferred


def _type_of_dicts(dicts: Sequence[Mapping[Any, Any]]) -> pa.DataType:
    """Prefers a map if the keys vary, because a struct would give each dict the others' keys."""
    keys = list(dict.fromkeys(key for each in dicts for key in each))
    named = bool(keys) and all(isinstance(key, str) for key in keys)
    if not named or any(len(each) != len(keys) for each in dicts):
        try:
            items = [item for each in dicts for item in each.values() if _exists(item)]
            return pa.map_(_type_of(keys or [""]), _type_of(items))
        except _NOT_CONVERTED:
            if not named:
                raise
    return pa.struct(
        {key: _type_of([each[key] for each in dicts if _exists(each.get(key))]) for key in keys}
    )


def _kind(value: Any) -> object:
    if isinstance(value, datetime.datetime):
        return "naive" if value.tzinfo is None else "zoned"
    for kind in (*_SCALARS, datetime.date, Mapping, Sequence):
        if isinstance(value, kind):
            return kind
    if hasattr(value, "dtype"):
        return Sequence if value.ndim else value.dtype
    return object


def _exists(value: Any) -> bool:
    import pandas as pd

    return pd.isna(value) is not True


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        # A missing value has turned this id into a float.
        return str(int(value))
    if _kind(value) in (Mapping, Sequence):
        return json.dumps(value, default=_plain)
    return str(value)


def _plain(value: Any) -> Any:
    if not _exists(value):
        return None
    return value.tolist() if hasattr(value, "tolist") else str(value)
