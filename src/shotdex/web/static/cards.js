// A hit as a thumbnail that scrubs under the pointer, with its words and its buttons.
import { address, mediaAddress } from "./api.js";
import { clock, fileName, h, percent, span } from "./dom.js";
import { videoPage } from "./location.js";
import { watch } from "./player.js";
import { selectButton } from "./selection.js";

const PREVIEW_FRAMES = 8;
const HOVER_MILLISECONDS = 120;

export function thumbnail(hit) {
  if (hit.kind === "audio") return h("span.no-picture", {}, "Sound");
  const src = mediaAddress(hit.id, "thumbnail", { at: hit.keyframe ?? (hit.start + hit.end) / 2 });
  const onerror = ({ target }) => target.replaceWith(h("span.no-picture", {}, "No picture"));
  return h("img", { loading: "lazy", alt: "", draggable: "false", src, onerror });
}

function scrubOnHover(picture, hit) {
  const canvas = h("canvas", { hidden: true });
  const bar = h("span.scrubbed");
  let frames, timer, share = 0;
  const draw = () => {
    if (!frames?.naturalWidth || !picture.matches(":hover")) return;
    const width = frames.naturalWidth / PREVIEW_FRAMES;
    Object.assign(canvas, { width, height: frames.naturalHeight, hidden: false });
    canvas.getContext("2d").drawImage(frames, -width * Math.floor(share * PREVIEW_FRAMES), 0);
    bar.style.width = percent(share, 1);
  };
  const load = () => {
    frames ??= h("img", { onload: draw, src: mediaAddress(hit.id, "preview", { start: hit.start, end: hit.end }) });
  };
  picture.append(canvas, bar);
  picture.addEventListener("pointerenter", () => (timer = setTimeout(load, HOVER_MILLISECONDS)));
  picture.addEventListener("pointermove", (event) => {
    const box = picture.getBoundingClientRect();
    share = Math.min(Math.max((event.clientX - box.left) / box.width, 0), 0.999);
    draw();
  });
  picture.addEventListener("pointerleave", () => {
    clearTimeout(timer);
    canvas.hidden = true;
    bar.style.width = 0;
    if (frames && !frames.naturalWidth) {
      frames.removeAttribute("src"); // gives up the request
      frames = undefined;
    }
  });
}

function quoted({ text, words, evidence }) {
  const each = words.split(" ").filter(Boolean).sort((a, b) => b.length - a.length);
  const escaped = each.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const parts = each.length ? text.split(new RegExp(`(?<![A-Za-z])(${escaped.join("|")})(?![A-Za-z])`)) : [text];
  if (parts.length > 1 && parts[0].length > 30) parts[0] = `…${parts[0].slice(-24).replace(/^\S*\s/, "")}`;
  const source = evidence.split("+").find((kind) => kind !== "pictures") ?? "";
  return h("p.quote", { title: text }, h("span.source", {}, source), parts.map((part, n) => (n % 2 ? h("mark", {}, part) : part)));
}

export const keyButton = (label, key, title, onclick, pressed) =>
  h("button", { onclick, title: `${title} (${key})`, "aria-keyshortcuts": key, "aria-pressed": pressed }, label);

// A long shot may give several hits, so a mark names the moment too.
export const markOf = ({ shot, start, end }) => `${shot}@${Number(start.toFixed(3))}-${Number(end.toFixed(3))}`;

export const likeThis = (hit) =>
  hit.shot &&
  h("a.button", { href: address("/", { right: markOf(hit) }), title: "More like this (m)", "aria-keyshortcuts": "m" }, "Similar");

// `play` is what a click does; `buttons` go under the picture.
export function card(hit, { buttons = [], play = () => watch(hit), caption } = {}) {
  const name = fileName(hit.video);
  const time = hit.kind === "still" ? "Photo" : hit.whole ? clock(hit.end) : span(hit.start, hit.end);
  const picture = h("button.picture", { onclick: play, "aria-label": `${name}, ${time}` }, thumbnail(hit));
  if (hit.kind === "video" && hit.end > hit.start) scrubOnHover(picture, hit);
  picture.append(h("span.time", {}, time));
  if (hit.confidence != null) {
    picture.append(h("span.confidence", { title: "The chance that this hit is right" }, `${Math.floor(100 * hit.confidence)}%`));
  }
  const link = h("a.name", { href: videoPage(hit.id, hit.start), title: hit.video }, name);
  const actions = buttons.some(Boolean) && h("div.actions", {}, buttons);
  return h("article.card", {}, picture, selectButton(hit), caption ?? link, hit.text && quoted(hit), actions);
}

export const wholeVideo = (video) => ({ ...video, start: 0, end: video.duration, whole: true });
