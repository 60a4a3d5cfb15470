// Sheets of new logos, variations of a pick, and favourites.

import { api, form, removeUndoably, request } from "./api.js";
import { button, emptyState, fill, h, heading, openDialog, remembered } from "./dom.js";
import { problemList } from "./drop.js";
import { lookAlikes } from "./similar.js";

const SHEET = 24;
const SIZE = 768;
const SYMMETRIES = { "": "Either", true: "Mirrored", false: "Free" };
const ORNAMENTS = { "": "Some", true: "All", false: "None" };
const switched = (choice) => (choice ? choice === "true" : null);

export const freshSeed = () => Math.floor(Math.random() * 1e6);

function linkWith(link, query) {
  const url = new URL(link, location.href);
  for (const pair of Object.entries(query)) url.searchParams.set(...pair);
  return url.href;
}

const picture = (logo, alt) => h("img", { src: linkWith(logo.png, { size: SIZE }), alt });

/** Ranks a gallery of the user's choice by its likeness to a logo. */
async function similarityCheck(logo) {
  const galleries = await api("GET", "/galleries");
  if (!galleries.length) return emptyState("No marks to compare with", "Add some to a gallery first.", h("a", { href: "#similar" }, "Look-alikes"));
  const preview = linkWith(logo.png, { size: SIZE });
  const file = new File([await (await request("GET", preview.slice(`${location.origin}/api`.length))).blob()], "This logo");
  const found = h("div.stack");
  const chooser = h("select", { onchange: compare }, galleries.map(({ id, name }) => h("option", { value: id }, name)));

  async function compare() {
    const gallery = chooser.value;
    const content = await lookAlikes(gallery, file, preview, logo.pick.text?.replace("/", " "), { query: { top: 5 } });
    if (gallery === chooser.value) fill(found, content);
  }

  await compare();
  return [h("label.field", {}, "Compare with", chooser), found];
}

/**
 * A logo is its links and its `pick`, which is all that the server needs to draw it. `trail` has a sheet for each
 * "More like this" on top of the first, each with its seed, its controls and the logo that it is like. It outlasts a reload.
 */
