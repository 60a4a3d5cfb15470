// Shows the page that the address names. A page stops its work when `signal` aborts.

import { api, poll, signOut } from "./api.js";
import { discoverPage } from "./discover.js";
import { button, emptyState, fill, h } from "./dom.js";
import { findPage } from "./find.js";
import { generatePage } from "./generate.js";
import { jobPage } from "./job.js";
import { similarPage } from "./similar.js";
import { synthesisePage } from "./synthesise.js";

const PAGES = { find: findPage, search: jobPage, discover: discoverPage, similar: similarPage, generate: generatePage, synthesise: synthesisePage };
const RETRY_MS = 1000;
let current = null;

async function route() {
  current?.abort();
  const { signal } = (current = new AbortController());
  const [name, id] = location.hash.slice(1).split("/");
  const page = Object.hasOwn(PAGES, name) ? name : "find";
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${page === "search" ? "find" : page}` ? "page" : null;
  }
  const root = h("div.page");
  fill(document.querySelector("main"), root);
  try {
    await poll(async () => {
      const { limits, has_token } = await api("GET", "/health", { signal });
      fill(document.getElementById("session"), has_token && button("Sign out", signOut, { kind: "quiet" }));
      await PAGES[page](root, signal, id, limits);
    }, RETRY_MS, signal);
    if (document.activeElement === document.body) root.querySelector("h1")?.focus({ preventScroll: true });
  } catch (error) {
    fill(root, emptyState("This page can’t be shown", error.message));
  }
}

addEventListener("hashchange", route);
addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu.firstChild.contains(target)) continue;
    if (menu.contains(document.activeElement)) menu.firstChild.focus();
    menu.open = false;
  }
});
// A file dropped beside a zone would replace the app with that file.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
route();
