"""A data frame that is neither pandas' nor Arrow's."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from footfall._arguments import rows_of


class Frame:
    """Like a frame of Polars, it exports an Arrow stream, and iterates over its columns."""

    def __init__(self, **columns: list[Any]) -> None:
        self.columns = list(columns)
        self._values = columns

    def __iter__(self) -> Iterator[list[Any]]:
        return iter(self._values.values())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.table(self._values).__arrow_c_stream__(requested_schema)


def test_its_rows_are_the_keys_and_not_its_columns() -> None:
    keys = rows_of(Frame(user_id=[7, 8], product_id=[31, None]), "keys")

    assert keys == [{"user_id": 7, "product_id": 31}, {"user_id": 8, "product_id": None}]
