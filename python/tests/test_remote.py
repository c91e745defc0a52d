"""A model on a server answers as one in this process does."""

import contextlib
import copy
import datetime
import http.client
import http.server
import pickle
import re
import socket
import subprocess
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from accrete import InputWarning, Model, RemoteModel, _served

TOKEN = "a-secret-of-some-length"
PREDICT_TOKEN = "a-token-that-only-predicts"
TEAM_TOKEN = "a-token-for-one-team"

pytestmark = pytest.mark.filterwarnings("ignore::accrete.InputWarning")

Connect = Callable[..., RemoteModel]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Server:
    """The real command, which keeps its address and its folder when it is restarted."""

    def __init__(self, program: Path, folder: Path, *flags: str) -> None:
        (folder / "tokens.csv").write_text(
            f"token,access,model\n{TOKEN},write,\n{PREDICT_TOKEN},predict,\n"
            f"{TEAM_TOKEN},write,team-*\n"
        )
        address = f"127.0.0.1:{free_port()}"
        self.url, self.folder = f"http://{address}", folder
        self.line = [program, "serve", "--listen", address, "--tokens", "tokens.csv"]
        self.line += flags

    def start(self) -> None:
        self.process = subprocess.Popen(self.line, cwd=self.folder)
        RemoteModel(self.url, "first", token=TOKEN, target="y")  # which waits for it

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def restart(self) -> None:
        self.close()
        self.start()


