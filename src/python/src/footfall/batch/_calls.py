"""The three calls."""

import datetime
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from footfall.batch import _arguments
from footfall.batch._arguments import Output
from footfall.batch._command import Command, Message, executable
from footfall.batch._description import Definitions, describe
from footfall.batch._progress import ProgressOption, listener
from footfall.batch._source import Source, StrPath
from footfall.errors import InvalidArgumentError

# A pandas DataFrame or an Arrow table. Neither library need be installed.
Frame: TypeAlias = Any


def check(
    definitions: StrPath,
    *,
    jars: StrPath | Sequence[StrPath] = (),
    distribution: StrPath | None = None,
) -> Definitions:
    """Validates definitions, and describes their tables and views.

    Args:
        definitions: A definitions file, or SQL text. Models' paths are relative to the file, or
            for text to the working directory.
        jars: The jars that hold your functions, in place of FOOTFALL_JARS.
        distribution: The folder of the distribution. Without it, FOOTFALL_DISTRIBUTION is used, or
            else `footfall` on PATH.

    Raises:
        DefinitionsError: The definitions have a mistake.
    """
    with _prepare(definitions, jars, distribution) as command:
        return describe(command.run(["check"])["definitions"])


def compute(
    definitions: StrPath,
    events: Frame | StrPath | Mapping[str, Frame | StrPath],
    *,
    view: str | None = None,
    as_of: datetime.date | str | None = None,
    output: Output | None = None,
    progress: ProgressOption = None,
    settings: Mapping[str, object] | None = None,
    config: StrPath | None = None,
    jars: StrPath | Sequence[StrPath] = (),
    distribution: StrPath | None = None,
) -> Frame:
    """Computes a view from events, and returns a row for each key, in the order of the keys.

    It needs no servers. Rejected events give a `RejectedRecordsWarning`, and the counts are in the
    result's `attrs["footfall"]`. See `check` for `definitions`, `jars` and `distribution`.

    Args:
        events: A frame, or the path of a file or folder. With several tables, a dict of those by
            the table's name.
        view: The view's name. The default is the only view, or else user_profile.
        as_of: Only the events before this time count. The default is just after the last event.
        output: "pandas" or "arrow". The default is the kind of frame that was given.
        progress: A function to call with each `Progress`, or whether to print it. By default it
            is printed on a terminal and in a notebook.
        settings: Settings, as the command takes them with -D.
        config: A settings file.
    """
    tables = _arguments.by_table(events)
    if not tables:
        raise InvalidArgumentError("compute needs events: a frame, a path or a dict of them.")
    output = _arguments.choose_output(output, *tables.values())
    from footfall.batch import _from_parquet

    with _prepare(definitions, jars, distribution) as command:
        file = command.scratch / "output.parquet"
        inputs = _arguments.inputs(tables, command.scratch)
        options = _arguments.options(view=view, as_of=as_of, output=file, allow_empty=True)
        options += inputs.options + _arguments.settings(settings, config)
        with listener(progress, "compute") as show:
            said = command.run(["compute", *options], show, inputs.total)
        rows = _from_parquet.rows(file, said["written"]["keys"])
    return _from_parquet.result(rows, output, _report(said))


def training_set(
    definitions: StrPath,
    labels: Frame | StrPath,
    events: Frame | StrPath | Mapping[str, Frame | StrPath] | None = None,
    *,
    view: str | None = None,
    as_known: bool = False,
    arrival: str | None = None,
    allow_incomplete: bool = False,
    output: Output | None = None,
    progress: ProgressOption = None,
    settings: Mapping[str, object] | None = None,
    config: StrPath | None = None,
    jars: StrPath | Sequence[StrPath] = (),
    distribution: StrPath | None = None,
) -> Frame:
    """Adds to each label the features that its key had just before the label's `as_of`.

    The labels keep their order, index and columns. The other arguments are as for `compute`.

    Args:
        labels: A frame or a path, with the view's key columns and a column `as_of`. For a request
            view, it has the request's columns instead of a key.
        events: As for `compute`. The default is the events that are stored in HBase.
        view: The name of a stored view or a request view.
        as_known: Count an event only if it had also arrived before `as_of`.
        arrival: With `as_known` and `events`, the column that says when each event arrived.
        allow_incomplete: Continue even if the stored events do not cover some labels' windows.
    """
    tables = _arguments.by_table(events)
    output = _arguments.choose_output(output, labels, *tables.values())
    labels = _arguments.data(labels, "labels")
    from footfall.batch import _from_parquet, _to_parquet

    with _prepare(definitions, jars, distribution) as command:
        file, sent = command.scratch / "output.parquet", command.scratch / "labels"
        in_file = isinstance(labels, str)
        own = (
            [] if in_file else _to_parquet.write(labels, sent, command.source.may_read).schema.names
        )
        inputs = _arguments.inputs(tables, command.scratch)
        options = _arguments.options(labels=labels if in_file else sent, view=view, output=file)
        options += _arguments.options(
            as_known=as_known, arrival=arrival, allow_incomplete=allow_incomplete, allow_empty=True
        )
        options += inputs.options + _arguments.settings(settings, config)
        with listener(progress, "training_set") as show:
            said = command.run(["training-set", *options], show, inputs.total)
        rows = _from_parquet.rows(file).drop_columns(own)
    frame = rows if in_file else _from_parquet.beside(labels, rows, output)
    report = {**_report(said), "not_found": said["written"]["not_found"]}
    return _from_parquet.result(frame, output, report)


@contextmanager
def _prepare(
    definitions: StrPath, jars: StrPath | Sequence[StrPath], distribution: StrPath | None
) -> Iterator[Command]:
    script = executable(distribution)
    listed = [jars] if isinstance(jars, str | os.PathLike) else jars
    with tempfile.TemporaryDirectory(prefix="footfall-") as scratch:
        yield Command(script, Source.of(definitions), listed, Path(scratch).absolute())


def _report(said: Mapping[str, Message]) -> Message:
    return {name: value for name, value in said["report"].items() if name != "type"}
