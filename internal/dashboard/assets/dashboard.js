// The application: asks for a token, shows the screen that the address names, and keeps it up to date.
//
// A screen has a `node`, a `title`, and perhaps `update()`, which fetches what it shows.

import { element, refresh } from "../dom.js";
import { get, token } from "./api.js";
import { button, notice } from "./parts/controls.js";
import { isWorking } from "./parts/job.js";
import { currentPlace } from "./places.js";
import { CreateScreen } from "./screens/create.js";
import { ModelScreen } from "./screens/model.js";
import { OverviewScreen } from "./screens/overview.js";
import { TokenScreen } from "./screens/token.js";
import { sentence } from "./words.js";

const leastPause = 2000;
const restPerWork = 5; // a slow server is asked less often
const part = (id) => document.getElementById(id);

const screens = new Map(); // the one in sight, and any that are working on a file
let shown = null;
let holder = null; // what the server says of the token
let timer;
let latestPoll = 0;

/** Updates now, and again after each pause, unless the tab is hidden or a token is awaited. */
async function poll() {
  clearTimeout(timer);
  const [thisPoll, start] = [++latestPoll, performance.now()];
  if (document.hidden || shown instanceof TokenScreen) return;
  const error = await update().catch((error) => error);
  if (thisPoll !== latestPoll) return; // a later one has overtaken it
  if (error?.status === 401) return askForToken(token.get() === null ? "" : "The server does not know that token.");
  showTrouble(error);
  timer = setTimeout(poll, Math.max(leastPause, restPerWork * (performance.now() - start)));
}

async function update() {
  holder ??= await get("v1/token");
  if (holder.access === "site")
    return askForToken("That is a site’s token, which can only push and pull its model. Enter a read or write token.");
  if (holder.access === "predict")
    return askForToken("That token can only ask for predictions. Enter a read or write token.");
  refresh(part("session"), holder, drawSession);
  show(screenAt(currentPlace()));
  await shown.update?.();
}

function screenAt({ name, tab }) {
  const canWrite = holder.access === "write";
  const scope = holder.model ?? "*";
  const [canCreate, prefix] = [canWrite && scope.endsWith("*"), scope.slice(0, -1)];
  const key = name || (tab === "new" && canCreate ? "/new" : "/");
  for (const [other, screen] of screens) {
    if (other !== key && !isWorking(screen.node)) screens.delete(other);
  }
  if (!screens.has(key)) {
    screens.set(
      key,
      name
        ? new ModelScreen(name, { canWrite, canCreate })
        : key === "/"
          ? new OverviewScreen(canCreate)
          : new CreateScreen(prefix),
    );
  }
  return screens.get(key);
}

function show(screen) {
  if (screen === shown) return;
  part("screen").replaceChildren(screen.node);
  document.title = `${screen.title} · accrete`;
  scrollTo(0, 0);
  if (shown) screen.node.querySelector("h1").focus(); // so that a screen reader tells of the move
  shown = screen;
}

function showTrouble(error) {
  if (error && error.status === undefined) console.error(error);
  refresh(
    part("trouble"),
    error?.message ?? "",
    (text) => text !== "" && notice("bad", `${sentence(text)} Trying again; what is shown may be out of date.`),
  );
}

function drawSession({ access }) {
  return [
    access === "read" && element("span", { class: "badge" }, "Read only"),
    token.get() !== null && button("Sign out", () => askForToken(""), "quiet"),
  ];
}

function askForToken(why) {
  token.drop();
  holder = null;
  screens.clear();
  showTrouble(null);
  refresh(part("session"), null, () => []);
  show(
    new TokenScreen(why, (secret) => {
      token.keep(secret);
      shown = { title: "" };
      return poll();
    }),
  );
  shown.node.querySelector("input").focus();
}

addEventListener("hashchange", poll);
addEventListener("stale", poll);
document.addEventListener("visibilitychange", poll);
addEventListener("beforeunload", (event) => {
  if ([...screens.values()].some((screen) => isWorking(screen.node))) event.preventDefault();
});
// A file that misses its target would else replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
poll();
