// A model's page. Showing a newer one redraws only what has changed.

import { arrange, element, refresh } from "./dom.js";
import { Card } from "./view.js";

export class PageDisplay {
  #header = element("header");
  #views = element("div", { class: "views" });
  #cards = new Map();
  #title;

  constructor(container) {
    container.replaceChildren(this.#header, this.#views);
  }

  show({ views, ...heading }) {
    if (heading.title !== this.#title) this.#cards.clear(); // a zoom belongs to its model
    this.#title = heading.title;
    refresh(this.#header, heading, drawHeading);
    this.#cards = new Map(views.map(({ id }) => [id, this.#cards.get(id) ?? new Card()]));
    for (const view of views) this.#cards.get(view.id).show(view);
    arrange(this.#views, [...this.#cards.values()].map((card) => card.node));
  }
}

function drawHeading({ title, about, facts, notes, stage }) {
  return [
    element("h1", {}, element("bdi", {}, title)),
    element("p", { class: "guide" }, about),
    element("dl", { class: "facts" }, facts.map(({ label, value, detail, other }) =>
      element("div", {}, element("dt", {}, label), element("dd", { class: "figure" }, value),
        [detail, other].map((line) => line && element("dd", {}, line))))),
    ...[stage, ...notes].filter(Boolean).map((note) => element("p", { class: "alert mild" }, note)),
  ];
}
