// A sheet of new logos, and variations of one.

import { api } from "./api.js";
import { button, fill, h, heading, openDialog } from "./dom.js";

const SHEET = 24;
const SIZE = 768;

export const freshSeed = () => Math.floor(Math.random() * 1e6);

function sized(link, query = {}) {
  const url = new URL(link, location.href);
  for (const pair of Object.entries({ size: SIZE, ...query })) url.searchParams.set(...pair);
  return url.href;
}

/** With `like`, the sheet shows variations of the logo with that number. */
export async function generatePage(root, signal, like) {
  const sheet = h("div.grid.samples");

  async function draw() {
    const samples = await api("GET", "/generate", { query: { count: SHEET, seed: freshSeed(), like }, signal });
    fill(sheet, samples.map((sample, place) =>
      button(h("img", { src: sized(sample.png), alt: `Logo ${place + 1}` }), () => open(sample), { kind: "tile" })));
  }

  function open(sample) {
    const links = ["png", "svg"].map((kind) => h("a.button", { download: "" }, `Download ${kind.toUpperCase()}`));
    const point = (transparent) => ([links[0].href, links[1].href] = [sample.png, sample.svg].map((link) => sized(link, { transparent })));
    const more = () => {
      dialog.close();
      return String(sample.number) === like ? draw() : (location.hash = `generate/${sample.number}`);
    };
    point(false);
    const dialog = openDialog("sample", "A generated logo",
      h("div.row.apart", {},
        h("label.row", {}, h("input", { type: "checkbox", onchange: ({ target }) => point(target.checked) }), "Transparent download"),
        button("×", () => dialog.close(), { kind: "icon", ariaLabel: "Close" })),
      h("img", { src: sized(sample.png), alt: "" }),
      h("div.pair", {}, links),
      button("More like this", more, { kind: "primary" }));
  }

  fill(root,
    like && h("a", { href: "#generate" }, "← All kinds"),
    h("div.row.apart", {},
      heading(like ? "More like this" : "Generate new logos", "Shapes in the style of band logos. Pick one to download it or to see more like it."),
      button("New sheet", draw, { kind: "primary" })),
    sheet);
  await draw();
}
