// A file from outside the library: its timeline, and each stretch beside its source.
import { address, api, mediaAddress } from "../api.js";
import { blank, clock, fileName, fill, folderOf, h, hint, notice, problem, waiting } from "../dom.js";
import { inStep } from "../in_step.js";
import { go, videoPage } from "../location.js";
import { player } from "../player.js";
import { library } from "../state.js";
import { block, evidenceButtons, findings, markCurrent, playhead, stretchTable, timesOf } from "../stretches.js";
import { upload } from "../uploads.js";

const POLL_MILLISECONDS = 400;
const NO_SOURCE = "Not in the library";

export async function traceFile(file) {
  const { trace } = await upload("traces", file, library.trace_limit_mb);
  go(address("/trace", { id: trace }));
}

export function dropZone() {
  const chooser = h("input", { type: "file", hidden: true, "aria-label": "File to trace" });
  chooser.addEventListener("change", () => {
    if (chooser.files.length) traceFile(chooser.files[0]);
    chooser.value = "";
  });
  return h("section.drop-zone", {},
    h("h1", {}, "Where does a clip come from?"),
    hint("Drop a clip, picture or sound file here to trace it. It is not added to the library."),
    h("button.primary", { onclick: () => chooser.click() }, "Choose a file"),
    chooser);
}

// Each hue is far from the ones before it. The report has the same ones.
function coloured(element, source) {
  element.classList.add("coloured");
  element.style.setProperty("--source", source);
  return element;
}
const key = (source) => coloured(h("span.key", {}, String(source + 1)), source);

// Shows the source of a row, and opens another player only when the source changes.
function sourcePane(sources, signal) {
  const [title, stage, folder] = [h("h2.name"), h("div"), h("p.folder")];
  const nothing = h("div.player.empty", {}, h("span", {}, NO_SOURCE));
  let open, playing, closed;
  function show(row) {
    if (row && row.source !== open) {
      closed?.abort();
      [open, closed] = [row.source, new AbortController()];
      playing = player(row.id, row.start, AbortSignal.any([signal, closed.signal]), { controls: false, muted: true });
    }
    const paths = row ? sources[row.source].paths : [];
    fill(title, row ? [key(row.source), h("a", { href: videoPage(row.id, row.start) }, fileName(row.video))] : "No source here");
    fill(folder, h("bdi", { title: paths.join("\n") }, paths.join(" · ")));
    if (stage.firstChild !== (row ? playing.element : nothing)) fill(stage, row ? playing.element : nothing);
    return playing;
  }
  return { element: h("section", {}, title, stage, folder), show };
}

function timeline({ clip, rows, gaps }, left, both, marked) {
  const lanes = [gaps.map(([start, end]) => {
    const gap = block([start, end], clip.duration, NO_SOURCE, (share) => left.seek(start + share * (end - start)), NO_SOURCE);
    gap.classList.add("gap");
    return gap;
  })];
  rows.forEach((row, n) => {
    const name = `${row.dubbed ? "Sound of " : ""}${fileName(row.video)}`;
    const stretch = block([row.query_start, row.query_end], clip.duration, `Stretch ${n + 1}: ${name}`, (share) => both.show(row, share), name);
    stretch.classList.toggle("dubbed", row.dubbed);
    marked.get(row).push(stretch);
    (lanes[row.lane] ??= []).push(coloured(stretch, row.source));
  });
  const strip = clip.kind === "video" &&
    h("img.frames", { alt: "", src: mediaAddress(clip.id, "preview", { start: 0, end: clip.duration }), onerror: () => strip.remove() });
  return [
    h("div.timeline", {}, strip, lanes.map((lane) => h("div.lane", {}, lane)), playhead(left, clip.duration)),
    h("div.ends.hint", {}, h("span", {}, clock(0)), h("span", {}, clock(clip.duration))),
  ];
}

function table({ clip, rows, gaps, sources }, left, both, marked) {
  function playButton(label, seek) {
    function onclick() {
      seek();
      if (clip.kind !== "still") both.play();
      left.element.scrollIntoView({ block: "nearest" });
    }
    return h("td", {}, h("button", { onclick }, label));
  }
  const stretches = rows.map((row, n) => {
    const line = h("tr", {},
      playButton(`Stretch ${n + 1}`, () => both.show(row)),
      h("td", {}, timesOf(clip.kind, row.query_start, row.query_end)),
      h("td.path", { title: folderOf(row.video) }, key(row.source), fileName(row.video),
        h("p.hint", {}, timesOf(sources[row.source].kind, row.start, clip.kind === "still" ? row.start : row.end))),
      findings(row));
    marked.get(row).push(line);
    return [row.query_start, line];
  });
  const without = gaps.map(([start, end]) =>
    [start, h("tr", {}, playButton("Play", () => left.seek(start)), h("td", {}, timesOf(clip.kind, start, end)), h("td.hint", { colspan: 3 }, NO_SOURCE))]);
  const lines = [...without, ...stretches].sort(([a], [b]) => Math.round(a) - Math.round(b));
  return stretchTable(["", "In this file", "Source"], lines.map(([, line]) => line));
}

function traced(found, signal) {
  const { clip, rows, verdict, notes } = found;
  const left = player(clip.id, rows[0]?.query_start ?? 0, signal, { poster: null });
  const pane = sourcePane(found.sources, signal);
  const marked = new Map(rows.map((row) => [row, []]));
  const both = inStep(left, rows.toSorted((a, b) => a.lane - b.lane), (row) => {
    markCurrent(marked, row);
    return pane.show(row);
  }, signal);
  const forget = () => api(`traces/${clip.id}`, { method: "DELETE" }).then(() => go("/copies"));
  const alike = address("/", { example: clip.id, name: clip.video });
  return [
    h("h1.verdict", { role: "status" }, verdict),
    notes.map(notice),
    !rows.length && hint("A heavy edit, or a stretch under about 1.5 seconds, can be missed."),
    h("div.sides.compared.traced", {},
      h("section", {}, h("h2.name", { title: clip.video }, clip.video), left.element), pane.element),
    clip.duration > 0 && timeline(found, left, both, marked),
    h("div.bar", {},
      rows.length > 0 && clip.kind !== "still" && both.buttons,
      evidenceButtons(`traces/${clip.id}`, {}, rows.length > 0),
      clip.kind !== "audio" && library.parts.includes("pictures") && h("a.button", { href: alike }, "Find look-alikes"),
      h("button", { onclick: forget, title: "Removes the uploaded copy from the server" }, "Forget this file")),
    rows.length > 0 && table(found, left, both, marked),
  ];
}

export async function trace(parameters, signal) {
  const holder = h("div");
  const failed = (error) => fill(holder, h("div.bar", {}, problem(error)), dropZone());
  const follow = () => api(`traces/${encodeURIComponent(parameters.get("id"))}`, { signal }).then(display).catch(failed);
  function display(found) {
    document.title = `${found.clip.video} · shotdex`;
    if (found.state === "failed") throw new Error(`${found.clip.video}: ${found.reason}`);
    if (found.state === "done") return fill(holder, traced(found, signal));
    setTimeout(follow, POLL_MILLISECONDS);
    return holder.firstChild ? holder : fill(holder, blank(found.clip.video, waiting("Looking for it in the library…")));
  }
  return follow();
}
