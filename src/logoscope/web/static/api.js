// Calls to the HTTP API. A failure throws an Error whose message is meant for the user.

import { ask, button, h, notify } from "./dom.js";

const UNREACHABLE = "Logoscope doesn’t answer. Is “logoscope serve” still running?";
const GATEWAY_FAULTS = [502, 503, 504]; // from a proxy, while the server behind it is down
let signingIn = null;

export function address(path, query = {}) {
  const given = Object.entries(query).flatMap(([name, values]) => [values ?? []].flat().map((value) => [name, value]));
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
  const response = await fetch(address(path, query), options).catch(brokenOff);
  if (response.status === 401) {
    await (signingIn ??= signIn().finally(() => (signingIn = null)));
    return request(method, path, { query, json, body, signal });
  }
  if (!response.ok) throw failure(response.status, await response.text());
  return response;
}

export async function api(method, path, options) {
  const response = await request(method, path, options);
  return response.status === 204 ? null : response.json().catch(brokenOff);
}

/** Calls `step` until it returns false. While the server is down it keeps trying, and the page says so. */
export async function poll(step, pause, signal) {
  const banner = document.getElementById("offline");
  while (!signal.aborted) {
    try {
      const goesOn = await step();
      banner.hidden = true;
      if (!goesOn) return;
    } catch (error) {
      if (!error.unreachable) throw error;
      banner.hidden = false;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** Deletes something, and offers to undo that. Calls `onChange` after either. */
export async function removeUndoably(name, path, onChange, query) {
  const response = await request("DELETE", path, { query: { ...query, undoable: true } });
  const undo = async () => {
    await api("POST", `/undo/${response.headers.get("Undo")}`);
    notice.remove();
    await onChange();
  };
  const notice = notify(`Deleted ${name}.`, "undoable", button("Undo", undo));
  await onChange();
}

/** Sends one file as the body. Unlike fetch, XMLHttpRequest tells how much has gone. */
export function upload(url, file, onProgress) {
  return new Promise((resolve, reject) => {
    const sender = new XMLHttpRequest();
    sender.upload.onprogress = (event) => onProgress(event.loaded);
    sender.onerror = () => reject(unreachable());
    sender.onload = () => (sender.status < 300 ? resolve() : reject(failure(sender.status, sender.responseText)));
    sender.open("POST", url);
    sender.send(file);
  });
}

/** Fetches first, so that a refusal shows as a message and is not saved as the file. The server names it by default. */
export async function download(path, query, name) {
  const response = await request("GET", path, { query });
  const [, encoded, plain] = /filename(?:\*=utf-8''(.*)|="(.*)")/.exec(response.headers.get("Content-Disposition")) ?? [];
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name ?? plain ?? decodeURIComponent(encoded) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const unreachable = () => Object.assign(new Error(UNREACHABLE), { unreachable: true });

function brokenOff(error) {
  throw error.name === "AbortError" ? error : unreachable();
}

function failure(status, text) {
  if (GATEWAY_FAULTS.includes(status)) return unreachable();
  const detail = text.startsWith("{") ? JSON.parse(text).detail : `The server failed (${status}); its log says why.`;
  return Object.assign(new Error(detail), { status });
}

export async function signOut() {
  await api("DELETE", "/session");
  location.reload();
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
