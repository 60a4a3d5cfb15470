// Drawing or adjusting one box in a picture, by pointer or keyboard, at any zoom.

import { button, h, openDialog, percent, suggesting } from "./dom.js";
import { placed } from "./picture.js";

const SMALLEST_SIDE = 4;
const MOST_ZOOM = 16;
const CLICK_PIXELS = 3; // that a pointer may move without drawing
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 2, "=": 2, "-": 0.5 };
const HANDLES = [[0, 1], [0, null], [0, 3], [null, 1], [null, 3], [2, 1], [2, null], [2, 3]]; // the edges that each moves
const HINT = "Arrow keys move the box, and with Shift resize it. + and − zoom.";

/** Calls `save(brand, box)` with the box in full-size pixels. Resolves when the dialog closes. */
export function editBox({ title, src, size, box = null, brand = "", choices, action, save }) {
  let [zoom, grip] = [1, null];
  const at = (edge) => (edge === null ? "50%" : edge < 2 ? "0" : "100%");
  const outline = h("span.box.drawn", {}, HANDLES.map((edges) => h("span.handle", { edges, style: { left: at(edges[0]), top: at(edges[1]) } })));
  const picture = h("div.picture.drawing",
    { style: { "--ratio": size.width / size.height, "--zoom": 1 }, onpointerdown: begin, onpointermove: drag, onpointerup: end, onpointercancel: end },
    h("img", { src, alt: "", draggable: false }), outline);
  const stage = h("div.stage", { tabIndex: 0, role: "application", ariaLabel: HINT, onkeydown: onKey, onwheel: onWheel }, picture);
  const level = h("output", {}, percent(1));
  const [field, list] = suggesting({ value: brand, placeholder: "Brand name", ariaLabel: "Brand name" }, choices);
  const add = h("button.primary", {}, action);
  const zoomButton = (label, ariaLabel, factor) => button(label, () => zoomBy(factor), { ariaLabel, repeats: true });
  const dialog = openDialog("cropper", title,
    h("div.row.apart", {},
      h("div", {}, h("h2", {}, title), h("p.muted.wide-only", {}, HINT)),
      h("div.row", {}, zoomButton("−", "Zoom out", 0.5), level, zoomButton("+", "Zoom in", 2))),
    stage,
    h("form.row.end", { onsubmit: submit }, field, list, button("Cancel", () => dialog.close()), add));

  function show([x0, y0, x1, y1]) {
    const within = (edges, side) => edges.map((edge) => Math.round(Math.min(Math.max(edge, 0), side))).sort((a, b) => a - b);
    const [[left, right], [top, bottom]] = [within([x0, x1], size.width), within([y0, y1], size.height)];
    box = [left, top, right, bottom];
    Object.assign(outline.style, placed(box, size));
    outline.hidden = false;
    add.disabled = Math.min(right - left, bottom - top) < SMALLEST_SIDE;
  }

  function point({ clientX, clientY }) {
    const area = picture.getBoundingClientRect();
    return [((clientX - area.left) / area.width) * size.width, ((clientY - area.top) / area.height) * size.height];
  }

  function begin(event) {
    if (event.button || !event.isPrimary) return;
    picture.setPointerCapture(event.pointerId);
    const { edges } = event.target;
    grip = { event, edges: edges ?? [2, 3], from: edges ? box : [...point(event), ...point(event)] };
  }

  function drag(event) {
    if (!grip || !(grip.moved ||= Math.hypot(event.x - grip.event.x, event.y - grip.event.y) > CLICK_PIXELS)) return;
    show(grip.from.map((edge, place) => (grip.edges.includes(place) ? point(event)[place % 2] : edge)));
  }

  function end() {
    if (grip?.moved && !add.disabled && !field.value) field.focus();
    grip = null;
  }

  /** Keeps a point where it is on the screen: by default the middle of the box, or else of the view. */
  function zoomBy(factor, pointer) {
    const middle = ({ left, top, width, height }) => ({ clientX: left + width / 2, clientY: top + height / 2 });
    const target = pointer ?? middle(stage.getBoundingClientRect());
    const [x, y] = point(pointer ?? middle((box ? outline : stage).getBoundingClientRect()));
    zoom = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
    picture.style.setProperty("--zoom", zoom);
    level.value = percent(zoom);
    const area = picture.getBoundingClientRect();
    stage.scrollBy(area.left + (x / size.width) * area.width - target.clientX, area.top + (y / size.height) * area.height - target.clientY);
  }

  function onWheel(event) {
    if (!event.ctrlKey) return; // A pinch on a touchpad comes as this too.
    event.preventDefault();
    zoomBy(event.deltaY < 0 ? 1.15 : 1 / 1.15, event);
  }

  function nudge([across, down], resizes) {
    if (!box) return show([0.4 * size.width, 0.4 * size.height, 0.6 * size.width, 0.6 * size.height]);
    const step = Math.max(1, Math.round(Math.max(size.width, size.height) / 100 / zoom));
    const [left, top, right, bottom] = box;
    const room = (by, start, end, side) => Math.min(Math.max(by * step, resizes ? start + SMALLEST_SIDE - end : -start), side - end);
    const [x, y] = [room(across, left, right, size.width), room(down, top, bottom, size.height)];
    show([resizes ? left : left + x, resizes ? top : top + y, right + x, bottom + y]);
    outline.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (Object.hasOwn(ARROWS, event.key)) nudge(ARROWS[event.key], event.shiftKey);
    else if (Object.hasOwn(ZOOM_KEYS, event.key)) zoomBy(ZOOM_KEYS[event.key]);
    else if (event.key === "Enter") field.value ? add.click() : field.focus();
    else return;
    event.preventDefault();
  }

  async function submit(event) {
    event.preventDefault();
    if (add.ariaBusy) return;
    add.ariaBusy = "true";
    await save(field.value, box).finally(() => (add.ariaBusy = null));
    dialog.close();
  }

  outline.hidden = add.disabled = true;
  if (box) show(box);
  stage.focus();
  return new Promise((resolve) => dialog.addEventListener("close", resolve));
}
