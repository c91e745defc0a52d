// Sends whole files, and follows the lines of progress that the server answers with.

import { RequestError, credentials, request, unreachable, withQuery } from "./api.js";

const byteOrderMark = "\ufeff"; // without which Excel garbles every accent

/** Takes a reply's text as it comes. Each line has progress, a piece of CSV, the result or a problem. */
class Lines {
  #unfinished = "";
  #csv = [];
  #last = {};
  #onProgress;

  constructor(onProgress) {
    this.#onProgress = onProgress;
  }

  add(text) {
    const lines = (this.#unfinished + text).split("\n");
    this.#unfinished = lines.pop();
    for (const line of lines) {
      this.#last = JSON.parse(line);
      if (this.#last.progress) this.#onProgress(this.#last.progress);
      if (this.#last.csv) this.#csv.push(new Blob([this.#last.csv])); // which the browser may keep on disk
    }
  }

  result() {
    if (this.#last.problem) throw new RequestError(this.#last.problem);
    if (!this.#last.result) throw cutShort();
    return { ...this.#last.result, csv: new Blob([byteOrderMark, ...this.#csv], { type: "text/csv" }) };
  }
}

const cutShort = () =>
  new RequestError({ status: 0, detail: "The connection to the server was lost before it had finished" });
const addressFor = (path, file, options) => withQuery(path, { ...options, filename: file?.name, progress: true });
const binary = { "Content-Type": "application/octet-stream" };

/** Sends a file for a short reply. Only XMLHttpRequest tells how much has been sent. */
export function upload(path, file, options, { signal, onProgress }) {
  const xhr = new XMLHttpRequest();
  const lines = new Lines(onProgress);
  let taken = 0;
  xhr.open("POST", addressFor(path, file, options));
  for (const [name, value] of Object.entries({ ...credentials(), ...binary })) xhr.setRequestHeader(name, value);
  xhr.upload.onprogress = ({ loaded, total }) => onProgress({ stage: "sending", share: loaded / total });
  xhr.onprogress = () => {
    if (xhr.status === 200) lines.add(xhr.responseText.slice(taken));
    taken = xhr.responseText.length;
  };
  signal.addEventListener("abort", () => xhr.abort());
  return new Promise((resolve) => {
    xhr.onloadend = resolve;
    xhr.send(file);
  }).then(() => {
    signal.throwIfAborted();
    if (xhr.status === 0) throw taken > 0 ? cutShort() : unreachable();
    if (xhr.status !== 200) throw new RequestError({ ...problemIn(xhr.responseText), status: xhr.status });
    xhr.onprogress();
    return lines.result();
  });
}

function problemIn(text) {
  try {
    return JSON.parse(text);
  } catch {
    return {}; // a proxy's own page
  }
}

/** Sends a file for a long reply. Only fetch lets go of what has been read. */
export async function exchange(path, file, options, { signal, onProgress }) {
  const response = await request("POST", addressFor(path, file, options), { body: file, headers: binary, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const lines = new Lines(onProgress);
  for (;;) {
    const { done, value } = await reader.read().catch(() => {
      throw signal.reason ?? cutShort();
    });
    if (done) return lines.result();
    lines.add(value);
  }
}
