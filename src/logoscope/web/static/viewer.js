// One picture, large, for reviewing its hits by keyboard or touch.

import { address, api } from "./api.js";
import { ask, button, fill, h, notify, openDialog, percent, reporting } from "./dom.js";
import { captionOf, hitsOf, picture, pictureAddress } from "./picture.js";

/** Opens at place `index` of the results that `query` lists. */
export async function openViewer(job, query, index, { undecidedFirst, onClose }) {
  const [stage, side] = [h("div.stage"), h("aside")];
  const history = [];
  let [result, hit, total] = [null, null, 0];
  let pending = Promise.resolve();

  const wanted = (one) => !query.brand || [one.brand, one.found_as].includes(query.brand);
  const rank = (one) => (query.order === "doubtful" ? Math.abs(one.score - 0.5) : 0);
  const hits = (of = result) => hitsOf(of).filter(wanted).sort((one, other) => rank(one) - rank(other));
  const undecided = (list) => list.find((one) => !one.verdict);
  const list = (offset, limit) => api("GET", `/jobs/${job.id}/results`, { query: { ...query, offset, limit } });
  /** Keys pressed in quick succession take effect in order. */
  const inTurn = (action) => () => (pending = pending.then(reporting(() => dialog.open && action())));

  async function go(place, pick) {
    const page = place >= 0 && (await list(place, 1));
    if (!page || !page.results.length) return;
    [index, total, result] = [place, page.total, page.results[0]];
    show(pick(hits()));
  }

  async function step(direction) {
    const beside = query.show === "hits" && hits()[hits().indexOf(hit) + direction];
    const same = (found) => found.find((one) => one.track !== null && one.track === hit?.track);
    if (beside) show(beside);
    else await go(index + direction, (found) => (query.show === "all" && same(found)) || found.at(direction > 0 ? 0 : -1));
  }

  async function goToUndecided(from) {
    for (let offset = from, batch = 4; offset < total; offset += batch, batch = 200) {
      const place = (await list(offset, batch)).results.findIndex((one) => undecided(hits(one)));
      if (place >= 0) return go(offset + place, undecided);
    }
    notify("No hits left to review from here on.");
  }

  async function store(number, decision) {
    const path = `/jobs/${job.id}/results/${result.number}/hits/${number}/decision`;
    result = await api(decision ? "PUT" : "DELETE", path, { query: { min_score: query.min_score }, json: decision });
    show(hitsOf(result).find((one) => one.number === number));
  }

  async function decide(verdict, brand) {
    if (!hit) return;
    const before = { index, result, number: hit.number, decision: hit.verdict && { verdict: hit.verdict, brand: hit.brand } };
    await store(hit.number, { verdict, brand });
    history.push(before);
    const next = undecided(hits());
    if (next) show(next);
    else if (query.show === "hits") await goToUndecided(index + 1);
  }

  async function rename() {
    const brand = hit && (await ask("Which brand is this?", { input: { placeholder: hit.brand }, choices: job.brands, action: "Accept" }));
    if (brand) await decide("accepted", brand);
  }

  /** Takes back the last decision made here or, where there is none, the one on this hit. */
  async function undo() {
    const before = history.pop() ?? (hit && { index, result, number: hit.number });
    if (!before) return;
    ({ index, result } = before);
    await store(before.number, before.decision);
  }

  const actions = {
    a: inTurn(() => decide("accepted", hit?.brand)),
    r: inTurn(() => decide("rejected")),
    n: inTurn(rename),
    u: inTurn(undo),
    arrowleft: inTurn(() => step(-1)),
    arrowright: inTurn(() => step(1)),
  };

  function onKey(event) {
    const key = event.key.toLowerCase();
    if (!Object.hasOwn(actions, key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat || key.startsWith("arrow")) actions[key]();
  }

  function details() {
    const figure = (caption, src) => h("figure", {}, h("img.artwork", { src, alt: "" }), h("figcaption", {}, caption));
    const action = (key, label, kind) => button([label, h("kbd", { ariaHidden: "true" }, key.toUpperCase())], actions[key], { kind });
    return [
      h("div", {},
        h("div.row.apart", {}, h("h2", {}, hit.brand), hit.verdict && h(`span.badge.${hit.verdict}`, {}, hit.verdict)),
        h("p.muted", {}, `${percent(hit.score)} confidence`, hit.brand !== hit.found_as && ` as ${hit.found_as}`)),
      h("div.pair", {},
        figure("Found", pictureAddress(job, result, { hit: hit.number, side: 400 })),
        figure("Looked for", address(`/jobs/${job.id}/logo`, { brand: job.brands.includes(hit.brand) ? hit.brand : hit.found_as }))),
      h("div.pair", {}, action("a", "Accept", "primary"), action("r", "Reject"), action("n", "Rename"), action("u", "Undo")),
      hit.track !== null && h("p.muted.wide-only", {}, "A decision holds for as long as this logo stays on screen."),
    ];
  }

  function show(chosen) {
    hit = chosen;
    fill(stage, !result.error && picture(job, result, { side: 1600, current: hit, onHit: show }));
    fill(side,
      h("div.row.apart", {},
        h("span.clipped.muted", { title: captionOf(result) }, captionOf(result)),
        button("×", () => dialog.close(), { kind: "icon", ariaLabel: "Close" })),
      hit ? details() : h("p.muted", {}, result.error ?? "No logo at this confidence."),
      h("div.row.apart", {},
        button("←", actions.arrowleft, { ariaLabel: "Previous" }),
        h("span.muted", { role: "status" }, `${(index + 1).toLocaleString("en")} of ${total.toLocaleString("en")}`),
        button("→", actions.arrowright, { ariaLabel: "Next" })));
    dialog.focus();
  }

  const dialog = openDialog("viewer", "Review", stage, side);
  dialog.tabIndex = -1;
  dialog.addEventListener("keydown", onKey);
  dialog.addEventListener("close", reporting(() => pending.then(onClose)));
  await inTurn(async () => {
    await go(index, (found) => undecided(found) ?? found[0]);
    if (undecidedFirst && hit?.verdict) await goToUndecided(index + 1);
  })();
}
