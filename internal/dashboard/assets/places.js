// The addresses of the screens. A model's name has no slash, so none is taken for another.

export const newModelLink = "#/new";

export function modelLink(name, tab = "") {
  return `#${encodeURIComponent(name)}${tab && `/${tab}`}`;
}

/** Returns the model that the address names, if any, and what follows the slash. */
export function currentPlace() {
  const [name, tab = ""] = location.hash.slice(1).split("/");
  try {
    return { name: decodeURIComponent(name), tab };
  } catch {
    return { name, tab }; // typed with a bare %
  }
}

/** Has the screen ask the server again now, as something has changed. */
export function reload() {
  dispatchEvent(new Event("stale"));
}
