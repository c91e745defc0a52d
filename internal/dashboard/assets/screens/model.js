// One model: its alerts, and a tab for each kind of work.
//
// Only its status is polled, which loads no model. A tab has a `node`, and perhaps `update(status)`,
// which asks for more only when the model's version has changed.

import { element, refresh } from "../../dom.js";
import { get, modelPath } from "../api.js";
import { fill, guide, heading, keepingFocus, notice, userText } from "../parts/controls.js";
import { currentPlace, modelLink } from "../places.js";
import { troublesOf } from "../status.js";
import { CompareTab } from "../tabs/compare.js";
import { LearnTab } from "../tabs/learn.js";
import { ManageTab } from "../tabs/manage.js";
import { PredictTab } from "../tabs/predict.js";
import { SnapshotsTab } from "../tabs/snapshots.js";
import { ViewsTab } from "../tabs/views.js";
import { ago } from "../words.js";

const takesRows = ({ shards }) => shards.length > 0; // a model that is merged from sites takes none

const tabs = [
  { id: "", label: "Overview", Tab: ViewsTab, isOffered: () => true },
  { id: "predict", label: "Predict", Tab: PredictTab, isOffered: () => true },
  { id: "learn", label: "Learn", Tab: LearnTab, isOffered: (model, { canTeach }) => canTeach && takesRows(model) },
  { id: "compare", label: "Compare", Tab: CompareTab, isOffered: (model) => takesRows(model) && model.target !== "" },
  { id: "snapshots", label: "Snapshots", Tab: SnapshotsTab, isOffered: takesRows },
  { id: "manage", label: "Manage", Tab: ManageTab, isOffered: (_, { canWrite }) => canWrite },
];

export class ModelScreen {
  #about = element("p", { class: "guide" });
  #alerts = element("div", { id: "alerts", class: "stack", "aria-live": "polite" });
  #menu = element("nav", { class: "tabs", "aria-label": "This model" });
  #panels = element("div");
  #opened = new Map(); // kept, with what was typed and any work under way
  #rights;

  constructor(name, rights) {
    this.title = name;
    this.#rights = rights;
    this.node = element(
      "div",
      { class: "stack" },
      element("div", {}, heading(name), this.#about),
      this.#alerts,
      this.#menu,
      this.#panels,
    );
  }

  async update() {
    const name = this.title;
    const found = await Promise.all([
      get(`dashboard/${encodeURIComponent(name)}/status`),
      get(modelPath(name, "alerts")),
    ]).catch((error) => {
      if (![400, 403, 404].includes(error.status)) throw error;
    });
    if (!found) return this.#showAbsence();
    const [{ model, relatives, can_teach: canTeach, can_forget: canForget }, { alerts }] = found;
    const offered = tabs.filter(({ isOffered }) => isOffered(model, { ...this.#rights, canTeach }));
    const chosen = offered.find(({ id }) => id === currentPlace().tab) ?? offered[0];
    const troubles = troublesOf(model, alerts).map((trouble) => ({
      ...trouble,
      since: trouble.since && ago(trouble.since),
    }));
    keepingFocus(this.node, () => {
      refresh(this.#about, { name, follows: model.follows, seen: model.last_row && ago(model.last_row) }, drawAbout);
      refresh(this.#alerts, { troubles, name, isHeld: Boolean(model.serving) }, drawAlerts);
      refresh(this.#menu, [offered, chosen], () =>
        offered.map(({ id, label }) =>
          element("a", { href: modelLink(name, id), "aria-current": id === chosen.id && "page" }, label),
        ),
      );
    });
    await this.#open(chosen).update?.({ model, relatives, alerts, canTeach, canForget });
  }

  #open({ id, Tab }) {
    if (!this.#opened.has(id)) {
      this.#opened.set(id, new Tab(this.title, this.#rights));
      this.#panels.append(this.#opened.get(id).node);
    }
    for (const [other, tab] of this.#opened) tab.node.hidden = other !== id;
    return this.#opened.get(id);
  }

  #showAbsence() {
    this.#opened.clear();
    fill(this.#panels);
    refresh(this.#about, null, () => []);
    refresh(this.#menu, null, () => []);
    refresh(this.#alerts, null, () =>
      notice(
        "bad",
        "There is no model of this name that you can see. ",
        element("a", { href: "#" }, "Choose one from the list."),
      ),
    );
  }
}

function drawAbout({ name, follows, seen }) {
  return [
    follows && [
      "A challenger to ",
      element("a", { href: modelLink(follows) }, userText(follows)),
      ", whose own scores cover other rows: ",
      element("a", { href: modelLink(name, "compare") }, "compare them on the same ones"),
      ". ",
    ],
    seen && `Last row ${seen}.`,
  ].flat();
}

function drawAlerts({ troubles, name, isHeld }) {
  return [
    ...troubles.map(({ title, text, since, grave }) =>
      notice(grave ? "bad" : "mild", element("strong", {}, `${title}. `), text, since && guide(`This began ${since}.`)),
    ),
    isHeld &&
      notice(
        "mild",
        element("strong", {}, "Predictions come from a snapshot, "),
        "while the model goes on learning. ",
        element("a", { href: modelLink(name, "snapshots") }, "See the snapshots."),
      ),
  ];
}
