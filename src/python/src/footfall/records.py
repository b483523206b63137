"""One row of a result. Each is a read-only mapping from its columns' names to plain values."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import Any

from footfall._types import instant, plain_decoder, untyped
from footfall.errors import FootfallError


class Status(str, Enum):
    """Whether you can rely on a value. It has the first of these that applies."""

    NO_KEY = "no_key"
    """The key that you gave is None or NaN, so nothing was read. The value is None."""
    UNREADABLE = "unreadable"
    """The stored cell is damaged. The value is None."""
    FILLING = "filling"
    """The feature is new or changed, and this row has no value for it yet."""
    NOT_COMPUTED = "not_computed"
    """The key has no row, and the feature is computed from the key. The value is None."""
    STALE = "stale"
    """The pipeline is not up to date. The value is the last one stored, or the default."""
    INCOMPLETE = "incomplete"
    """The feature lacks some events."""
    UNKNOWN = "unknown"
    """The key has no row. The value is the default, such as 0 for a count."""
    NULL = "null"
    """The query returns NULL."""
    PRESENT = "present"

    def __str__(self) -> str:
        return self.value


def qualified(feature: str, qualifiers: Collection[str]) -> str | None:
    """Finds a feature by its qualifier or without its prefix, as the server does."""
    for prefix in ("", "stat:", "model:", "base:"):
        if f"{prefix}{feature}" in qualifiers:
            return f"{prefix}{feature}"
    return None


class Record(Mapping[str, Any]):
    """A row's values by name. `types` has their SQL types, such as "DECIMAL(12, 2)"."""

    def __init__(self, raw: Mapping[str, Any], types: Mapping[str, str]) -> None:
        self._raw = raw
        self.types = types

    def __getitem__(self, name: str) -> Any:
        try:
            return plain_decoder(self.types[name])(self._raw.get(name))
        except OverflowError:
            raise FootfallError(
                f"{name} has a year that Python's datetime cannot hold. Read it with to_arrow()."
            ) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self.types)

    def __len__(self) -> int:
        return len(self.types)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({dict(self)!r})"

    def _instant(self, name: str) -> datetime | None:
        text = self._raw.get(name)
        return None if text is None else instant(text)


class Profile(Record):
    """The key columns and the features of one key. A feature's prefix may be left out."""

    def __init__(self, raw: Mapping[str, Any], types: Mapping[str, str], key: list[str]) -> None:
        super().__init__(raw, types)
        self._key = key

    def __getitem__(self, name: str) -> Any:
        return super().__getitem__(qualified(name, self.types) or name)

    @property
    def key(self) -> tuple[Any, ...]:
        return tuple(self[name] for name in self._key)

    @property
    def features(self) -> dict[str, Any]:
        """The values by qualifier, without the key."""
        return {name: self[name] for name in self.types if name not in self._key}

    @property
    def as_of(self) -> datetime | None:
        """The time as of which the values were computed, or None if the key has no row."""
        return self._instant("meta:as_of")

    @property
    def statuses(self) -> dict[str, Status]:
        return {name: self.status(name) for name in self.types if name not in self._key}

    def status(self, feature: str) -> Status:
        return Status(self._raw["meta:status"][self._qualifier(feature)])

    def is_complete(self, feature: str) -> bool:
        """Whether the value has all its events, which the status STALE does not tell."""
        return self._qualifier(feature) not in self._raw.get("meta:complete_from", ())

    def _qualifier(self, feature: str) -> str:
        qualifier = qualified(feature, self._raw.get("meta:status", ()))
        if qualifier is None:
            raise KeyError(feature)
        return qualifier


class Event(Record):
    """A stored event. Its columns have the types that they had when it was stored."""

    def __init__(self, raw: Mapping[str, Any]) -> None:
        types = raw["meta:types"]
        computed = [name for name in ("user_id", "event_type", "event_id") if name in raw]
        super().__init__(raw, {name: "STRING" for name in computed if name not in types} | types)

    @property
    def time(self) -> datetime:
        return instant(self._raw["event_time"])

    @property
    def table(self) -> str | None:
        """The name of the event's table, unless it was stored before names were recorded."""
        return self._raw.get("meta:table")

    @property
    def undeclared(self) -> dict[str, Any]:
        """The fields that no column declares, if you asked for them."""
        return dict(untyped(self._raw.get("meta:undeclared", {})))


class KeyedRow(Record):
    """The current row of one key of a keyed table."""

    @property
    def version_time(self) -> datetime | None:
        """When the row last changed, or None if it is from a snapshot that does not say."""
        return self._instant("meta:version_time")


@dataclass(frozen=True)
class InputStatus:
    """Says that a request view read a value that is stale, filling, incomplete or unreadable."""

    input: str
    column: str
    status: Status


class AnswerRow(Record):
    """A request view's outputs for one row. `inputs` is empty if all that it read is reliable."""

    def __init__(
        self, raw: Mapping[str, Any], types: Mapping[str, str], inputs: list[InputStatus]
    ) -> None:
        super().__init__(raw, types)
        self.inputs = inputs
