// A searched picture with its hits drawn on it.

import { address } from "./api.js";
import { clock, h, percent } from "./dom.js";
import { keepLabelsApart } from "./labels.js";

const COLOURS = ["#f5b700", "#35c3f3", "#ff7ab6", "#7bdc6b", "#ff9248", "#b79cff", "#3fe0c5", "#d7e34f"];

export const colourOf = (job, brand) => COLOURS[job.brands.indexOf(brand) % COLOURS.length] ?? "#d8d8d8";

export function captionOf({ source, time, page }) {
  return time === null ? source : `${page ? `Page ${page}` : clock(time)} · ${source}`;
}

export const hitsOf = (result) => [...result.detections, ...result.rejected].sort((a, b) => a.number - b.number);

export const pictureAddress = (job, result, query) => address(`/jobs/${job.id}/results/${result.number}/picture`, query);

export function placed([left, top, right, bottom], { width, height }) {
  const share = (part, whole) => `${(100 * part) / whole}%`;
  return { left: share(left, width), top: share(top, height), width: share(right - left, width), height: share(bottom - top, height) };
}

export function picture(job, result, { side, hits = hitsOf(result), current, onHit }) {
  const outline = (hit, kind, label, onclick) => {
    const style = { ...placed(hit.box, result), "--colour": colourOf(job, hit.brand) };
    return h(`span.box.${kind}`, { style, title: label, onclick }, h("span.label", {}, label));
  };
  const logo = (hit) => outline(hit, `${hit.verdict ?? "open"}${hit === current ? ".current" : ""}`,
    `${hit.brand} ${hit.verdict === "accepted" ? "✓" : percent(hit.score)}`, () => onHit?.(hit));
  const mention = (found) => outline(found, "mention", `“${found.brand}” in text`, () => {});
  return keepLabelsApart(h("div.picture", { style: { "--ratio": result.width / result.height } },
    h("img", { loading: "lazy", src: pictureAddress(job, result, { side }), alt: captionOf(result) }),
    hits.map(logo), result.mentions.map(mention)));
}
