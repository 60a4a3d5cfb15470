// What the viewer says about a hit, and its buttons.

import { address } from "./api.js";
import { ask, button, h, percent } from "./dom.js";
import { captionOf, pictureAddress } from "./picture.js";

const BASES = { shape: "Found by its shape", name: "Found by reading its name", both: "Found by its shape and its name" };
const SCOPES = { track: "This logo, while it stays on screen", spot: "The brand’s logos at this spot, in this video", brand: "All the brand’s logos in this video" };
const USUAL_PLACEMENTS = ["board", "shirt", "screen graphic"];

export async function askPlacement(known) {
  const extra = h("select", { ariaLabel: "Applies to" }, Object.entries(SCOPES).map(([value, label]) => h("option", { value }, label)));
  const text = "The report splits exposure by placement. Leave it empty for none.";
  const name = await ask("Where is this logo?", { text, input: { required: false }, choices: [...new Set([...known, ...USUAL_PLACEMENTS])], extra });
  return name !== null && { name: name || null, scope: extra.value };
}

function evidence(job, result, hit) {
  const figure = (caption, src) => {
    const element = h("figure", {}, h("img.artwork", { src, alt: "", onerror: () => element.remove() }), h("figcaption", {}, caption));
    return element;
  };
  const sought = [hit.brand, hit.found_as].find((brand) => job.brands.includes(brand));
  return [
    h("div", {},
      h("div.row.apart", {}, h("h2", {}, hit.brand), hit.verdict && h(`span.badge.${hit.verdict}`, {}, hit.verdict)),
      hit.missed
        ? h("p.muted", {}, "This search did not find it")
        : h("p.muted", {}, `${percent(hit.score)} confidence`, hit.brand !== hit.found_as && ` as ${hit.found_as}`),
      hit.basis && h("p.muted", {}, BASES[hit.basis]),
      hit.placement && h("p.muted", {}, `Placement: ${hit.placement}`)),
    h("div.pair", {},
      figure("Found", pictureAddress(job, result, { hit: hit.number, side: 400, box: hit.box.join() })), // `box` tells crops apart
      sought && figure("Looked for", address(`/jobs/${job.id}/logo`, { brand: sought }))),
  ];
}

export function sidePanel(job, result, hit, { actions, place, total, close }) {
  const action = (key, label, kind) => button([label, h("kbd", { ariaHidden: "true" }, key.toUpperCase())], actions[key], { kind });
  const isFrame = result.time !== null && !result.page;
  return [
    h("div.row.apart", {},
      h("span.clipped.muted", { title: captionOf(result) }, captionOf(result)),
      button("×", close, { kind: "icon", ariaLabel: "Close" })),
    hit ? evidence(job, result, hit) : h("p.muted", {}, result.error ?? "No logo at this confidence."),
    h("div.pair", {},
      hit && [action("a", "Accept", "primary"), action("r", "Reject"), action("n", "Rename"), action("b", "Adjust box")],
      !result.error && action("d", "Add logo"), action("u", "Undo"), hit && isFrame && action("p", "Placement")),
    hit && hit.track !== null && h("p.muted.wide-only", {}, "A decision holds for as long as this logo stays on screen."),
    h("div.row.apart", {},
      button("←", actions.arrowleft, { ariaLabel: "Previous", repeats: true }),
      h("span.muted", { role: "status" }, `${(place + 1).toLocaleString("en")} of ${total.toLocaleString("en")}`),
      button("→", actions.arrowright, { ariaLabel: "Next", repeats: true })),
  ];
}