export async function generatePage(root, signal) {
  const first = { seed: freshSeed(), text: "Ashen Tide", wildness: 0.5, symmetry: "", ornament: "", style: null, styleName: null, like: null };
  const [state, save] = remembered("generate", { trail: [first] });
  const shown = () => state.trail.at(-1);
  const [above, sheet, kept, leaning] = [h("div.row"), h("div.grid.samples"), h("div.stack"), h("div.row")];
  const problems = h("div.stack");
  let turn = 0;

  const text = h("input", { maxLength: 70, autocomplete: "off", onchange: () => change({ text: text.value.trim() }) });
  const wildness = h("input", { type: "range", min: 0, max: 1, step: 0.05, onchange: () => change({ wildness: Number(wildness.value) }) });
  const choice = (name, labels) => h("select", { onchange: ({ target }) => change({ [name]: target.value }) },
    Object.entries(labels).map(([value, label]) => h("option", { value }, label)));
  const [symmetry, ornament] = [choice("symmetry", SYMMETRIES), choice("ornament", ORNAMENTS)];
  const styleFile = h("input", { type: "file", name: "style", hidden: true, onchange: lean });
  const chooseStyle = button("Lean towards a logo", () => styleFile.click());

  function change(changes) {
    Object.assign(shown(), changes);
    return draw();
  }

  async function lean() {
    const [file] = styleFile.files;
    styleFile.value = "";
    const { style } = await api("POST", "/generate/style", { body: form({ file }), signal });
    await change({ style, styleName: file.name });
  }

  function wishOf({ text, wildness, symmetry, ornament, style }) {
    return text ? { text, wildness, style, symmetry: switched(symmetry), ornament: switched(ornament) } : {};
  }

  const tile = (logo, alt) => button(picture(logo, alt), () => open(logo), { kind: "tile" });

  async function draw() {
    const [mine, now] = [++turn, shown()];
    const [wish, like] = [wishOf(now), now.like];
    save();
    [text.value, wildness.value, symmetry.value, ornament.value] = [now.text, now.wildness, now.symmetry, now.ornament ?? ""];
    for (const control of [wildness, symmetry, ornament, chooseStyle]) control.disabled = !now.text;
    fill(leaning, chooseStyle, styleFile, now.style && [h("span.clipped", {}, now.styleName ?? "A logo’s style"),
      button("×", () => change({ style: null }), { kind: "icon", ariaLabel: "Stop leaning towards it" })]);
    fill(above, like && [button("← Back to its sheet", back), h("h2", {}, "More like the first")]);
    const query = { ...wish, count: SHEET, seed: now.seed, like: like?.number, variation: like?.variation };
    const { samples = [], refusal } = await api("GET", "/generate", { query, signal }).then((samples) => ({ samples }), (error) => {
      if (error.status !== 422) throw error;
      return { refusal: error.message };
    });
    if (mine !== turn) return;
    const logos = samples.map(({ number, variation, png, svg }) =>
      ({ png, svg, pick: { ...wish, number, variation: like ? [...like.variation, variation] : [] } }));
    fill(problems, refusal && problemList([refusal]));
    fill(sheet, like && logos.length > 0 && tile(parentOf(logos[0]), "The logo that you picked"),
      logos.map((logo, place) => tile(logo, `Logo ${place + 1}`)));
    sheet.classList.toggle("picked", Boolean(like));
  }

  function parentOf({ pick, ...links }) {
    const variation = pick.variation.slice(0, -1);
    const [png, svg] = [links.png, links.svg].map((link) => {
      const url = new URL(link, location.href);
      url.searchParams.delete("variation");
      for (const step of variation) url.searchParams.append("variation", step);
      return url.href;
    });
    return { png, svg, pick: { ...pick, variation } };
  }

  function back() {
    state.trail.pop();
    return draw();
  }

  function moreLike({ number, variation, text, wildness, symmetry, ornament, style }) {
    const controls = { text: text ?? "", wildness: wildness ?? first.wildness, symmetry: String(symmetry ?? ""),
      ornament: String(ornament ?? ""), style };
    const styleName = style === shown().style ? shown().styleName : null;
    state.trail.push({ ...controls, styleName, seed: freshSeed(), like: { number, variation } });
    return draw();
  }

  async function showFavourites() {
    const favourites = await api("GET", "/favourites", { signal });
    fill(kept, favourites.length > 0 && h("section.card", {},
      h("h2", {}, "Favourites"),
      h("div.grid.samples.favourites", {}, favourites.map((logo, place) => tile(logo, `Favourite ${place + 1}`)))));
  }

  function open(logo) {
    const links = ["png", "svg"].map((kind) => h("a.button", { download: "" }, `Download ${kind.toUpperCase()}`));
    const size = logo.pick.text ? 2048 : SIZE;
    const point = (transparent) => ([links[0].href, links[1].href] = [logo.png, logo.svg].map((link) => linkWith(link, { size, transparent })));
    const closing = (action) => () => {
      dialog.close();
      return action();
    };
    const checked = h("div.stack");
    const keep = button("Keep as a favourite", async () => {
      await api("POST", "/favourites", { json: logo.pick });
      Object.assign(keep, { textContent: "Kept", disabled: true });
      await showFavourites();
    });
    const remove = () => removeUndoably("the favourite", `/favourites/${logo.id}`, showFavourites);
    point(false);
    const dialog = openDialog("sample", "A generated logo",
      h("div.row.apart", {},
        h("label.row", {}, h("input", { type: "checkbox", onchange: ({ target }) => point(target.checked) }), "Transparent download"),
        button("×", () => dialog.close(), { kind: "icon", ariaLabel: "Close" })),
      picture(logo, ""),
      h("div.pair", {}, links,
        logo.id ? button("Remove from favourites", closing(remove)) : keep,
        button("Check for look-alikes", async () => fill(checked, await similarityCheck(logo)))),
      button("More like this", closing(() => moreLike(logo.pick)), { kind: "primary" }),
      checked);
  }

  fill(root,
    h("div.row.apart", {},
      heading("Generate new logos", "Type a name, or clear it for mere shapes. Pick a logo to download it, keep it or see more like it."),
      button("New sheet", () => change({ seed: freshSeed() }), { kind: "primary" })),
    h("div.fields", {},
      h("label.field.wide", {}, "Name (a slash starts a second line)", text),
      h("label.field", {}, "Wildness", wildness),
      h("label.field", {}, "Outline", symmetry),
      h("label.field", {}, "With an emblem or frame", ornament),
      leaning),
    problems, kept, above, sheet);
  await Promise.all([draw(), showFavourites()]);
}
