// Elements are only ever built here, from text nodes, so nothing in a library can become markup.

export function h(tag, traits = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(traits)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else if (key.startsWith("aria-") && value != null) element.setAttribute(key, value);
    else if (value != null && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function clock(seconds) {
  const whole = Math.floor(seconds ?? 0);
  const two = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  const lead = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${lead}:${two(whole % 60)}`;
}

export const span = (start, end) => `${clock(start)}–${clock(end)}`;
export const fineSpan = (...times) => times.map((time) => `${clock(time)}.${Math.floor(time * 10) % 10}`).join("–");
export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 1));
export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (part, whole) => `${(100 * part) / (whole || 1)}%`;

export function bytes(number) {
  const power = Math.min(Math.floor(Math.log10(Math.max(number * 1.0005, 1)) / 3), 4);
  return `${Number((number / 1000 ** power).toPrecision(3))} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}

// Messages put commands between backticks.
export const worded = (message) =>
  message.replace(/^(?!\S*[./])./, (first) => first.toUpperCase()).split("`")
    .map((part, n) => (n % 2 ? h("code", {}, part) : part));

export const blank = (title, ...advice) => h("div.blank", {}, h("h2", {}, title), advice);
export const problem = (error) => h("p.problem", { role: "alert" }, worded(error.message));
export const hint = (message) => h("p.hint", {}, worded(message));
export const notice = (message) => h("p.notice.note", { role: "note" }, worded(message));
export const waiting = (message) => h("p.waiting", {}, message);

// A part of a page that arrives late, or fails, without holding up the rest.
export function later(message, content) {
  const holder = h("div", {}, waiting(message));
  content.then((nodes) => fill(holder, nodes), (error) => fill(holder, hint(error.message)));
  return holder;
}

export function toast(message, seconds = 8) {
  const note = h("p", { onclick: () => note.remove() }, worded(message));
  document.querySelector("#toasts").append(note);
  if (seconds) setTimeout(() => note.remove(), seconds * 1000);
  return note;
}

export function modal(label, ...children) {
  const dialog = h("dialog", { "aria-label": label }, h("div.sheet", {}, children));
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export const closeButton = () =>
  h("button", { type: "button", onclick: (event) => event.target.closest("dialog").close() }, "Close");
