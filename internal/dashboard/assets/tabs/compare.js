// Starts a challenger, compares it with its leader on the same rows, and promotes it.

import { arrange, element, refresh } from "../../dom.js";
import { counted, formatValue } from "../../format.js";
import { Card } from "../../view.js";
import { get, modelPath, send } from "../api.js";
import {
  actions,
  ask,
  button,
  card,
  checkbox,
  field,
  fold,
  guide,
  keepingFocus,
  nameInput,
  notice,
  userText,
} from "../parts/controls.js";
import { differencesOf, drawDifferences } from "../parts/differences.js";
import { Fetched, stateOf } from "../parts/fetched.js";
import { LearnerChoice } from "../parts/learner.js";
import { modelLink } from "../places.js";
import { rowsOf } from "../status.js";
import { labelsOf, sentence, shortened } from "../words.js";

const losses = { log_loss: "log loss", mae: "mean error" };
const verdicts = {
  "too early": "No verdict yet",
  "no difference": "No difference",
  "not comparable": "These cannot be compared",
};
const inputTypes = ["number", "boolean", "category", "time", "text"];

export class CompareTab {
  #rights;
  #start = button("Start a challenger…", () => askToStart(this.#leader, this.#names), "primary");
  #list = element("div", { class: "stack" });
  #contests = new Map();
  #leader;
  #names;

  constructor(_, rights) {
    this.#rights = rights;
    this.#start.hidden = true;
    this.node = element(
      "div",
      { class: "stack" },
      card(
        "Challengers",
        "A challenger starts from nothing, with other settings, and learns each row that its leader gets " +
          "from then on. The two are compared on the latest rows that both have.",
        this.#start,
      ),
      this.#list,
    );
  }

