"""Checks the race's bookkeeping on results that are made up."""

import unittest
from dataclasses import replace
from unittest.mock import patch

from bench.harness import Table, scratch
from bench.race import targets
from bench.race.case import Case
from bench.race.learners import DEFAULT, FAST, RIVER_ARF, Learner, version
from bench.race.plan import Heat
from bench.race.results import Result, Store
from bench.race.runner import called, run_heats
from bench.race.tables import Missing, Standings


def case(labels: str, goal: str = "classify", delay: int = 0) -> Case:
    return Case(labels, Table(["x", "y"], [["0", y] for y in labels]), goal, 1, delay)


def standings(on: Case, results: dict[Learner, Result]) -> Standings:
    store = Store(scratch())
    for who, result in results.items():
        store.put(on, who.name, result)
    return Standings(Heat([DEFAULT, FAST, RIVER_ARF], [on]), store)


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


class Verdicts(unittest.TestCase):
    def test_speed_is_met_or_missed_or_not_run(self) -> None:
        s = standings(case("ab"), {DEFAULT: Result([], 1, 9), RIVER_ARF: Result([], 25, 9)})
        self.assertTrue(targets.faster(s, DEFAULT, RIVER_ARF, 20)[1])
        self.assertFalse(targets.faster(s, DEFAULT, RIVER_ARF, 30)[1])
        self.assertRaises(Missing, targets.faster, s, FAST, RIVER_ARF, 10)

    def test_a_tie_is_no_win_and_less_error_is_better(self) -> None:
        for goal in "classify", "regress":
            for ours, theirs, won in ("12", "11", True), ("12", "12", False), ("11", "12", False):
                results = {DEFAULT: Result([*ours], 1, 1), RIVER_ARF: Result([*theirs], 1, 1)}
                s = standings(case("12", goal), results)
                self.assertEqual(targets.always_better(s, RIVER_ARF)[1], won)
                if goal == "classify":
                    self.assertEqual(s.mean_rank(DEFAULT, 0), 1.5 if ours == theirs else 2 - won)

    def test_a_peer_from_another_run_is_marked(self) -> None:
        now = Result([], 1, 1)
        for theirs, label in (now, "River ARF"), (replace(now, run="earlier"), "River ARF †"):
            s = standings(case("ab"), {DEFAULT: now, RIVER_ARF: theirs})
            self.assertEqual(s.label(RIVER_ARF), label)


class Resuming(unittest.TestCase):
    def test_a_whole_name_is_not_taken_as_the_start_of_a_longer_word(self) -> None:
        names = ["ARF 10", "ARF 10 fast", "ARF 100"]
        self.assertEqual(called("arf 10", names), names[:2])
        self.assertEqual(called("arf 1", names), names)

    def test_only_what_is_asked_for_and_missing_or_stale_runs(self) -> None:
        started = []

        def learner(name: str) -> Learner:
            def start(_: Case) -> Result:
                started.append(name)
                return Result([], 1, 1)

            return Learner(name, "numpy", start)

        on, store = case("ab"), Store(scratch())
        heats = [Heat([learner("kept"), learner("stale"), learner("new")], [on])]
        store.put(on, "kept", Result([], 1, 1, version=version("numpy")))
        store.put(on, "stale", Result([], 1, 1, version="0"))
        with patch("bench.race.runner.check_delays"), patch("sys.stderr"):
            run_heats(heats, store, [], resume=True)
            run_heats(heats, store, [], resume=True)
            run_heats(heats, store, ["KE"], resume=False)
        self.assertEqual(started, ["stale", "new", "kept"])
