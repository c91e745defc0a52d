// A list of changes, in which the large ones stand out. The first few are shown until the reader asks for more.

import { element, refresh } from "./dom.js";
import { formatValue } from "./format.js";

export class EventList {
  #chart;
  #showsAll = false;
  #list = element("ol", { class: "events" });
  #more = element("button", { type: "button" });

  node = element("div", {}, this.#list, this.#more);

  constructor() {
    this.#more.addEventListener("click", () => {
      this.#showsAll = !this.#showsAll;
      this.show(this.#chart);
    });
  }

  show(chart) {
    const { events, shown, clock } = (this.#chart = chart);
    refresh(this.#list, this.#showsAll ? events : events.slice(0, shown), (events) => events.map((event) => drawEvent(event, clock)));
    this.#more.hidden = events.length <= shown;
    this.#more.textContent = this.#showsAll ? "Show fewer" : `Show ${events.length - shown} smaller and older`;
  }
}

function drawEvent({ row, time, title, detail, effect, large }, clock) {
  const words = [large && "large", effect].filter(Boolean).join(": ");
  return element("li", { class: large && "large" },
    element("div", { class: "when" }, time !== null && element("div", {}, formatValue(time, clock.unit)), `row ${formatValue(row, "count")}`),
    element("div", {}, element("b", {}, title), words !== "" && element("em", {}, ` · ${words}`)),
    element("bdi", {}, detail));
}
