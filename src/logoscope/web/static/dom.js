// Building elements and talking to the user. Strings always become text nodes, never markup.

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), reporting(value));
    else if (key === "style") for (const rule of Object.entries(value)) element.style.setProperty(...rule);
    else if (key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  return fill(element, children);
}

const FOCUSABLE = "a[href], button:enabled, input:enabled:not([hidden]), select, summary";

const keyOf = (control) => control.dataset.key ?? control.ariaLabel ?? control.textContent;

/**
 * Replaces an element's children. Lists are flattened, and what a failed condition leaves is dropped.
 * The focus passes to the control of the same name or `data-key`, or else to the one that takes its place.
 */
export function fill(element, ...children) {
  const focused = document.activeElement;
  const place = element.contains(focused) ? [...element.querySelectorAll(FOCUSABLE)].indexOf(focused) : -1;
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (place >= 0) {
    const controls = [...element.querySelectorAll(FOCUSABLE)];
    const same = [focused, controls[place], ...controls].find((one) => one?.isConnected && keyOf(one) === keyOf(focused));
    (same ?? controls[place] ?? controls.at(-1))?.focus({ preventScroll: true });
  }
  return element;
}

const drawn = new WeakMap();

/** Fills an element only when its data has changed, so that polling doesn't take a click from it. */
export function draw(element, data, content) {
  const key = JSON.stringify(data);
  if (drawn.get(element) !== key) fill(element, content());
  drawn.set(element, key);
}

/** Values that outlast a reload. */
export function remembered(name, defaults) {
  const key = `logoscope.${name}`;
  const values = { ...defaults, ...JSON.parse(localStorage.getItem(key)) };
  return [values, () => localStorage.setItem(key, JSON.stringify(values))];
}

/** Wraps a handler so that its failure reaches the user. */
export function reporting(handler) {
  return async (...parameters) => {
    try {
      await handler(...parameters);
    } catch (error) {
      if (error.name !== "AbortError") notify(error.message, "error");
    }
  };
}

const NOTICE_MS = { done: 5000, error: 10000, undoable: 30000 };

export function notify(text, kind = "done", control) {
  const notices = document.getElementById("notices");
  const notice = h(`p.notice.${kind}`, { role: kind === "error" ? "alert" : "status" }, h("span", {}, text), control);
  notices.append(notice);
  notices.hidePopover(); // showing it again lifts it above an open dialog
  notices.showPopover();
  setTimeout(() => notice.remove(), NOTICE_MS[kind]);
  return notice;
}

/**
 * A button that ignores clicks while its action runs. Unless it `repeats`, it also ignores the second click of a
 * double click, which is meant for what lay there at the first.
 */
export function button(label, action, { kind = "plain", repeats = false, ...properties } = {}) {
  const element = h(`button.${kind}`, { type: "button", ...properties, onclick: run }, label);
  async function run({ detail }) {
    if (element.ariaBusy || (detail > 1 && !repeats)) return;
    element.ariaBusy = "true";
    try {
      await action();
    } finally {
      element.ariaBusy = null;
    }
  }
  return element;
}

export const menu = (title, actions) => h("details.menu", {}, h("summary.button", {}, title),
  h("ul", {}, actions.filter(Boolean).map(([label, action]) => h("li", {}, button(label, action, { kind: "quiet" })))));

/** A text field that suggests `choices`, and their list. */
export function suggesting(properties, choices = []) {
  const field = h("input", { required: true, maxLength: 100, autocomplete: "off", ...properties });
  const id = `choices-${Math.random()}`;
  field.setAttribute("list", id);
  return [field, h("datalist", { id }, choices.map((value) => h("option", { value })))];
}

export function openDialog(kind, label, ...children) {
  const dialog = h(`dialog.${kind}`, { ariaLabel: label, onclose: () => dialog.remove() }, children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Resolves to the text typed into `input` (true where there is none), or to null on cancelling. */
export function ask(title, { text, input, choices, extra, action = "Save", kind = "primary" }) {
  return new Promise((resolve) => {
    const [field, list] = input ? suggesting({ ariaLabel: title, ...input }, choices) : [];
    const submit = (event) => {
      event.preventDefault();
      resolve(field ? field.value.trim() : true);
      dialog.close();
    };
    const dialog = openDialog("question", title,
      h("form", { onsubmit: submit },
        h("h2", {}, title),
        text && h("p.muted", {}, text),
        field, list, extra,
        h("div.row.end", {}, button("Cancel", () => dialog.close()), h(`button.${kind}`, {}, action))));
    dialog.addEventListener("close", () => resolve(null));
    field?.select();
  });
}

export const confirmDeletion = (title, text) => ask(title, { text, action: "Delete", kind: "danger" });

export const heading = (title, text) => h("div.intro", {}, h("h1", { tabIndex: -1 }, title), h("p.muted", {}, text));

export const emptyState = (title, text, action) => h("div.empty", {}, h("strong", {}, title), h("p", {}, text), action);

export const plural = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(share * 100)}%`;

export function clock(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const rest = (Math.floor((seconds % 60) * 10) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}
