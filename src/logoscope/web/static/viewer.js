// One picture, large, for reviewing its hits by keyboard or touch.

import { api } from "./api.js";
import { ask, fill, h, notify, openDialog, reporting } from "./dom.js";
import { editBox } from "./editor.js";
import { hitsOf, picture, pictureAddress } from "./picture.js";
import { askPlacement, sidePanel } from "./viewer-side.js";

/**
 * Goes through the results that `query` lists now, from the one numbered `start`, or else from the first undecided hit.
 * What is shown changes only once the server has answered, so that a key always acts on the picture on screen.
 */
export async function openViewer(job, query, start, { brands, placements, onClose }) {
  const path = (rest) => `/jobs/${job.id}/${rest}`;
  const [stage, side] = [h("div.stage"), h("aside")];
  const history = [];
  const touched = new Set(); // these stay in view, whatever their score
  let [numbers, open, result, hit] = [[], null, null, null];
  let [pending, failures, editing] = [Promise.resolve(), 0, false];

  const keyOf = (of, one) => `${of.number}/${one.number}`;
  const visible = (of) => hitsOf(of).filter((one) => one.score >= query.min_score || one.verdict === "accepted" || touched.has(keyOf(of, one)));
  const rank = (one) => (query.order === "doubtful" ? Math.abs(one.score - 0.5) : 0);
  const hits = (of) => visible(of)
    .filter((one) => !query.brand || [one.brand, one.found_as].includes(query.brand) || touched.has(keyOf(of, one)))
    .sort((one, other) => rank(one) - rank(other));
  const undecided = (of) => hits(of).find((one) => !one.verdict);
  const call = (method, rest, json) => api(method, path(`results/${rest}`), { query: { min_score: 0 }, json });

  /** Keys pressed in quick succession take effect in order. Those behind one that fails were meant for another hit. */
  function inTurn(action) {
    const before = failures;
    const attempt = () => failures === before && action();
    return (pending = pending.then(reporting(() => Promise.resolve().then(attempt).catch((error) => {
      failures++;
      throw error;
    }))));
  }

  async function step(direction) {
    const beside = query.show === "hits" && hits(result)[hits(result).indexOf(hit) + direction];
    if (beside) return show(result, beside);
    const number = numbers[numbers.indexOf(result.number) + direction];
    if (number === undefined) return;
    const next = await call("GET", number);
    const sameTrack = query.show === "all" && hits(next).find((one) => one.track !== null && one.track === hit?.track);
    show(next, sameTrack || hits(next).at(direction > 0 ? 0 : -1));
  }

  async function goToUndecided(from) {
    open ??= new Set(await api("GET", path("numbers"), { query: { ...query, undecided: true } }));
    for (const number of numbers.slice(from).filter((one) => open.has(one))) {
      const next = await call("GET", number);
      if (undecided(next)) return show(next, undecided(next));
    }
    notify("No hits left to review from here on.");
  }

  /** Shows the result that the server answered with, at one of its hits. */
  function arrive(answer, number) {
    touched.add(keyOf(answer, { number }));
    if (!brands.includes(hitsOf(answer)[number]?.brand ?? brands[0])) brands.push(hitsOf(answer)[number].brand);
    show(answer, hitsOf(answer)[number] ?? hits(answer)[0]);
  }

  function record(answer, number) {
    const { verdict, brand, box } = hitsOf(result)[number] ?? {};
    history.push({ result: result.number, number, decision: verdict && { verdict, brand, box } });
    arrive(answer, number);
  }

  const store = async (decision) => record(await call("PUT", `${result.number}/hits/${hit.number}/decision`, decision), hit.number);

  async function decide(verdict, brand) {
    if (!hit) return;
    await store({ verdict, brand: brand ?? hit.brand });
    if (undecided(result)) show(result, undecided(result));
    else if (query.show === "hits") await goToUndecided(numbers.indexOf(result.number) + 1);
  }

  /** Takes back the last decision made here or, where there is none, the one on this hit. */
  async function undo() {
    const last = history.at(-1) ?? (hit?.verdict && { result: result.number, number: hit.number });
    if (!last) return;
    const answer = await call(last.decision ? "PUT" : "DELETE", `${last.result}/hits/${last.number}/decision`, last.decision);
    history.pop();
    open?.add(last.result);
    arrive(answer, last.number);
  }

  async function place({ name, scope }) {
    arrive(await call("PUT", `${result.number}/hits/${hit.number}/placement`, { name, scope }), hit.number);
    if (name && !placements.includes(name)) placements.push(name);
  }

  /** The question opens at once, though earlier keys are still at work, so that it gets what is typed next. */
  function asking(question, action) {
    const answer = question();
    return inTurn(async () => (await answer) && hit && action(await answer));
  }

  /** Keys are dropped until the editor is open, since they are meant for it. */
  function edit(options) {
    editing = true;
    const editor = () => {
      editing = false;
      const src = pictureAddress(job, result, { side: 4096 });
      return dialog.open && !result.error && options() && editBox({ src, size: result, choices: brands, ...options() });
    };
    return inTurn(editor).then(() => (editing = false));
  }

  const adjusting = () => hit && {
    title: "Fit the box to the logo", box: hit.box, brand: hit.brand, action: "Accept",
    save: (brand, box) => store({ verdict: "accepted", brand, box }),
  };
  const drawing = () => ({
    title: "Drag a tight box around the missed logo", brand: query.brand ?? "", action: "Add",
    save: (brand, box) => call("POST", `${result.number}/hits`, { brand, box }).then((added) => record(added.result, added.hit)),
  });
  const askBrand = () => ask("Which brand is this?", { input: {}, choices: brands, action: "Accept" });

  const actions = {
    a: () => inTurn(() => decide("accepted")),
    r: () => inTurn(() => decide("rejected")),
    n: () => asking(askBrand, (brand) => decide("accepted", brand)),
    u: () => inTurn(undo),
    b: () => edit(adjusting),
    d: () => edit(drawing),
    p: () => result?.time !== null && asking(() => askPlacement(placements), place),
    arrowleft: () => inTurn(() => step(-1)),
    arrowright: () => inTurn(() => step(1)),
  };

  function onKey(event) {
    if (dialog !== [...document.querySelectorAll("dialog[open]")].at(-1)) return;
    const key = event.key.toLowerCase();
    if (!Object.hasOwn(actions, key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!editing && (!event.repeat || key.startsWith("arrow"))) actions[key]();
  }

  function show(shown, chosen) {
    [result, hit] = [shown, chosen];
    fill(stage, !result.error && picture(job, result, { side: 1600, hits: visible(result), current: hit, onHit: (one) => show(result, one) }));
    fill(side, sidePanel(job, result, hit, { actions, place: numbers.indexOf(result.number), total: numbers.length, close: () => dialog.close() }));
    if (!dialog.contains(document.activeElement)) dialog.focus();
  }

  const dialog = openDialog("viewer", "Review", stage, side);
  dialog.tabIndex = -1;
  dialog.focus();
  document.addEventListener("keydown", onKey); // wherever a closed question has left the focus
  dialog.addEventListener("close", () => document.removeEventListener("keydown", onKey));
  dialog.addEventListener("close", reporting(() => pending.then(onClose)));
  await inTurn(async () => {
    numbers = await api("GET", path("numbers"), { query });
    const first = await call("GET", start ?? numbers[0]);
    show(first, undecided(first) ?? hits(first)[0]);
    if (start === undefined && !undecided(first)) await goToUndecided(1);
  });
  if (!result) dialog.close();
}
