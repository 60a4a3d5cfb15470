// Step one of a search: the gallery of logos to look for.

import { address, api, download, form } from "./api.js";
import { cropDialog } from "./crop.js";
import { ask, button, confirmDeletion, fill, h } from "./dom.js";
import { dropZone, problemList } from "./drop.js";

const REMEMBERED = "logoscope.gallery";
const MOST_FILES_A_REQUEST = 1000;
const MOST_SENT_SINGLY = 20; // so that each appears when it is ready, and a bad one doesn't hold up the others

export const referenceAddress = (gallery, reference) => address(`/galleries/${gallery.id}/references/${reference.id}`);

/** Calls `onChange` with the chosen gallery (null until there is one) whenever it changes. */
export async function logosCard(onChange) {
  let galleries = [];
  let gallery = null;
  let creating = null;
  const [chooser, list, problems] = [h("div.row"), h("ul.lines.logos"), h("div.stack")];
  const photo = h("input", { type: "file", name: "crop", hidden: true, onchange: crop });
  const path = (rest = "") => `/galleries/${gallery.id}${rest}`;

  function show(next) {
    gallery = next;
    if (gallery) localStorage.setItem(REMEMBERED, gallery.id);
    fill(chooser, gallery && [
      h("select", { ariaLabel: "Gallery", onchange: ({ target }) => choose(target.value) },
        galleries.map(({ id, name }) => h("option", { value: id, selected: id === gallery.id }, name))),
      h("details.menu", {}, h("summary.button", {}, "Gallery"), h("ul", {},
        Object.entries({ "New gallery": startAnother, "Rename": rename, "Download": save, "Delete": remove })
          .map(([label, action]) => h("li", {}, button(label, action, { kind: "quiet" }))))),
    ]);
    fill(list, [...Map.groupBy(gallery?.references ?? [], ({ brand }) => brand)].map(brandLine));
    list.hidden = !list.children.length;
    onChange(gallery);
  }

  function brandLine([brand, references]) {
    const change = async (method, rest, options) => show(await api(method, path(rest), options));
    const renameBrand = async () => {
      const name = await ask("Brand name", { text: "Logos with the same name count as one brand.", input: { value: brand } });
      if (name) await change("PATCH", "/brands", { query: { brand }, json: { name } });
    };
    const removeBrand = async () => {
      if (await confirmDeletion(`Delete ${brand}?`, "Its logos leave this gallery. Earlier searches are kept.")) {
        await change("DELETE", "/brands", { query: { brand } });
      }
    };
    const thumbnail = (reference) => h(reference.counter ? "span.reference.counter" : "span.reference", {},
      h("img.artwork", { loading: "lazy", src: referenceAddress(gallery, reference), alt: brand, title: reference.counter ? `Not ${brand}` : brand }),
      references.length > 1 &&
        button("×", () => change("DELETE", `/references/${reference.id}`), { kind: "icon", ariaLabel: `Remove this picture of ${brand}` }));
    return h("li", {},
      button(h("span.clipped", {}, brand), renameBrand, { kind: "quiet.grow", title: "Rename" }),
      h("div.row.references", {}, references.map(thumbnail)),
      button("×", removeBrand, { kind: "icon", ariaLabel: `Delete ${brand}` }));
  }

  async function choose(id) {
    galleries = await api("GET", "/galleries");
    const chosen = galleries.find((one) => one.id === id) ?? galleries[0];
    show(chosen ? await api("GET", `/galleries/${chosen.id}`) : null);
  }

  const create = async (name) => choose((await api("POST", "/galleries", { json: { name } })).id);

  async function startAnother() {
    const name = await ask("Name the new gallery", { text: "A gallery is a set of logos that you look for together.", input: {}, action: "Create" });
    if (name) await create(name);
  }

  async function rename() {
    const name = await ask("Gallery name", { input: { value: gallery.name } });
    if (name) await choose((await api("PATCH", path(), { json: { name } })).id);
  }

  const save = () => download(path("/file"), {}, `${gallery.name}.gallery`);

  async function remove() {
    if (!(await confirmDeletion(`Delete ${gallery.name}?`, "Its logos are deleted. Earlier searches keep their own copy."))) return;
    await api("DELETE", path());
    await choose();
  }

  async function send(rest, body) {
    if (!gallery) await (creating ??= create("My logos").finally(() => (creating = null)));
    show(await api("POST", path(rest), { body }));
  }

  async function add(picked) {
    const singly = picked.length <= MOST_SENT_SINGLY && picked.every(({ file, path }) => path === file.name);
    const size = singly ? 1 : MOST_FILES_A_REQUEST;
    const refusals = [];
    for (let start = 0; start < picked.length; start += size) {
      const body = new FormData();
      for (const { file, path } of picked.slice(start, start + size)) body.append("files", file, path);
      await send("/logos", body).catch((error) => refusals.push(error.message));
      fill(problems, problemList(refusals));
    }
  }

  async function crop() {
    const [file] = photo.files;
    photo.value = "";
    if (file) await cropDialog(file, (brand, box) => send("/crops", form({ file, brand, box })));
  }

  await choose(localStorage.getItem(REMEMBERED));
  return h("section.card", {},
    h("div.row.apart", {}, h("h2.step", { "data-step": 1 }, "Logos to look for"), chooser),
    dropZone({
      name: "logos",
      title: "Drop logo files here",
      hint: "SVG, PNG or JPEG. Each file’s name becomes the brand.",
      extra: button("Cut from a photo", () => photo.click(), { kind: "quiet" }),
      onFiles: add,
    }),
    photo, problems, list);
}
