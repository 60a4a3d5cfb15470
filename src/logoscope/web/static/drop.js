// A zone that takes files and folders, dropped or chosen. Each file comes with its path inside the folder.

import { button, h } from "./dom.js";

export function dropZone({ name, title, hint, multiple = true, extra, onFiles }) {
  const picker = (properties) => h("input", { type: "file", hidden: true, multiple, ...properties, onchange: chosen });
  const [files, folder] = [picker({ name }), picker({ webkitdirectory: true })];
  const zone = h("div.drop", { ondragover: hover, ondragleave: hover, ondrop: dropped },
    h("strong", {}, title),
    h("span.muted", {}, hint),
    h("div.row", {},
      button(multiple ? "Choose files" : "Choose a file", () => files.click()),
      multiple && button("Choose a folder", () => folder.click(), { kind: "quiet.wide-only" }),
      extra),
    files, folder);

  function hover(event) {
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
  }

  function chosen({ target }) {
    const picked = [...target.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));
    target.value = "";
    return take(picked);
  }

  async function dropped(event) {
    hover(event);
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const lists = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? walk(entry) : [{ file, path: file.name }];
    });
    await take((await Promise.all(lists)).flat());
  }

  async function take(picked) {
    zone.ariaBusy = "true";
    try {
      const visible = picked.filter(({ path }) => !path.includes("/") || !/\/(\.|__MACOSX\/)/.test(path));
      if (visible.length) await onFiles(visible);
    } finally {
      zone.ariaBusy = null;
    }
  }

  return zone;
}

async function walk(entry) {
  if (entry.isFile) return [{ file: await new Promise((...settle) => entry.file(...settle)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const batch = await new Promise((...settle) => reader.readEntries(...settle)); // at most 100 at a time
    if (!batch.length) return found.flat();
    found.push(...(await Promise.all(batch.map(walk))));
  }
}

const PROBLEMS_SHOWN = 8;

/** The files that were refused, each with its cause. */
export function problemList(problems) {
  const items = (texts) => texts.map((text) => h("li", {}, text));
  const more = problems.slice(PROBLEMS_SHOWN);
  return problems.length && h("ul.problems", { role: "alert" },
    items(problems.slice(0, PROBLEMS_SHOWN)),
    more.length && h("li", {}, h("details", {}, h("summary", {}, `and ${more.length} more`), h("ul", {}, items(more)))));
}
