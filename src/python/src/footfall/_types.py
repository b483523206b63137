"""SQL types, and how the JSON of each becomes a Python value."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import lru_cache
from typing import Any

from footfall.errors import ServerError

Decoder = Callable[[Any], Any]

# The decimal digits of each type's largest value.
INTEGER_DIGITS = {"TINYINT": 3, "SMALLINT": 5, "INT": 10, "BIGINT": 19}

_HEAD = re.compile(r"([A-Z_]+)(?:\((\d+)(?:, (\d+))?\))?")
_FIELD = re.compile(r"`((?:[^`]|``)*)` ")
_TIME = re.compile(r"(?:([+-]?\d+)-(\d\d)-(\d\d))?T?(?:(\d\d):(\d\d):(\d\d)(?:\.(\d+))?)?Z?")
_EPOCH = datetime(1970, 1, 1)
_DAYS_IN_400_YEARS = 146_097


@dataclass(frozen=True)
class SqlType:
    """A type such as DECIMAL(12, 2). `names` are those of a ROW's `children`."""

    kind: str
    precision: int = 0
    scale: int = 0
    children: tuple["SqlType", ...] = ()
    names: tuple[str, ...] = ()


@lru_cache(maxsize=1024)
def parse_type(text: str) -> SqlType:
    """Reads a type as the server writes it."""
    return _parse_type(text, 0)[0]


def _parse_type(text: str, at: int) -> tuple[SqlType, int]:
    head = _HEAD.match(text, at)
    if head is None:
        raise ServerError(f"The server sent {text!r}, which is not a type.")
    at = head.end()
    children: list[SqlType] = []
    names = []
    if text.startswith("<", at):
        while not text.startswith(">", at):
            at += len(", ") if children else len("<")
            if field := _FIELD.match(text, at):
                names.append(field[1].replace("``", "`"))
                at = field.end()
            child, at = _parse_type(text, at)
            children.append(child)
        at += 1
    return SqlType(head[1], int(head[2] or 0), int(head[3] or 0), (*children,), (*names,)), at


def parse_json(body: bytes) -> Any:
    """Leaves each fractional number as the bytes of its digits, since it may be a DECIMAL."""
    return json.loads(body, parse_float=str.encode)


def untyped(raw: Any) -> Any:
    """Returns what `json.loads` would have made of a part of `parse_json`'s result."""
    if isinstance(raw, dict):
        return {name: untyped(value) for name, value in raw.items()}
    if isinstance(raw, list):
        return [untyped(value) for value in raw]
    return float(raw) if isinstance(raw, bytes) else raw


def as_text(raw: Any) -> str:
    """Returns a part of `parse_json`'s result as text, with all its digits."""
    if isinstance(raw, bytes):
        return raw.decode()
    return raw if isinstance(raw, str) else json.dumps(raw, default=bytes.decode)


def nanoseconds(text: str) -> int:
    """Counts from 1970 to a date or a timestamp, or from midnight to a time of day."""
    match = _TIME.fullmatch(text)
    if match is None:
        raise ServerError(f"The server sent {text!r}, which is not a time.")
    year, month, day, hour, minute, second, fraction = match.groups("0")
    days = 0
    if match[1]:
        # Python has only the years 1 to 9999, and the calendar repeats every 400 years.
        cycles, rest = divmod(int(year) - 2000, 400)
        days = (date(2000 + rest, int(month), int(day)) - _EPOCH.date()).days
        days += cycles * _DAYS_IN_400_YEARS
    seconds = ((days * 24 + int(hour)) * 60 + int(minute)) * 60 + int(second)
    return seconds * 10**9 + int(fraction.ljust(9, "0"))


def _timestamp(text: str) -> datetime:
    return _EPOCH + timedelta(microseconds=nanoseconds(text) // 1000)


def instant(text: str) -> datetime:
    return _timestamp(text).replace(tzinfo=timezone.utc)


# Each also reads the text of a MAP's key.
_SCALARS: dict[str, Decoder] = {
    "BOOLEAN": lambda raw: raw is True or raw == "true",
    **dict.fromkeys(INTEGER_DIGITS, int),
    "FLOAT": float,
    "DOUBLE": float,
    "DECIMAL": lambda raw: Decimal(as_text(raw)),
    "STRING": as_text,
    "DATE": lambda raw: _timestamp(raw).date(),
    "TIME": lambda raw: _timestamp(raw).time(),
    "TIMESTAMP": _timestamp,
    "TIMESTAMP_LTZ": instant,
}


def plain_scalar(of: SqlType) -> Decoder:
    if of.kind not in _SCALARS:
        raise ServerError(f"This package does not know the type {of.kind}. Upgrade it.")
    return _SCALARS[of.kind]


def decoder(of: SqlType, scalar: Callable[[SqlType], Decoder] = plain_scalar) -> Decoder:
    """Returns a function from a part of `parse_json`'s result to a value of the type, or None."""
    parts = [decoder(child, scalar) for child in of.children]

    def array(raw: Any) -> Any:
        return [parts[0](item) for item in raw]

    def entries(raw: Any) -> Any:
        null = None if of.children[0].kind == "STRING" else "null"
        return {parts[0](None if key == null else key): parts[1](raw[key]) for key in raw}

    def row(raw: Any) -> Any:
        return {name: part(raw.get(name)) for name, part in zip(of.names, parts, strict=True)}

    decode: Decoder = {"ARRAY": array, "MAP": entries, "ROW": row}.get(of.kind) or scalar(of)
    return lambda raw: None if raw is None else decode(raw)


@lru_cache(maxsize=1024)
def plain_decoder(type_text: str) -> Decoder:
    return decoder(parse_type(type_text))
