"""Definitions as a caller gives them: a file, or SQL text."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Source:
    """The SQL, and its file if it has one."""

    text: str
    path: Path | None

    @staticmethod
    def of(definitions: StrPath) -> "Source":
        if isinstance(definitions, str) and re.search(r"\n|(?i:\bCREATE\s+\w+\s)", definitions):
            return Source(definitions, None)
        path = Path(definitions).expanduser().absolute()
        try:
            return Source(path.read_text(encoding="utf-8", errors="replace"), path)
        except OSError:
            # The command says what is wrong with the file.
            return Source("", path)

    def line(self, number: int | None) -> str | None:
        lines = re.split(r"\r\n?|\n", self.text.removeprefix("\ufeff"))
        return lines[number - 1] if number and number <= len(lines) else None

    def may_read(self, column: str) -> bool:
        """False if no view can need this column of the labels, because the SQL never names it."""
        return _folded(column) in "asof\n" + _folded(self.text)


def _folded(text: str) -> str:
    """Leaves out what the command ignores when it looks for a column of the labels."""
    return re.sub(r"[-_ `]", "", text.casefold())
