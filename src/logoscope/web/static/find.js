// The front page: logos, then photos or video, then search. Earlier searches are listed beneath.

import { api } from "./api.js";
import { button, fill, h, heading, percent, plural } from "./dom.js";
import { dropZone, problemList } from "./drop.js";
import { historyCard } from "./history.js";
import { logosCard } from "./logos.js";
import { sendAndStart, tooLarge } from "./uploads.js";

const FILES_LISTED = 5;
const EFFORTS = { fast: "Fast", balanced: "Balanced", thorough: "Thorough" };
let [waiting, effort] = [[], "balanced"]; // kept while the user visits other pages

const identity = ({ file, path }) => JSON.stringify([path, file.size, file.lastModified]);

export function nameOf(files) {
  const [first] = files[0].path.split("/");
  const others = files.filter(({ path }) => path !== first && !path.startsWith(`${first}/`)).length;
  return others ? `${[...first].slice(0, 70).join("")} and ${others} more` : [...first].slice(0, 100).join("");
}

export async function findPage(root, signal, _, limits) {
  let [gallery, logosComing] = [null, false];
  const [list, problems, hint] = [h("ul.lines"), h("div.stack"), h("p.muted", { role: "status" })];
  const bar = h("progress", { hidden: true, ariaLabel: "Upload" });
  const go = button("Search", search, { kind: "primary.go" });
  const effortChoice = h("label.row", { title: "More effort finds more logos, and takes longer." }, h("span.muted", {}, "Effort"),
    h("select", { onchange: ({ target }) => (effort = target.value) },
      Object.entries(EFFORTS).map(([value, label]) => h("option", { value, selected: value === effort }, label))));

  function refresh() {
    const line = (text, items, label) =>
      h("li", {}, h("span.grow.clipped", {}, text), button("×", () => remove(items), { kind: "icon", ariaLabel: label }));
    const listed = waiting.length > FILES_LISTED ? FILES_LISTED - 1 : FILES_LISTED;
    const rest = waiting.slice(listed);
    fill(list,
      waiting.slice(0, listed).map((item) => line(item.path, [item], `Remove ${item.path}`)),
      rest.length && line(`and ${plural(rest.length, "more file")}`, rest, "Remove the others"));
    const brands = gallery?.brands.length;
    go.disabled = logosComing || !brands || !waiting.length;
    if (logosComing) hint.textContent = "Adding logos…";
    else if (!brands) hint.textContent = "Add a logo to start.";
    else if (!waiting.length) hint.textContent = "Now add photos or a video.";
    else hint.textContent = `${plural(brands, "brand")}, ${plural(waiting.length, "file")}`;
  }

  function remove(items) {
    const unwanted = new Set(items);
    waiting = waiting.filter((item) => !unwanted.has(item));
    refresh();
  }

  function add(picked) {
    const fits = ({ file }) => file.size <= limits.job_file;
    const known = new Set(waiting.map(identity));
    fill(problems, problemList(picked.filter((item) => !fits(item)).map(({ path }) => tooLarge(path, limits.job_file))));
    waiting = waiting.concat(picked.filter((item) => fits(item) && !known.has(identity(item))));
    refresh();
  }

  function showUpload(share) {
    Object.assign(bar, { hidden: false, value: share });
    hint.textContent = `Uploading, ${percent(share)}`;
  }

  /** If the upload breaks off, the search's own page says so, and takes the rest. */
  async function search() {
    const files = [...waiting];
    const job = await api("POST", "/jobs", { json: { gallery: gallery.id, name: nameOf(files), effort, expected_files: files.length } });
    remove(files);
    try {
      await sendAndStart(job, files, showUpload);
    } finally {
      if (!signal.aborted) location.hash = `search/${job.id}`;
    }
  }

  const logos = await logosCard(limits, (chosen, busy) => {
    [gallery, logosComing] = [chosen, busy];
    refresh();
  });
  fill(root,
    heading("Find a logo in photos and video", "One logo file is enough: nothing to label, nothing to train."),
    h("div.steps", {}, logos,
      h("section.card", {},
        h("h2.step", { "data-step": 2 }, "Where to look"),
        dropZone({ name: "inputs", title: "Drop photos or videos here", hint: "A few files, or whole folders.", onFiles: add }),
        problems, list)),
    h("div.row.end.launch", {}, bar, hint, effortChoice, go), historyCard(signal));
}
