// Takes, names and restores snapshots.

import { element, refresh } from "../../dom.js";
import { counted, formatValue } from "../../format.js";
import { download, get, modelPath, send } from "../api.js";
import {
  actions,
  ask,
  button,
  card,
  checkbox,
  field,
  guide,
  input,
  keepingFocus,
  table,
  userText,
} from "../parts/controls.js";
import { dated } from "../words.js";

const reasons = {
  timer: "Taken on the timer",
  requested: "Taken on request",
  replaced: "Taken before the model was replaced",
};

export class SnapshotsTab {
  #name;
  #canWrite;
  #model;
  #list = element("div", { class: "stack" });

  constructor(name, { canWrite }) {
    [this.#name, this.#canWrite] = [name, canWrite];
    this.node = card(
      "Snapshots",
      "Earlier states of the model, to which you can go back. Old ones make way for new, unless you keep them.",
      canWrite && actions(button("Take a snapshot…", () => this.#askForName("Take a snapshot", "POST", {}), "primary")),
      this.#list,
    );
  }

  async update({ model }) {
    const { snapshots } = await get(this.#path());
    this.#model = model;
    keepingFocus(this.#list, () =>
      refresh(this.#list, [snapshots, model.serving], () => this.#draw(snapshots.toReversed(), model.serving)),
    );
  }

  #path(...more) {
    return modelPath(this.#name, "snapshots", ...more);
  }

  #draw(snapshots, serving) {
    if (snapshots.length === 0) return guide("There are none yet.");
    const badge = (text) => element("span", { class: "badge" }, text);
    const columns = ["Snapshot", "Taken", "Rows", ...(this.#canWrite ? [""] : [])];
    return table(
      columns,
      snapshots.map((snapshot) =>
        [
          [
            userText(snapshot.name || "Unnamed"),
            snapshot.pinned && badge("Kept"),
            snapshot.id === serving && badge("Predicting"),
            element("small", {}, reasons[snapshot.reason]),
          ],
          dated(snapshot.time),
          formatValue(snapshot.rows, "count"),
          this.#drawActions(snapshot, snapshot.id === serving),
        ].slice(0, columns.length),
      ),
      "snapshots",
    );
  }

  #drawActions(snapshot, isServing) {
    const control = (label, action, look = "quiet") =>
      Object.assign(button(label, action, look), { ariaLabel: `${label}: ${snapshot.name || dated(snapshot.time)}` });
    return actions(
      control("Restore", () => this.#askToRestore(snapshot), ""),
      isServing
        ? control("Predict from the latest", () => this.#askToServe(null))
        : control("Predict from it", () => this.#askToServe(snapshot)),
      control("Rename", () => this.#askForName("Name the snapshot", "PUT", snapshot)),
      control("Download", () =>
        download(this.#path(snapshot.id, "file"), `${this.#name}-${snapshot.name || snapshot.id}.acc`),
      ),
      control("Delete", () => this.#askToDelete(snapshot), "danger quiet"),
    );
  }

  #askForName(title, method, { id, name = "", pinned = true }) {
    const [label, keep] = [input({ value: name }), checkbox("Keep it until I delete it", pinned)];
    const action = async () => {
      await send(method, id ? this.#path(id) : this.#path(), { name: label.value.trim(), pinned: keep.box.checked });
      return "The snapshot is saved.";
    };
    ask(
      { title, confirm: "Save", look: "primary", action },
      field("Name", label, "Optional, such as “before the new prices”"),
      keep.node,
    );
  }

  #askToRestore(snapshot) {
    const action = async () =>
      `The model is back at ${counted((await send("POST", this.#path(snapshot.id, "rollback"))).rows, "row")}.`;
    ask(
      { title: "Restore this snapshot?", confirm: "Restore it", action },
      describe(snapshot),
      element(
        "p",
        {},
        `The model, which now has ${counted(this.#model.rows, "row")}, goes on from there. `,
        "Its present state becomes a snapshot, so you can undo this.",
      ),
    );
  }

  #askToServe(snapshot) {
    const action = async () => {
      await (snapshot
        ? send("PUT", modelPath(this.#name, "serving"), { snapshot: snapshot.id })
        : send("DELETE", modelPath(this.#name, "serving")));
      return `Predictions now come from ${snapshot ? "the snapshot" : "the latest model"}.`;
    };
    ask(
      {
        title: snapshot ? "Predict from this snapshot?" : "Predict from the latest model?",
        confirm: "Switch",
        look: "primary",
        action,
      },
      snapshot && describe(snapshot),
      element("p", {}, "This holds for everyone who asks the model for predictions. It goes on learning either way."),
    );
  }

  #askToDelete(snapshot) {
    const action = () => send("DELETE", this.#path(snapshot.id)).then(() => "The snapshot was deleted.");
    ask(
      { title: "Delete this snapshot?", confirm: "Delete it", action },
      describe(snapshot),
      element("p", {}, "This cannot be undone."),
    );
  }
}

function describe({ name, time, rows }) {
  return element(
    "p",
    {},
    element("strong", {}, userText(name || "The snapshot")),
    ` was taken on ${dated(time)}, at ${counted(rows, "row")}.`,
  );
}
