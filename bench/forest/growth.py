"""Size, speed and peak memory as one forest learns up to ten million rows."""

import json
import os
import subprocess

from bench.harness import BINARY, Failure, Model


def learn(generator: str, rows: int, seed: int, flags: list[str]) -> str:
    binary = str(BINARY)
    making = [binary, "generate", generator, "--rows", str(rows), "--seed", str(seed)]
    with subprocess.Popen(making, stdout=subprocess.PIPE) as maker:
        command = [binary, "learn", "--target", "label", "--json", *flags]
        learner = subprocess.Popen(command, stdin=maker.stdout, stdout=subprocess.PIPE)
        assert learner.stdout
        output = learner.stdout.read()
        _, status, usage = os.wait4(learner.pid, 0)
    if status:
        raise Failure(f"{' '.join(command)} failed")
    summary = json.loads(output)
    return (
        f"{summary['rows']:,} rows: {summary['bytes'] / 2**20:.1f} MiB, "
        f"{rows / (usage.ru_utime + usage.ru_stime):,.0f} rows per CPU second, "
        f"peak {usage.ru_maxrss / 1024:.0f} MiB"
    )


def main(words: list[str]) -> None:
    if words and not "".join(words[1:2]).isdecimal():
        raise Failure("name a generator and the most rows, as in: growth xor 100000")
    generator, most, *flags = words or ["xor", "10000000"]
    model, done, total = Model(), 0, 10_000
    flags += ["--model", str(model.path), "--checkpoint", "24h"]
    while total <= int(most):
        print(learn(generator, total - done, total, flags), flush=True)
        done, total = total, 10 * total