  async update({ model, relatives, canTeach }) {
    this.#start.hidden = !(canTeach && this.#rights.canCreate);
    const leader = (this.#leader = relatives.find(({ name }) => name === model.follows) ?? model);
    const challengers = leader === model ? relatives.filter(({ follows }) => follows === model.name) : [model];
    this.#names = [model, ...relatives].map(({ name }) => name);
    this.#contests = new Map(
      challengers.map(({ name }) => [
        name,
        this.#contests.get(name) ?? new Contest(leader.name, name, this.#rights.canWrite),
      ]),
    );
    arrange(
      this.#list,
      [...this.#contests.values()].map(({ node }) => node),
    );
    await Promise.all(challengers.map((challenger) => this.#contests.get(challenger.name).update(leader, challenger)));
  }
}

class Contest {
  #verdict = element("div", { class: "stack" });
  #settings = element("div");
  #chart = new Card();
  #comparison;
  #descriptions;
  #latest;

  constructor(leader, challenger, canWrite) {
    this.#descriptions = [leader, challenger].map((name) => new Fetched(modelPath(name)));
    this.#comparison = new Fetched(modelPath(leader, "compare", challenger));
    this.#chart.node.hidden = true;
    this.promote = button("Promote the challenger…", () => askToPromote(this.#latest));
    const remove = button("Remove the challenger…", () => askToRemove(leader, challenger), "danger quiet");
    this.node = element(
      "section",
      { class: "card stack contest" },
      element(
        "h2",
        {},
        element("a", { href: modelLink(challenger) }, userText(challenger)),
        " against ",
        element("a", { href: modelLink(leader) }, userText(leader)),
      ),
      this.#verdict,
      this.#settings,
      this.#chart.node,
      canWrite && actions(this.promote, remove),
    );
  }

  async update(leader, challenger) {
    const { models: _, curve = [], ...found } = await this.#comparison.at([stateOf(leader), stateOf(challenger)]);
    const isComparable = found.verdict !== "not comparable";
    // Settings change only when a model is replaced, which changes more of its version than the count of rows.
    const describe = ({ version }, i) => this.#descriptions[i].at(version.replace(/\.\d+$/, ""));
    const differences = differencesOf(...(await Promise.all([leader, challenger].map(describe))));
    const shared = curve?.at(-1)?.rows ?? 0;
    this.#latest = { names: [leader.name, challenger.name], comparison: found, differences };
    refresh(this.#settings, differences, drawDifferences);
    this.promote.hidden = !isComparable;
    keepingFocus(this.#verdict, () =>
      refresh(this.#verdict, [found, shared], () => [
        drawVerdict(found, challenger.name),
        isComparable && found.rows > 0 && drawLosses(found, shared),
      ]),
    );
    this.#chart.node.hidden = !isComparable || !(curve?.length > 1);
    if (!this.#chart.node.hidden) this.#chart.show(curveView(curve, losses[found.score]));
  }
}

function drawVerdict({ verdict, reason, better }, challenger) {
  const title = verdicts[verdict] ?? (better === challenger ? "The challenger is better" : "The leader is better");
  return notice(better === challenger ? "good" : "mild", element("strong", {}, `${title}. `), sentence(reason));
}

function drawLosses({ score, rows, losses: [leader, challenger] }, shared) {
  const figure = (label, value, detail) =>
    element("div", {}, element("dt", {}, label), element("dd", { class: "figure" }, value), element("dd", {}, detail));
  return element(
    "dl",
    { class: "facts" },
    figure("Leader", formatValue(leader), losses[score]),
    figure("Challenger", formatValue(challenger), losses[score]),
    figure(
      "Rows judged",
      formatValue(rows, "count"),
      shared > rows ? `the latest of ${formatValue(shared, "count")} scored by both` : "all that both have scored",
    ),
  );
}

function curveView(curve, loss) {
  const series = ["leader", "challenger"].map((name, i) => ({ name, values: curve.map((point) => point.losses[i]) }));
  const lines = {
    x: { label: "rows scored by both", unit: "count" },
    y: { label: loss },
    at: curve.map(({ rows }) => rows),
    series,
  };
  return { id: "contest", title: "On the same rows", guide: "Lower is better.", charts: [{ lines }] };
}

function askToRemove(leader, challenger) {
  const action = async () => {
    await send("DELETE", modelPath(challenger));
    location.hash = modelLink(leader, "compare");
    return "The challenger was removed.";
  };
  ask(
    { title: "Remove the challenger?", confirm: "Remove it", action },
    element(
      "p",
      {},
      element("strong", {}, userText(challenger)),
      " is deleted with its snapshots, and this cannot be undone. Its leader stays as it is.",
    ),
  );
}

async function askToPromote({ names, comparison, differences }) {
  const [leader, challenger] = await Promise.all(names.map((name) => get(modelPath(name)))); // the list may be stale
  const action = () =>
    send("POST", modelPath(leader.name, "promote", challenger.name)).then(() => "The challenger was promoted.");
  ask(
    { title: "Promote the challenger?", confirm: "Promote it", action },
    drawVerdict(comparison, challenger.name),
    element(
      "p",
      {},
      element("strong", {}, userText(leader.name)),
      " goes on from what ",
      element("strong", {}, userText(challenger.name)),
      ` has learned, and with its settings. So it will know ${counted(rowsOf(challenger), "row")}, `,
      `where it now knows ${formatValue(rowsOf(leader), "count")}. `,
      "Its present state becomes a snapshot, so you can undo this.",
    ),
    drawDifferences(differences),
  );
}

async function askToStart(leader, taken) {
  const [{ learners }, { columns, spec }] = await Promise.all([get("v1/learners"), get(modelPath(leader.name))]);
  const suits = ({ goals, has_target: hasTarget, forecasts }) =>
    hasTarget && forecasts === Boolean(spec.ahead) && (!leader.goal || goals.includes(leader.goal));
  const learner = new LearnerChoice(learners.filter(suits), leader.learner, spec.params);
  const name = nameInput(freeName(leader.name, taken));
  const inputs = labelsOf(columns.filter(({ type }) => inputTypes.includes(type)).map((column) => column.name));
  const boxes = [...inputs].map(([column, label]) => ({ column, ...checkbox(userText(label)) }));
  const action = async () => {
    const ignore = boxes.filter(({ box }) => box.checked).map(({ column }) => column);
    const alike = sharedSettings(spec, learner.settings.learner === leader.learner);
    await send("PUT", modelPath(name.value.trim()), { follows: leader.name, ...learner.settings, ...alike, ignore });
    return "The challenger has started. It is compared once new rows come.";
  };
  ask(
    { title: `Start a challenger to ${shortened(leader.name)}`, confirm: "Start it", look: "primary", action },
    field("Name", name),
    guide("It has its leader’s settings, but for those that you change here."),
    fold("Leave out columns", boxes.length > 0 ? boxes.map(({ node }) => node) : guide("The model has none yet.")),
    fold("Learner and its settings", learner.node),
  );
}

/** Returns the settings that a follower does not inherit, though a fair contest and a promotion need them. */
function sharedSettings(
  { task, ahead, delay, time_delay: timeDelay, max_memory: budget, level, sequence, batch },
  isSameLearner,
) {
  return {
    task,
    ahead,
    level,
    delay: timeDelay ?? delay,
    max_memory: budget,
    ...(isSameLearner && { sequence, batch }),
  };
}

function freeName(leader, taken) {
  const stemBytes = 112; // a name has at most 128
  const stem = leader.slice(0, new TextEncoder().encodeInto(leader, new Uint8Array(stemBytes)).read);
  return Array.from({ length: taken.length + 1 }, (_, i) => `${stem}-challenger${i > 0 ? `-${i + 1}` : ""}`).find(
    (name) => !taken.includes(name),
  );
}
