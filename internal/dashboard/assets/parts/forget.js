// Forgets rows, once the user has seen what would go.

import { element } from "../../dom.js";
import { counted, formatValue } from "../../format.js";
import { get, modelPath, request, send, withQuery } from "../api.js";
import { modelLink, reload } from "../places.js";
import { dated, shortened } from "../words.js";
import { drawAdvice } from "./advice.js";
import {
  actions,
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

/** Tells whether a model's rows have numbers. Each shard has its own. */
export const hasNumbers = ({ shards }) => shards.length === 1;

/** Opens the dialog. With a span that was picked on a chart, it counts the rows at once. */
export function askToForget(model, span = {}) {
  const { name } = model;
  const text = (value, attributes) => input({ value, required: "", ...attributes });
  const [from, to] = [span.fromRow, span.toRow].map((row) => text(row, { type: "number", min: 1 }));
  const [since, until] = [span.since, span.until].map((time) =>
    text(spaced(time), { placeholder: "2025-12-31 14:00" }),
  );
  const [column, value, file] = [text(), text(), text(undefined, { type: "file" })];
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
    file: {
      parts: [field("File", file, "CSV or JSON in UTF-8, with the rows as they were learned")],
      conditions: () => ({ file: file.files[0] }),
    },
  };
  const way = select(
    [
      ...(hasNumbers(model) ? [["rows", "Their numbers"]] : []),
      ["time", "Their times"],
      ["where", "A column’s value"],
      ["file", "A file of them"],
    ],
    span.since && span.until ? "time" : "rows",
  );
  const [chosen, outcome] = [fields(), element("div", { class: "stack", role: "status" })];
  const drawWay = () => fill(chosen, ways[way.value].parts);
  let edits = 0;

  const forget = async (conditions) => {
    const { removed, at_least: atLeast } = await sendConditions(name, conditions);
    dialog.close();
    announce(`Forgot ${atLeast ? "at least " : ""}${counted(removed, "row")}.`);
    reload();
  };
  const drawOutcome = async (conditions) => {
    const found = await sendConditions(name, { ...conditions, dry_run: true });
    if (isNothing(found)) return notice("mild", "No rows match.");
    const loss = drawLoss(found, await deletedSnapshots(name, found));
    return form({ submit: "Forget them", look: "danger", action: () => forget(conditions) }, loss);
  };
  const count = async (spelling = {}) => {
    const before = edits;
    const settle = (setting) => (value) => count({ ...spelling, [setting]: value });
    const appliers = way.value === "file" ? { decimal: settle("decimal"), date_order: settle("date_order") } : {};
    const drawn = await drawOutcome({ ...ways[way.value].conditions(), ...spelling }).catch((error) => {
      if (error.status === undefined) throw error;
      return [drawAdvice("bad", error, appliers), error.status === 409 && drawWayOut(name, error, dialog)];
    });
    if (edits === before) fill(outcome, drawn);
  };
  const asking = form(
    { submit: "Count the rows", look: "", action: count, others: [button("Cancel", () => dialog.close())] },
    field("Name the rows by", way),
    chosen,
  );
  on(way, "change", drawWay);
  on(asking, "input", () => {
    edits++;
    fill(outcome);
  });
  drawWay();
  const dialog = openDialog(
    "Forget rows",
    guide("Nothing changes until you have seen what would go."),
    asking,
    outcome,
  );
  if (span.fromRow || span.since) asking.requestSubmit();
}

async function sendConditions(name, { file, ...conditions }) {
  const path = modelPath(name, "forget");
  if (!file) return send("POST", path, conditions);
  const headers = { "Content-Type": "application/octet-stream" };
  return (await request("POST", withQuery(path, conditions), { body: file, headers })).json();
}

/** Links to the tab on which the snapshot or the challenger that stands in the way can be removed. */
function drawWayOut(asked, { message }, dialog) {
  const [, snapshot, owner = asked] = /^(snapshot "[^"]*" of )model "([^"\\]*)"/.exec(message) ?? [];
  const [tab, label] = snapshot ? ["snapshots", "Go to the snapshots"] : ["compare", "Go to the challengers"];
  const link = element("a", { class: "button", href: modelLink(owner, tab) }, label);
  const hint = snapshot && guide("A pinned snapshot is marked “Kept”. Choose “Rename” to change that.");
  on(link, "click", () => dialog.close());
  return element("div", {}, hint, actions(link));
}

/** Returns the snapshots that a dry run would delete, each with its model's name. */
async function deletedSnapshots(asked, { others = {}, ...own }) {
  const ofModel = async ([owner, { snapshots_deleted: ids }]) => {
    const { snapshots = [] } = ids ? await get(modelPath(owner, "snapshots")) : {};
    return snapshots.filter(({ id }) => ids.includes(id)).map((snapshot) => ({ ...snapshot, owner }));
  };
  return (await Promise.all([[asked, own], ...Object.entries(others)].map(ofModel))).flat();
}

function describeDeleted({ owner, name, time, rows, pinned }) {
  const which = `${pinned ? "kept " : ""}snapshot ${name ? `“${shortened(name)}” ` : ""}of “${shortened(owner)}”`;
  return element("strong", {}, `The ${which} (${dated(time)}, ${counted(rows, "row")}) cannot forget, and is deleted.`);
}

function isNothing({ others = {}, ...own }) {
  return [own, ...Object.values(others)].every(
    ({ removed, at_least: atLeast, waiting, snapshots_rewritten: rewritten }) =>
      removed === 0 && !atLeast && waiting === 0 && !rewritten,
  );
}

function drawLoss({ others = {}, ...own }, deleted) {
  const { removed, at_least: atLeast, kept, unstored, waiting } = own;
  const rewritten = [own, ...Object.values(others)].flatMap((one) => one.snapshots_rewritten ?? []).length;
  const effects = [
    `The model is made anew from the ${counted(kept, "other row")} that it stores.`,
    unstored > 0 && `It no longer stores ${counted(unstored, "more row")}, so it loses what it learned from those too.`,
    waiting > 0 && `It drops ${counted(waiting, "prediction")} that await a label.`,
    ...Object.entries(others).map(
      ([name, other]) => other.removed > 0 && `“${shortened(name)}” forgets ${counted(other.removed, "row")} too.`,
    ),
    rewritten > 0 && `They are taken out of ${counted(rewritten, "snapshot")} too.`,
    ...deleted.map(describeDeleted),
    `${deleted.length === 0 ? "No snapshot is deleted. " : ""}This cannot be undone.`,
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
