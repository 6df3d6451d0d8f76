// What the trace of a clip and the comparison of a pair both show of their stretches.
import { request } from "./api.js";
import { fineSpan, h, percent, toast } from "./dom.js";
import { download } from "./selection.js";

const SCORE = "From 0 to 1; from 0.5 it is a copy. It is not a probability.";
const EVIDENCE = { identical: "the same bytes", sound: "sound only", "picture+sound": "picture and sound" };

export const evidenceOf = (row) => EVIDENCE[row.evidence] ?? row.evidence;
export const timesOf = (kind, start, end) => (kind === "still" ? "Photo" : start < end ? fineSpan(start, end) : fineSpan(start));

// A part of a timeline. A click lands where it points; the keyboard, at the start.
export function block([start, end], duration, label, seek, ...content) {
  const style = duration ? { left: percent(start, duration), width: percent(end - start, duration) } : { width: "100%" };
  const onclick = ({ detail, clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    seek(detail ? Math.min((clientX - left) / width, 0.999) : 0);
  };
  const title = `${label}, ${fineSpan(start, end)}`;
  return h("button", { style, onclick, title, "aria-label": title }, content);
}

export function playhead({ video }, duration) {
  const head = h("span.head");
  for (const type of ["timeupdate", "seeking"]) {
    video.addEventListener(type, () => (head.style.left = percent(video.currentTime, duration)));
  }
  return head;
}

// The edits are those of the row's query, which is on the right if the row was turned round.
export function findings(row) {
  const { edits } = row;
  return [
    h("td", {}, evidenceOf(row), edits.length > 0 &&
      h("div.edits", {}, row.flipped && "Right side:", edits.map((edit) => h("span", {}, edit)))),
    h("td", { title: SCORE }, row.score.toFixed(2)),
  ];
}

export const stretchTable = (titles, lines) =>
  h("table.stretches", {},
    h("thead", {}, h("tr", {}, [...titles, "Match and edits"].map((title) => h("th", {}, title)), h("th", { title: SCORE }, "Score"))),
    h("tbody", {}, lines));

export function markCurrent(elements, current) {
  for (const [row, own] of elements) for (const element of own) element.ariaCurrent = row === current ? "true" : null;
}

function saveButton(label, path, query) {
  async function save() {
    const note = toast("Reading both sides…", 0);
    button.disabled = true;
    try {
      await download(await request(path, { method: "POST", query }));
    } finally {
      note.remove();
      button.disabled = false;
    }
  }
  const button = h("button", { onclick: save }, label);
  return button;
}

export const evidenceButtons = (path, query, hasStretches = true) => [
  saveButton("Save evidence report", `${path}/report`, query),
  hasStretches && saveButton("Save side-by-side video", `${path}/side-by-side`, query),
];
