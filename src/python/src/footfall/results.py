"""Results of several rows. Each is a sequence of records, and converts to pandas or Arrow."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, overload

from footfall._types import instant
from footfall.records import AnswerRow, Event, KeyedRow, Profile, Record

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_INSTANT = "TIMESTAMP_LTZ(3)"
R = TypeVar("R", bound=Record | None)


class Rows(Sequence[R]):
    """`types` has the present SQL type of each column, even if there is no row."""

    _META: ClassVar[Mapping[str, str]] = {}

    def __init__(self, rows: list[R], types: Mapping[str, str], index: Any = None) -> None:
        self._rows = rows
        self._index = index
        self.types = types

    @overload
    def __getitem__(self, at: int) -> R: ...
    @overload
    def __getitem__(self, at: slice) -> list[R]: ...
    def __getitem__(self, at: int | slice) -> R | list[R]:
        return self._rows[at]

    def __iter__(self) -> Iterator[R]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} rows of {', '.join(self.types)}>"

    def to_arrow(self) -> "pa.Table":
        """Returns the rows as an Arrow table."""
        from footfall import _arrow

        columns = {name: {type_} for name, type_ in self.types.items()}
        for types in {id(row.types): row.types for row in self if row is not None}.values():
            for name, type_ in types.items():
                columns.setdefault(name, set()).add(type_)
        columns |= {name: {type_} for name, type_ in self._META.items()}
        return _arrow.to_table(columns, [{} if row is None else row._raw for row in self])

    def to_pandas(self) -> "pd.DataFrame":
        """Returns the rows as a data frame, with the index of the frame or Series you gave."""
        return self._frame(self.to_arrow())

    def _frame(self, table: "pa.Table") -> "pd.DataFrame":
        from footfall import _arrow

        frame = _arrow.to_frame(table)
        return frame if self._index is None else frame.set_axis(self._index)


class Profiles(Rows[Profile]):
    """Profiles of one view. Its tables have the key, the features and `meta:as_of`."""

    _META = {"meta:as_of": _INSTANT}

    def __init__(
        self, rows: list[Profile], types: Mapping[str, str], key: list[str], index: Any = None
    ) -> None:
        super().__init__(rows, types, index)
        self.key = key

    def to_arrow(self, *, statuses: bool = False) -> "pa.Table":
        """With `statuses`, each feature gets another column, such as `stat:orders:status`."""
        from footfall import _arrow

        table = super().to_arrow()
        if statuses:
            features = {name: ["STRING"] for name in self.types if name not in self.key}
            marks = _arrow.to_table(features, [row._raw.get("meta:status", {}) for row in self])
            for name in features:
                table = table.append_column(f"{name}:status", marks[name])
        return table

    def to_pandas(self, *, statuses: bool = False) -> "pd.DataFrame":
        """Like `to_arrow`, with the index of the frame or Series that held the keys."""
        return self._frame(self.to_arrow(statuses=statuses))


class Events(Rows[Event]):
    """Events, newest first. Its tables have the columns and `meta:table`."""

    _META = {"meta:table": "STRING"}


class KeyedRows(Rows[KeyedRow | None]):
    """A row for each key, or None if it has none. In a table, that is a row of NULLs."""

    _META = {"meta:version_time": _INSTANT}


class Answer(Rows[AnswerRow]):
    """A request view's outputs, with a row for each row of the request.

    Attributes:
        now: The value of NOW(), for the first rows if the request had to be split.
        fingerprint: Changes when the meaning of an output does.
        models: The hash of each model, by its path.
        ignored: The columns that `ignore_unknown` skipped.
    """

    def __init__(
        self, rows: list[AnswerRow], types: Mapping[str, str], metas: list[Any], index: Any
    ) -> None:
        super().__init__(rows, types, index)
        self.now = instant(metas[0]["now"])
        self.fingerprint: str = metas[0]["fingerprint"]
        self.models: dict[str, str] = metas[0]["models"]
        self.ignored: list[str] = sorted({it for meta in metas for it in meta.get("ignored", ())})

    @property
    def reliable(self) -> bool:
        """Whether no row read a value that is stale, filling, incomplete or unreadable."""
        return not any(row.inputs for row in self)
