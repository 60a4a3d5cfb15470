// Drawing a box around a logo in a photo.

import { form, request } from "./api.js";
import { button, h, openDialog } from "./dom.js";
import { placed } from "./picture.js";

const SMALLEST_SIDE = 8;

/** Calls `save(brand, box)` with the box in the photo's full-size pixels. */
export async function cropDialog(file, save) {
  const response = await request("POST", "/preview", { body: form({ file }) });
  const size = { width: +response.headers.get("Picture-Width"), height: +response.headers.get("Picture-Height") };
  const src = URL.createObjectURL(await response.blob());
  let [start, box] = [null, null];

  const outline = h("span.box.drawn", { hidden: true });
  const stage = h("div.picture.drawing",
    { style: { "--ratio": size.width / size.height }, onpointerdown: begin, onpointermove: drag, onpointerup: end },
    h("img", { src, alt: file.name, draggable: false }), outline);
  const brand = h("input", { required: true, maxLength: 100, placeholder: "Brand name", ariaLabel: "Brand name" });
  const add = h("button.primary", { disabled: true }, "Add logo");
  const dialog = openDialog("cropper", "Cut a logo from a photo",
    h("h2", {}, "Drag a tight box around the logo"),
    h("div.stage", {}, stage),
    h("form.row.end", { onsubmit: submit }, brand, button("Cancel", () => dialog.close()), add));
  dialog.addEventListener("close", () => URL.revokeObjectURL(src));

  function point({ clientX, clientY }) {
    const area = stage.getBoundingClientRect();
    const within = (share) => Math.min(Math.max(share, 0), 1);
    return [within((clientX - area.left) / area.width) * size.width, within((clientY - area.top) / area.height) * size.height];
  }

  function begin(event) {
    stage.setPointerCapture(event.pointerId);
    start = point(event);
    drag(event);
  }

  function drag(event) {
    if (!start) return;
    const [x, y] = point(event);
    box = [Math.min(start[0], x), Math.min(start[1], y), Math.max(start[0], x), Math.max(start[1], y)].map(Math.round);
    Object.assign(outline.style, placed(box, size));
    outline.hidden = false;
    add.disabled = Math.min(box[2] - box[0], box[3] - box[1]) < SMALLEST_SIDE;
  }

  function end() {
    start = null;
    if (!add.disabled) brand.focus();
  }

  async function submit(event) {
    event.preventDefault();
    await save(brand.value, box);
    dialog.close();
  }
}
