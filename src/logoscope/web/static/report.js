// A search's report: its settings, and the files to download.

import { address, api, download } from "./api.js";
import { draw, h, menu, remembered } from "./dom.js";

const WEIGHTS = {
  size: "Size weight", position: "Position weight", duration: "Duration weight", clutter: "Clutter weight",
  full_size: "Full value from % of screen", full_seconds: "Full value from seconds",
};

/** `view` holds the confidence and the brand that the results are filtered by. */
export function reportCard(job, view) {
  const [typed, remember] = remembered(`report.${job.id}`, {});
  const [scope, reading, downloads] = [h("p.muted"), h("p.muted", { role: "status" }), h("div")];
  const link = h("a.button.primary", { target: "_blank", onclick: (event) => link.ariaDisabled && event.preventDefault() }, "Open report");
  const inputs = {};
  let turn = 0;

  function options() {
    const given = Object.entries(typed).filter(([, text]) => text.trim());
    const { weights = [], others = [] } = Object.groupBy(given, ([name]) => (name in WEIGHTS ? "weights" : "others"));
    return { ...Object.fromEntries(others), weight: weights.map((pair) => pair.join("=")), min_score: view.min_score, brand: view.brand };
  }

  /** The server reads the amounts, and the page shows what it made of them. */
  async function check() {
    link.href = address(`/jobs/${job.id}/downloads/report.html`, options());
    const mine = ++turn;
    const { price_30s = null, weights = {}, fault } = await api("GET", "/valuation", { query: options() }).catch((error) => {
      if (error.status !== 422) throw error;
      return { fault: error.message };
    });
    if (mine !== turn) return;
    for (const [name, value] of Object.entries(weights)) inputs[name].placeholder = value;
    const price = price_30s?.toLocaleString("en", { minimumFractionDigits: 2, useGrouping: false });
    reading.textContent = fault ?? (price ? `30 seconds cost ${price} ${typed.currency ?? ""}` : "With a price, the report gives a value.");
    reading.className = fault ? "wrong" : "muted";
    link.ariaDisabled = fault ? "true" : null;
  }

  function field(name, label, properties = { inputMode: "decimal" }, kind = "") {
    const oninput = ({ target }) => {
      typed[name] = target.value;
      remember();
      return check();
    };
    inputs[name] = h("input", { value: typed[name] ?? "", autocomplete: "off", oninput, ...properties });
    return h(`label.field${kind}`, {}, label, inputs[name]);
  }

  const pricing = h("div.fields", {}, field("price_30s", "Price of 30 s"), field("currency", "Currency", { maxLength: 20 }), reading);
  const valuing = h("div.stack", {},
    h("div.fields", {}, field("audience", "Or: audience"), field("cpm", "and CPM")),
    h("div.fields", {}, Object.entries(WEIGHTS).map(([name, label]) => field(name, label))),
    h("div.fields", {},
      field("min_seconds", "Shortest appearance, s", { type: "number", min: 0, step: "any", placeholder: 1 }),
      field("period_seconds", "Period, s", { type: "number", min: 1, placeholder: 60 })));
  const element = h("section.card", {},
    h("div.row.apart", {}, h("div", {}, h("h2", {}, "Report"), scope), h("div.row", {}, link, downloads)),
    pricing,
    h("details.more", {}, h("summary", {}, "More settings"),
      h("div.stack", {}, h("div.fields", {}, field("title", "Title", { maxLength: 200 }, ".wide")), valuing)));

  function update({ videos, decisions }) {
    const file = (name, label) => [label, () => download(`/jobs/${job.id}/downloads/${name}`, options())];
    pricing.hidden = valuing.hidden = !videos.length;
    scope.textContent = `${view.brand === null ? "All brands" : `Only ${view.brand}`}, from ${Math.round(100 * view.min_score)}% confidence`;
    draw(downloads, [videos.length, view.brand, decisions > 0], () => menu("Download", [
      file("report.html", "Report (HTML)"),
      file("report.xlsx", "Workbook (XLSX)"),
      file("summary.csv", "Summary by brand (CSV)"),
      file("report.zip", "Report with all its tables (ZIP)"),
      videos.length && file("reel.mp4", `Reel of ${view.brand ?? "one brand"} (MP4)`),
      file("detections.jsonl", "Detections before review (JSONL)"),
      decisions && file("coco.zip", "Reviewed labels of all brands (COCO)"),
      decisions && file("yolo.zip", "Reviewed labels of all brands (YOLO)"),
    ]));
    return check();
  }

  return { element, update };
}
