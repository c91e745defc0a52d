// Asks a model for answers: for a file, for one row, or for the steps ahead.

import { element, refresh } from "../../dom.js";
import { counted } from "../../format.js";
import { Card } from "../../view.js";
import { modelPath, save } from "../api.js";
import { drawFindings } from "../parts/advice.js";
import { actions, button, card, checkbox, field, fields, form, input, notice } from "../parts/controls.js";
import { Fetched, stateOf } from "../parts/fetched.js";
import { Reading, dropZone } from "../parts/file.js";
import { Job } from "../parts/job.js";
import { RowForm } from "../parts/row.js";
import { Threshold } from "../parts/threshold.js";
import { exchange } from "../transfer.js";
import { stemOf } from "../words.js";

// Answers must open in the spreadsheet that saved the file. Where no file shows how, the browser's language does.
const dialect = { like_file: true, semicolons: (0.5).toLocaleString(navigator.language).includes(",") };

export class PredictTab {
  #name;
  #description;
  #page;
  #threshold;
  #row;
  #forecasts = new Card();

  node = element("div", { class: "stack" });

  constructor(name) {
    this.#name = name;
    this.#description = new Fetched(modelPath(name));
    this.#page = new Fetched(`dashboard/${encodeURIComponent(name)}`);
    this.#forecasts.node.hidden = true;
    this.#threshold = new Threshold();
    this.#row = new RowForm(name, this.#threshold);
  }

  async update({ model }) {
    if (model.rows === 0)
      return refresh(this.node, null, () =>
        notice("mild", "The model has learned no rows yet, so it has nothing to go on."),
      );
    const description = await this.#description.at(stateOf(model));
    const { ahead = 0 } = description.spec;
    refresh(this.node, ahead, () =>
      ahead > 0
        ? [this.#forecasts.node, forecastCard(this.#name, ahead)]
        : [fileCard(this.#name, this.#threshold), this.#threshold.node, this.#row.node],
    );
    if (ahead > 0) return this.#showForecasts(await this.#page.at(stateOf(model)));
    this.#threshold.show(description.classes && (await this.#page.at(stateOf(model))), description.classes);
    await this.#row.show(description);
  }

  #showForecasts({ views }) {
    const view = views.find(({ id }) => id === "forecast");
    this.#forecasts.node.hidden = !view;
    if (view) this.#forecasts.show(view);
  }
}

/** Makes a card that sends a file, if `options()` needs one, and saves the CSV that comes back. */
function answersCard({ title, about, invitation, submit, path, options, savedAs, isOptional = false }, ...content) {
  let file;
  const reading = new Reading();
  const draw = (result) => {
    const keep = () => save(result.csv, savedAs(file));
    keep();
    return [
      notice("good", element("strong", {}, `Downloaded ${counted(result.rows, "row")} of answers.`)),
      ...drawFindings(result),
      actions(button("Download again", keep)),
    ];
  };
  const run = () =>
    job.run((watch) => exchange(path, file, { ...reading.options, ...dialect, ...options() }, watch), {
      draw,
      appliers: reading.appliers(run),
      stopped: "Stopped.",
    });
  const settings = form({ submit, action: run }, ...content, reading.node);
  const take = (chosen) => {
    file = chosen;
    settings.hidden = reading.node.hidden = false;
    reading.reset();
    job.clear();
  };
  const controls = element("fieldset", { class: "stack" }, dropZone(invitation, take), settings);
  const job = new Job(controls);
  (isOptional ? reading.node : settings).hidden = true;
  return card(title, about, controls, job.node);
}

function fileCard(name, threshold) {
  const keep = checkbox("Copy the file’s own columns beside the answers", true);
  const explain = checkbox("Add the reasons for each answer, which takes longer");
  return answersCard(
    {
      title: "Predict a file",
      about: "You get a CSV file with an answer for each row. The model learns nothing from it.",
      invitation: "Drop a file to predict here",
      submit: "Predict and download",
      path: modelPath(name, "predict-file"),
      options: () => ({ keep: keep.box.checked ? "*" : "", explain: explain.box.checked, ...threshold.chosen }),
      savedAs: (file) => `${stemOf(file)}-predictions.csv`,
    },
    keep.node,
    explain.node,
  );
}

function forecastCard(name, ahead) {
  const steps = input({ type: "number", min: 1, value: ahead, required: "" });
  return answersCard(
    {
      title: "Download a forecast",
      about:
        "You get a CSV file with a row for each series and step. " +
        "A file is needed only for what is known in advance, such as planned prices.",
      invitation: "Drop what is known in advance here, if anything",
      submit: "Forecast and download",
      path: modelPath(name, "forecast-file"),
      options: () => ({ steps: steps.value }),
      savedAs: () => `${name}-forecast.csv`,
      isOptional: true,
    },
    fields(field("Steps ahead", steps)),
  );
}
