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

/** Replaces an element's children. Lists are flattened, and what a failed condition leaves is dropped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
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

export function notify(text, kind = "done") {
  const notices = document.getElementById("notices");
  const notice = h(`p.notice.${kind}`, { role: kind === "error" ? "alert" : "status" }, text);
  notices.append(notice);
  notices.hidePopover(); // showing it again lifts it above an open dialog
  notices.showPopover();
  setTimeout(() => notice.remove(), kind === "error" ? 10000 : 5000);
}

/** A button that stays disabled while its action runs. */
export function button(label, action, { kind = "plain", ...properties } = {}) {
  const element = h(`button.${kind}`, { type: "button", ...properties, onclick: run }, label);
  async function run() {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action();
    } finally {
      element.ariaBusy = null;
    }
  }
  return element;
}

export function openDialog(kind, label, ...children) {
  const dialog = h(`dialog.${kind}`, { ariaLabel: label, onclose: () => dialog.remove() }, children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Resolves to the text typed into `input` (true where there is none), or to null on cancelling. */
export function ask(title, { text, input, choices = [], action = "Save", kind = "primary" }) {
  return new Promise((resolve) => {
    const field = input && h("input", { required: true, maxLength: 100, ariaLabel: title, autocomplete: "off", ...input });
    field?.setAttribute("list", "choices");
    const submit = (event) => {
      event.preventDefault();
      resolve(field ? field.value.trim() : true);
      dialog.close();
    };
    const dialog = openDialog("question", title,
      h("form", { onsubmit: submit },
        h("h2", {}, title),
        text && h("p.muted", {}, text),
        field,
        h("datalist", { id: "choices" }, choices.map((value) => h("option", { value }))),
        h("div.row.end", {}, button("Cancel", () => dialog.close()), h(`button.${kind}`, {}, action))));
    dialog.addEventListener("close", () => resolve(null));
    field?.select();
  });
}

export const confirmDeletion = (title, text) => ask(title, { text, action: "Delete", kind: "danger" });

export const heading = (title, text) => h("div.intro", {}, h("h1", {}, title), h("p.muted", {}, text));

export const emptyState = (title, text, action) => h("div.empty", {}, h("strong", {}, title), h("p", {}, text), action);

export const plural = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;

export const percent = (share) => `${Math.round(share * 100)}%`;

export function clock(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const rest = (Math.floor((seconds % 60) * 10) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}
