"""Checks the race's bookkeeping on results that are made up."""

import math
import unittest
from dataclasses import replace
from unittest.mock import patch

from bench.harness import Failure, Table, scratch
from bench.race import streams
from bench.race.case import Case
from bench.race.command import start_afresh
from bench.race.inputs import prepared
from bench.race.learners import DEFAULT, FAST, RIVER_ARF, Learner, version
from bench.race.peers.moa import counted
from bench.race.plan import Heat
from bench.race.results import Result, Store
from bench.race.runner import run_heats
from bench.race.schedule import Schedule
from bench.race.tables import Standings


def case(labels: str, goal: str = "classify", delay: int = 0) -> Case:
    return Case(labels, Table(["x", "y"], [["0", y] for y in labels]), goal, 1, delay)


def standings(*duels: tuple[Case, Result, Result]) -> Standings:
    store = Store(scratch())
    for on, ours, theirs in duels:
        store.put(on, DEFAULT.name, ours)
        store.put(on, RIVER_ARF.name, theirs)
    return Standings(Heat([DEFAULT, FAST, RIVER_ARF], [on for on, _, _ in duels]), store)


class Cases(unittest.TestCase):
    def test_a_label_comes_after_its_own_prediction_and_the_delay(self) -> None:
        for delay, order in {0: "p0 l0 p1 l1 p2 l2", 1: "p0 p1 l0 p2 l1"}.items():
            steps = case("abc", delay=delay).timed_steps()
            self.assertEqual(" ".join(f"{'pl'[learn]}{row}" for learn, row in steps), order)

    def test_held_out_rows_are_scored_and_never_learned(self) -> None:
        split = replace(case("abcd"), held_out=2)
        self.assertEqual(split.timed_steps(), [(True, 0), (True, 1)])
        self.assertEqual(split.final_steps(), [(False, 2), (False, 3)])
        self.assertEqual(split.score(["c", "a"]), 50)

    def test_scores_start_once_a_label_has_come(self) -> None:
        late = case("ababbb", delay=1)
        self.assertEqual(late.repeats(), ["", "", "a", "b", "a", "b"])
        self.assertEqual(late.score(late.repeats()), 75)
        numbers = case("139", "regress")
        self.assertEqual(numbers.score(numbers.repeats()), 4)

    def test_other_rows_or_rules_keep_other_results(self) -> None:
        first = case("ab")
        others = replace(first, table=case("ba").table), replace(first, seed=2), case("ab", delay=1)
        self.assertEqual(len({first.key, *(other.key for other in others)}), 4)

    def test_priors_use_only_the_labels_that_have_come(self) -> None:
        late = case("abbb", delay=1)
        self.assertEqual(late.priors(), (["", "", "a", "a"], [1 / 2, 1 / 2, 1 / 3, 2 / 4]))
        self.assertAlmostEqual(late.log_loss([1, 1, 0.1, 0]), math.log(100))
        self.assertEqual(case("139", "regress").priors()[0], ["0.0", "1.0", "2.0"])


class Peers(unittest.TestCase):
    def test_a_refit_has_every_label_that_has_come_and_no_other(self) -> None:
        for delay in 0, 100:
            stream, known, arrived = case("ab" * 500, delay=delay), 0, []
            for learn, _ in stream.timed_steps():
                known += learn
                arrived += [] if learn else [known]
            fits = list(Schedule(0.5, 200).fits(stream))
            self.assertEqual([known for known, _ in fits][:6], [100, 150, 225, 337, 505, 705])
            self.assertEqual([arrived[rows.start] for _, rows in fits], [k for k, _ in fits])
            served = [row for _, rows in fits for row in range(rows.start, rows.stop)]
            self.assertEqual(served, list(range(100 + delay, 1000)))

    def test_inputs_are_prepared_from_the_past_alone(self) -> None:
        text = "t,x,c,y\n2024-01-01,2,a,4\n2024-01-03,,b,8\n2024-01-08,9,a,1\n2024-01-09,,a,1\n"
        table = prepared(Case("", Table.parse(text), "regress", 1, delay=1)).table
        self.assertEqual(table.column("t"), ["0.0", "2.0", "7.0", "8.0"])
        self.assertEqual(table.column("t weekday"), ["0", "2", "0", "1"])
        self.assertEqual(table.column("x"), ["2", "2.0", "9", "5.5"])
        self.assertEqual(table.column("c"), ["0.0", "0.0", "4.0", "5.0"])

    def test_votes_become_shares(self) -> None:
        votes = [[], [1.0, 3.0], [2.0]]
        self.assertEqual(counted(case("abc"), votes), (["a", "b", "a"], [1 / 3, 0.75, 0]))


class Comparisons(unittest.TestCase):
    def test_a_tie_is_no_win_and_less_error_is_better(self) -> None:
        for goal, measure in ("classify", streams.RIGHT), ("regress", streams.ERROR):
            for ours, theirs, wins in ("121", "111", 1), ("121", "121", 0), ("111", "121", 0):
                s = standings((case("123", goal), Result([*ours], 1, 1), Result([*theirs], 1, 1)))
                verdict = streams.duel(s, RIVER_ARF, goal == "classify", measure)
                self.assertIn(f"better on {wins} of 1;", verdict)

    def test_a_stream_that_a_peer_did_not_finish_is_shown_and_not_compared(self) -> None:
        s = standings(
            (case("ab"), Result([*"ab"], 1, 1), Result([*"ab"], 4, 1)),
            (replace(case("ba"), limit=9), Result([*"ba"], 1, 1), Result([], 10, 1)),
        )
        verdict = streams.duel(s, RIVER_ARF, True, streams.RIGHT)
        self.assertEqual(verdict, "better on 0 of 1; +0.0 points")
        self.assertEqual(streams.speedup(s, DEFAULT, RIVER_ARF, True), "4×")
        table = streams.quality(s, s.heat.cases, streams.RIGHT)
        self.assertIn("| ba | 0.0 | 0.0 | **100.0** | not run | over 9 s |", table)


class Resuming(unittest.TestCase):
    def test_only_what_is_missing_runs_and_a_failure_stops_no_other(self) -> None:
        started = []

        def learner(name: str) -> Learner:
            def start(_: Case) -> Result:
                started.append(name)
                if name == "broken":
                    raise Failure(name)
                return Result(["a"], 1, 1)

            return Learner(name, "numpy", start)

        on, store, now = replace(case("ab"), limit=9), Store(scratch()), version("numpy")
        kept = {
            "done": Result(["a"], 1, 1, version=now),
            "too slow": Result([], 10, 1, version=now),
            "stale": Result(["a"], 1, 1, version="0"),
            "had less time": Result([], 5, 1, version=now),
        }
        for name, result in kept.items():
            store.put(on, name, result)
        heats = [Heat([learner(name) for name in (*kept, "broken", "new")], [on])]
        with patch("bench.race.runner.check_delays"), patch("sys.stderr"):
            for _ in range(2):
                self.assertRaises(Failure, run_heats, heats, store, 1)
        self.assertEqual(started, ["stale", "had less time", "broken", "new", "broken"])

    def test_an_earlier_race_is_discarded_only_on_request(self) -> None:
        s = standings((on := case("ab"), Result([], 1, 1), Result([], 1, 1)))
        self.assertRaises(Failure, start_afresh, [s.heat], s.store, again=False)
        self.assertIsNotNone(s.store.get(on, DEFAULT.name))
        start_afresh([s.heat], s.store, again=True)
        self.assertIsNone(s.store.get(on, DEFAULT.name))
