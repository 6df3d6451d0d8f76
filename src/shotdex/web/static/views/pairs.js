// Pairs of library files that share footage, and the comparison that finds them.
import { address, api } from "../api.js";
import { thumbnail } from "../cards.js";
import { count, fileName, fill, folderOf, h, hint, problem, span, waiting } from "../dom.js";
import { evidenceOf } from "../stretches.js";

// One that has not begun is watched too, since the command line may do it.
const POLL_MILLISECONDS = { running: 700, waiting: 1500 };

// Shows a comparison's progress, and then what `show` makes of it. `show` also gets a way to ask again.
export async function comparison({ video, atOnce, signal }, show) {
  const holder = h("div");
  let timer, before;
  const ask = (method) => api("copies", { method, query: { video }, signal });
  const follow = (method) => ask(method).then(display, (error) => fill(holder, problem(error)));
  function display(answer) {
    const { state, done, total, reason } = answer;
    const isSame = state === "waiting" && before === state;
    before = state;
    clearTimeout(timer);
    if (state in POLL_MILLISECONDS) timer = setTimeout(follow, POLL_MILLISECONDS[state]);
    if (isSame) return holder;
    if (state === "done") return fill(holder, show(answer, () => follow()));
    if (state === "running") return fill(holder, waiting(total ? `Compared ${done} of ${total} videos…` : "Comparing…"));
    const start = h("button.primary", { onclick: () => follow("POST") }, video ? "Look for it elsewhere" : "Compare all videos");
    const advice = reason ? problem(new Error(reason)) : hint("This reads the footage again. You can go on searching meanwhile.");
    return fill(holder, !video && h("h2", {}, "Duplicates and shared footage"), h("div.bar", {}, start, advice));
  }
  const first = await ask("GET");
  return display(atOnce && first.state === "waiting" ? await ask("POST") : first);
}

const OPPOSITES = { query: "video", query_id: "id", query_file: "file", query_kind: "kind", query_start: "start", query_end: "end" };

export function flipped(row) {
  const swapped = Object.entries(OPPOSITES).flatMap(([ours, theirs]) => [[ours, row[theirs]], [theirs, row[ours]]]);
  return { ...row, ...Object.fromEntries(swapped), flipped: !row.flipped };
}

// The rows of each pair of files, with the video `first` on the left, or else its `file`.
export function pairs(rows, first, file) {
  const isRight = (row) => row.id === first && (row.query_id !== first || row.file === file);
  const turned = rows.map((row) => (isRight(row) ? flipped(row) : row));
  turned.sort((a, b) => a.query_start - b.query_start);
  return [...Map.groupBy(turned, (row) => `${row.query_file} ${row.file}`).values()];
}

export const comparePage = (row) => address("/compare", { a: row.query_id, b: row.id, left: row.query_file, right: row.file });

export const dismiss = (row, marked) =>
  api(`not-copies/${row.query_id}/${row.id}`, { method: marked ? "PUT" : "DELETE", query: { file: row.query_file, other_file: row.file } });

export function dismissButton(row, changed) {
  async function toggle() {
    button.ariaPressed = (await dismiss(row, button.ariaPressed !== "true")).not_a_copy;
    changed?.();
  }
  const title = "Remembered for this pair, also by the command line. Press again to take it back.";
  const button = h("button.dismiss", { onclick: toggle, "aria-pressed": row.not_a_copy, title }, "Not a copy");
  return button;
}

// `more` counts the pairs that duplicates of these two files make.
export function pairCard(rows, { changed, more } = {}) {
  const [first] = rows;
  const side = ({ id, kind, video, start, end }) =>
    h("div", {},
      h("div.picture", {}, thumbnail({ id, kind, start, end }), h("span.time", {}, kind === "still" ? "Photo" : span(start, end))),
      h("span.name", { title: video }, fileName(video)),
      h("span.folder", { title: video }, h("bdi", {}, folderOf(video))));
  const seconds = rows.reduce((sum, row) => sum + row.end - row.start, 0);
  const facts = [
    seconds >= 0.1 && `${seconds.toFixed(1)} s in ${count(rows.length, "span")}`,
    ...new Set(rows.map(evidenceOf)),
    ...new Set(rows.flatMap((row) => row.edits)),
    more > 0 && `${count(more, "more pair")} among their duplicates`,
  ];
  return h("article.pair", {},
    h("a.sides", { href: comparePage(first) }, side(flipped(first)), side(first)),
    h("div.bar", {}, h("span.hint", {}, facts.filter(Boolean).join(" · ")), dismissButton(first, changed)));
}
