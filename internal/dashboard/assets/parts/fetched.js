// Keeps something that is costly to ask for, or that would wake an idle model, until it may have changed.

import { get } from "../api.js";

export class Fetched {
  #path;
  #key;
  #value;

  constructor(path) {
    this.#path = path;
  }

  /** Returns what is at the path, asking again only if the key, any JSON value, differs from the last. */
  at(key) {
    if (JSON.stringify(key) !== this.#key) {
      this.#key = JSON.stringify(key);
      this.#value = get(this.#path);
      this.#value.catch(() => {
        this.#key = undefined;
      });
    }
    return this.#value;
  }
}

/** Returns what changes whenever a model's views, description or scores do. */
export function stateOf({ version, serving, rows, merged }) {
  return [version, serving, rows, merged];
}
