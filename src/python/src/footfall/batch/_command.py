"""Runs one command of the distribution, and turns its messages into exceptions and warnings."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from footfall import errors
from footfall.batch._progress import Progress, Stage
from footfall.batch._source import Source, StrPath

Message = dict[str, Any]

VARIABLE = "FOOTFALL_DISTRIBUTION"
_STOP_SECONDS = 10
_COUNTS = ("read", "accepted", "duplicate", "rejected")
# From a warning in this module, past `run` and the public function, to the caller's line.
_CALLER = 3
_ARGUMENTS = {
    "--allow-incomplete": "allow_incomplete=True",
    "--arrival": "arrival=",
    "--as-known": "as_known=True",
    "--as-of": "as_of",
    "--input": "events",
    "--view": "view=",
}


def executable(distribution: StrPath | None = None) -> Path:
    """Finds the `footfall` command as `check` does, for running its other commands."""
    named = distribution or os.environ.get(VARIABLE)
    if named:
        place = Path(named).expanduser().absolute()
        script = place / "bin" / "footfall" if place.is_dir() else place
        if not (script.is_file() and os.access(script, os.X_OK)):
            raise errors.DistributionNotFoundError(
                f"{'distribution=' if distribution else VARIABLE} names {place}, but {script} is"
                " not a program. Name the folder that Footfall's archive unpacks into."
            )
        return script
    if found := shutil.which("footfall"):
        return Path(found).absolute()
    raise errors.DistributionNotFoundError(
        "This needs the Footfall distribution. Unpack it, and name its folder with distribution="
        f" or in {VARIABLE}, or put its bin folder on PATH."
    )


@dataclass(frozen=True)
class Command:
    """A command over one set of definitions. All its temporary files are in `scratch`."""

    script: Path
    source: Source
    jars: Sequence[StrPath]
    scratch: Path

    def run(
        self,
        arguments: Sequence[str],
        show: Callable[[Progress], object] = lambda _: None,
        total: int | None = None,
    ) -> dict[str, Message]:
        """Returns the last message of each type."""
        began = time.monotonic()
        last: dict[str, Message] = {}
        cautions: list[str] = []

        def advance(stage: Stage, counts: Message) -> None:
            known = {name: counts[name] for name in _COUNTS if name in counts}
            show(Progress(stage, time.monotonic() - began, total, **known))

        advance("starting", {})
        with closing(self._messages(arguments)) as messages:
            for message in messages:
                last[message["type"]] = message
                if message["type"] == "warning":
                    cautions.append(message["message"])
                elif message["type"] in ("started", "progress"):
                    advance("running", message)
        for text in cautions:
            self._warn(text, errors.FootfallWarning)
        report = last.get("report", {})
        if not last.keys() & {"written", "definitions"}:
            raise self._failure(last.get("error"), report, last["exit"]["status"])
        advance("done", report)
        if losses := _losses(report):
            self._warn("\n".join(losses), errors.RejectedRecordsWarning)
        if nulled := report.get("nulled_values"):
            text = f"{nulled:,} values are NULL because they could not be computed or stored."
            self._warn(text, errors.FootfallWarning)
        return last

    def _messages(self, arguments: Sequence[str]) -> Generator[Message, None, None]:
        """Yields messages until the output is written or the command exits. Closing stops it."""
        sql = self.scratch / "stdin"
        sql.write_text("" if self.source.path else self.source.text, encoding="utf-8")
        line = [str(self.script), *arguments, f"--sql={self.source.path or '-'}", "--json"]
        with sql.open("rb") as stdin, (self.scratch / "stderr").open("wb") as stderr:
            try:
                child = subprocess.Popen(
                    line, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, env=self._variables()
                )
            except OSError as cause:
                raise errors.CommandError(f"Cannot run {self.script}: {cause}") from None
        with child:
            try:
                for message in _parse(child.stdout or ()):
                    yield message
                    if message["type"] == "written":
                        # Flink would wait seconds more, only to delete files that are in scratch.
                        child.kill()
                        return
                yield {"type": "exit", "status": child.wait()}
            finally:
                _stop(child)

    def _variables(self) -> dict[str, str]:
        temporary = self.scratch / "tmp"
        temporary.mkdir(exist_ok=True)
        variables = {**os.environ, "TMPDIR": str(temporary)}
        if self.jars:
            paths = (str(Path(jar).expanduser().absolute()) for jar in self.jars)
            variables["FOOTFALL_JARS"] = os.pathsep.join(paths)
        return variables

    def _failure(self, error: Message | None, report: Message, status: int) -> errors.FootfallError:
        stderr = (self.scratch / "stderr").read_text(encoding="utf-8", errors="replace")
        if error is None:
            # The script's and the JVM's own failures, such as a missing Java, have no message.
            said = [line for line in stderr.splitlines() if line and not line.startswith("\t")]
            ended = f"was killed by signal {-status}" if status < 0 else f"exited with {status}"
            text = "\n".join([f"{self.script} {ended}.", *said[-5:]])
            return errors.CommandError(self._in_our_terms(text), stderr)
        if error["kind"] == "definitions":
            line = error["line"]
            return errors.DefinitionsError(
                error["message"], error["file"], line, error["column"], self.source.line(line)
            )
        text = self._in_our_terms("\n".join([error["message"], *_losses(report)]))
        if error["kind"] == "unavailable":
            return errors.UnavailableError(text)
        return errors.CommandError(text, stderr)

    def _warn(self, text: str, category: type[Warning]) -> None:
        # Python shows a warning only once for each line of code, but each result that lacks
        # events needs its own. No registry is given, so nothing remembers it.
        caller = sys._getframe(_CALLER)
        warnings.warn_explicit(
            self._in_our_terms(text),
            category,
            caller.f_code.co_filename,
            caller.f_lineno,
            caller.f_globals.get("__name__", "<unknown>"),
        )

    def _in_our_terms(self, text: str) -> str:
        """Names arguments in place of the command's options and of the temporary files."""
        text = re.sub(re.escape(str(self.scratch)) + r"/(\d+/)?", "", text)
        return re.sub(r"--[a-z-]+", lambda option: _ARGUMENTS.get(option[0], option[0]), text)


def _parse(lines: Iterable[bytes]) -> Iterator[Message]:
    """Skips what the JVM and users' functions print to standard output."""
    for line in lines:
        with suppress(ValueError):
            yield json.loads(line[line.index(b'{"type":') :])


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Lets the command cancel its job, but kills it if it is slow or Ctrl-C comes again."""
    try:
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(_STOP_SECONDS)
    finally:
        child.kill()
        child.wait()


def _losses(report: Message) -> list[str]:
    lines = []
    if report.get("rejected"):
        lines.append(f"{report['rejected']:,} of {report['read']:,} events were rejected:")
        for reason, count in report["rejected_by_reason"].items():
            example = report["rejected_examples"][reason]
            lines.append(f"  {count:,} as {reason}{_such_as(example)}")
    if report.get("left_out"):
        example = report.get("left_out_example")
        lines.append(f"{report['left_out']:,} were left out of some features{_such_as(example)}")
    return lines


def _such_as(example: str | None) -> str:
    return f", such as {example}" if example else ""