@pytest.fixture(scope="module")
def url(program: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    server = Server(program, tmp_path_factory.mktemp("server"))
    with contextlib.closing(server):
        server.start()
        yield server.url


@pytest.fixture(scope="module")
def strict(program: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    server = Server(program, tmp_path_factory.mktemp("server"), "--max-body", "100KiB")
    with contextlib.closing(server):
        server.start()
        yield server


@pytest.fixture
def connect(url: str) -> Connect:
    def connect(*learner: str, at: str = url, **settings: Any) -> RemoteModel:
        return RemoteModel(at, uuid.uuid4().hex, *learner, token=TOKEN, **settings)

    return connect


def assert_same(remote: Any, local: Any) -> None:
    assert type(remote) is type(local)
    if isinstance(local, pd.DataFrame):
        pd.testing.assert_frame_equal(remote, local, check_exact=True)
    elif isinstance(local, dict):
        assert_same(list(remote.items()), list(local.items()))
    elif isinstance(local, list | tuple):
        for pair in zip(remote, local, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_array_equal(remote, local, strict=True)


def compare(
    connect: Connect, calls: Callable[[Model], Any], *learner: str, **settings: Any
) -> None:
    assert_same(
        calls(connect(*learner, **settings)), calls(Model(*learner, **settings))
    )


def many_rows(count: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"a": random.normal(size=count), "b": random.random(count)})
    return frame.assign(y=frame.a + random.normal(size=count) > 0)


def test_classes(connect: Connect, table: pd.DataFrame, tmp_path: Path) -> None:
    table = table.assign(
        id=[f"c{i}" for i in range(400)],
        day=pd.date_range("2025-01-01", periods=400, freq="7h"),
        zone=pd.Categorical(np.arange(400) % 3),
        x10=table.x10.astype("float32"),
    )
    rows, y = table.drop(columns="y"), table.y
    dicts = rows.to_dict("records")

    def calls(model: Model) -> Any:
        yield model.predict(dicts[0]), model.predict(rows[:2]), model.classes
        model.learn(table[:200])
        model.learn(rows[200:300], y[200:300], sample_weight=np.arange(100) % 3 + 1)
        model.learn(dicts[300], y[300]).learn(dicts[301:310], list(y[301:310]))
        yield model.predict_then_learn(dicts[310], y[310])
        yield model.predict_then_learn(table[311:350])
        yield model.predict(rows[350:]), model.predict(dicts[350:]), model.classes
        yield model.predict(dicts[0], horizon="next"), model.predict(rows[:0])
        yield model.predict(rows[:3], explain=True)
        yield model.evaluate(table[350:]), model.thresholds(table[350:])
        yield model.table("columns"), model.table("events")
        yield [model.inspect()[k] for k in ("rows", "metrics", "columns", "spec")]
        yield model.forget(numbers=(1, 20), dry_run=True)["removed"]
        yield model.forget(table[:40])["removed"], model.predict(rows[350:])
        yield model.forget(where={"colour": "red"})["removed"], model.predict(dicts[0])
        model.save(tmp_path / "m.acc")
        yield Model.load(tmp_path / "m.acc").predict(rows[350:])
        yield model.without_rows().predict(rows[350:]), "<html" in model.report()

    compare(connect, lambda model: list(calls(model)), target="y", preset="fast")


@pytest.mark.parametrize(
    "labels",
    [
        [0, 1],
        [1.0, 2.0],
        [True, False],
        ["a", "A"],
        [1, "1", (2, 3)],
        ["", " x", *_served._BLANKS.split()],
    ],
    ids=str,
)
def test_labels_keep_their_types(connect: Connect, labels: list[Any]) -> None:
    rows = [{"x": i % len(labels)} for i in range(90)]
    y = [labels[row["x"]] for row in rows]

    def calls(model: Model) -> Any:
        model.learn(rows[:80], y[:80]).learn(rows[80], y[80]).learn(rows[81], None)
        return model.classes, model.predict(rows), model.predict(rows[1])

    compare(connect, calls, target="y", preset="fast")


def test_respelled_classes(connect: Connect) -> None:
    def calls(model: Model) -> Any:
        model.learn({"x": [1, 2, 3]}, ["yes", "no", "no"])
        for labels in ["Y", "N"], ["N", "Y"], ["yes", "YES"]:
            yield model.learn({"x": [1, 2]}, labels).classes, model.predict({"x": 1})

    compare(connect, lambda model: list(calls(model)), target="y")


def test_numbers_in_arrays(connect: Connect) -> None:
    x = np.random.default_rng(0).normal(size=(200, 3))

    def calls(model: Model) -> Any:
        model.learn(x, (100 * x[:, 0]).round()).learn(x[:20] + 1, x[:20, 0])
        with pytest.raises(ValueError, match="the array has 2 columns"):
            model.predict(x[:, :2])
        return model.predict(x[:9], quantiles=[0.1, 0.9], level=0.5), model.classes

    compare(connect, calls, "forest", preset="fast")


@pytest.mark.parametrize("width", [20, 5000])
def test_sparse_matrices(connect: Connect, width: int) -> None:
    x = sparse.random(100, width, density=5 / width, format="csr", random_state=0)
    y = x.sum(axis=1).A1 > 2.5
    compare(connect, lambda m: m.learn(x, y).predict(x), target="y", preset="fast")


@pytest.mark.parametrize("learner", ["features", "mixture"])
def test_no_target(connect: Connect, table: pd.DataFrame, learner: str) -> None:
    rows = table.drop(columns="y")

    def calls(model: Model) -> Any:
        model.learn(rows)
        filled = model.impute(rows[:30]) if learner == "features" else None
        return model.predict(rows[:9]), model.predict({"x2": 1.0}), filled

    compare(connect, calls, learner)


@pytest.mark.parametrize("dated", [True, False])
def test_forecasts(connect: Connect, dated: bool) -> None:
    days = pd.date_range("2025-01-01", periods=63) if dated else np.arange(63)
    price = np.random.default_rng(0).random(63)
    rows = pd.DataFrame({"day": days, "price": price, "y": np.arange(63) % 7 - price})

    def calls(model: Model) -> Any:
        model.learn(rows[:60])
        known = rows[60:].drop(columns="y")
        return model.forecast(steps=2, quantiles=[0.9]), model.forecast(known)

    compare(connect, calls, target="y", time="day", ahead=3)


def test_suggestions(connect: Connect) -> None:
    trials = [
        {"x": 2.0**-i, "n": i, "arm": "ab"[i % 2], "z": i / 7, "y": np.sin(i)}
        for i in range(9)
    ]

    def calls(model: Model) -> Any:
        bounds = {"x": (1e-3, 1, "log"), "n": range(9), "arm": ["a", "b"]}
        pending = [{"x": 0.1, "n": 2, "arm": "a", "z": 0.5}]
        model.learn(trials)
        return (
            model.suggest(bounds, given={"z": 0.5}, pending=pending, count=2, seed=3),
            model.suggest({"x": (0, 1), "arm": ["a"]}, minimize=True),
        )

    compare(connect, calls, "gp", target="y")


def test_files(connect: Connect, table: pd.DataFrame, tmp_path: Path) -> None:
    table = table.assign(day=pd.date_range("2025-01-01", periods=400))
    table[:200].to_csv(tmp_path / "a.csv.gz", sep=";", decimal=",", index=False)
    table[200:].to_parquet(tmp_path / "b.parquet")

    def calls(model: Model) -> Any:
        model.learn(tmp_path / "a.csv.gz").learn(tmp_path / "b.parquet")
        with pytest.raises(FileNotFoundError):
            model.learn(tmp_path / "absent.csv")
        with pytest.warns(InputWarning, match="skipped"):
            model.learn(tmp_path / "a.csv.gz")
        return model.predict(tmp_path), model.inspect()["rows"]

    compare(connect, calls, target="y", preset="fast")


@pytest.mark.parametrize("order", ["natural", "sorted", "timed"])
@pytest.mark.parametrize("as_file", [False, True])
def test_parts_change_nothing(
    connect: Connect, strict: Server, tmp_path: Path, order: str, as_file: bool
) -> None:
    rows, settings = many_rows(6000), {"target": "y", "preset": "fast"}
    if order == "sorted":
        rows = rows.sort_values("y")
    elif order == "timed":
        settings["time"] = "b"
    rows.to_csv(tmp_path / "rows.csv", index=False)
    given = tmp_path / "rows.csv" if as_file else rows

    def calls(model: Model) -> Any:
        return model.learn(given).predict(given), model.inspect()["metrics"]

    local = calls(Model(**settings))
    assert_same(calls(connect(at=strict.url, **settings)), local)
    assert_same(calls(connect(**settings)), local)


def test_errors_and_warnings(connect: Connect, table: pd.DataFrame) -> None:
    def calls(model: Model) -> Any:
        model.learn(table)
        said = []
        for call in (
            lambda: model.learn(table.assign(x2=table.x2 * 1000)),
            lambda: model.predict(table, quantiles=[0.5]),
            lambda: model.table("nothing"),
            lambda: model.learn({"x2": [1], "x10": 1}, "up"),
        ):
            with pytest.raises((ValueError, TypeError)) as raised:
                call()
            said.append((isinstance(raised.value, ValueError), str(raised.value)))
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            model.predict(pd.DataFrame({"x2": ["1", "lots"], "x10": 1, "open": True}))
            sums = pd.DataFrame({"colour": ["red", "blue", "Total"], "x2": [1, 2, 3]})
            model.learn(sums.assign(y=["up", "up", None]))
        return said, [(str(note.message), note.filename) for note in notes]

    compare(connect, calls, target="y", preset="fast")


def test_doubts_are_told(connect: Connect, table: pd.DataFrame) -> None:
    with pytest.warns(InputWarning, match='"copy"'):
        connect(target="y", preset="fast").learn(table.assign(copy=table.y))


def test_late_labels(connect: Connect, table: pd.DataFrame) -> None:
    model = connect(target="y", preset="fast").learn(table[:300])
    ids = ["a/b", "..", "?x=1#", "é %2F", *range(96)]
    rows = table[300:].drop(columns="y").assign(order=ids)
    model.predict(rows.rename(columns={"order": "id"}))
    with pytest.raises(LookupError):
        model.prediction("a/b")
    answers = model.predict(rows, id="order", version=True)
    assert list(answers) == [
        "prediction",
        *(f"p_{c}" for c in model.classes),
        "version",
    ]
    assert set(answers.version) == {model.version}
    for i, id in enumerate(ids[:5]):
        found = model.prediction(id)
        assert found["answer"]["prediction"] == answers.prediction.iloc[i]
    assert model.label("a/b", table.y[300])["matched"] == 1
    assert model.label(rows.order[1:], table.y[301:])["matched"] == 99
    assert model.inspect()["rows"] == 400
    with pytest.raises(ValueError, match="no column is named 'other'"):
        model.predict(rows, id="other")


def test_repeated_calls(connect: Connect) -> None:
    model = connect(target="y")
    for _ in range(2):
        model.learn({"x": 1}, "a", key="monday \N{SNOWMAN}")
        model.learn({"x": 2, "order": 7}, "b", id="order")
    assert model.inspect()["rows"] == 2
    with pytest.raises(ValueError, match="no column is named 'ordre'"):
        model.learn({"x": 2, "order": 7}, "b", id="ordre")


def test_a_restarted_job_repeats_its_key(
    connect: Connect, url: str, tmp_path: Path
) -> None:
    """Its labels travel as classes at first, and as numbers once the goal is known."""
    rows = [{"x": i, "y": 10 * i} for i in range(60)]
    name = connect(target="y", preset="fast").learn(rows, key="monday").name
    model = RemoteModel(url, name, token=TOKEN).learn(rows, again=True, key="monday")
    assert [model.inspect()[k] for k in ("goal", "rows")] == ["regress", 60]
    pd.DataFrame(rows[1:]).to_csv(tmp_path / "other.csv", index=False)
    for other in rows[1:], tmp_path / "other.csv":
        with pytest.raises(ValueError, match="(?i)key"):
            model.learn(other, key="monday")


def test_snapshots(connect: Connect, table: pd.DataFrame) -> None:
    model = connect(target="y", preset="fast").learn(table[:100])
    early = model.predict(table)
    taken = model.snapshot("before launch")
    late = model.learn(table[100:]).predict(table)
    assert not early.equals(late)
    assert_same(model.predict(table, snapshot=taken["id"]), early)
    assert_same(model.download("before launch").predict(table), early)
    model.serve("before launch")
    assert_same(model.predict(table), early)
    model.serve(None)
    assert_same(model.predict(table), late)
    assert model.edit_snapshot(taken["id"], name="good", pinned=True)["pinned"]
    model.rollback("good")
    assert_same(model.predict(table), early)
    model.delete_snapshot("good")
    assert taken["id"] not in [s["id"] for s in model.snapshots()]


def test_challengers(connect: Connect, table: pd.DataFrame) -> None:
    leader = connect(target="y", preset="fast")
    challenger = connect(follows=leader.name, seed=1)
    leader.learn(table)
    assert leader.compare(challenger)["same_rows"]
    leader.promote(challenger)
    assert_same(leader.predict(table), challenger.predict(table))
    assert leader.alerts() == []


def test_uploads(url: str, table: pd.DataFrame) -> None:
    local = Model(target="y", preset="fast").learn(table.assign(y=table.open))
    model = RemoteModel(url, "odd? name #1 %41 é..", token=TOKEN)
    model.upload(local)
    assert_same(model.predict(table), local.predict(table))
    other = Model(target="y", preset="fast").learn(table[:50].assign(y=table.x2 > 0))
    assert type(model.merge(other)) is Model
    model.delete()
    with pytest.raises(LookupError, match="odd"):
        model.inspect()


def test_threads_share_one(connect: Connect) -> None:
    model = connect(target="y", preset="fast")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: model.learn({"x": i}, i % 2), range(40)))
    assert model.inspect()["rows"] == 40


