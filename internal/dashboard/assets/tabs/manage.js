// Downloads a model, has it forget, or deletes it.

import { element } from "../../dom.js";
import { counted } from "../../format.js";
import { download, modelPath, send } from "../api.js";
import { ask, button, guide, userText } from "../parts/controls.js";
import { askToForget } from "../parts/forget.js";
import { rowsOf } from "../status.js";

export class ManageTab {
  #model;
  #forget;

  constructor(name) {
    const entry = (title, about, control) =>
      element("div", { class: "spread" }, element("div", {}, element("h2", {}, title), guide(about)), control);
    this.#forget = entry(
      "Forget rows",
      "Take out a bad stretch of data, or all that one person sent. You can also drag across a chart under Overview.",
      button("Forget rows…", () => askToForget(this.#model)),
    );
    this.node = element(
      "section",
      { class: "card ruled" },
      entry(
        "Download",
        "One file, which the command, Go and Python can open. It may hold rows that the model learned.",
        button("Download the model", () => download(modelPath(name, "file"), `${name}.acc`)),
      ),
      this.#forget,
      entry(
        "Delete",
        "Remove the model from the server, with its snapshots.",
        button("Delete the model…", () => askToDelete(this.#model), "danger quiet"),
      ),
    );
  }

  update({ model, canForget }) {
    this.#model = model;
    this.#forget.hidden = !canForget || model.shards.length === 0;
  }
}

function askToDelete(model) {
  const { name } = model;
  const action = async () => {
    await send("DELETE", modelPath(name));
    location.hash = "";
    return "The model was deleted.";
  };
  ask(
    { title: "Delete this model?", confirm: "Delete it", action },
    element(
      "p",
      {},
      element("strong", {}, userText(name)),
      ` has learned ${counted(rowsOf(model), "row")}. Its snapshots go with it, and this cannot be undone.`,
    ),
  );
}
