// Two files of the library, and what they share.
import { api, ofVideo } from "../api.js";
import { blank, clock, fileName, h, hint } from "../dom.js";
import { inStep } from "../in_step.js";
import { videoPage } from "../location.js";
import { player } from "../player.js";
import { block, evidenceButtons, findings, markCurrent, playhead, stretchTable, timesOf } from "../stretches.js";
import { comparison, dismissButton, flipped, pairs } from "./pairs.js";

// Spans that overlap on this side lie in lanes of their own, so that each can be clicked.
function timeline(spans, blocks, head) {
  const ends = [], lanes = [];
  for (const n of [...spans.keys()].sort((a, b) => spans[a][0] - spans[b][0])) {
    const free = [...ends, -Infinity].findIndex((end) => end <= spans[n][0] + 0.1);
    ends[free] = spans[n][1];
    (lanes[free] ??= []).push(blocks[n]);
  }
  return h("div.timeline", {}, lanes.map((lane) => h("div.lane", {}, lane)), head);
}

function side(video, path, playing, spans, seek, marked) {
  const blocks = spans.map((span, n) => block(span, video.duration, `Span ${n + 1}`, (share) => seek(n, share), String(n + 1)));
  blocks.forEach((each, n) => marked[n].push(each));
  const facts = [video.duration > 0 && clock(video.duration), video.width > 0 && `${video.width}×${video.height}`, path];
  return h("section", {},
    h("h2.name", { title: path }, h("a", { href: videoPage(video.id) }, fileName(path))),
    playing.element,
    video.duration > 0 && timeline(spans, blocks, playhead(playing, video.duration)),
    h("p.hint", {}, facts.filter(Boolean).join(" · ")));
}

function compared(a, b, rows, signal) {
  const [first] = rows;
  const left = player(a.id, first.query_start, signal);
  const right = player(b.id, first.start, signal, { controls: false, muted: true });
  const marked = new Map(rows.map((row) => [row, []]));
  const both = inStep(left, rows, (row) => {
    right.element.classList.toggle("apart", !row);
    markCurrent(marked, row);
    return right;
  }, signal);
  const seek = (n, share) => both.show(rows[n], share);
  const lines = rows.map((row, n) =>
    h("tr", {},
      h("td", {}, h("button", { onclick: () => seek(n, 0) }, `Span ${n + 1}`)),
      h("td", {}, timesOf(a.kind, row.query_start, row.query_end)),
      h("td", {}, timesOf(b.kind, row.start, row.end)),
      findings(row)));
  rows.forEach((row, n) => marked.get(row).push(lines[n]));
  const { query_file, file } = first.flipped ? flipped(first) : first;
  return [
    h("div.sides.compared", {},
      side(a, first.query, left, rows.map((row) => [row.query_start, row.query_end]), seek, [...marked.values()]),
      side(b, first.video, right, rows.map((row) => [row.start, row.end]), seek, [...marked.values()])),
    h("div.bar", {}, a.kind !== "still" && both.buttons, evidenceButtons(`pairs/${a.id}`, { query_file, file }), dismissButton(first)),
    stretchTable(["Shared", "Left", "Right"], lines),
  ];
}

// `left` and `right` choose among identical files.
export async function compare(parameters, signal) {
  const [a, b] = await Promise.all(["a", "b"].map((key) => api(ofVideo(parameters.get(key)), { signal })));
  const [left, right] = ["left", "right"].map((key) => parameters.get(key));
  return comparison({ video: a.id, atOnce: true, signal }, (found) => {
    const between = pairs(found.rows, a.id, left).filter(([row]) => row.id === b.id);
    const rows = between.find(([row]) => row.query_file === left && row.file === right) ?? between[0];
    return rows ? compared(a, b, rows, signal) : blank("Nothing shared", hint("These two videos have no footage in common."));
  });
}
