"""Makes the frame that a call returns from the Parquet file that the command wrote."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

REPORT = "footfall"


def rows(file: Path, keys: Sequence[str] = ()) -> pa.Table:
    """Reads the rows into memory, in the order of any keys."""
    with pq.ParquetFile(file) as parquet:
        table = parquet.read().replace_schema_metadata()
    return table.sort_by([(key, "ascending") for key in keys]) if keys else table


def beside(labels: Any, features: pa.Table, output: str) -> Any:
    """Adds columns to the caller's own labels, whose columns therefore keep their types."""
    if output == "pandas" and not isinstance(labels, pa.Table):
        import pandas as pd

        added = _to_pandas(features).reindex(range(len(labels))).set_axis(labels.index)
        joined = pd.concat([labels, added], axis="columns")
        joined.attrs = dict(labels.attrs)
        return joined
    table = labels if isinstance(labels, pa.Table) else pa.Table.from_pandas(labels)
    for field, column in zip(features.schema, features.columns, strict=True):
        table = table.append_column(field, column)
    return table


def result(frame: Any, output: str, report: Mapping[str, Any]) -> Any:
    """Returns the frame in the form that was asked for, with the report attached."""
    if output == "arrow":
        metadata = {**(frame.schema.metadata or {}), REPORT.encode(): json.dumps(report)}
        return frame.replace_schema_metadata(metadata)
    if isinstance(frame, pa.Table):
        frame = _to_pandas(frame)
    frame.attrs[REPORT] = dict(report)
    return frame


def _to_pandas(table: pa.Table) -> Any:
    """Unlike Arrow's own conversion, this never turns integers into floats because of a NULL."""
    import pandas as pd

    def nullable(kind: pa.DataType) -> Any:
        if pa.types.is_integer(kind):
            return pd.api.types.pandas_dtype(str(kind).title().replace("Ui", "UI"))
        return pd.BooleanDtype() if pa.types.is_boolean(kind) else None

    frame = table.to_pandas(types_mapper=nullable, ignore_metadata=True)
    for field, column in zip(table.schema, table.columns, strict=True):
        if pa.types.is_nested(field.type):
            cells = [_python(cell, field.type) for cell in column.to_pylist()]
            frame[field.name] = pd.Series(cells, dtype=object)
    return frame


def _python(value: Any, kind: pa.DataType) -> Any:
    """Turns each map, which Arrow gives as a list of pairs, into a dict."""
    if value is None or not pa.types.is_nested(kind):
        return value
    if pa.types.is_map(kind):
        return {key: _python(item, kind.item_type) for key, item in value}
    if pa.types.is_struct(kind):
        return {field.name: _python(value[field.name], field.type) for field in kind}
    return [_python(item, kind.value_type) for item in value]
