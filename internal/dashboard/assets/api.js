// Requests to the server, with the token if there is one.

const tokenKey = "accrete.token";
const patience = 20_000; // for a request that only reads

/** A failed request, from its problem document. Its status is 0 if the server did not answer. */
export class RequestError extends Error {
  constructor({ status, detail, finding, remedies }) {
    super(detail ?? `The server answered ${status}, and its reply could not be read`);
    Object.assign(this, { status, finding, remedies });
  }
}

export const unreachable = () => new RequestError({ status: 0, detail: "The server cannot be reached" });

export const token = {
  get: () => sessionStorage.getItem(tokenKey),
  keep: (secret) => sessionStorage.setItem(tokenKey, secret),
  drop: () => sessionStorage.removeItem(tokenKey),
};

export function credentials() {
  return token.get() === null ? {} : { Authorization: `Bearer ${token.get()}` };
}

/** Returns the address of a model, or of something beneath it. */
export function modelPath(...segments) {
  return `v1/models/${segments.map(encodeURIComponent).join("/")}`;
}

/** Adds the options that are set to an address. */
export function withQuery(path, options) {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value !== undefined && value !== ""));
  return query.size > 0 ? `${path}?${query}` : path;
}

/** Returns a response that succeeded, or throws a RequestError. */
export async function request(method, path, { headers, ...options } = {}) {
  const response = await fetch(path, {
    method,
    headers: { ...credentials(), ...headers },
    cache: "no-store",
    ...options,
  }).catch((error) => {
    throw error.name === "AbortError" ? error : unreachable();
  });
  if (response.ok) return response;
  throw new RequestError({ ...(await response.json().catch(() => ({}))), status: response.status });
}

export async function get(path) {
  return replyOf(await request("GET", path, { signal: AbortSignal.timeout(patience) }));
}

/** Sends a request, with a value as JSON if one is given, and returns the reply's. */
export async function send(method, path, value) {
  const body =
    value === undefined ? {} : { body: JSON.stringify(value), headers: { "Content-Type": "application/json" } };
  return replyOf(await request(method, path, body));
}

function replyOf(response) {
  return response.status === 204
    ? null
    : response.json().catch(() => {
        throw new RequestError({ status: response.status });
      });
}

/** Has the browser save what the server has at an address. A plain link would not carry the token. */
export async function download(path, name) {
  save(await (await request("GET", path)).blob(), name);
}

export function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000); // by when the browser has begun to save it
}
