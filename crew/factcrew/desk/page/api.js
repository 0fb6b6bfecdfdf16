// Requests to the desk. A refusal carries its status; a lost connection has the status 0.

import { h } from "./dom.js";
import { sentence } from "./words.js";

const POLL_MS = 2000;

export class Refusal extends Error {
  constructor(status, detail) {
    super(sentence(detail));
    this.status = status;
  }

  get mayPass() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

async function send(method, path, body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const options = isJson
    ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } }
    : { body };
  const response = await fetch(`/api${path}`, { method, ...options }).catch(unreachable);
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(response.status, problem.detail ?? `the desk answered ${response.status}; try again`);
}

function unreachable() {
  throw new Refusal(0, "the desk cannot be reached; check the connection and try again");
}

export async function api(method, path, body) {
  const response = await send(method, path, body);
  return response.status === 204 ? null : response.json().catch(unreachable);
}

// While the tab is in view. A lost connection is waited out, and a lost sign-in shown.
export function poll(refresh) {
  setTimeout(async () => {
    if (!document.hidden) await refresh().catch((error) => error.status === 401 && location.reload());
    poll(refresh);
  }, POLL_MS);
}

// Fetched rather than followed, so that a refusal is shown as a message and not saved as the file.
export async function download(path, ifEmpty) {
  const response = await send("GET", path);
  const name = response.headers.get("Content-Disposition").split("UTF-8''")[1];
  const content = await response.blob();
  if (!content.size && ifEmpty) throw new Error(ifEmpty);
  const href = URL.createObjectURL(content);
  h("a", { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
