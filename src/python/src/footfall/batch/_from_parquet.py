"""Makes the frame that a call returns from the Parquet file that the command wrote."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from footfall._arrow import to_frame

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

        added = to_frame(features).reindex(range(len(labels))).set_axis(labels.index)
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
        frame = to_frame(frame)
    frame.attrs[REPORT] = dict(report)
    return frame
