// Step one of a search: the gallery of logos to look for. Each action keeps to the gallery that it was started on.

import { address, api, download, form, removeUndoably } from "./api.js";
import { cropDialog } from "./crop.js";
import { ask, button, confirmDeletion, draw, fill, h, menu } from "./dom.js";
import { dropZone, problemList } from "./drop.js";
import { logoBatches, tooLarge } from "./uploads.js";

const REMEMBERED = "logoscope.gallery";
// An upload goes on while the user visits other pages, and then reports to the card that is shown.
let [uploads, leftOut, creating, showCard] = [0, [], null, null];
let [galleries, chosen, turn] = [[], null, 0];

const pathOf = (gallery, rest = "") => `/galleries/${gallery.id}${rest}`;

/** Shows a gallery as it is now: by default the one that was chosen last. One that is damaged can still be deleted. */
async function choose(id = localStorage.getItem(REMEMBERED)) {
  if (id) localStorage.setItem(REMEMBERED, id);
  const mine = ++turn;
  const all = await api("GET", "/galleries");
  const head = all.find((one) => one.id === id) ?? all[0];
  const gallery = head && (await api("GET", pathOf(head)).catch((error) => {
    if (error.status !== 422) throw error;
    return { ...head, brands: [], references: [], names: {}, notes: [], damage: error.message };
  }));
  if (mine === turn) {
    [galleries, chosen] = [all, gallery];
    if (head) localStorage.setItem(REMEMBERED, head.id);
    showCard();
  }
}

const reload = () => choose();

async function create(name) {
  const gallery = await api("POST", "/galleries", { json: { name } });
  await choose(gallery.id);
  return gallery;
}

/** The chosen gallery, or a first one. */
export const galleryToFill = async (gallery = chosen) => gallery ?? (creating ??= create("My logos").finally(() => (creating = null)));

async function startAnother() {
  const name = await ask("Name the new gallery", { text: "A gallery is a set of logos that you look for together.", input: {}, action: "Create" });
  if (name) await create(name);
}

async function rename(gallery) {
  const name = await ask("Gallery name", { input: { value: gallery.name } });
  if (name) await api("PATCH", pathOf(gallery), { json: { name } }).finally(reload);
}

async function remove(gallery) {
  if (await confirmDeletion(`Delete ${gallery.name}?`, "Its logos are deleted. Earlier searches keep their own copy.")) {
    await removeUndoably(gallery.name, pathOf(gallery), () => choose(gallery.id));
  }
}

/** Runs `send(gallery)`. Search waits for it. */
async function adding(gallery, send) {
  if (!uploads++) leftOut = [];
  showCard();
  try {
    await send(await galleryToFill(gallery));
  } finally {
    await reload().finally(() => showCard(uploads--));
  }
}

const addFiles = (picked, limit) => adding(chosen, async (gallery) => {
  const folders = picked.filter(({ path }) => /\/|\.zip$/i.test(path)).map(({ path }) => path.split("/")[0]);
  const query = { partial: true, several: new Set(folders).size > 1 };
  leftOut.push(...picked.filter(({ file }) => file.size > limit).map(({ path }) => tooLarge(path, limit)));
  for (const batch of logoBatches(picked.filter(({ file }) => file.size <= limit), limit)) {
    const body = new FormData();
    for (const { file, path } of batch) body.append("files", file, path);
    const failed = (error) => ({ left_out: batch.map(({ path }) => `${path}: ${error.message}`) });
    const answer = await api("POST", pathOf(gallery, "/logos"), { query, body }).catch(failed);
    leftOut.push(...answer.left_out);
    if (answer.id === chosen?.id) chosen = answer;
    showCard();
  }
});

async function crop({ target }) {
  const [[file], gallery] = [target.files, chosen];
  target.value = "";
  const save = (brand, box) => adding(gallery, (to) => api("POST", pathOf(to, "/crops"), { body: form({ file, brand, box }) }));
  if (file) await cropDialog(file, gallery?.brands, save);
}

/** Without `brand`, the name makes a new one. */
async function addName(gallery, brand) {
  const [title, text] = brand
    ? [`Another name for ${brand}`, "A word that stands for this brand on boards, shirts and signs."]
    : ["Brand to find by name", "It is found wherever its name can be read. A logo file finds more."];
  const name = await ask(title, { text, input: {}, action: "Add" });
  if (name) await adding(gallery, (to) => api("POST", pathOf(to, "/names"), { json: { name, brand } }));
}

