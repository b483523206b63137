"""From a data frame of events, to a trained model, to a score that is served over HTTP.

It predicts whether a user will buy something in the next week. To run it:

    pip install './src/python[pandas]' scikit-learn skl2onnx
    FOOTFALL_DISTRIBUTION=$PWD python src/python/example/will_buy.py
"""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
from skl2onnx import to_onnx
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import footfall
from footfall.errors import NotFoundError, UnavailableError

HERE = Path(__file__).parent
NAME = f"python_example_{os.getpid()}"  # Of the pipeline, its topic and its namespace.
FEATURES = ["events", "carts_14d", "spend"]
USERS = [str(user) for user in range(300)]
NOW = pd.Timestamp.now("UTC")
WEEK = timedelta(days=7)


def generate(count: int = 10_000) -> pd.DataFrame:
    """Makes up six weeks of a shop's events, in which keen users fill carts and buy."""
    random = np.random.default_rng(1)
    users = random.integers(len(USERS), size=count)
    luck = random.random(count) / random.beta(1, 3, len(USERS))[users]
    return pd.DataFrame(
        {
            "user_id": users.astype(str),
            "event_type": np.select([luck < 0.3, luck < 1], ["buy", "cart"], "view"),
            "event_time": NOW - pd.to_timedelta(random.integers(1, 42 * 86_400, count), unit="s"),
            "price": random.gamma(2, 10, count).round(2),
        }
    )


def label(events: pd.DataFrame, as_of: pd.Timestamp) -> pd.DataFrame:
    """Says for each user whether they bought something in the week after `as_of`."""
    week = events[events.event_time.between(as_of, as_of + WEEK)]
    bought = np.isin(USERS, week.user_id[week.event_type == "buy"])
    return pd.DataFrame({"user_id": USERS, "as_of": as_of, "bought": bought})


def train(events: pd.DataFrame) -> LogisticRegression:
    labels = pd.concat([label(events, NOW - weeks * WEEK) for weeks in (3, 2, 1)])
    rows = footfall.training_set(HERE / "features.sql", labels, events)
    x = rows[[f"stat:{name}" for name in FEATURES]].to_numpy("float64")
    past = (rows.as_of < NOW - WEEK).to_numpy()
    model = LogisticRegression().fit(x[past], rows.bought[past])
    auc = roc_auc_score(rows.bought[~past], model.predict_proba(x[~past])[:, 1])
    print(f"Trained on {past.sum()} labels. The AUC in the held-out week is {auc:.2f}.")
    return model


@contextmanager
def deploy(sql: Path, events: Path) -> Iterator[str]:
    """Runs the pipeline and a server on the local stack, gives their URL, and then removes them."""
    command, namespace = footfall.batch.executable(), f"-Dfootfall.namespace={NAME}"

    def run(*arguments: str | Path) -> bytes:
        return subprocess.check_output([command, *arguments])

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with ExitStack() as afterwards:
        if not run("local", "status"):
            afterwards.callback(run, "local", "stop")
        afterwards.callback(run, "local", "drop", "--namespace", NAME, "--topic", NAME)
        run("run", "--sql", sql, "--detach", "--parallelism=1", namespace)
        server = subprocess.Popen([command, "serve", f"--port={port}", namespace])
        afterwards.callback(server.wait)
        afterwards.callback(server.terminate)
        run("send", "--sql", sql, "--input", events, namespace)
        yield f"http://127.0.0.1:{port}"


def score(client: footfall.Client, events: int) -> pd.DataFrame:
    """Scores every user, once the server is up and the pipeline has counted all the events."""
    for _ in range(240):
        with suppress(UnavailableError, NotFoundError):
            served = client.request("will_buy", pd.DataFrame({"user_id": USERS})).to_pandas()
            if served.events.sum() == events:
                return served
        time.sleep(0.5)
    raise TimeoutError("The pipeline did not count the events in two minutes.")


def main(folder: Path) -> None:
    events = generate()
    model = train(events)

    sql, sent = folder / "scored.sql", folder / "events.parquet"
    text = (HERE / "features.sql").read_text() + (HERE / "scoring.sql").read_text()
    sql.write_text(text.replace("python_example", NAME))
    onnx = to_onnx(model, np.zeros((1, len(FEATURES)), "float32"))
    (folder / "will_buy.onnx").write_bytes(onnx.SerializeToString())
    events.to_parquet(sent)

    with deploy(sql, sent) as url, footfall.Client(url) as client:
        served = score(client, len(events))

    expected = model.predict_proba(served[FEATURES].to_numpy("float64"))[:, 1]
    np.testing.assert_allclose(served.score, expected, atol=1e-5)
    print(served.nlargest(5, "score"))
    print(f"All {len(served)} served scores equal scikit-learn's.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
