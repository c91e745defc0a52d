// What the server says of its models: the menu, faults, and each shard's lag.

import { arrange, element, nameTag, refresh } from "../dom.js";
import { counted, formatValue } from "../format.js";
import { drawList } from "../list.js";

export class Menu {
  #container;
  #links = new Map();

  constructor(container) {
    this.#container = container;
  }

  show(models, chosen) {
    const linkTo = (name) => this.#links.get(name) ?? element("a", { href: `#${encodeURIComponent(name)}` });
    this.#links = new Map(models.map(({ name }) => [name, linkTo(name)]));
    for (const model of models) {
      const link = this.#links.get(model.name);
      link.setAttribute("aria-current", model.name === chosen && "page");
      refresh(link, model, drawEntry);
    }
    arrange(this.#container, [...this.#links.values()]);
  }
}

function drawEntry(model) {
  const { accuracy, mae } = model.far ?? model.metrics ?? {};
  const figures = [
    model.learner,
    counted(model.rows, "row"),
    accuracy !== undefined && formatValue(accuracy, "share"),
    mae !== undefined && `MAE ${formatValue(mae)}`,
    model.lag > 0 && `lag ${formatValue(model.lag, "count")}`,
  ];
  return [
    nameTag(model.name),
    element("small", {}, figures.filter(Boolean).map((figure) => figure.replace(" ", "\u00a0")).join(" · ")),
    model.follows && element("small", { class: "follows" }, "follows ", nameTag(model.follows)),
    faultsOf(model).length > 0 && element("small", { class: "fault" }, "needs attention"),
  ];
}

/** Returns the page with the server's notes. A merge's page cannot know that its shards or sites go on learning. */
export function withStatus(page, { shards, sites, rows, notes }) {
  const parts = sites > 0 ? counted(sites, "site") : shards?.length > 1 && counted(shards.length, "shard");
  const merging = `This is the latest merge, if there has been one, of ${parts} with ${counted(rows, "row")} in all. A merge has no scores of its own.`;
  return { ...page, stage: parts ? merging : page.stage, notes: [...page.notes, ...(notes ?? [])] };
}

export function faultsOf({ error, shards, dead_letters: deadLetters }) {
  const numbered = (test) => (shards ?? []).filter(test).map(({ shard }) => shard);
  const list = (numbers) => `${numbers.length === 1 ? "shard" : "shards"} ${numbers.join(", ")}`;
  const [orphans, gapped] = [numbered(({ node }) => !node), numbered(({ gaps }) => gaps > 0)];
  return [
    error && `Error: ${error}`,
    orphans.length > 0 && `No node is learning ${list(orphans)}. Rows wait in the log until one does.`,
    gapped.length > 0 && `The log has gaps in ${list(gapped)}: some rows were gone before they could be learned.`,
    deadLetters > 0 && `${counted(deadLetters, "message")} in the log could not be learned.`,
  ].filter(Boolean);
}

export function drawShards(shards) {
  const cells = ({ shard, node, rows, lag, gaps }) => [String(shard), node || "none", ...[rows, lag, gaps].map((n) => formatValue(n ?? 0, "count"))];
  return [
    element("h2", {}, "Shards"),
    element("p", { class: "guide" }, "Lag counts the log's messages that are not yet learned. A gap is a stretch of the log that was lost."),
    drawList({ columns: ["Shard", "Node", "Rows", "Lag", "Gaps"], rows: shards.map(cells) }),
  ];
}
