import { address, api } from "../api.js";
import { thumbnail } from "../cards.js";
import { blank, count, fileName, fill, h, hint, problem, span, waiting } from "../dom.js";

const POLL_MILLISECONDS = 700;

// Shows a comparison's progress, and then what `show` makes of its rows.
export async function comparison({ video, atOnce, signal }, show) {
  const holder = h("div");
  const ask = (method) => api("copies", { method, query: { video }, signal });
  const follow = (method) => ask(method).then(display, (error) => fill(holder, problem(error)));
  async function display({ state, rows, done, total, reason }) {
    if (state === "done") return fill(holder, await show(rows));
    if (state === "running") {
      setTimeout(follow, POLL_MILLISECONDS);
      return fill(holder, waiting(total ? `Compared ${done} of ${total} videos…` : "Comparing…"));
    }
    const start = h("button.primary", { onclick: () => follow("POST") }, video ? "Look for it elsewhere" : "Compare all videos");
    const advice = reason ? problem(new Error(reason)) : hint("This reads the footage again. You can go on searching meanwhile.");
    return fill(holder, video ? [advice, start] : blank("Find footage that your videos share", advice, start));
  }
  const first = await ask("GET");
  return display(atOnce && first.state === "waiting" ? await ask("POST") : first);
}

const flipped = (row) => ({
  ...row,
  query: row.video, query_id: row.id, query_start: row.start, query_end: row.end,
  video: row.query, id: row.query_id, start: row.query_start, end: row.query_end,
});

// The rows of each pair of files, with the video `first` on the left.
export function pairs(rows, first) {
  const turned = rows.map((row) => (row.id === first && row.query_id !== first ? flipped(row) : row));
  turned.sort((a, b) => a.query_start - b.query_start);
  return [...Map.groupBy(turned, (row) => `${row.query}\0${row.video}`).values()];
}

export function dismissButton({ query_id, id, not_a_copy }) {
  async function toggle() {
    const method = button.ariaPressed === "true" ? "DELETE" : "PUT";
    button.ariaPressed = (await api(`not-copies/${query_id}/${id}`, { method })).not_a_copy;
  }
  const title = "Remembered, also by the command line. Press again to take it back.";
  const button = h("button.dismiss", { onclick: toggle, "aria-pressed": not_a_copy, title }, "Not a copy");
  return button;
}

export function pairCard(rows) {
  const [first] = rows;
  const side = ({ id, video, start, end }) =>
    h("div", {}, h("div.picture", {}, thumbnail({ id, start, end }), h("span.time", {}, span(start, end))),
      h("span.name", { title: video }, fileName(video)));
  const href = address("/compare", { a: first.query_id, b: first.id });
  const evidence = [...new Set(rows.flatMap((row) => row.evidence.split("+")))].join(" and ");
  const seconds = rows.reduce((sum, row) => sum + row.end - row.start, 0);
  return h("article.pair", {},
    h("a.sides", { href }, side(flipped(first)), side(first)),
    h("div.bar", {}, h("span.hint", {}, `${seconds.toFixed(1)} s in ${count(rows.length, "span")} · ${evidence}`), dismissButton(first)));
}

export const copies = (parameters, signal) =>
  comparison({ signal }, (rows) => {
    const [kept, dismissed] = [false, true].map((marked) => pairs(rows.filter((row) => row.not_a_copy === marked)));
    const grid = (found) => h("div.pairs", {}, found.map(pairCard));
    return [
      kept.length
        ? [h("div.bar", {}, h("h1.summary", {}, `Shared footage: ${count(kept.length, "pair")}`)), grid(kept)]
        : blank("No copies", hint("No two videos in the library share footage.")),
      dismissed.length > 0 && h("details", {}, h("summary", {}, `${dismissed.length} marked “not a copy”`), grid(dismissed)),
    ];
  });
