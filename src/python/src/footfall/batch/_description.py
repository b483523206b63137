"""What `check` says about definitions. A column's type is its SQL type, as text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Table:
    """An event table, or a keyed table if it has a primary key."""

    name: str
    topic: str
    format: str
    columns: dict[str, str]
    primary_key: list[str]


@dataclass(frozen=True)
class View:
    """A stored view. `tables` are those whose events it needs."""

    name: str
    keys: dict[str, str]
    features: dict[str, str]
    tables: list[str]


@dataclass(frozen=True)
class RequestView:
    """A request view. `required` are the columns of the request that are NOT NULL."""

    name: str
    request: dict[str, str]
    required: list[str]
    outputs: dict[str, str]


@dataclass(frozen=True, repr=False)
class Definitions:
    """Valid definitions, with their tables and views by name."""

    pipeline: str
    time_zone: str
    tables: dict[str, Table]
    views: dict[str, View]
    request_views: dict[str, RequestView]

    def __repr__(self) -> str:
        lines = [f"Pipeline {self.pipeline} reads {', '.join(self.tables)}, in {self.time_zone}."]
        for view in self.views.values():
            lines += [f"View {view.name}, by {', '.join(view.keys)}", *_listing(view.features)]
        for request in self.request_views.values():
            lines.append(f"Request view {request.name}, of {', '.join(request.request)}")
            lines += _listing(request.outputs)
        return "\n".join(lines)


def describe(message: Mapping[str, Any]) -> Definitions:
    """Reads the `definitions` message of `check --json`."""
    return Definitions(
        message["pipeline"],
        message["time_zone"],
        {each["name"]: Table(**each) for each in message["tables"]},
        {each["name"]: View(**each) for each in message["views"]},
        {each["name"]: RequestView(**each) for each in message["request_views"]},
    )


def _listing(columns: Mapping[str, str]) -> list[str]:
    width = max(map(len, columns), default=0)
    return [f"  {name:<{width}}  {sql_type}" for name, sql_type in columns.items()]
