// One search: its progress, and what can be done with it.

import { address, api, download } from "./api.js";
import { button, confirmDeletion, fill, h, heading, notify, percent, plural } from "./dom.js";
import { problemList } from "./drop.js";
import { resultsPanel } from "./results.js";

const STATES = { draft: "Not started", queued: "Waiting", running: "Searching", done: "Done", cancelled: "Stopped", failed: "Failed" };
const DOWNLOADS = {
  "report.html": "Report (HTML)",
  "summary.csv": "Summary by brand (CSV)",
  "report.zip": "Report with all its tables (ZIP)",
  "detections.jsonl": "Detections before review (JSONL)",
  "coco.zip": "Reviewed pictures and labels (COCO)",
};
const POLL_MS = 700;

export const stateBadge = (job) => h(`span.badge.${job.state}`, {}, STATES[job.state]);

export async function deleteJob(job) {
  const sure = await confirmDeletion(`Delete ${job.name}?`, "The uploaded files, the results and your decisions are deleted for good.");
  if (sure) await api("DELETE", `/jobs/${job.id}`);
  return sure;
}

export async function jobPage(root, signal, id) {
  const path = `/jobs/${encodeURIComponent(id)}`;
  let job = await api("GET", path, { signal });
  const [title, actions, status, review] = [h("div.intro"), h("div.row"), h("div.stack"), h("div.stack")];
  const [bar, share] = [h("progress", { ariaLabel: "Search" }), h("span", { role: "status" })];
  const results = resultsPanel(job, signal, showReview);
  const report = h("a.button.primary", { target: "_blank" }, "Open report");
  const price = h("input.price", { type: "number", hidden: true, min: 0, step: "any", placeholder: "Price of 30 s", oninput: pointReport,
    title: "The price of a 30-second advert. With it, the report gives media value.", ariaLabel: "Price of 30 seconds" });
  const reportOptions = () => ({ min_score: results.minScore(), price_30s: price.value || null });
  const isActive = () => ["queued", "running"].includes(job.state);

  async function start() {
    job = await api("POST", `${path}/start`);
    await follow();
  }

  function showState() {
    const save = (name) => download(`${path}/downloads/${name}`, reportOptions(), name);
    fill(title, heading(job.name, [`${plural(job.files, "file")} · ${plural(job.brands.length, "brand")} · ${job.effort} effort `, stateBadge(job)]));
    fill(actions,
      job.state === "done" && [price, report, h("details.menu", {}, h("summary.button", {}, "Download"),
        h("ul", {}, Object.entries(DOWNLOADS).map(([name, label]) => h("li", {}, button(label, () => save(name), { kind: "quiet" })))))],
      isActive() && button("Stop", () => api("POST", `${path}/cancel`)),
      !isActive() && job.state !== "done" && button(job.state === "draft" ? "Start" : "Resume", start, { kind: "primary" }),
      job.state === "failed" && button("Search again", repeat),
      button("Delete", async () => (await deleteJob(job)) && (location.hash = "find"), { kind: "quiet" }));
    fill(status, isActive() && h("div.card", {}, share, bar), job.error && problemList([job.error]));
  }

  function pointReport() {
    report.href = address(`${path}/downloads/report.html`, reportOptions());
  }

  function showReview({ decisions, videos }) {
    pointReport();
    price.hidden = !videos.length;
    fill(review, decisions && job.state === "done" && h("div.card", {}, h("div.row.apart", {},
      h("p", {}, h("strong", {}, plural(decisions, "decision")), h("span.muted", {}, " in the report. The gallery can learn from your review.")),
      h("div.row", {}, button("Improve the gallery", learn), button("Improve and search again", () => learn().then(repeat))))));
  }

  async function learn() {
    const { references, counter_examples } = await api("POST", `${path}/learn`);
    notify(`The gallery has ${plural(references, "new reference")} and ${plural(counter_examples, "new counter-example")}.`);
  }

  async function repeat() {
    location.hash = `search/${(await api("POST", `${path}/repeat`)).id}`;
  }

  async function follow() {
    pointReport();
    let [state, progress] = [null, null];
    for (;;) {
      if (job.state !== state) showState();
      bar.value = job.progress;
      share.textContent = job.state === "queued" ? "Waiting for an earlier search to finish…" : `Searching, ${percent(job.progress)}`;
      if (job.state !== state || job.progress !== progress) await results.refresh(job);
      if (!isActive()) return;
      ({ state, progress } = job);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      job = await api("GET", path, { signal }).catch((error) => {
        if (error.status || signal.aborted) throw error;
        return job; // the server may be restarting, and will then resume the search
      });
    }
  }

  fill(root, h("a", { href: "#find" }, "← All searches"), h("div.row.apart", {}, title, actions), status, review, results.element);
  await follow();
}
