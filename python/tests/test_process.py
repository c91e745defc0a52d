"""The Go runtime as a guest in Python's process."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from accrete import Model, _native

Script = Callable[[str], str]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")


def test_a_panic_is_an_exception() -> None:
    model = Model()
    with pytest.raises(RuntimeError, match="which is a bug"):
        _native.call_row(model._engine.handle, _native.LEARN, b"cut short")
    with pytest.raises(RuntimeError, match="which is a bug"):
        _native.call("inspect", model=0)
    assert model.learn({"x": 1}).inspect()["rows"] == 1


def test_python_runs_while_go_learns() -> None:
    X = np.random.default_rng(0).normal(size=(20_000, 5))
    model, seen = Model("forest", preset="fast"), set()
    learning = threading.Thread(target=model.learn, args=(X, X[:, 0]))
    learning.start()
    while learning.is_alive():
        seen.add(model._engine.outline()["rows"])
    assert len(seen - {0, len(X)}) > 1


def test_threads_share_a_model() -> None:
    model = Model(goal="classify", preset="fast")

    def teach(label: object) -> None:
        for i in range(100):
            model.learn({"x": i}, label)
            assert model.predict({"x": i})["prediction"] in labels

    labels = [1, "1", 2, "2"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(teach, labels))
    assert set(model.classes) == set(labels)
    assert model.inspect()["rows"] == 400


@posix
def test_ctrl_c_stops_learning(script: Script) -> None:
    output = script("""
        import os, signal, threading
        import numpy as np
        from accrete import Model

        signal.signal(signal.SIGINT, signal.default_int_handler)
        X = np.random.default_rng(0).normal(size=(1_000_000, 4))
        model = Model(goal="regress")

        def interrupt():
            while not model.inspect()["rows"]:
                pass
            os.kill(os.getpid(), signal.SIGINT)

        threading.Thread(target=interrupt).start()
        try:
            model.learn(X, X[:, 0])
        except KeyboardInterrupt:
            rows = model.inspect()["rows"]
            print(rows, model.learn(X[:5], X[:5, 0]).inspect()["rows"])
    """)
    stopped, continued = map(int, output.split())
    assert 0 < stopped < 1_000_000
    assert stopped % 1024 == 0
    assert continued == stopped + 5


@posix
def test_signals_stay_with_python(script: Script) -> None:
    output = script("""
        import os, signal, time
        from accrete import Model

        heard = []
        signal.signal(signal.SIGTERM, lambda *_: heard.append("before"))
        Model().learn({"x": 1})
        signal.signal(signal.SIGUSR1, lambda *_: heard.append("after"))
        for count, number in enumerate((signal.SIGTERM, signal.SIGUSR1)):
            os.kill(os.getpid(), number)
            while len(heard) == count:
                time.sleep(0.01)
        reader, writer = os.pipe()
        os.close(reader)
        try:
            os.write(writer, b"x")
        except BrokenPipeError:
            print(*heard, "pipe")
    """)
    assert output.split() == ["before", "after", "pipe"]


@posix
def test_fork_is_refused_only_after_use(script: Script) -> None:
    output = script("""
        import multiprocessing
        from accrete import Model

        def learn(model=None):
            try:
                return (model or Model()).learn({"x": 1}).inspect()["rows"]
            except RuntimeError as error:
                return "spawn" in str(error)

        def inherit():
            global model
            refused = learn(model)
            del model  # must not call Go either
            return refused

        def run(method, work, *arguments):
            with multiprocessing.get_context(method).Pool(1) as pool:
                print(pool.apply(work, arguments))

        if __name__ == "__main__":
            run("fork", learn)
            model = Model().learn({"x": 1})
            run("fork", learn)
            run("fork", inherit)
            run("fork", learn, model)
            run("spawn", learn, model)
    """)
    assert output.split() == ["1", "True", "True", "True", "2"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_goes_with_the_model(script: Script) -> None:
    script("""
        import os, time
        import numpy as np
        from accrete import Model

        def resident():
            with open("/proc/self/statm") as file:
                return int(file.read().split()[1]) * os.sysconf("SC_PAGESIZE")

        weights = {"0.weight": np.ones((1000, 1000)), "2.weight": np.ones((2, 1000))}
        Model()
        start = resident()
        models = [Model("mlp", weights=weights) for _ in range(8)]
        held = resident() - start
        assert held > 64 << 20
        del models
        while resident() - start > held / 3:
            time.sleep(0.05)
    """)


def test_only_numpy_is_needed(script: Script) -> None:
    output = script("""
        import sys
        from accrete import Model

        Model(target="y").learn([{"x": 1, "y": "a"}]).predict([{"x": 1}])
        print(*{"pandas", "polars", "river", "scipy", "sklearn"} & set(sys.modules))
    """)
    assert not output.split()
