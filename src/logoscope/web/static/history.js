// The list of earlier searches, and what a search's page shares with it.

import { api, poll, removeUndoably } from "./api.js";
import { button, confirmDeletion, draw, h, reporting } from "./dom.js";

const STATES = { draft: "Not started", queued: "Waiting", running: "Searching", done: "Done", cancelled: "Stopped", failed: "Failed" };
const SEARCHES_LISTED = 20;
const POLL_MS = 2000;

export function stateBadge({ state, missing_files }) {
  const cutOff = missing_files && ["draft", "done"].includes(state);
  return h(`span.badge.${cutOff ? "failed" : state}`, {}, cutOff ? "Files missing" : STATES[state]);
}

export async function deleteJob({ id, name }, onChange) {
  if (await confirmDeletion(`Delete ${name}?`, "The uploaded files, the results and your decisions are deleted.")) {
    await removeUndoably(name, `/jobs/${id}`, onChange);
  }
}

export function historyCard(signal) {
  const element = h("div.stack");
  let count = SEARCHES_LISTED;

  const line = (job) => h("li", {},
    h("a.grow.clipped", { href: `#${job.discovers ? "discover" : "search"}/${job.id}` }, job.name),
    job.discovers && h("span.badge", {}, "Discovery"),
    h("span.muted.wide-only", {}, new Date(job.created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
    stateBadge(job),
    button("×", () => deleteJob(job, refresh), { kind: "icon", ariaLabel: `Delete ${job.name}` }));

  async function refresh() {
    const jobs = await api("GET", "/jobs", { query: { limit: count + 1 }, signal });
    draw(element, [count, jobs.map((job) => [job.id, job.name, stateBadge(job).textContent])], () => jobs.length && h("section.card", {},
      h("h2", {}, "Earlier searches"),
      h("ul.lines", {}, jobs.slice(0, count).map(line)),
      jobs.length > count && button("Show more", () => refresh((count *= 2)), { kind: "quiet" })));
    return true;
  }

  reporting(poll)(() => document.hidden || refresh(), POLL_MS, signal);
  return element;
}
