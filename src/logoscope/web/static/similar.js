// The marks of a gallery that look like one logo.

import { address, api, form } from "./api.js";
import { emptyState, fill, h, heading, plural } from "./dom.js";
import { dropZone, problemList } from "./drop.js";
import { logosCard } from "./logos.js";

const MEASURES = { likeness: "Likeness", whole: "As a whole", symbol: "By symbol", name: "By name" };

const score = (label, value) => [h("dt.muted", {}, label),
  h("dd", {}, value === null ? h("span.muted", {}, "nothing to compare") : [h("meter", { value, ariaLabel: label }), value.toFixed(2)])];

/** A card with the marks of a gallery that are nearest to a logo's file, or with what is wrong. */
export function lookAlikes(gallery, file, preview, name, options) {
  const line = (mark) => h("li", {},
    h("img.artwork", { src: preview, alt: "Your logo", onerror: ({ target }) => (target.hidden = true) }),
    mark.reference && h("img.artwork", { src: address(`/galleries/${gallery}/references/${mark.reference}`), alt: mark.brand, loading: "lazy" }),
    h("strong.grow.clipped", {}, mark.brand),
    h("dl", {}, Object.entries(MEASURES).map(([key, label]) => score(label, mark[key]))));

  return api("POST", `/galleries/${gallery}/similar`, { ...options, body: form(name ? { file, name } : { file }) }).then(
    ({ marks, compared, caveat }) => h("section.card", {},
      h("h2", {}, `${file.name} beside the nearest of ${plural(compared, "mark")}`),
      h("p.muted", {}, caveat),
      marks.length ? h("ul.lines.alike", {}, marks.map(line)) : h("p", {}, "There is nothing to compare in this way.")),
    (error) => problemList([error.message]));
}

export async function similarPage(root, signal, _, limits) {
  let [gallery, file, preview, turn] = [null, null, null, 0];
  const found = h("div.stack");
  const name = h("input", { maxLength: 100, onchange: compare });
  const order = h("select", { onchange: compare }, Object.entries(MEASURES).map(([value, label]) => h("option", { value }, label)));

  async function compare() {
    const mine = ++turn;
    if (!file) return;
    if (!gallery?.brands.length) return void fill(found, emptyState("No marks yet", "Add the marks to compare with to the gallery."));
    const content = await lookAlikes(gallery.id, file, preview, name.value.trim(), { query: { by: order.value }, signal });
    if (mine === turn) fill(found, content);
  }

  function take([picked]) {
    URL.revokeObjectURL(preview);
    [file, preview] = [picked.file, URL.createObjectURL(picked.file)];
    return compare();
  }

  const register = await logosCard(limits, (chosen, busy) => {
    gallery = chosen;
    if (!busy) compare();
  }, "The marks to compare with");
  fill(root,
    heading("Find look-alike marks", "Rank a gallery by its likeness to one logo: as a whole, by symbol and by name."),
    h("div.steps", {}, register,
      h("section.card", {},
        h("h2.step", { "data-step": 2 }, "Your logo"),
        dropZone({ name: "logo", title: "Drop a logo file here", hint: "It is not kept.", multiple: false, onFiles: take }),
        h("div.fields", {}, h("label.field", {}, "Its name, if it has one", name), h("label.field", {}, "Order", order)))),
    found);
}
