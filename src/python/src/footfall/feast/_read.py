"""Translates one of Feast's reads into a call of the client, and its result back."""

import logging
import time
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from feast import FeatureView
from feast.protos.feast.types.EntityKey_pb2 import EntityKey
from feast.protos.feast.types.Value_pb2 import Value
from feast.type_map import feast_value_type_to_python_type

from footfall.errors import InvalidArgumentError
from footfall.feast._values import Converter, NullInListError, converter
from footfall.records import Profile, Status
from footfall.results import Profiles

Row = tuple[datetime | None, dict[str, Value] | None]

_LOG = logging.getLogger("footfall.feast")
_SECONDS_BETWEEN_WARNINGS = 60
_REGENERATE = "Run `footfall feast` and `feast apply` again."
_warned_at: dict[tuple[str, str], float] = {}


class Read:
    """A read of some features of one view. `accepted` has the doubtful statuses that pass."""

    def __init__(
        self,
        table: FeatureView,
        entity_keys: Sequence[EntityKey],
        features: Sequence[str] | None,
        accepted: Collection[str],
    ) -> None:
        declared = {field.name: field for field in table.features}
        if lacking := [name for name in features or () if name not in declared]:
            raise InvalidArgumentError(f"{table.name} has no feature {lacking[0]!r} in Feast.")
        self.view = table.name
        self._fields = [declared[name] for name in features or declared]
        self.qualifiers = [
            field.tags.get("footfall.qualifier", f"stat:{field.name}") for field in self._fields
        ]
        self._key_names = {name for key in entity_keys for name in key.join_keys}
        self.keys = [_key(key) for key in entity_keys]
        self._accepted = accepted

    def rows(self, profiles: Profiles) -> list[Row]:
        if self.keys and self._key_names != set(profiles.key):
            raise InvalidArgumentError(
                f"The key of {self.view} is ({', '.join(profiles.key)}), and Feast gave"
                f" ({', '.join(sorted(self._key_names))}). {_REGENERATE}"
            )
        columns = []
        for field, qualifier in zip(self._fields, self.qualifiers, strict=True):
            sql_type = profiles.types[qualifier]
            convert = converter(sql_type, field.dtype.to_value_type())
            if convert is None:
                raise InvalidArgumentError(
                    f"{qualifier} of {self.view} is {sql_type}, and Feast has it as"
                    f" {field.dtype}. {_REGENERATE}"
                )
            columns.append((field.name, qualifier, convert))
        return [(profile.as_of, self._values(profile, columns)) for profile in profiles]

    def _values(
        self, profile: Profile, columns: list[tuple[str, str, Converter]]
    ) -> dict[str, Value]:
        """Feast reports a feature that is left out as NOT_FOUND, and has no other way to doubt."""
        values = {}
        for name, qualifier, convert in columns:
            raw = profile._raw.get(qualifier)
            status = profile.status(qualifier)
            if status is Status.STALE and "stale" in self._accepted:
                status = Status.PRESENT if profile.is_complete(qualifier) else Status.INCOMPLETE
            if status in (Status.NOT_COMPUTED, Status.NO_KEY, Status.UNKNOWN) and raw is None:
                continue
            if status not in (Status.PRESENT, Status.NULL, Status.UNKNOWN, *self._accepted):
                self._warn(qualifier, f"is {status}")
                continue
            try:
                values[name] = convert(raw)
            except NullInListError:
                self._warn(qualifier, "has a NULL in a list, and is not declared as String")
        return values

    def _warn(self, qualifier: str, reason: str) -> None:
        now = time.monotonic()
        last = _warned_at.get((self.view, reason))
        if last is None or now - last > _SECONDS_BETWEEN_WARNINGS:
            _warned_at[self.view, reason] = now
            _LOG.warning("Feast gets None for %r of %s, which %s.", qualifier, self.view, reason)


def _key(key: EntityKey) -> Any:
    """Feast has its own order of a composite key's columns, so they go by name."""
    values = [feast_value_type_to_python_type(value) for value in key.entity_values]
    return values if len(values) == 1 else dict(zip(key.join_keys, values, strict=True))
