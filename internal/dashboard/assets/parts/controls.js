// Buttons, fields, notices and dialogs.

import { element } from "../../dom.js";
import { reload } from "../places.js";
import { sentence } from "../words.js";

const newsTime = 8000;
const longTitle = 40; // characters, which are two lines on a phone
let lastId = 0;
let newsTimer;

export const newId = () => `part-${++lastId}`;

/** Adds a listener, and returns the node. */
export function on(node, type, listener) {
  node.addEventListener(type, listener);
  return node;
}

/** Replaces a node's children, leaving out the absent ones as `element` does. */
export function fill(node, ...children) {
  node.replaceChildren(...element("div", {}, ...children).childNodes);
}

export const userText = (text) => element("bdi", {}, text);
export const heading = (text) =>
  element("h1", { tabindex: -1, class: text.length > longTitle && "long" }, userText(text));
export const guide = (...text) => element("p", { class: "guide" }, ...text);
export const actions = (...buttons) => element("div", { class: "actions" }, ...buttons);

export function card(title, about, ...content) {
  return element(
    "section",
    { class: "card stack" },
    element("div", {}, element("h2", { tabindex: -1 }, title), about && guide(about)),
    ...content,
  );
}

/** Its tone is "good", "mild" or "bad". */
export function notice(tone, ...content) {
  return element("div", { class: `notice ${tone}` }, ...content);
}

/** Tells of something for a few seconds, wherever the user is. */
export function announce(text, tone = "good") {
  const news = document.getElementById("news");
  fill(news, notice(tone, text));
  clearTimeout(newsTimer);
  newsTimer = setTimeout(() => fill(news), tone === "good" ? newsTime : 3 * newsTime);
}

/** Runs one action at a time for a control, which keeps its focus as a disabled one would not. */
async function whileBusy(control, action, onError) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    await action();
  } catch (error) {
    if (error.status === undefined) throw error; // the page's own fault
    onError(sentence(error.message));
  } finally {
    control.ariaDisabled = null;
  }
}

/** Its look is "primary", "danger", "quiet" or none. */
export function button(label, action, look = "") {
  const node = element("button", { type: "button", class: look }, label);
  return on(node, "click", () => whileBusy(node, action, (text) => announce(text, "bad")));
}

/** Makes a form that shows its action's failure above its buttons. */
export function form({ submit, look = "primary", action, others = [] }, ...content) {
  const failure = element("div", { role: "alert" });
  const control = element("button", { class: look }, submit);
  const node = element("form", { class: "stack" }, ...content, failure, actions(control, ...others));
  return on(node, "submit", (event) => {
    event.preventDefault();
    fill(failure);
    whileBusy(control, action, (text) => fill(failure, notice("bad", text)));
  });
}

export function field(label, control, hint) {
  control.id ||= newId();
  const about = hint && element("small", { id: newId() }, hint);
  if (about) control.setAttribute("aria-describedby", about.id);
  return element("div", { class: "field" }, element("label", { for: control.id }, label), control, about);
}

export const fields = (...content) => element("div", { class: "fields" }, ...content);

export function input(attributes = {}) {
  return element("input", { autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/** Makes the field for a model's name, which must also be a part of an address. */
export function nameInput(value) {
  return input({ value, required: "", pattern: String.raw`(?![. ]+$)[^\/\\]+`, title: "Any text without a slash" });
}

/** Its choices are pairs of a value and a label. */
export function select(choices, chosen = "") {
  return element(
    "select",
    {},
    [...choices].map(([value, label]) => element("option", { value, selected: value === chosen && "" }, label)),
  );
}

export function checkbox(label, checked = false) {
  const box = input({ type: "checkbox", checked: checked && "" });
  return { box, node: element("label", { class: "check" }, box, label) };
}

export function fold(summary, ...content) {
  return element(
    "details",
    { class: "fold" },
    element("summary", {}, summary),
    element("div", { class: "stack" }, ...content),
  );
}

/** Makes a table that becomes a list of cards on a phone. Each row's first cell is its heading. */
export function table(columns, rows, look = "") {
  const cell = (content, i) =>
    i === 0 ? element("th", { scope: "row" }, content) : element("td", { "data-label": columns[i] }, content);
  return element(
    "table",
    { class: `records ${look}` },
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        columns.map((name) => element("th", { scope: "col" }, name || element("span", { class: "spoken" }, "Actions"))),
      ),
    ),
    element(
      "tbody",
      {},
      rows.map((cells) => element("tr", {}, cells.map(cell))),
    ),
  );
}

/** Opens a dialog, which goes when it is closed. The browser then gives the focus back. */
export function openDialog(title, ...content) {
  const id = newId();
  const node = element(
    "dialog",
    { "aria-labelledby": id },
    element("div", { class: "stack" }, element("h2", { id }, title), ...content),
  );
  document.body.append(on(node, "close", () => node.remove()));
  node.showModal();
  return node;
}

/** Asks before an action, which returns what to announce. Unless there is a field, Enter alone changes nothing. */
export function ask({ title, confirm, look = "danger", action }, ...content) {
  const cancel = button("Cancel", () => dialog.close());
  const act = async () => {
    const news = await action();
    dialog.close();
    announce(news);
    reload();
  };
  const dialog = openDialog(title, form({ submit: confirm, look, action: act, others: [cancel] }, ...content));
  (dialog.querySelector("input") ?? cancel).focus();
}

/** Redraws a node, and gives the focus to the new control with the same address or label as the one that had it. */
export function keepingFocus(node, redraw) {
  const identity = (control) => control.getAttribute("href") ?? control.ariaLabel ?? control.textContent;
  const focused = node.contains(document.activeElement) && document.activeElement;
  redraw();
  if (focused && !focused.isConnected) {
    [...node.querySelectorAll("a, button")]
      .find((control) => identity(control) === identity(focused))
      ?.focus({ preventScroll: true });
  }
}
