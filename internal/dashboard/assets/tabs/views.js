// What the model has learned: the views of a report, kept up to date.

import { element, refresh } from "../../dom.js";
import { formatValue } from "../../format.js";
import { PageDisplay } from "../../page.js";
import { actions, button, card, fill, on, table } from "../parts/controls.js";
import { Fetched, stateOf } from "../parts/fetched.js";
import { askToForget, describeSpan, hasNumbers } from "../parts/forget.js";
import { withStatus } from "../status.js";

export class ViewsTab {
  #container = element("div", { id: "page" });
  #display = new PageDisplay(this.#container);
  #shards = element("div", { id: "shards" });
  #picked = element("div", { class: "picked", role: "status" });
  #page;
  #model;
  #canForget = false;

  node = element("div", { class: "stack" }, this.#container, this.#shards, this.#picked);

  constructor(name) {
    this.#page = new Fetched(`dashboard/${encodeURIComponent(name)}`);
    on(this.#container, "span", ({ detail }) => this.#canForget && this.#offerToForget(detail));
    on(this.#container, "spanreset", () => fill(this.#picked));
  }

  async update({ model, alerts, canForget }) {
    this.#canForget = canForget;
    const { shards, lag } = model;
    refresh(this.#shards, shards.length > 1 || lag > 1 ? shards : null, drawShards);
    // The views also show changes in rows that were only predicted, which bring an alert but no new version.
    const drifts = alerts.filter(({ kind }) => kind === "drift").map(({ since }) => since);
    const page = await this.#page.at([stateOf(model), drifts]);
    if (this.#model && (model.forgotten !== this.#model.forgotten || model.rows < this.#model.rows)) {
      this.#display = new PageDisplay(this.#container); // a zoom or a picked span was of rows that may be gone
      fill(this.#picked);
    }
    this.#model = model;
    this.#display.show(withStatus(page, model));
  }

  #offerToForget(span) {
    if (!span.since && !hasNumbers(this.#model)) return;
    const dismiss = () => fill(this.#picked);
    const forget = () => {
      dismiss();
      askToForget(this.#model, span);
    };
    fill(
      this.#picked,
      element(
        "div",
        { class: "card spread" },
        `You picked ${describeSpan(span)}.`,
        actions(button("Forget these rows…", forget), button("Dismiss", dismiss, "quiet")),
      ),
    );
  }
}

function drawShards(shards) {
  const cells = ({ shard, node, rows, lag, gaps }) => [
    `Shard ${shard}`,
    node || "none",
    ...[rows, lag, gaps].map((n) => formatValue(n, "count")),
  ];
  return (
    shards &&
    card(
      "Shards",
      "Each shard learns a part of the rows. Requests wait in a log until then; " +
        "a gap is a stretch of it that was lost.",
      table(["Shard", "Node", "Rows", "Requests waiting", "Gaps"], shards.map(cells)),
    )
  );
}
