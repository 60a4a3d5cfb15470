// Calls to the HTTP API. A failure throws an Error whose message is meant for the user.

import { ask, h } from "./dom.js";

const UNREACHABLE = "Logoscope doesn’t answer. Is “logoscope serve” still running?";
let signingIn = null;

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  return `/api${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
}

export function form(fields) {
  const data = new FormData();
  for (const [name, values] of Object.entries(fields)) for (const value of [values].flat()) data.append(name, value);
  return data;
}

export async function request(method, path, { query, json, body, signal } = {}) {
  const headers = json ? { "Content-Type": "application/json" } : {};
  const options = { method, headers, signal, body: json ? JSON.stringify(json) : body };
  const response = await fetch(address(path, query), options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(UNREACHABLE);
  });
  if (response.status === 401) {
    await (signingIn ??= signIn().finally(() => (signingIn = null)));
    return request(method, path, { query, json, body, signal });
  }
  if (!response.ok) throw failure(response.status, await response.text());
  return response;
}

export async function api(method, path, options) {
  const response = await request(method, path, options);
  return response.status === 204 ? null : response.json();
}

/** Sends one file as the body. Unlike fetch, XMLHttpRequest tells how much has gone. */
export function upload(url, file, onProgress) {
  return new Promise((resolve, reject) => {
    const sender = new XMLHttpRequest();
    sender.upload.onprogress = (event) => onProgress(event.loaded);
    sender.onerror = () => reject(new Error(UNREACHABLE));
    sender.onload = () => (sender.status < 300 ? resolve() : reject(failure(sender.status, sender.responseText)));
    sender.open("POST", url);
    sender.send(file);
  });
}

/** Fetches first, so that a refusal shows as a message and is not saved as the file. */
export async function download(path, query, name) {
  const href = URL.createObjectURL(await (await request("GET", path, { query })).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function failure(status, text) {
  const detail = text.startsWith("{") ? JSON.parse(text).detail : `The server failed (${status}); its log says why.`;
  return Object.assign(new Error(detail), { status });
}

async function signIn() {
  let text = "Whoever started this server has it.";
  for (;;) {
    const token = await ask("Access token", { text, input: { type: "password", maxLength: 1000 }, action: "Sign in" });
    if (token === null) throw new Error("This server needs an access token. Reload the page to enter it.");
    const headers = { Authorization: `Bearer ${encodeURI(token)}` };
    if ((await fetch(address("/session"), { method: "POST", headers })).ok) return;
    text = "That token is wrong. Try again.";
  }
}
