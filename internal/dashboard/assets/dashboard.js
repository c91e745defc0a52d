// The live dashboard: polls the server, and shows the model that the fragment names.

import { fetchModels, fetchPage, forgetToken, hasToken, keepToken } from "./api.js";
import { relativesOf, shiftBetween, withScoresOf } from "./compare.js";
import { element, refresh } from "../dom.js";
import { PageDisplay } from "../page.js";
import { Menu, drawShards, faultsOf, withStatus } from "./status.js";

const pause = 2000;
const part = (id) => document.getElementById(id);
const menu = new Menu(part("models"));
const display = new PageDisplay(part("page"));

let timer;
let latestPoll = 0;
let shownName = null;

/** Updates now, and again after each pause, unless the tab is hidden or a token is awaited. */
async function poll() {
  clearTimeout(timer);
  const thisPoll = ++latestPoll;
  if (document.hidden || !part("login").hidden) return;
  const state = await load();
  if (thisPoll !== latestPoll) return; // a later one has overtaken it
  timer = setTimeout(poll, pause);
  if (state.error?.status === 401) askForToken();
  else showState(state);
}

/** Returns as much as could be fetched, with the error that stopped it. */
async function load() {
  const state = {};
  try {
    state.models = await fetchModels();
    state.name = chosenName() || state.models[0]?.name;
    state.model = state.models.find(({ name }) => name === state.name);
    if (state.model) state.page = await loadPage(state.model, state.models);
  } catch (error) {
    state.error = error;
  }
  return state;
}

async function loadPage(model, models) {
  const relatives = relativesOf(model, models).map(async (other) => ({
    shift: shiftBetween(model, other),
    page: await fetchPage(other.name).catch(() => null), // its own page tells of its trouble
  }));
  const [page, ...others] = await Promise.all([fetchPage(model.name), ...relatives]);
  return withStatus(withScoresOf(page, others), model);
}

function chosenName() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1); // typed with a bare %
  }
}

function showState({ models, name, model, page, error }) {
  const isUnknown = models?.length > 0 && !model;
  showTrouble(error?.message ?? (isUnknown ? `There is no model called “${name}”. Choose one from the list.` : ""));
  if (!models) return;
  menu.show(models, name);
  part("welcome").hidden = models.length > 0;
  refresh(part("welcome").querySelector("pre"), hasToken(), firstCommands);
  part("model").hidden = !model;
  document.title = model ? `${name} · accrete` : "accrete";
  if (model) showModel(model, page);
}

function showModel(model, page) {
  // The choice must outlast a new model's arrival at the head of the list.
  if (!chosenName()) history.replaceState(null, "", `#${encodeURIComponent(model.name)}`);
  refresh(part("alerts"), faultsOf(model), (faults) => faults.map((fault) => element("p", { class: "alert", role: "alert" }, fault)));
  part("shards").hidden = !model.shards?.length;
  refresh(part("shards"), model.shards ?? [], drawShards);
  if (page) display.show(page);
  else if (shownName !== model.name) display.show({ title: model.name, about: "", facts: [], notes: [], views: [] });
  shownName = model.name;
}

function showTrouble(message) {
  part("trouble").hidden = message === "";
  refresh(part("trouble"), message, (text) => text);
}

function firstCommands(needsToken) {
  const model = new URL("v1/models/first", location.href);
  const lines = (...parts) => parts.filter(Boolean).join(" \\\n  ");
  const headers = [needsToken && `-H "Authorization: Bearer $TOKEN"`, "-H 'Content-Type: application/json'"];
  return [
    lines(`curl -X PUT '${model}'`, ...headers, `-d '{"target": "y"}'`),
    lines(`curl -X POST '${model}/learn'`, ...headers, `-d '[{"x": 1, "y": "a"}, {"x": 9, "y": "b"}]'`),
  ].join("\n\n");
}

function askForToken() {
  showTrouble(hasToken() ? "The server did not accept that token." : "");
  forgetToken();
  menu.show([]);
  part("welcome").hidden = part("model").hidden = true;
  part("login").hidden = false;
  part("login").elements.token.focus();
}

part("login").addEventListener("submit", (event) => {
  event.preventDefault();
  keepToken(event.target.elements.token.value.trim());
  event.target.reset();
  event.target.hidden = true;
  poll();
});
addEventListener("hashchange", poll);
document.addEventListener("visibilitychange", poll);
poll();
