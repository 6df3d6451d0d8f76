// Plays any of the library's files: as it is if the browser can, else converted as it goes.
import { api, mediaAddress, ofVideo, request } from "./api.js";
import { closeButton, fileName, fill, h, modal, problem, waiting } from "./dom.js";
import { videoPage } from "./location.js";

const SEGMENTS_AHEAD = 3;
// A shot's start may be rounded to just before its first frame.
const NUDGE_SECONDS = 0.004;

const once = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

async function playConverted(video, way, signal, fail) {
  const source = new (window.MediaSource ?? window.ManagedMediaSource)();
  const url = URL.createObjectURL(source);
  const resumeAt = video.currentTime;
  Object.assign(video, { disableRemotePlayback: true, src: url, currentTime: resumeAt });
  await once(source, "sourceopen");
  URL.revokeObjectURL(url);
  source.duration = way.duration;
  const buffer = source.addSourceBuffer(way.segment_type);
  const length = way.segment_seconds;
  const last = Math.ceil(way.duration / length) - 1;
  const loaded = new Set();
  let busy = false;

  const isBuffered = (time, ranges = buffer.buffered) =>
    Array.from(ranges, (_, n) => ranges.start(n) <= time && time < ranges.end(n)).some(Boolean);
  const needed = () => {
    const now = Math.min(Math.floor(video.currentTime / length), last);
    return Array.from({ length: SEGMENTS_AHEAD + 1 }, (_, n) => now + n).filter((n) => n <= last);
  };
  async function keepAhead() {
    if (busy) return;
    busy = true;
    for (let next; (next = needed().find((n) => !loaded.has(n))) !== undefined; loaded.add(next)) {
      const data = await (await request(ofVideo(way.id, `segments/${next}`), { signal })).arrayBuffer();
      buffer.timestampOffset = next * length;
      buffer.appendBuffer(data);
      await once(buffer, "updateend");
    }
    if (needed().includes(last) && source.readyState === "open") source.endOfStream();
    busy = false;
  }
  video.addEventListener("timeupdate", () => keepAhead().catch(fail), { signal });
  video.addEventListener("seeking", () => {
    // The browser drops old segments when it runs short of room.
    for (const n of loaded) if (n < last && !isBuffered((n + 0.5) * length)) loaded.delete(n);
    keepAhead().catch(fail);
  }, { signal });
  await keepAhead();
}

// `signal` stops the player for good.
export function player(id, start, signal, traits = {}) {
  const poster = mediaAddress(id, "thumbnail", { at: start });
  const video = h("video", { controls: true, playsinline: true, poster, ...traits });
  video.muted = Boolean(traits.muted);
  const element = h("div.player", {}, video, waiting("Opening…"));
  const seek = (time) => (video.currentTime = time + NUDGE_SECONDS);
  const fail = (error) => {
    const still = h("img", { src: poster, alt: "", onerror: () => still.remove() });
    if (!signal.aborted) fill(element, still, problem(new Error(`Cannot play: ${error.message}`)));
  };

  async function open() {
    const way = await api(ofVideo(id, "playback"), { signal });
    if (way.kind === "still") return fill(element, h("img", { src: mediaAddress(id, "picture"), alt: "" }));
    element.classList.toggle("sound", way.kind === "audio");
    video.addEventListener("loadeddata", () => element.querySelector(".waiting")?.remove());
    if (way.direct) {
      video.src = mediaAddress(id, "file");
      await once(video, "error");
    }
    once(video, "error").then(() => fail(new Error("this browser cannot decode it.")));
    await playConverted(video, way, signal, fail);
  }
  seek(start);
  open().catch(fail);
  signal.addEventListener("abort", () => {
    video.removeAttribute("src");
    video.load();
  });
  return { element, video, seek };
}

export function watch(hit) {
  const closed = new AbortController();
  const { element, video } = player(hit.id, hit.start, closed.signal, { autoplay: true, autofocus: true });
  const link = h("a.button", { href: videoPage(hit.id, hit.start) }, "Shots and transcript");
  video.addEventListener("timeupdate", () => (link.href = videoPage(hit.id, video.currentTime.toFixed(2))));
  const bar = h("div.bar", {}, h("h2.name", { title: hit.video }, fileName(hit.video)), link, closeButton());
  const dialog = modal(fileName(hit.video), element, bar);
  dialog.classList.add("wide");
  dialog.addEventListener("close", () => closed.abort());
}
