"""Finding, running and stopping the command, and what it says."""

import os
import pickle
import tempfile
from pathlib import Path

import pandas as pd
import pytest

import footfall
from footfall import errors

SQL = """
    CREATE TABLE events (user_id STRING, event_time TIMESTAMP_LTZ(3), n INT)
    WITH ('connector' = 'footfall', 'topic' = 'events', 'format' = 'json');
    CREATE VIEW v AS SELECT user_id, AVG(n) AS mean FROM events GROUP BY user_id;
"""
EVENTS = pd.DataFrame({"user_id": ["a"], "event_time": ["2024-03-01"], "n": [1]})


@pytest.fixture
def script(tmp_path):
    """Makes a stand-in for the distribution, whose command runs some lines of shell."""

    def make(lines):
        file = tmp_path / "bin" / "footfall"
        file.parent.mkdir()
        file.write_text(f"#!/bin/sh\n{lines}\n")
        file.chmod(0o755)
        return tmp_path

    return make


def test_check_describes_a_file_and_passes_on_its_warnings(tmp_path):
    file = tmp_path / "-my $features.sql"
    file.write_text(SQL)

    with pytest.warns(errors.FootfallWarning, match=r"features.sql:4: AVG of whole numbers"):
        definitions = footfall.check(str(file))

    assert definitions.tables["events"].columns["n"] == "INT"
    assert definitions.views["v"].keys == {"user_id": "STRING"}
    assert repr(definitions).endswith("View v, by user_id\n  stat:mean  INT")


def test_a_mistake_in_text_has_its_place_and_models_are_in_the_working_directory(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    sql = SQL.replace("AVG(n)", "PREDICT('é.onnx', COUNT(*))")

    with pytest.raises(errors.DefinitionsError) as raised:
        footfall.check(sql)

    error = pickle.loads(pickle.dumps(raised.value))
    assert f"there is no file {Path.cwd() / 'é.onnx'}" in error.reason
    line = sql.splitlines()[3]
    assert (error.file, error.line, error.text) == ("<sql>", 4, line)
    assert str(error).splitlines()[-1].index("^") - 2 in (line.index("PREDICT"), line.index("'é"))


@pytest.mark.filterwarnings("ignore:.*AVG of whole numbers")
def test_an_error_names_the_argument_and_not_a_temporary_file():
    with pytest.raises(errors.CommandError, match=r"^events has no column n; it has user_id"):
        footfall.compute(SQL, EVENTS.drop(columns="n"))


def test_settings_reach_the_command():
    with pytest.raises(errors.CommandError, match="footfall.namspace"):
        footfall.compute(SQL, EVENTS, settings={"footfall.namspace": "x"})


def test_ctrl_c_stops_the_command_and_leaves_no_files(script, tmp_path, monkeypatch):
    pid, temporary = tmp_path / "pid", tmp_path / "tmp"
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    recording = script(f'echo $$ >"{pid}"; exec "$FOOTFALL_DISTRIBUTION/bin/footfall" "$@"')

    def interrupt(progress):
        if progress.stage == "running":
            assert list(temporary.glob("*/tmp/*")), "Flink's files must be among those removed"
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        footfall.compute(SQL, EVENTS, progress=interrupt, distribution=recording)

    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)
    assert not list(temporary.iterdir())


def test_the_distribution_is_the_argument_then_the_variable_then_on_path(
    script, tmp_path, monkeypatch
):
    home = script('echo "No Java, $FOOTFALL_JARS" >&2; printf "\\tat Main\\n" >&2; exit 1')
    monkeypatch.delenv("FOOTFALL_DISTRIBUTION", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(errors.DistributionNotFoundError, match="FOOTFALL_DISTRIBUTION"):
        footfall.check(SQL)

    monkeypatch.setenv("PATH", str(home / "bin"))
    with pytest.raises(errors.CommandError) as raised:
        footfall.check(SQL, jars="my.jar")
    assert str(raised.value).endswith(f"No Java, {Path.cwd() / 'my.jar'}")

    monkeypatch.setenv("FOOTFALL_DISTRIBUTION", str(tmp_path / "gone"))
    with pytest.raises(errors.DistributionNotFoundError, match="gone"):
        footfall.check(SQL)
    with pytest.raises(errors.CommandError, match="No Java"):
        footfall.check(SQL, distribution=home)


@pytest.mark.parametrize(
    ("terminal", "progress", "ending"),
    [(True, None, "\r{}\n"), (False, True, "\n{}\n"), (False, None, ""), (True, False, "")],
)
def test_progress_shows_on_a_terminal_or_when_asked(
    script, capsys, monkeypatch, terminal, progress, ending
):
    home = script("""echo 'noise'; echo '{"type":"progress","read":1200,"rejected":3}'; exit 1""")
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    monkeypatch.setattr("time.monotonic", lambda: 0)

    with pytest.raises(errors.CommandError):
        footfall.compute(SQL, EVENTS.iloc[[0] * 2000], progress=progress, distribution=home)

    line = "compute: running, 0 s: read 1,200 of 2,000 events, 0 duplicate, 3 rejected"
    assert capsys.readouterr().err == (
        ending and ("\r" if terminal else "") + "compute: starting" + ending.format(line)
    )


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ([{"user_id": "a"}], "events must be a pandas DataFrame"),
        ({"user_id": ["a"]}, r"events\['user_id'\] must be"),
        (EVENTS[["n", "n"]], "events has two columns named n"),
        (None, "compute needs events"),
    ],
)
def test_wrong_events_are_refused_before_the_command_runs(script, events, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        footfall.compute(SQL, events, distribution=script("exit 1"))
