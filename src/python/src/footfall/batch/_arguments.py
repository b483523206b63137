"""Turns a caller's frames, paths and values into the command's options."""

import datetime
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from footfall.batch._source import StrPath
from footfall.errors import InvalidArgumentError

Output = Literal["pandas", "arrow"]


def data(given: Any, argument: str) -> Any:
    """Returns a path or URL as text, a pandas frame as it is, and any other frame as Arrow's."""
    if isinstance(given, str | os.PathLike):
        path = os.fspath(given)
        return path if "://" in path else str(Path(path).expanduser().absolute())
    if _is_pandas(given):
        return given
    if hasattr(given, "__arrow_c_stream__") and not _is_pandas(given, "Series"):
        import pyarrow as pa

        return given if isinstance(given, pa.Table) else pa.table(given)
    raise InvalidArgumentError(
        f"{argument} must be a pandas DataFrame, an Arrow table or a path,"
        f" but is a {type(given).__name__}."
    )


def choose_output(output: Output | None, *inputs: Any) -> Output:
    """Follows the first frame among the inputs, and checks that the libraries are installed."""
    frames = [each for each in inputs if not isinstance(each, str | os.PathLike | None)]
    if output is None:
        pandas = _is_pandas(frames[0]) if frames else find_spec("pandas") is not None
        output = "pandas" if pandas else "arrow"
    elif output not in ("pandas", "arrow"):
        raise InvalidArgumentError(f"output is 'pandas' or 'arrow', but not {output!r}.")
    for library in ("pyarrow", "pandas") if output == "pandas" else ("pyarrow",):
        if find_spec(library) is None:
            raise ModuleNotFoundError(
                f"This needs {library}. Install it with: pip install 'footfall[{output}]'",
                name=library,
            )
    return output


def by_table(events: Any) -> dict[str | None, Any]:
    """Returns the events by their table's name, which is None for the only table."""
    if isinstance(events, Mapping):
        if not events:
            raise InvalidArgumentError("events is an empty dict. Give a frame for each table.")
        return dict(events)
    return {} if events is None else {None: events}


@dataclass(frozen=True)
class Inputs:
    """The `--input` options, and the number of events if they are all in frames."""

    options: list[str]
    total: int | None


def inputs(tables: Mapping[str | None, Any], scratch: Path) -> Inputs:
    """Writes each frame to a file that is named as the command's messages should call it."""
    from footfall.batch import _to_parquet

    options = []
    counts: list[int | None] = []
    for number, (table, given) in enumerate(tables.items()):
        events = data(given, f"events[{table!r}]" if table else "events")
        if isinstance(events, str):
            counts.append(None)
        else:
            file = scratch / str(number) / re.sub(r"\W", "_", table or "events")
            file.parent.mkdir()
            counts.append(len(_to_parquet.write(events, file)))
            events = str(file)
        options.append(f"--input={table}={events}" if table else f"--input={events}")
    known = [count for count in counts if count is not None]
    return Inputs(options, sum(known) if known and known == counts else None)


def options(**values: object) -> list[str]:
    """Makes `--as-of=...` of `as_of=...`. True is a flag, and None and False are left out."""
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={_text(value)}")
        for name, value in values.items()
        if value is not None and value is not False
    ]


def settings(values: Mapping[str, object] | None, config: StrPath | None) -> list[str]:
    file = options(config=config and Path(config).expanduser().absolute())
    return file + [f"-D{key}={_text(value)}" for key, value in (values or {}).items()]


def _text(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return f"{value // datetime.timedelta(milliseconds=1)} ms"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _is_pandas(value: object, kind: str = "DataFrame") -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))
