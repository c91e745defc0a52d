"""The Open Inference Protocol, as NVIDIA's own client speaks it. Needs Go on the PATH."""

import contextlib
import json
import pathlib
import re
import subprocess
import urllib.request

import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

ROOT = pathlib.Path(__file__).parents[3]
ROWS = [
    {"size": 0.7, "count": 3, "city": "Zürich", "ok": True},
    {"size": None, "count": 0, "city": "Oslo", "ok": False},
]


def token():
    """Returns a new dict each time, as the client adds its own headers to it."""
    return {"Authorization": "Bearer secret"}


def call(address, method, path, body):
    request = urllib.request.Request(
        f"http://{address}/v1/models/{path}",
        json.dumps(body).encode(),
        token(),
        method=method,
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the command."""
    folder = tmp_path_factory.mktemp("server")
    subprocess.run(
        ["go", "build", "-o", folder / "accrete", "./cmd/accrete"], cwd=ROOT, check=True
    )
    return folder


@contextlib.contextmanager
def serving(folder, *flags):
    command = [folder / "accrete", "serve", "--listen", "127.0.0.1:0", *flags]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE) as server:
        try:
            started = next(
                line for line in map(json.loads, server.stderr) if "url" in line
            )
            yield started["url"].removeprefix("http://")
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def address(folder):
    with serving(folder, "--token", "secret") as address:
        teach(address)
        yield address


def teach(address):
    random = np.random.default_rng(0)
    rows = [
        {
            "size": size,
            "count": i % 5,
            "city": ["Zürich", "Oslo"][i % 2],
            "ok": i % 3 == 0,
        }
        for i, size in enumerate(random.random(300))
    ]
    for name, settings, target in [
        (
            "classes",
            {"target": "y"},
            lambda row: {"y": "größer" if row["size"] > 0.5 else "less"},
        ),
        ("numbers", {"target": "y"}, lambda row: {"y": row["size"] + row["count"]}),
        ("clusters", {"learner": "mixture"}, lambda row: {}),
    ]:
        call(address, "PUT", name, settings)
        call(address, "POST", f"{name}/learn", [row | target(row) for row in rows])


@pytest.fixture
def client(address):
    with triton.InferenceServerClient(address) as client:
        yield client


def tensor(name, values, binary=True):
    made = triton.InferInput(name, list(values.shape), np_to_triton_dtype(values.dtype))
    made.set_data_from_numpy(values, binary_data=binary)
    return made


def columns(binary=True):
    return [
        tensor("city", np.array(["Zürich", "Oslo"], dtype=object), binary),
        tensor("size", np.array([0.7, np.nan], dtype=np.float32), binary),
        tensor("count", np.array([[3], [0]], dtype=np.int64), binary),
        tensor("ok", np.array([True, False]), binary),
    ]


def assert_same(result, predictions):
    for name in predictions[0]:
        got = [
            v.decode() if isinstance(v, bytes) else v
            for v in result.as_numpy(name).tolist()
        ]
        assert got == [row[name] for row in predictions]


def test_the_manuals_example(folder, capsys):
    page = (ROOT / "docs/serve.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"(?ms)^```python\n(.*?)^```", page)
    assert re.findall(r'Client\("(.*?)"', code) == ["127.0.0.1:8080"]
    with serving(folder, "--data", "manual") as address:
        call(address, "PUT", "churn", {"target": "churned"})
        call(address, "POST", "churn/learn", [{"calls": 3, "churned": "no"}] * 9)
        exec(code.replace("127.0.0.1:8080", address), {})  # noqa: S102
    assert capsys.readouterr().out == "[b'no' b'no']\n"


def test_health_and_metadata(client):
    assert client.is_server_live() and client.is_server_ready()
    assert client.is_model_ready("classes", headers=token())
    assert not client.is_model_ready("absent", headers=token())
    assert "binary_tensor_data" in client.get_server_metadata(token())["extensions"]
    model = client.get_model_metadata("numbers", "1", token())
    assert [(t["name"], t["datatype"]) for t in model["inputs"]] == [
        ("size", "FP64"),
        ("count", "FP64"),
        ("city", "BYTES"),
        ("ok", "BOOL"),
    ]
    assert [t["name"] for t in model["outputs"]] == [
        "prediction",
        "sd",
        "lower",
        "upper",
    ]


@pytest.mark.parametrize("model", ["classes", "numbers", "clusters"])
@pytest.mark.parametrize("binary", [True, False])
def test_tensors_agree_with_rows(client, address, model, binary):
    predictions = call(address, "POST", f"{model}/predict", ROWS)["predictions"]
    outputs = (
        None
        if binary
        else [triton.InferRequestedOutput(n, False) for n in predictions[0]]
    )
    result = client.infer(
        model, columns(binary), outputs=outputs, request_id="7", headers=token()
    )
    assert result.get_response()["id"] == "7"
    assert_same(result, predictions)


@pytest.mark.parametrize("compression", ["gzip", "deflate"])
def test_compressed_request(client, address, compression):
    result = client.infer(
        "numbers", columns(), headers=token(), request_compression_algorithm=compression
    )
    assert_same(result, call(address, "POST", "numbers/predict", ROWS)["predictions"])


def test_one_matrix(client, address):
    matrix = tensor("x", np.array([[0.5, 3, np.nan, 1]], dtype=np.float16))
    predictions = call(
        address, "POST", "numbers/predict", {"size": 0.5, "count": 3, "ok": True}
    )
    assert_same(
        client.infer("numbers", [matrix], headers=token()), predictions["predictions"]
    )


@pytest.mark.parametrize(
    ("model", "headers", "phrase"),
    [("absent", token(), "no model called"), ("numbers", None, "needs a token")],
)
def test_errors_reach_the_caller(client, model, headers, phrase):
    with pytest.raises(InferenceServerException, match=phrase):
        client.infer(model, columns(), headers=headers)
