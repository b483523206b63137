"""The column of a table whose events were stored with different types."""

from decimal import Decimal
from typing import Any

import pyarrow as pa
import pytest

from footfall import Event, Events


@pytest.mark.parametrize(
    ("stored", "common", "values"),
    [
        ({"INT": 1, "BIGINT": 2**53 + 1}, pa.int64(), [1, 2**53 + 1]),
        ({"INT": 1, "DOUBLE": b"0.5"}, pa.float64(), [1.0, 0.5]),
        ({"BIGINT": 2**53 + 1, "DOUBLE": b"0.5"}, pa.string(), ["9007199254740993", "0.5"]),
        (
            {"BIGINT": 2**63 - 1, "DECIMAL(38, 30)": b"0.5"},
            pa.decimal256(49, 30),
            [Decimal(2**63 - 1), Decimal("0.5")],
        ),
        ({"BOOLEAN": True, "ARRAY<INT>": [1], "STRING": "a"}, pa.string(), ["true", "[1]", "a"]),
    ],
)
def test_it_gets_a_type_that_holds_them_all(
    stored: dict[str, Any], common: pa.DataType, values: list[Any]
) -> None:
    events = [Event({"x": raw, "meta:types": {"x": type_}}) for type_, raw in stored.items()]

    column = Events(events, {}).to_arrow()["x"]

    assert (column.type, column.to_pylist()) == (common, values)
