// Starting a discovery, and following one.

import { api, poll } from "./api.js";
import { button, draw, fill, h, heading, percent, plural, reporting } from "./dom.js";
import { dropZone, problemList } from "./drop.js";
import { nameOf } from "./find.js";
import { groupsPanel } from "./groups.js";
import { deleteJob, historyCard, stateBadge } from "./history.js";
import { leftOutList, missingCard } from "./job-files.js";
import { galleryToFill, logosCard } from "./logos.js";
import { sendAndStart, tooLarge } from "./uploads.js";

const POLL_MS = 700;

/** Looks through the files of a search for what its gallery lacks. */
export async function discoverIn({ id, gallery, name, fps, effort }) {
  const job = await api("POST", "/discoveries", { json: { gallery, name, fps, effort, files_of: id } });
  await api("POST", `/jobs/${job.id}/start`, { query: { partial: true } });
  location.hash = `discover/${job.id}`;
}

export const discoverPage = (root, signal, id, limits) => (id ? follow(root, signal, id) : begin(root, signal, limits));

async function begin(root, signal, limits) {
  let logosComing = false;
  const [problems, hint] = [h("div.stack"), h("p.muted", { role: "status" })];

  async function send(files) {
    const refused = files.filter(({ file }) => file.size > limits.job_file).map(({ path }) => tooLarge(path, limits.job_file));
    if (logosComing) refused.push("Logos are still being added. Drop the files again when they are in.");
    if (fill(problems, problemList(refused)).firstChild) return;
    const json = { gallery: (await galleryToFill()).id, name: nameOf(files), expected_files: files.length };
    const job = await api("POST", "/discoveries", { json });
    await sendAndStart(job, files, (share) => (hint.textContent = `Uploading, ${percent(share)}`))
      .finally(() => signal.aborted || (location.hash = `discover/${job.id}`));
  }

  fill(root,
    heading("Discover logos", "See which logos recur in photos and video, with no logo file."),
    h("div.steps", {}, await logosCard(limits, (_, busy) => (logosComing = busy), "Logos you know, if any"),
      h("section.card", {},
        h("h2.step", { "data-step": 2 }, "Where to look"),
        dropZone({ name: "inputs", title: "Drop photos or videos here", hint: "All of them at once: the discovery starts then.", onFiles: send }),
        problems, hint)),
    historyCard(signal));
}

async function follow(root, signal, id) {
  const path = `/jobs/${encodeURIComponent(id)}`;
  const [title, status, groups] = [h("div.row.apart"), h("div.stack"), h("div.stack")];
  const [bar, share] = [h("progress", { ariaLabel: "Discovery" }), h("span", { role: "status" })];
  const start = () => api("POST", `${path}/start`, { query: { partial: true } }).then(refresh);
  let wasDone = false;

  async function refresh() {
    const job = await api("GET", path, { signal });
    const [isActive, isDone] = [["queued", "running"].includes(job.state), job.state === "done"];
    draw(title, [job.name, job.state, job.files], () => [
      heading(job.name, [`${plural(job.files, "file")} `, stateBadge(job)]),
      h("div.row", {},
        isActive && button("Stop", () => api("POST", `${path}/cancel`).then(refresh)),
        !isActive && !isDone && job.files && button("Start", start, { kind: "primary" }),
        button("Delete", () => deleteJob(job, () => (location.hash = "discover")), { kind: "quiet" }))]);
    draw(status, [isActive, job.error, job.missing_files, job.left_out], () => [
      isActive && h("div.card", {}, share, bar),
      job.error && problemList([job.error]),
      !isActive && job.missing_files && missingCard(job, refresh),
      leftOutList(job)]);
    bar.value = job.progress;
    share.textContent = job.state === "queued" ? "Waiting for an earlier search to finish…" : `Discovering, ${percent(job.progress)}`;
    if (isDone !== wasDone) fill(groups, (wasDone = isDone) && (await groupsPanel(job, signal)));
    return true;
  }

  fill(root, h("a", { href: "#discover" }, "← Discover"), title, status, groups);
  await refresh();
  reporting(poll)(() => wasDone || refresh(), POLL_MS, signal);
}
