// Requests to the server, with the token if there is one.

const tokenKey = "accrete.token";
const patience = 20_000;

/** A failed request. Its status is 0 if the server did not answer. */
export class RequestError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function hasToken() {
  return sessionStorage.getItem(tokenKey) !== null;
}

export function keepToken(token) {
  sessionStorage.setItem(tokenKey, token);
}

export function forgetToken() {
  sessionStorage.removeItem(tokenKey);
}

export async function fetchModels() {
  return (await fetchJSON("v1/models")).models ?? [];
}

export function fetchPage(name) {
  return fetchJSON(`dashboard/${encodeURIComponent(name)}`);
}

async function fetchJSON(path) {
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(tokenKey)}` } : {};
  const response = await fetch(path, { headers, cache: "no-store", signal: AbortSignal.timeout(patience) }).catch(() => {
    throw new RequestError(0, "The server cannot be reached. Trying again; anything shown here may be out of date.");
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new RequestError(response.status, `The server answered ${response.status}: ${body?.detail ?? "its reply could not be read"}`);
}
