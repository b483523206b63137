"""Runs the `footfall` command against a local stack, in a namespace of its own."""

import json
import os
import re
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from footfall import FootfallError

PATIENCE = 300
ALL, RANKING = "the-secret-of-operators", "the-secret-of-the-ranker"


def until(condition: Callable[[], object]) -> None:
    """Waits for a condition, which may fail while the pipeline starts."""
    end = time.monotonic() + PATIENCE
    while True:
        try:
            if condition():
                return
        except FootfallError:
            if time.monotonic() > end:
                raise
        assert time.monotonic() < end, "The condition never held."
        time.sleep(0.2)


class Deployment:
    """One pipeline. Its definitions have the word RUN where they need a name of their own."""

    def __init__(self, folder: Path, definitions: str) -> None:
        for variable in ("FOOTFALL_DISTRIBUTION", "FOOTFALL_HOME"):
            if variable not in os.environ:
                pytest.fail(f"Set {variable}, as .ci/try-python describes.", pytrace=False)
        self._script = Path(os.environ["FOOTFALL_DISTRIBUTION"], "bin", "footfall")
        self.folder = folder
        self.name = f"python_{uuid.uuid4().hex[:8]}"
        self.sql = folder / "features.sql"
        self.sql.write_text(definitions.replace("RUN", self.name), encoding="utf-8")

    def footfall(self, *arguments: str | Path) -> str:
        """Runs a command that takes settings, and returns its standard output."""
        done = subprocess.run(
            self._line(*arguments), capture_output=True, encoding="utf-8", timeout=PATIENCE
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def send(self, records: Mapping[str, Sequence[Mapping[str, Any]]]) -> None:
        """Sends each table its records."""
        inputs = []
        for table, rows in records.items():
            file = self.folder / f"{table}.jsonl"
            file.write_text("".join(json.dumps(row) + "\n" for row in rows))
            inputs.append(f"--input={table}={file}")
        self.footfall("send", "--sql", self.sql, *inputs)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Runs the job. Afterwards it removes the job, the tables and the topics."""
        topics = re.findall(rf"'topic' = '({self.name}[^']*)'", self.sql.read_text("utf-8"))
        try:
            self.footfall("run", "--sql", self.sql, "--detach", "--parallelism=1")
            yield
        finally:
            drop = [
                "local",
                "drop",
                f"--namespace={self.name}",
                *(f"--topic={it}" for it in topics),
            ]
            subprocess.run([self._script, *drop], check=True, timeout=PATIENCE)

    @contextmanager
    def serving(self, *options: str | Path, stale_after: str = "1h") -> Iterator[str]:
        """Runs `footfall serve`, and gives its URL."""
        log = self.folder / f"serve-{uuid.uuid4().hex[:8]}.log"
        stale = f"-Dfootfall.client.stale-after={stale_after}"
        line = self._line("serve", "--port=0", stale, *options)
        with log.open("w") as out, subprocess.Popen(line, stdout=out, stderr=out) as server:
            try:
                until(lambda: server.poll() is not None or "until Ctrl-C" in log.read_text())
                url = re.search(r"Serving at (\S+)", log.read_text())
                assert url, log.read_text()
                yield url[1].rstrip("/")
            finally:
                server.terminate()

    def _line(self, *arguments: str | Path) -> list[str | Path]:
        return [self._script, *arguments, f"-Dfootfall.namespace={self.name}"]
