// One search: its progress, and what can be done with it.

import { api, poll } from "./api.js";
import { discoverIn } from "./discover.js";
import { ask, button, draw, fill, h, heading, notify, percent, plural, reporting } from "./dom.js";
import { problemList } from "./drop.js";
import { deleteJob, stateBadge } from "./history.js";
import { leftOutList, missingCard } from "./job-files.js";
import { reportCard } from "./report.js";
import { resultsPanel } from "./results.js";

const POLL_MS = 700;

export async function jobPage(root, signal, id) {
  const path = `/jobs/${encodeURIComponent(id)}`;
  let job = await api("GET", path, { signal });
  let shown = null; // what the results were last drawn for
  const [title, actions, status, review] = [h("div.stack"), h("div.row"), h("div.stack"), h("div.stack")];
  const [bar, share] = [h("progress", { ariaLabel: "Search" }), h("span", { role: "status" })];
  const results = resultsPanel(job, signal, showSummary);
  const report = reportCard(job, results.view);
  const isActive = () => ["queued", "running"].includes(job.state);

  const start = () => api("POST", `${path}/start`, { query: { partial: true } }).then(refresh);

  async function onSent() {
    await refresh();
    if (!job.missing_files) await start();
  }

  async function rename() {
    const name = await ask("Name of the search", { input: { value: job.name } });
    if (name) await api("PATCH", path, { json: { name } }).then(refresh);
  }

  async function learn() {
    const { references, counter_examples } = await api("POST", `${path}/learn`);
    notify(`The gallery follows your decisions: ${plural(references, "new reference")}, ${plural(counter_examples, "new counter-example")}.`);
  }

  async function repeat() {
    location.hash = `search/${(await api("POST", `${path}/repeat`)).id}`;
  }

  async function askIndex() {
    const galleries = await api("GET", "/galleries");
    const gallery = h("select", { ariaLabel: "Gallery" },
      galleries.map(({ id, name }) => h("option", { value: id, selected: id === job.gallery }, name)));
    const expand = h("input", { type: "checkbox" });
    const extra = h("div.stack", {}, gallery, h("label.row", {}, expand, "Use sure hits as further references"));
    const text = "These files are described already, so any gallery is answered quickly.";
    if (!(await ask("Look for other logos", { text, extra, action: "Search" }))) return;
    const json = { gallery: gallery.value, expand: expand.checked };
    location.hash = `search/${(await api("POST", `${path}/ask`, { json })).id}`;
  }

  function showState() {
    const facts = `${plural(job.files, "file")} · ${plural(job.brands.length, "brand")} · ${job.effort} effort `;
    const startLabel = job.state !== "draft" ? "Resume" : job.missing_files ? `Search only these ${job.files}` : "Start";
    draw(title, [job.name, facts, job.state, job.missing_files], () => heading(job.name, [facts, stateBadge(job)]));
    draw(actions, [job.state, startLabel, job.files], () => [
      isActive() && button("Stop", () => api("POST", `${path}/cancel`).then(refresh)),
      !isActive() && job.state !== "done" && job.files && button(startLabel, start, { kind: "primary" }),
      ["failed", "done"].includes(job.state) && button("Search again", repeat, { title: "With the gallery as it is now; new brands are added quickly" }),
      job.state === "done" && button("Other logos", askIndex, { title: "Ask these files for any gallery" }),
      job.state === "done" && button("Discover", () => discoverIn(job), { title: "Logos that recur in these files, and that the gallery lacks" }),
      button("Rename", rename, { kind: "quiet" }),
      button("Delete", () => deleteJob(job, () => (location.hash = "find")), { kind: "quiet" }),
    ]);
    draw(status, [isActive(), job.error, job.missing_files, job.left_out, job.passed_over], () => [
      isActive() && h("div.card", {}, share, bar),
      job.error && problemList([job.error]),
      !isActive() && job.missing_files && missingCard(job, onSent),
      leftOutList(job),
    ]);
    bar.value = job.progress;
    share.textContent = job.state === "queued" ? "Waiting for an earlier search to finish…" : `Searching, ${percent(job.progress)}`;
  }

  async function showSummary(summary) {
    const { decisions, withdrawn, pictures } = summary;
    const teaches = !isActive() && decisions + withdrawn > 0;
    report.element.hidden = isActive() || !pictures.all;
    draw(review, [teaches, decisions], () => teaches && h("div.card", {}, h("div.row.apart", {},
      h("p", {}, h("strong", {}, plural(decisions, "decision")), h("span.muted", {}, " in the report. The gallery can learn from your review.")),
      h("div.row", {}, button("Improve the gallery", learn), button("Improve and search again", () => learn().then(repeat))))));
    if (!report.element.hidden) await report.update(summary);
  }

  async function refresh() {
    job = await api("GET", path, { signal });
    showState();
    const now = `${job.state} ${job.progress}`;
    if (now !== shown) await results.refresh(job);
    shown = now;
    return true;
  }

  report.element.hidden = true;
  fill(root, h("a", { href: "#find" }, "← All searches"), h("div.row.apart", {}, title, actions), status, report.element, review, results.element);
  await refresh();
  // A finished search no longer changes, unless its upload is completed from this page.
  reporting(poll)(() => shown?.startsWith("done") || refresh(), POLL_MS, signal);
}
