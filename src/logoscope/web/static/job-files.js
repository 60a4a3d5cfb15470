// The files that a search lacks: those that never arrived, and those that were left out.

import { api } from "./api.js";
import { fill, h, percent, plural } from "./dom.js";
import { dropZone, problemList } from "./drop.js";
import { sendAll } from "./uploads.js";

/** Takes the rest of an upload that broke off, and calls `onSent`. */
export function missingCard(job, onSent) {
  const progress = h("p.muted", { role: "status" });
  const send = (files) => sendAll(job, files, (share) => (progress.textContent = `Uploading, ${percent(share)}`)).finally(onSent);
  const arrived = (job.expected_files - job.missing_files).toLocaleString("en");
  return h("div.card", {},
    problemList([`Only ${arrived} of ${plural(job.expected_files, "file")} arrived. The results and the report leave out the others.`]),
    dropZone({ name: "missing", title: "Drop the same files or folders again", hint: "Those that are here already count once.", onFiles: send }),
    progress);
}

export function leftOutList(job) {
  const passed = Object.entries(job.passed_over);
  const count = passed.reduce((sum, [, files]) => sum + files, job.left_out);
  const list = h("ul.muted");
  async function load() {
    const causes = await api("GET", `/jobs/${job.id}/left-out`);
    const more = job.left_out - causes.length;
    const others = passed.map(([suffix, files]) => `${plural(files, `${suffix || "other"} file`)}: passed over by the search`);
    fill(list, [...causes, ...(more > 0 ? [`and ${plural(more, "more file")}`] : []), ...others].map((text) => h("li", {}, text)));
  }
  return count && h("details.more", { ontoggle: load, open: !job.files }, h("summary", {}, `${plural(count, "file")} left out`), list);
}
