"""The figures of docs/forget.md."""

import json
from statistics import fmean

from bench.field.tables import FIELD
from bench.harness import Model, Table, accrete, chosen, public, scratch, timed

TABLES = ["hotel_rates", "churn", "flights", "diamonds", "lectures", "protein"]
MEMBERS = 500


def spoilt(day: Table, classify: bool) -> Table:
    """Gives a day's rows the next class, or a number in another unit."""
    labels = day.labels()
    if not classify:
        return day.relabelled(str(100 * float(label)) for label in labels)
    classes = sorted(set(labels))
    return day.relabelled(classes[classes.index(label) - 1] for label in labels)


def learned(table: Table, classify: bool, *parts: Table) -> Model:
    goal = ["--target", table.header[-1], "--goal", "classify" if classify else "regress"]
    return Model().learn(*(part.saved() for part in parts), *goal, "--accept", "*")


def bad_day() -> None:
    """A fiftieth of the rows is spoilt, a quarter of the way in. The last fifth is held out."""
    print("| Table | Rows | Never saw it | Saw it | Forgot it | Stored |")
    for name in TABLES:
        table, classify = public(f"field/{name}"), FIELD[name]
        start, end, last = (len(table.rows) * share // 100 for share in (25, 27, 80))
        before, after, held = table[:start], table[end:last], table[last:].saved()
        day, loss = spoilt(table[start:end], classify), "log_loss" if classify else "rmse"
        clean = learned(table, classify, before, after).scores(held)[loss]
        model = learned(table, classify, before, day, after)
        saw = model.scores(held)[loss]
        kept = json.loads(accrete("forget", day.saved(), "--model", model.path, "--json"))["kept"]
        ratios = f"{saw / clean:.3f} | {model.scores(held)[loss] / clean:.3f}"
        print(f"| {name} | {last:,} | {clean:.4g} | {ratios} | {kept:,} |", flush=True)


def membership() -> None:
    """The attack guesses that the rows with the smallest errors were learned."""
    table = public("field/protein").shuffled(1)
    members, strangers = table[:MEMBERS], table[MEMBERS : 2 * MEMBERS]
    model = learned(table, False, table[2 * MEMBERS : 5000], members, table[5000:9000])

    def errors(rows: Table) -> list[float]:
        answers = model.predict(rows.labelled_every(0).saved()).column("prediction")
        return [abs(float(a) - float(y)) for a, y in zip(answers, rows.labels(), strict=True)]

    def attack() -> float:
        others = errors(strangers)
        return fmean(error < other for error in errors(members) for other in others)

    before = attack()
    accrete("forget", members.saved(), "--model", model.path)
    print(f"ROC AUC of the attack: {before:.3f} before forgetting, {attack():.3f} after")


def speed() -> None:
    rows = scratch(".csv")
    rows.write_text(accrete("generate", "friedman", "--rows", 1_000_000))
    model = Model().learn(rows, "--target", "target")
    said, seconds = timed("forget", "--model", model.path, "--rows", "500001..500100")
    print(said, f"Forgetting took {seconds / model.seconds:.3f} of the CPU time of learning.")


def main(words: list[str]) -> None:
    parts = {part.__name__: part for part in (bad_day, membership, speed)}
    for name in chosen(words or list(parts), list(parts)):
        parts[name]()
