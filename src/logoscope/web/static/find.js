// The front page: logos, then photos or video, then search. Earlier searches are listed beneath.

import { address, api, upload } from "./api.js";
import { button, fill, h, heading, notify, percent, plural } from "./dom.js";
import { dropZone, problemList } from "./drop.js";
import { deleteJob, stateBadge } from "./job.js";
import { logosCard } from "./logos.js";

const UPLOADS_AT_ONCE = 3;
const FILES_LISTED = 5;
const SEARCHES_LISTED = 20;
const EFFORTS = { fast: "Fast", balanced: "Balanced", thorough: "Thorough" };
let [waiting, effort] = [[], "balanced"]; // kept while the user visits other pages

export async function findPage(root, signal) {
  const { limits } = await api("GET", "/health");
  let gallery = null;
  const [list, problems, hint, history] = [h("ul.lines"), h("div.stack"), h("p.muted", { role: "status" }), h("div.stack")];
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
    go.disabled = !brands || !waiting.length;
    if (!brands) hint.textContent = "Add a logo to start.";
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
    const limit = `${(limits.job_file / 1e6).toLocaleString("en")} MB`;
    fill(problems, problemList(picked.filter((item) => !fits(item)).map(({ path }) => `${path} is larger than the limit of ${limit}`)));
    waiting = waiting.concat(picked.filter(fits));
    refresh();
  }

  async function search() {
    const files = [...waiting];
    const [first] = files[0].path.split("/");
    const others = files.filter(({ path }) => !path.startsWith(`${first}/`)).length - 1;
    const name = others > 0 ? `${first.slice(0, 70)} and ${others} more` : first.slice(0, 100);
    const job = await api("POST", "/jobs", { json: { gallery: gallery.id, name, effort } });
    try {
      const refusals = await sendAll(job, files);
      if (refusals.length === files.length) throw new Error(refusals[0]);
      await api("POST", `/jobs/${job.id}/start`);
      if (refusals.length) notify(`${plural(refusals.length, "file")} left out. ${refusals.slice(0, 3).join("; ")}`, "error");
    } catch (error) {
      fill(problems, problemList([error.message]));
      refresh();
      return api("DELETE", `/jobs/${job.id}`);
    } finally {
      bar.hidden = true;
    }
    remove(files);
    if (!signal.aborted) location.hash = `search/${job.id}`;
  }

  async function sendAll(job, files) {
    const [queue, refusals] = [files.values(), []];
    Object.assign(bar, { hidden: false, max: files.reduce((sum, { file }) => sum + file.size, 1), value: 0 });
    const sender = async () => {
      for (const { file, path } of queue) {
        let sent = 0;
        const advance = (bytes) => {
          bar.value += bytes - sent;
          sent = bytes;
          hint.textContent = `Uploading, ${percent(bar.position)}`;
        };
        await upload(address(`/jobs/${job.id}/files`, { name: path }), file, advance).catch((error) => {
          if (error.status !== 422) throw error;
          refusals.push(error.message);
        });
      }
    };
    await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, sender));
    return refusals;
  }

  async function showHistory(count = SEARCHES_LISTED) {
    const jobs = await api("GET", "/jobs", { query: { limit: count + 1 } });
    const line = (job) => h("li", {},
      h("a.grow.clipped", { href: `#search/${job.id}` }, job.name),
      h("span.muted.wide-only", {}, new Date(job.created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
      stateBadge(job),
      button("×", async () => (await deleteJob(job)) && showHistory(count), { kind: "icon", ariaLabel: `Delete ${job.name}` }));
    fill(history, jobs.length && h("section.card", {},
      h("h2", {}, "Earlier searches"),
      h("ul.lines", {}, jobs.slice(0, count).map(line)),
      jobs.length > count && button("Show more", () => showHistory(2 * count), { kind: "quiet" })));
  }

  const logos = await logosCard((chosen) => {
    gallery = chosen;
    refresh();
  });
  fill(root,
    heading("Find a logo in photos and video", "One logo file is enough: nothing to label, nothing to train."),
    h("div.steps", {}, logos,
      h("section.card", {},
        h("h2.step", { "data-step": 2 }, "Where to look"),
        dropZone({ name: "inputs", title: "Drop photos or videos here", hint: "A few files, or whole folders.", onFiles: add }),
        problems, list)),
    h("div.row.end.launch", {}, bar, hint, effortChoice, go), history);
  await showHistory();
}
