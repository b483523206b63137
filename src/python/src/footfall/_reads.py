"""The plan of each read."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Generic, TypeVar

from footfall._arguments import by_name, encode, index_of, json_value, key_texts, rows_of, text_of
from footfall._batches import MOST_ROWS, in_parts
from footfall._http import Call, Plan
from footfall.catalogue import Feature, RequestView, View
from footfall.errors import InvalidArgumentError
from footfall.records import AnswerRow, Event, InputStatus, KeyedRow, Profile, Status, qualified
from footfall.results import Answer, Events, KeyedRows, Profiles

Names = str | Iterable[str]
Page = TypeVar("Page")

# Percent-encoding may triple it, and the server takes 16 KiB of headers.
_LONGEST_FEATURE_LIST = 2500


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


class _Selection:
    """A view, and the features to read of it."""

    def __init__(self, view: str | None, features: Names | None) -> None:
        names = None if features is None else _listed(features)
        if names == []:
            raise InvalidArgumentError("Name at least one feature, or give None for all.")
        fits = names and len(encode(names)) <= _LONGEST_FEATURE_LIST and "," not in "".join(names)
        listed = ",".join(names) if names and fits else None
        self.parameters = {"view": view, "features": listed, "status": "true", "types": "true"}
        self._chosen_here = None if fits else names

    def types(self, answer: Any) -> dict[str, str]:
        types: dict[str, str] = answer["types"]
        if self._chosen_here is None:
            return types
        chosen = {name: types[name] for name in answer["key"]}
        for name in self._chosen_here:
            qualifier = qualified(name, types)
            if qualifier is None:
                raise InvalidArgumentError(f"There is no feature {name!r} in the view.")
            chosen[qualifier] = types[qualifier]
        return chosen


def _look_up(keys: Any, call: Call) -> Plan[tuple[Any, list[Any]]]:
    """Returns the first answer, and the JSON of each key's row, or None if the key is missing."""
    given = [by_name(key) for key in rows_of(keys, "keys")]
    names = []
    if any(isinstance(key, Mapping) for key in given):
        names = (yield replace(call, body=b'{"keys":[]}'))["key"]
    texts = [key_texts(key, names) for key in given]
    answers = yield from in_parts(
        [encode(key) for key in texts if None not in key],
        lambda part: replace(call, body=b'{"keys":%b}' % part),
    )
    found = (row for answer in answers for row in answer[call.expects])
    return answers[0], [None if None in key else next(found) for key in texts]


def profiles(keys: Any, view: str | None, features: Names | None) -> Plan[Profiles]:
    selection = _Selection(view, features)
    answer, rows = yield from _look_up(keys, Call("/v1/profiles", "profiles", selection.parameters))
    types, key = selection.types(answer), answer["key"]
    no_key = {"meta:status": {name: Status.NO_KEY.value for name in types if name not in key}}
    return Profiles(
        [Profile(row or no_key, types, key) for row in rows], types, key, index_of(keys)
    )


def keyed_rows(table: str, keys: Any) -> Plan[KeyedRows]:
    call = Call("/v1/keyed-rows", "rows", {"table": table, "types": "true"})
    answer, rows = yield from _look_up(keys, call)
    records = [None if row is None else KeyedRow(row, row["meta:types"]) for row in rows]
    return KeyedRows(records, answer["types"], index_of(keys))


def request(
    view: str, rows: Any, context: Mapping[str, object] | None, ignore_unknown: bool
) -> Plan[Answer]:
    parameters = {"types": "true", "ignore_unknown": "true" if ignore_unknown else None}
    call = Call(f"/v1/requests/{view}", "rows", parameters)
    shared = encode(json_value(by_name(context)))
    if rows is None:
        answers = [(yield replace(call, body=b'{"context":%b}' % shared))]
    else:
        answers = yield from in_parts(
            [encode(json_value(by_name(row))) for row in rows_of(rows, "rows")],
            lambda part: replace(call, body=b'{"context":%b,"rows":%b}' % (shared, part)),
        )
    records = [row for answer in answers for row in _answer_rows(answer)]
    return Answer(records, answers[0]["types"], [it["meta"] for it in answers], index_of(rows))


