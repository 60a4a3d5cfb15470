// When each brand is on screen in a video. A click opens that moment.

import { clock, h } from "./dom.js";
import { colourOf } from "./picture.js";

export function timeline(job, { source, seconds, brands }, { videos, brand: chosen, onVideo, onMoment }) {
  const share = (time) => `${(100 * time) / seconds}%`;

  function lane([brand, spans]) {
    const timeAt = ({ clientX, currentTarget }) => {
      const { left, width } = currentTarget.getBoundingClientRect();
      return Math.min(Math.max((clientX - left) / width, 0), 0.9999) * seconds;
    };
    // A span may be drawn wider than it is, and a key press has no position: both go to a span's start.
    const jump = (event) => {
      const [start, end] = event.target.span ?? (event.detail ? [0, seconds] : spans[0] ?? [0, seconds]);
      const time = event.detail ? timeAt(event) : start;
      return onMoment(time >= start && time < end ? time : start, spans.length ? brand : null);
    };
    const mark = (span) => h("span", { span, style: { left: share(span[0]), width: share(span[1] - span[0]) } });
    return [h("span.clipped", {}, brand),
      h("button.lane", {
        ariaLabel: `Moments with ${brand}`, style: { "--colour": colourOf(job, brand) }, onclick: jump,
        onpointermove: (event) => (event.currentTarget.title = clock(timeAt(event))),
      }, spans.map(mark))];
  }

  const shown = Object.entries(brands).filter(([brand]) => chosen === null || brand === chosen);
  return [
    videos.length > 1 && h("select", { ariaLabel: "Video", onchange: ({ target }) => onVideo(target.value) },
      videos.map((value) => h("option", { value, selected: value === source }, value))),
    h("div.lanes", {}, (shown.length ? shown : [["no logos", []]]).map(lane), h("span"),
      h("div.row.apart.muted", {}, h("span", {}, clock(0)), h("span.wide-only", {}, "Click to jump to a moment"), h("span", {}, clock(seconds)))),
  ];
}
