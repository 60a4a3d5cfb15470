// A searched picture with its hits drawn on it.

import { address } from "./api.js";
import { clock, h, percent } from "./dom.js";

const COLOURS = ["#f5b700", "#35c3f3", "#ff7ab6", "#7bdc6b", "#ff9248", "#b79cff", "#3fe0c5", "#d7e34f"];

export const colourOf = (job, brand) => COLOURS[job.brands.indexOf(brand) % COLOURS.length] ?? "#d8d8d8";

export const captionOf = (result) => (result.time === null ? result.source : `${clock(result.time)} · ${result.source}`);

export const hitsOf = (result) => [...result.detections, ...result.rejected].sort((a, b) => a.number - b.number);

export const pictureAddress = (job, result, query) => address(`/jobs/${job.id}/results/${result.number}/picture`, query);

export function placed([left, top, right, bottom], { width, height }) {
  const share = (part, whole) => `${(100 * part) / whole}%`;
  return { left: share(left, width), top: share(top, height), width: share(right - left, width), height: share(bottom - top, height) };
}

export function picture(job, result, { side, current, onHit }) {
  const outline = (hit) => {
    const style = { ...placed(hit.box, result), "--colour": colourOf(job, hit.brand) };
    const label = `${hit.brand} ${hit.verdict === "accepted" ? "✓" : percent(hit.score)}`;
    const box = h(`span.box.${hit.verdict ?? "open"}`, { style, onclick: () => onHit?.(hit) }, h("span.label", {}, label));
    box.classList.toggle("current", hit === current);
    box.classList.toggle("high", hit.box[1] < 0.1 * result.height);
    box.classList.toggle("right", hit.box[0] > 0.6 * result.width);
    return box;
  };
  return h("div.picture", { style: { "--ratio": result.width / result.height } },
    h("img", { loading: "lazy", src: pictureAddress(job, result, { side }), alt: captionOf(result) }),
    hitsOf(result).map(outline));
}