def _answer_rows(answer: Any) -> list[AnswerRow]:
    rows = [AnswerRow(raw, answer["types"], []) for raw in answer["rows"]]
    for read in answer["meta"]["inputs"]:
        status = InputStatus(read["input"], read["column"], Status(read["status"]))
        for index in read.get("rows", range(len(rows))):
            rows[index].inputs.append(status)
    return rows


def views(definitions: bool) -> Plan[dict[str, View]]:
    parameters = {"brief": None if definitions else "true"}
    answer = yield Call("/v1/features", "views", parameters, timed=False)
    return {
        view["name"]: View(
            view["name"],
            view["key"],
            {
                it["qualifier"]: Feature(it["qualifier"], it["type"], it["pipeline"], it["sql"])
                for it in view["features"]
            },
        )
        for view in answer["views"]
    }


def request_views() -> Plan[dict[str, RequestView]]:
    answer = yield Call("/v1/requests", "views", timed=False)
    return {
        view["name"]: RequestView(
            view["name"],
            {column["name"]: column["type"] for column in view["request"]},
            [column["name"] for column in view["request"] if column["not_null"]],
            {column["name"]: column["type"] for column in view["outputs"]},
            view["fingerprint"],
        )
        for view in answer["views"]
    }


@dataclass(frozen=True)
class Paging(Generic[Page]):
    """A read in pages, and how far it has come. `collect` makes one result of several answers."""

    call: Call
    collect: Callable[[list[Any]], Page]
    limit: int | None
    page_size: int
    cursor: str | None = None

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise InvalidArgumentError("The limit must be at least 1, or None for no limit.")

    def first(self) -> Plan[tuple[Page, "Paging[Page] | None"]]:
        """Reads one page, and returns it with the read of the rest, if there is any."""
        answer, rest = yield from self._step()
        return self.collect([answer]), rest

    def all(self) -> Plan[Page]:
        answers = []
        rest: Paging[Page] | None = self
        while rest is not None:
            answer, rest = yield from rest._step()
            answers.append(answer)
        return self.collect(answers)

    def _step(self) -> Plan[tuple[Any, "Paging[Page] | None"]]:
        size = min(self.page_size, MOST_ROWS, self.limit or MOST_ROWS)
        parameters = {**self.call.parameters, "limit": str(size), "cursor": self.cursor}
        answer = yield replace(self.call, parameters=parameters)
        limit = None if self.limit is None else self.limit - len(answer[self.call.expects])
        if answer["next"] is None or limit == 0:
            return answer, None
        return answer, replace(self, limit=limit, cursor=answer["next"])


def _required(value: object, what: str) -> str:
    text = text_of(value)
    if text is None:
        raise InvalidArgumentError(f"The {what} cannot be {value}.")
    return text


def profiles_starting_with(
    prefix: object, view: str | None, features: Names | None, limit: int | None, page_size: int
) -> Paging[Profiles]:
    columns = [_required(text, "prefix") for text in key_texts(prefix, [])]
    if not columns:
        raise InvalidArgumentError("The prefix must be a value, or a tuple of one or more.")
    selection = _Selection(view, features)

    def collect(answers: list[Any]) -> Profiles:
        rows = []
        for answer in answers:
            types = selection.types(answer)
            rows += [Profile(raw, types, answer["key"]) for raw in answer["profiles"]]
        return Profiles(rows, types, answers[-1]["key"])

    # A path cannot hold every id, so the first column is a parameter too.
    parameters = {"user": columns[0], "key": columns[1:], **selection.parameters}
    return Paging(Call("/v1/rows/", "profiles", parameters), collect, limit, page_size)


def events(
    user: object,
    since: date | str | None,
    before: date | str | None,
    types: Names,
    tables: Names,
    undeclared: bool,
    limit: int | None,
    page_size: int,
) -> Paging[Events]:
    def collect(answers: list[Any]) -> Events:
        declared = {"user_id": "STRING", "event_type": "STRING"} | answers[-1]["types"]
        return Events([Event(raw) for answer in answers for raw in answer["events"]], declared)

    parameters: dict[str, str | list[str] | None] = {
        "user": _required(user, "user"),
        "from": None if since is None else _required(since, "time"),
        "to": None if before is None else _required(before, "time"),
        "type": _listed(types),
        "table": _listed(tables),
        "undeclared": "true" if undeclared else None,
        "types": "true",
    }
    return Paging(Call("/v1/events/", "events", parameters), collect, limit, page_size)