def test_go_is_not_loaded(url: str, script: Callable[[str], str]) -> None:
    code = f"""
        import accrete
        model = accrete.RemoteModel({url!r}, "pure", token={TOKEN!r}, target="y")
        model.learn({{"x": [1, 2, 3]}}, [True, False, True])
        model.predict({{"x": 1, "id": 5}}, id="id")
        print(model.label(5, True)["matched"], model.classes, accrete._native._started)
    """
    assert script(code) == "1 [True, False] False\n"


class Proxy(http.server.ThreadingHTTPServer):
    """Spoils the POST requests that it is told to, and passes on the rest."""

    def __init__(self, url: str) -> None:
        super().__init__(("127.0.0.1", 0), Relay)
        self.behind, self.url = url[7:], f"http://127.0.0.1:{self.server_port}"
        self.faults: list[Any] = []  # "drop", "cut", a status with headers, or a call
        self.keys: list[str] = []


class Relay(http.server.BaseHTTPRequestHandler):
    server: Proxy

    def relay(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = None
        if self.command in ("POST", "DELETE"):
            self.server.keys.append(self.headers["Idempotency-Key"])
            fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, tuple):
            status, headers = fault
            reply = b'{"detail": "%s"}' % self.headers["Authorization"].encode()
        else:
            with contextlib.closing(
                http.client.HTTPConnection(self.server.behind)
            ) as c:
                c.request(self.command, self.path, body, dict(self.headers))
                got = c.getresponse()
                status, headers, reply = got.status, {}, got.read()
        if callable(fault):
            fault()
        elif fault != "drop":
            self.send_response(status)
            for name, value in {"Content-Length": len(reply), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(reply[: len(reply) // 2 if fault == "cut" else None])

    do_GET = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_: Any) -> None:
        pass


@contextlib.contextmanager
def relaying(url: str) -> Iterator[Proxy]:
    with Proxy(url) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def proxy(url: str) -> Iterator[Proxy]:
    with relaying(url) as server:
        yield server


@pytest.fixture
def pauses(monkeypatch: pytest.MonkeyPatch) -> list[float]:
    taken: list[float] = []
    monkeypatch.setattr(time, "sleep", taken.append)
    return taken


def test_lost_replies_teach_once(
    connect: Connect, proxy: Proxy, pauses: list[float]
) -> None:
    model = connect(at=proxy.url, target="y")
    proxy.faults = ["drop", "cut", (503, {}), "drop"]
    model.learn({"x": 1}, "a").learn({"x": 1}, "a")
    assert model.inspect()["rows"] == 2
    assert len(set(proxy.keys[:5])) == 1 and proxy.keys[5] != proxy.keys[0]
    assert pauses == sorted(pauses) and pauses[3] >= 4 * pauses[0]

    model.predict({"x": 2, "id": 1}, id="id")
    proxy.faults = ["drop", None, "drop", None, "drop"]
    assert model.label(1, "b")["matched"] == 1
    assert model.forget(numbers=(1, 1))["removed"] == 1
    model.delete()
    assert not proxy.faults


def test_a_kill_teaches_nothing_twice(
    connect: Connect, strict: Server, table: pd.DataFrame
) -> None:
    """The server dies with a request stored and its reply lost."""

    def calls(model: Model) -> Any:
        for start in range(0, 20, 5):  # so few rows are known again only by their key
            model.learn(table[start : start + 5])
        return model.inspect()["rows"], model.predict(table)

    with relaying(strict.url) as proxy:
        proxy.faults = [None, strict.restart]
        remote = calls(connect(at=proxy.url, target="y"))
    assert len(proxy.keys) == 6 and proxy.keys[1] == proxy.keys[2]
    assert_same(remote, calls(Model(target="y")))


def test_retry_after(connect: Connect, proxy: Proxy, pauses: list[float]) -> None:
    model = connect(at=proxy.url, target="y", retries=2)
    soon = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=90)
    date = soon.strftime("%a, %d %b %Y %H:%M:%S GMT")
    proxy.faults = [(429, {"Retry-After": 7}), (503, {"Retry-After": date})]
    model.learn({"x": 1}, "a")
    assert 7 < pauses[0] < 8 and 30 < pauses[1] < 91
    proxy.faults = [(503, {})] * 4
    with pytest.raises(ConnectionError, match="may or may not"):
        model.learn({"x": 1}, "a")
    assert len(proxy.faults) == 1


def test_a_rollback_is_not_repeated(
    connect: Connect, proxy: Proxy, pauses: list[float]
) -> None:
    model = connect(at=proxy.url, target="y").learn({"x": 1}, "a")
    taken = model.snapshot()
    proxy.faults = [(429, {}), "drop"]
    with pytest.raises(ConnectionError, match="may or may not"):
        model.rollback(taken["id"])
    assert len(pauses) == 1


def test_no_server(pauses: list[float]) -> None:
    with pytest.raises(ConnectionError, match="Refused"):
        RemoteModel(f"http://127.0.0.1:{free_port()}", "m", retries=3).inspect()
    assert len(pauses) == 3


def test_wrong_addresses(url: str, pauses: list[float]) -> None:
    for address in "127.0.0.1:8080", "http://127.0.0.1:port", url + "?x":
        with pytest.raises(ValueError, match="give the server's address"):
            RemoteModel(address, "m")
    with pytest.raises(ConnectionError, match="check that it serves https"):
        RemoteModel(url.replace("http", "https"), "m").inspect()
    assert not pauses


def test_tokens_stay_secret(connect: Connect, proxy: Proxy, url: str) -> None:
    model = connect(at=proxy.url, target="y")
    said = [repr(model), repr(pickle.dumps(model))]
    proxy.faults = [(307, {"Location": proxy.url + "/elsewhere"}), (400, {})]
    for kind, call in [
        (ConnectionError, lambda: model.learn({"x": 1}, "a")),
        (ValueError, lambda: model.learn({"x": 1}, "a")),
        (ValueError, lambda: RemoteModel(url, "m", token=f"{TOKEN}\n{TOKEN}")),
        (ValueError, lambda: RemoteModel(url.replace("//", f"//:{TOKEN}@"), "m")),
        (PermissionError, lambda: RemoteModel(url, "m", token=TOKEN + "x").inspect()),
    ]:
        with pytest.raises(kind) as raised:
            call()
        said.append(repr(raised.value))
    assert len(proxy.keys) == 2
    assert TOKEN not in "".join(said)


def test_a_token_that_only_predicts(
    connect: Connect,
    url: str,
    table: pd.DataFrame,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    table.to_csv(tmp_path / "a.csv", index=False)
    model = connect(target="y", preset="fast").learn(table)
    monkeypatch.setenv("ACCRETE_TOKEN", PREDICT_TOKEN)
    limited = pickle.loads(pickle.dumps(model))
    assert_same(limited.predict(table), model.predict(table))
    assert_same(limited.predict(tmp_path / "a.csv"), model.predict(tmp_path / "a.csv"))
    limited.predict({"x2": 1.0, "order": 7}, id="order")
    assert copy.deepcopy(model).label(7, "up")["matched"] == 1
    with pytest.raises(PermissionError, match="can only predict"):
        limited.learn(table)

    x = table[["x2", "x10"]].to_numpy()
    model = connect(target="y", preset="fast").learn(x, table.y)
    assert_same(RemoteModel(url, model.name).predict(x), model.predict(x))


def test_a_token_for_some_models(url: str) -> None:
    model = RemoteModel(url, "team-a", token=TEAM_TOKEN, target="y")
    assert model.learn({"x": 1}, "a").download().classes == ["a"]
    with pytest.raises(PermissionError, match="only for"):
        RemoteModel(url, "first", token=TEAM_TOKEN).predict({"x": 1})


def test_the_manual(
    url: str, table: pd.DataFrame, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```", page)
    (block,) = (block for block in blocks if "RemoteModel" in block)
    monkeypatch.setenv("ACCRETE_TOKEN", TOKEN)
    monkeypatch.chdir(tmp_path)
    rows = table.rename(columns={"y": "churned", "colour": "plan"})
    rows.to_csv("monday.csv", index=False)
    variables: dict[str, Any] = {}
    for _ in range(2):
        exec(block.replace("http://127.0.0.1:8080", url), variables)  # noqa: S102
    found = variables["model"].inspect()
    assert (found["rows"], found["labels"]["matched"]) == (401, 1)
