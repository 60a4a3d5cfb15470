// A search's results: filters, a timeline for video, and pages of pictures.

import { api } from "./api.js";
import { button, draw, emptyState, h, notify, percent, plural, remembered } from "./dom.js";
import { problemList } from "./drop.js";
import { captionOf, colourOf, picture } from "./picture.js";
import { timeline } from "./timeline.js";
import { openViewer } from "./viewer.js";

const PAGE_SIZE = 24;
const LOWEST_SCORE = 0.05; // a search stores nothing fainter
const DOUBTFUL_FROM = 0.2; // a review of doubtful hits reaches under the threshold, down to this
const MOST_CHIPS = 30;
const TABS = { hits: "With logos", none: "No match", mentions: "Name in text", unreadable: "Unreadable" };

/** In the report's units. A glimpse is too short for the report, but there to review. */
function amount({ hits, photos, seconds }) {
  const parts = [photos && plural(photos, "photo"), seconds && `${seconds.toLocaleString("en", { maximumFractionDigits: 1 })} s`];
  return parts.filter(Boolean).join(" · ") || (hits ? plural(hits, "glimpse") : "not seen");
}

export function resultsPanel(job, signal, onSummary) {
  const [view, remember] = remembered(`view.${job.id}`, { show: "hits", brand: null, offset: 0, min_score: job.min_score });
  const [chips, tabs, moments, body, pager] = [h("div.row"), h("div.row.tabs"), h("div.stack"), h("div.stack"), h("div.row.centred")];
  const level = h("output", {}, percent(view.min_score));
  const slider = h("input", {
    type: "range", min: LOWEST_SCORE, max: 0.99, step: 0.01, value: view.min_score,
    oninput: () => (level.value = percent(slider.value)),
    onchange: () => change({ min_score: slider.valueAsNumber }),
  });
  const reviewButton = button("Review best first", () => open({ ...view, show: "hits" }), { title: "Accept, reject or rename each hit" });
  const doubtButton = button("Review doubtful first", reviewDoubtful, { title: "Deciding on the hits nearest to 50% teaches the gallery most" });
  let [turn, video, names] = [0, null, {}];

  function change(changes) {
    Object.assign(view, { offset: 0 }, changes);
    remember();
    [slider.value, level.value] = [view.min_score, percent(view.min_score)];
    return refresh();
  }

  const open = (query, start) => openViewer(job, query, start, { ...names, onClose: () => signal.aborted || refresh() });

  async function refresh(latest = job) {
    job = latest;
    const mine = ++turn;
    const get = (rest, query) => api("GET", `/jobs/${job.id}/${rest}`, { query, signal });
    const [summary, page] = await Promise.all([get("summary", view), get("results", { ...view, limit: PAGE_SIZE })]);
    video ??= summary.videos[0];
    const lanes = video && (await get("timeline", { source: video, min_score: view.min_score }));
    if (mine !== turn) return;
    names = { brands: summary.brands.map(({ brand }) => brand), placements: summary.placements };
    if (view.brand !== null && !names.brands.includes(view.brand)) return change({ brand: null });
    if (view.offset && !page.results.length) return change({});
    reviewButton.disabled = !summary.pictures.hits;
    draw(chips, [summary.brands, view.brand], () => brandChips(summary.brands));
    draw(tabs, [summary.pictures, view.show], () => Object.entries(TABS).map(([show, label]) => tab(show, label, summary.pictures[show])));
    draw(moments, [lanes, view.brand, summary.videos], () => lanes && timeline(job, lanes, { videos: summary.videos, brand: view.brand, onVideo, onMoment }));
    draw(body, [page.results, view, page.total || job.state], () => (page.results.length ? listing(page.results) : nothing()));
    draw(pager, [page.total, view.offset], () => page.total > PAGE_SIZE && pages(page.total));
    await onSummary(summary);
  }

  async function reviewDoubtful() {
    const query = { show: "hits", order: "doubtful", brand: view.brand, min_score: Math.min(view.min_score, DOUBTFUL_FROM) };
    const { total } = await api("GET", `/jobs/${job.id}/results`, { query: { ...query, limit: 1 } });
    await (total ? open(query) : notify(`No hit reaches ${percent(query.min_score)} confidence.`));
  }

  function onVideo(source) {
    video = source;
    return refresh();
  }

  async function onMoment(time, brand) {
    const query = { show: "all", min_score: view.min_score, brand };
    const { results } = await api("GET", `/jobs/${job.id}/results`, { query: { show: "all", source: video, since: time, limit: 1 } });
    if (results.length) await open(query, results[0].number);
  }

  function brandChips(brands) {
    const chip = (brand, ...label) => button(label, () => change({ brand, show: "hits" }), { kind: "chip", "data-key": JSON.stringify(brand), ariaPressed: String(view.brand === brand) });
    const named = ({ brand, ...counts }) => chip(brand,
      h("span.swatch", { style: { "--colour": colourOf(job, brand) } }), h("span.clipped", {}, brand), h("span.muted", {}, amount(counts)));
    const others = brands.slice(MOST_CHIPS);
    return [chip(null, "All brands"), brands.slice(0, MOST_CHIPS).map(named),
      others.length && h("select", { ariaLabel: "More brands", onchange: ({ target }) => change({ brand: target.value || null }) },
        h("option", { value: "" }, plural(others.length, "more brand")),
        others.map(({ brand, ...counts }) => h("option", { value: brand, selected: brand === view.brand }, `${brand} (${amount(counts)})`)))];
  }

  const tab = (show, label, count) => (count || show === "hits" || show === view.show) &&
    button(`${label} (${count.toLocaleString("en")})`, () => change({ show }), { kind: "tab", "data-key": show, ariaPressed: String(view.show === show) });

  function listing(results) {
    if (view.show === "unreadable") return results.map(({ source, error }) => problemList([`${source}: ${error}`]));
    const tile = (result) => button(
      [h("div.stage", {}, picture(job, result, { side: 560 })), h("span.clipped", {}, captionOf(result))],
      () => open({ ...view }, result.number), { kind: "tile", "data-key": result.number, title: captionOf(result) });
    return h("div.grid", {}, results.map(tile));
  }

  function nothing() {
    if (job.state !== "done") return emptyState("Nothing yet", "Results appear here as the search goes on.");
    if (view.show !== "hits") return emptyState("None", "No file is in this group.");
    return emptyState(`${view.brand ?? "No logo"} ${view.brand ? "wasn’t" : "was"} found at ${percent(view.min_score)} confidence`,
      "If it should be there, add another picture of the logo, such as a cut from one of your photos.",
      view.min_score > LOWEST_SCORE && button("Show the faintest hits", () => change({ min_score: LOWEST_SCORE })));
  }

  function pages(total) {
    const go = (label, offset) => button(label, async () => {
      await change({ offset });
      tabs.scrollIntoView({ block: "nearest" });
    }, { repeats: true, disabled: offset < 0 || offset >= total });
    const range = `${view.offset + 1}–${Math.min(view.offset + PAGE_SIZE, total)} of ${total.toLocaleString("en")}`;
    return [go("Previous", view.offset - PAGE_SIZE), h("span.muted", {}, range), go("Next", view.offset + PAGE_SIZE)];
  }

  const element = h("div.stack", {},
    h("div.card", {}, h("div.row.apart", {}, chips, h("label.row", {}, h("span.muted", {}, "Confidence"), slider, level)), moments),
    h("div.row.apart", {}, tabs, h("div.row", {}, doubtButton, reviewButton)), body, pager);
  return { element, refresh, view };
}
