// A discovery's groups: name, merge, dismiss or enrol each.

import { api, download } from "./api.js";
import { ask, button, emptyState, fill, h, notify, plural } from "./dom.js";
import { problemList } from "./drop.js";

const SECTIONS = {
  logo: "Logos",
  known: "Known logos",
  overlay: "Scoreboards, channel marks and watermarks",
  text: "Plain text",
  dismissed: "Dismissed",
};
const GROUPS_LISTED = 50;

export async function groupsPanel(job, signal) {
  const [element, path] = [h("div.stack"), `/discoveries/${job.id}`];
  const listed = Object.fromEntries(Object.keys(SECTIONS).map((section) => [section, GROUPS_LISTED]));
  const unreadable = (await api("GET", `/jobs/${job.id}/results`, { query: { show: "unreadable" }, signal })).results;
  let view = await api("GET", `${path}/groups`, { signal });

  async function act(method, group, rest, json) {
    view = await api(method, `${path}/groups/${group.number}${rest}`, { json });
    show();
  }

  async function rename(group) {
    const name = await ask("Name of the logo", { input: { value: group.name }, choices: job.brands });
    if (name) await act("PATCH", group, "", { name });
  }

  async function merge(group) {
    const others = view.groups.filter((one) => one !== group && !one.dismissed);
    const choice = h("select", { ariaLabel: "Group" }, others.map(({ name }) => h("option", { value: name }, name)));
    if (await ask(`Merge ${group.name} into`, { extra: choice, action: "Merge" })) await act("PATCH", group, "", { name: choice.value });
  }

  async function enrol(group) {
    await act("POST", group, "/enrol");
    notify(`${group.name} is in the gallery.`);
  }

  async function search() {
    location.hash = `search/${(await api("POST", `/jobs/${job.id}/repeat`)).id}`;
  }

  const quiet = (label, group, action) => button(label, () => action(group), { kind: "quiet", "data-key": `${label} ${group.number}` });

  const line = (group) => h("li", {},
    h("div.grow", {},
      h("strong", {}, group.name),
      h("p.muted", {}, `${plural(group.reach, "picture")} · ${plural(group.hits, "hit")}`, group.word && ` · reads “${group.word}”`)),
    h("div.row", {}, group.crops.slice(0, 5).map((src) => h("img.artwork", { src, alt: group.name, loading: "lazy" }))),
    h("div.row", {}, group.dismissed ? quiet("Restore", group, () => act("PATCH", group, "", { dismissed: false })) : [
      quiet("Name", group, rename),
      view.groups.some((one) => one !== group && !one.dismissed) && quiet("Merge", group, merge),
      group.parts > 1 && quiet("Split", group, () => act("POST", group, "/reset")),
      quiet("Dismiss", group, () => act("PATCH", group, "", { dismissed: true })),
      button(group.enrolled ? "Enrolled" : "Enrol", () => enrol(group), { disabled: group.enrolled }),
    ]));

  function section([key, title]) {
    const groups = view.groups.filter((group) => (group.dismissed ? "dismissed" : group.kind) === key);
    if (!groups.length) return key === "logo" && emptyState("No unknown logo recurs", "A group needs a logo that shows in at least three photos or frames.");
    return h("section.card", { ariaLabel: title },
      h("h2", {}, `${title} (${groups.length})`),
      h("ul.lines.groups", {}, groups.slice(0, listed[key]).map(line)),
      groups.length > listed[key] && button("Show more", () => show((listed[key] *= 2)), { kind: "quiet" }));
  }

  function show() {
    const canSearch = job.brands.length > 0 || view.groups.some((group) => group.enrolled);
    fill(element,
      problemList([...view.notes, ...unreadable.map(({ source, error }) => `${source}: ${error}`)]),
      h("div.row.end", {},
        button("Download detections.jsonl", () => download(`${path}/detections.jsonl`)),
        button("Search these files with the gallery", search, { kind: "primary", disabled: !canSearch })),
      Object.entries(SECTIONS).map(section));
  }

  show();
  return element;
}
