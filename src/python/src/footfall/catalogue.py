"""Descriptions of what a server has."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    """`sql` is None for an imported column, and unless you asked for definitions."""

    qualifier: str
    type: str
    pipeline: str
    sql: str | None


@dataclass(frozen=True)
class View:
    """A stored view, with the names of its key columns and its features by qualifier."""

    name: str
    key: list[str]
    features: dict[str, Feature]


@dataclass(frozen=True)
class RequestView:
    """A request view, with the SQL types of the columns that it takes and of its outputs."""

    name: str
    columns: dict[str, str]
    required: list[str]
    outputs: dict[str, str]
    fingerprint: str
