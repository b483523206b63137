"""Splits a batch of any size into requests that the server accepts."""

from collections.abc import Callable
from typing import Any

from footfall._http import Call, Plan
from footfall.errors import InvalidArgumentError, TooLargeError

MOST_ROWS = 1000
_MOST_BYTES = 2 << 20


def in_parts(items: list[bytes], call_for: Callable[[bytes], Call]) -> Plan[list[Any]]:
    """Sends the items' JSON in arrays, and returns the answers. No items take one request.

    If an upgrade takes effect on the way, it starts again, so that one result never mixes the
    types or the models of two definitions.
    """
    answers: list[Any] = []
    start, size = 0, MOST_ROWS
    while start < len(items) or not answers:
        part = items[start : start + size]
        call = call_for(b"[%b]" % b",".join(part))
        try:
            if len(call.body or b"") > _MOST_BYTES:
                raise TooLargeError("A row and its context must fit in 2 MiB of JSON.")
            answer = yield call
        except InvalidArgumentError as refusal:
            if not isinstance(refusal, TooLargeError) or len(part) <= 1:
                raise _counted_from(start, refusal) from None
            size = len(part) // 2
            continue
        if answers and _definition(answer) != _definition(answers[0]):
            answers, start = [], 0
        else:
            answers.append(answer)
            start += len(part)
    return answers


def _definition(answer: Any) -> tuple[Any, ...]:
    meta = answer.get("meta", {})
    return answer["types"], meta.get("fingerprint"), meta.get("models")


def _counted_from(start: int, refusal: InvalidArgumentError) -> InvalidArgumentError:
    """Gives the row its number in the whole batch."""
    if refusal.row is None:
        return refusal
    row = start + refusal.row
    message = str(refusal).replace(f"rows[{refusal.row}]", f"rows[{row}]", 1)
    return InvalidArgumentError(message, row, refusal.column)
