// Forgets rows, once the user has seen what would go.

import { element } from "../../dom.js";
import { counted, formatValue } from "../../format.js";
import { modelPath, send } from "../api.js";
import { reload } from "../places.js";
import { shortened } from "../words.js";
import {
  announce,
  button,
  field,
  fields,
  fill,
  form,
  guide,
  input,
  notice,
  on,
  openDialog,
  select,
} from "./controls.js";

const spaced = (time) => time?.replace(/(?<=\d)T(?=\d)/, " ");

export function describeSpan({ fromRow, toRow, since, until }) {
  return since && until
    ? `the rows from ${spaced(since)} to ${spaced(until)}`
    : `rows ${formatValue(fromRow, "count")} to ${formatValue(toRow, "count")}`;
}

/** Opens the dialog. With a span that was picked on a chart, it counts the rows at once. */
export function askToForget(name, span = {}) {
  const text = (value, attributes) => input({ value, required: "", ...attributes });
  const [from, to] = [span.fromRow, span.toRow].map((row) => text(row, { type: "number", min: 1 }));
  const [since, until] = [span.since, span.until].map((time) =>
    text(spaced(time), { placeholder: "2025-12-31 14:00" }),
  );
  const [column, value] = [text(), text()];
  const ways = {
    rows: {
      parts: [field("First row", from), field("Last row", to)],
      conditions: () => ({ rows: `${from.value}..${to.value}` }),
    },
    time: {
      parts: [field("From", since), field("Until", until, "A date includes all of its day")],
      conditions: () => ({ since: since.value, until: until.value }),
    },
    where: {
      parts: [field("Column", column), field("Value", value, "Such as a customer’s id")],
      conditions: () => ({ where: { [column.value]: value.value } }),
    },
  };
  const way = select(
    [
      ["rows", "Their numbers"],
      ["time", "Their times"],
      ["where", "A column’s value"],
    ],
    span.since && span.until ? "time" : "rows",
  );
  const [chosen, outcome] = [fields(), element("div", { class: "stack", role: "status" })];
  const drawWay = () => fill(chosen, ways[way.value].parts);

  const forget = async (conditions) => {
    const { removed, at_least: atLeast } = await send("POST", modelPath(name, "forget"), conditions);
    dialog.close();
    announce(`Forgot ${atLeast ? "at least " : ""}${counted(removed, "row")}.`);
    reload();
  };
  const count = async () => {
    const conditions = ways[way.value].conditions();
    const found = await send("POST", modelPath(name, "forget"), { ...conditions, dry_run: true });
    if (JSON.stringify(conditions) !== JSON.stringify(ways[way.value].conditions())) return; // edited meanwhile
    fill(
      outcome,
      isNothing(found)
        ? notice("mild", "No rows match.")
        : form({ submit: "Forget them", look: "danger", action: () => forget(conditions) }, drawLoss(found)),
    );
  };
  const asking = form(
    { submit: "Count the rows", look: "", action: count, others: [button("Cancel", () => dialog.close())] },
    field("Name the rows by", way),
    chosen,
  );
  on(way, "change", drawWay);
  on(asking, "input", () => fill(outcome));
  drawWay();
  const dialog = openDialog(
    "Forget rows",
    guide("Nothing changes until you have seen what would go."),
    asking,
    outcome,
  );
  if (span.fromRow || span.since) asking.requestSubmit();
}

function isNothing({ others = {}, ...own }) {
  return [own, ...Object.values(others)].every(
    ({ removed, at_least: atLeast, waiting }) => removed === 0 && !atLeast && waiting === 0,
  );
}

function drawLoss({ removed, at_least: atLeast, kept, unstored, waiting, others = {} }) {
  const effects = [
    `The model is made anew from the ${counted(kept, "other row")} that it stores.`,
    unstored > 0 && `It no longer stores ${counted(unstored, "more row")}, so it loses what it learned from those too.`,
    waiting > 0 && `It drops ${counted(waiting, "prediction")} that await a label.`,
    ...Object.entries(others).map(
      ([name, other]) => `“${shortened(name)}” forgets ${counted(other.removed, "row")} too.`,
    ),
    "Snapshots forget the rows too, or are deleted. This cannot be undone.",
  ];
  return notice(
    "bad",
    element("strong", {}, `${atLeast ? "At least " : ""}${counted(removed, "row")} would be forgotten.`),
    element(
      "ul",
      {},
      effects.filter(Boolean).map((effect) => element("li", {}, effect)),
    ),
  );
}
