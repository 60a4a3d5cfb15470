// Puts each box's label where it covers no other, as near to its box as there is room.

const GAP = 2; // the width of a box's outline
const ROWS = 4; // that are tried above and below

const observer = new ResizeObserver((entries) => {
  for (const { target } of entries) target.isConnected ? arrange(target) : observer.unobserve(target);
});

export function keepLabelsApart(picture) {
  observer.observe(picture);
  return picture;
}

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

function* places(box, { width, height }, frame) {
  for (let row = 0; row < ROWS; row++) {
    for (const y of [box.top - GAP - (row + 1) * height, box.bottom + GAP + row * height, box.top + row * height]) {
      for (const x of [box.left - GAP, box.right + GAP - width]) {
        if (y >= frame.top && y + height <= frame.bottom) yield { x: Math.max(Math.min(x, frame.right - width), frame.left), y, width, height };
      }
    }
  }
}

/** The best hits choose first. A label without a place is hidden, and its box keeps it as a tooltip. */
function arrange(picture) {
  const frame = picture.getBoundingClientRect();
  const labels = new Set([...picture.querySelectorAll(".current .label"), ...picture.querySelectorAll(".label")]);
  const measured = [...labels].map((label) => [label, label.parentNode.getBoundingClientRect(), label.getBoundingClientRect()]);
  const taken = [];
  for (const [label, box, size] of measured) {
    const place = [...places(box, size, frame)].find((one) => !taken.some((other) => overlap(one, other)));
    label.style.visibility = place ? "" : "hidden";
    if (!place) continue;
    taken.push(place);
    Object.assign(label.style, { left: `${place.x - box.left}px`, top: `${place.y - box.top}px` });
  }
}
