// Scenes drawn around an uploaded logo.

import { api, form } from "./api.js";
import { button, fill, h, heading } from "./dom.js";
import { dropZone, problemList } from "./drop.js";
import { freshSeed } from "./generate.js";
import { placed } from "./picture.js";

export function synthesisePage(root, signal) {
  const scenes = h("div.stack");

  const view = (scene) => h("div.stage", {},
    h("div.picture", { style: { "--ratio": scene.width / scene.height } },
      h("img", { src: scene.picture, alt: "A synthetic scene" }),
      scene.boxes.map((box) => h("span.box", { style: placed(box, scene) }))));

  async function draw(file) {
    try {
      const drawn = await api("POST", "/synthesise", { query: { count: 8, seed: freshSeed() }, body: form({ file }), signal });
      fill(scenes,
        h("div.row.apart", {}, h("h2", {}, file.name), button("Other scenes", () => draw(file))),
        h("div.grid.scenes", {}, drawn.map(view)),
        h("p.muted", {}, "For a whole data set, on your own background photos, run ", h("code", {}, "logoscope synth"), "."));
    } catch (error) {
      fill(scenes, problemList([error.message]));
    }
  }

  fill(root,
    heading("Synthesise training scenes", "See a logo printed, stitched and signposted, with the boxes that a detector learns from."),
    h("section.card", {}, dropZone({
      name: "artwork",
      title: "Drop a logo file here",
      hint: "An SVG or a transparent PNG works best.",
      multiple: false,
      onFiles: ([{ file }]) => draw(file),
    })),
    scenes);
}