function nameChips(gallery, brand) {
  const chip = (name) => h("span.word", {}, h("span.clipped", {}, name),
    button("×", () => removeUndoably(`the name ${name}`, pathOf(gallery, "/names"), reload, { brand, name }), { kind: "icon", ariaLabel: `Remove the name ${name}` }));
  return Object.hasOwn(gallery.names, brand) && gallery.names[brand].map(chip);
}

function brandLine(gallery, brand, references = []) {
  const renameBrand = async () => {
    const name = await ask("Brand name", { text: "Logos with the same name count as one brand.", input: { value: brand } });
    if (name) await api("PATCH", pathOf(gallery, "/brands"), { query: { brand }, json: { name } }).then(reload);
  };
  const removeBrand = async () => {
    if (await confirmDeletion(`Delete ${brand}?`, `Its logos leave ${gallery.name}. Earlier searches are kept.`)) {
      await removeUndoably(brand, pathOf(gallery, "/brands"), reload, { brand });
    }
  };
  const thumbnail = ({ id, counter }) => {
    const path = pathOf(gallery, `/references/${id}`);
    return h(counter ? "span.reference.counter" : "span.reference", {},
      h("img.artwork", { loading: "lazy", src: address(path), alt: brand, title: counter ? `Not ${brand}` : brand }),
      (references.length > 1 || Object.hasOwn(gallery.names, brand)) &&
        button("×", () => removeUndoably(`a picture of ${brand}`, path, reload), { kind: "icon", ariaLabel: `Remove this picture of ${brand}` }));
  };
  return h("li", {},
    button(h("span.clipped", {}, brand), renameBrand, { kind: "quiet.grow", title: "Rename" }),
    h("div.row.references", {}, references.map(thumbnail), nameChips(gallery, brand)),
    button("+ Name", () => addName(gallery, brand), { kind: "quiet.small", ariaLabel: `Add a name for ${brand}` }),
    button("×", removeBrand, { kind: "icon", ariaLabel: `Delete ${brand}` }),
    gallery.notes.filter((note) => note.brand === brand).map(({ text }) => h("p.muted.note", {}, text)));
}

const chooser = (gallery) => [
  h("select", { ariaLabel: "Gallery", onchange: ({ target }) => choose(target.value) },
    galleries.map(({ id, name }) => h("option", { value: id, selected: id === gallery.id }, name))),
  menu("Gallery", [
    ["New gallery", startAnother],
    ["Rename", () => rename(gallery)],
    ["Download", () => download(pathOf(gallery, "/file"), {}, `${gallery.name}.gallery`)],
    ["Delete", () => remove(gallery)],
  ]),
];

/** Calls `onChange` with the chosen gallery (none until there is one), and whether logos are on their way. */
export async function logosCard(limits, onChange, title = "Logos to look for") {
  const [head, list, problems] = [h("div.row"), h("ul.lines.logos"), h("div.stack")];
  const photo = h("input", { type: "file", name: "crop", hidden: true, onchange: crop });
  showCard = () => {
    const gallery = chosen;
    const references = Map.groupBy(gallery?.references ?? [], ({ brand }) => brand);
    const brands = [...new Set([...references.keys(), ...(gallery?.brands ?? [])])].sort((a, b) => a.localeCompare(b));
    draw(head, [galleries, gallery?.id], () => gallery && chooser(gallery));
    draw(list, gallery ?? null, () => brands.map((brand) => brandLine(gallery, brand, references.get(brand))));
    fill(problems, problemList([gallery?.damage ?? [], leftOut].flat()));
    list.hidden = !brands.length;
    onChange(gallery, uploads > 0);
  };
  await choose();
  return h("section.card", {},
    h("div.row.apart", {}, h("h2.step", { "data-step": 1 }, title), head),
    dropZone({
      name: "logos",
      title: "Drop logo files here",
      hint: "SVG, PDF, PNG, JPEG or a zip. A file’s or folder’s name becomes the brand.",
      extra: [
        button("Cut from a photo", () => photo.click(), { kind: "quiet" }),
        button("Add by name", () => addName(chosen), { kind: "quiet" }),
      ],
      onFiles: (picked) => addFiles(picked, limits.form),
    }),
    photo, problems, list);
}
