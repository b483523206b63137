"""The progress of a call, and the line that shows it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, TextIO

Stage = Literal["starting", "running", "done"]


@dataclass(frozen=True)
class Progress:
    """How far a call has come. `total` is the number of events if they are all in frames."""

    stage: Stage
    seconds: float
    total: int | None = None
    read: int = 0
    accepted: int = 0
    duplicate: int = 0
    rejected: int = 0

    def __str__(self) -> str:
        if self.stage == "starting":
            return "starting"
        of_total = f" of {self.total:,}" if self.total and self.total > self.read else ""
        return (
            f"{self.stage}, {self.seconds:.0f} s: read {self.read:,}{of_total} events,"
            f" {self.duplicate:,} duplicate, {self.rejected:,} rejected"
        )


ProgressOption = bool | Callable[[Progress], object] | None


@contextmanager
def listener(option: ProgressOption, command: str) -> Iterator[Callable[[Progress], object]]:
    """Gives the function to call with each `Progress`."""
    # A notebook shows standard error in red, as if something were wrong.
    notebook = "ipykernel" in sys.modules
    stream = sys.stdout if notebook else sys.stderr
    redraws = notebook or (stream is not None and stream.isatty())
    if callable(option):
        yield option
    elif option or (option is None and redraws):
        line = _Line(stream, command, redraws)
        try:
            yield line.show
        finally:
            line.end()
    else:
        yield lambda _: None


@dataclass
class _Line:
    stream: TextIO
    command: str
    redraws: bool
    width: int = 0

    def show(self, progress: Progress) -> None:
        text = f"{self.command}: {progress}"
        if self.redraws:
            print(f"\r{text:<{self.width}}", end="", file=self.stream, flush=True)
            self.width = len(text)
        else:
            print(text, file=self.stream, flush=True)

    def end(self) -> None:
        if self.width:
            print(file=self.stream, flush=True)
