"""Turns callers' keys, values and tables into what the server reads. It imports no pandas."""

import json
import sys
from collections.abc import Iterable, Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from footfall.errors import InvalidArgumentError

# A float of this many bytes holds every whole number below this one.
_EXACT_BELOW = {2: 2**11, 4: 2**24, 8: 2**53}


def _is_a(value: object, module: str, *names: str) -> bool:
    """Checks for a class of a library, which must be loaded already if the value is of it."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, it) for it in names))


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray)


def index_of(rows: object) -> Any:
    """Returns the index of a Series or a DataFrame, and None for anything else."""
    return getattr(rows, "index", None) if _is_a(rows, "pandas", "Series", "DataFrame") else None


def items_of(values: Any) -> list[Any]:
    # The usual ways to list these would widen a float32, and so hide that it has lost digits.
    if _is_a(values, "pyarrow", "Array", "ChunkedArray"):
        items: list[Any] = values.to_pylist(maps_as_pydicts="strict")
        if str(values.type) in ("halffloat", "float"):
            narrow = values.type.to_pandas_dtype()
            return [None if item is None else narrow(item) for item in items]
        return items
    return list(values.array if _is_a(values, "pandas", "Series") else values)


def by_name(row: Any) -> Any:
    """Makes a dict of a data frame's row, whose columns may be in any order."""
    if _is_a(row, "pandas", "Series") and all(isinstance(name, str) for name in row.index):
        return dict(zip(row.index, items_of(row), strict=True))
    return row


def rows_of(rows: Any, what: str) -> list[Any]:
    """Lists the items of a collection, or the rows of a DataFrame or an Arrow table as dicts."""
    if _is_a(rows, "pandas", "DataFrame"):
        return _as_dicts(list(rows.items()), len(rows), what)
    if hasattr(rows, "columns") and hasattr(rows, "__arrow_c_stream__"):
        # Iterating over another library's frame, such as that of Polars, would give its columns.
        import pyarrow as pa

        rows = pa.table(rows)
    if _is_a(rows, "pyarrow", "Table", "RecordBatch"):
        return _as_dicts(list(zip(rows.schema.names, rows.columns, strict=True)), len(rows), what)
    if not is_collection(rows) or isinstance(rows, Mapping):
        raise InvalidArgumentError(
            f"The {what} must be a list or a data frame, not a single {type(rows).__name__}."
        )
    return items_of(rows)


def _as_dicts(named: list[tuple[Any, Any]], length: int, what: str) -> list[Any]:
    columns = {name: items_of(column) for name, column in named}
    if len(columns) < len(named):
        raise InvalidArgumentError(f"The {what} have two columns of one name. Drop one.")
    return [{name: columns[name][row] for name in columns} for row in range(length)]


def _scalar(value: Any) -> str | int | float | None:
    if isinstance(value, str | int) and not isinstance(value, Enum):
        return value
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None):
        return None
    if isinstance(value, Enum):
        return _scalar(value.value)
    if _is_a(value, "numpy", "bool_", "integer", "floating"):
        value = value.item()
    if isinstance(value, int | float | Decimal | date | time | UUID) or _is_a(
        value, "numpy", "datetime64"
    ):
        if value != value:  # NaN or NaT
            return None
        if isinstance(value, date | time):
            return value.isoformat()
        if isinstance(value, Decimal):
            return format(value, "f")
        return value if isinstance(value, int | float) else str(value)
    raise InvalidArgumentError(
        f"Cannot send a value of the type {type(value).__name__}."
        " Use text, a number, a date or a time."
    )


def text_of(value: object) -> str | None:
    """Returns the text of one key column, or None if it is missing."""
    scalar = _scalar(value)
    if isinstance(scalar, bool):
        return str(scalar).lower()
    if isinstance(scalar, float):
        if not scalar.is_integer():
            return str(value)
        # pandas makes floats of a column of integers as soon as one is missing.
        if abs(scalar) >= _EXACT_BELOW.get(getattr(value, "itemsize", 8), _EXACT_BELOW[8]):
            raise InvalidArgumentError(
                f"The key {value} is a float so large that it may have lost digits."
                " Keep such ids as text, or in pandas as Int64."
            )
        return str(int(scalar))
    return None if scalar is None else str(scalar)


def key_texts(key: Any, names: list[str]) -> list[str | None]:
    """Returns the text of each column of a key. Only a mapping needs the columns' `names`."""
    if isinstance(key, Mapping):
        if lacking := [name for name in names if name not in key]:
            raise InvalidArgumentError(
                f"The key is ({', '.join(names)}), and the keys have no column {lacking[0]}."
            )
        return [text_of(key[name]) for name in names]
    return [text_of(part) for part in items_of(key)] if is_collection(key) else [text_of(key)]


def json_value(value: Any) -> Any:
    """Returns a value as JSON has it. The server knows its SQL type, and converts it."""
    if isinstance(value, Mapping):
        return {text_of(name): json_value(item) for name, item in value.items()}
    if is_collection(value):
        return [json_value(item) for item in value]
    return _scalar(value)


def encode(content: Any) -> bytes:
    try:
        return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode()
    except UnicodeEncodeError:
        raise InvalidArgumentError("A text has half of a surrogate pair.") from None
