import { address, api, request } from "../api.js";
import { card, keyButton } from "../cards.js";
import { blank, count, h, hint } from "../dom.js";
import { download, exportButton, keyOf } from "../selection.js";

const VERDICTS = [["positive", "Right", "y"], ["negative", "Wrong", "n"], ["skip", "Unsure", "u"]];
const FILES = ["labels", "judgments", "topics"];

const byHit = (marks) => new Map(marks.map((mark) => [keyOf(mark), mark.verdict]));
export const verdictsFor = async (name, signal) => byHit(await api("judgments", { query: { name }, signal }));

export function judgeButtons(name, hit, verdicts) {
  const { id, start, end } = hit;
  async function judge(pressed) {
    const verdict = verdicts.get(keyOf(hit)) === pressed ? null : pressed;
    await api("judgments", { method: "PUT", json: { name, id, start, end, verdict } });
    verdicts.set(keyOf(hit), verdict);
    buttons.forEach((button, n) => (button.ariaPressed = VERDICTS[n][0] === verdict));
  }
  const buttons = VERDICTS.map(([verdict, label, key]) =>
    keyButton(label, key, `Save as ${verdict}`, () => judge(verdict), verdicts.get(keyOf(hit)) === verdict));
  return buttons;
}

function topic([name, marks]) {
  const verdicts = byHit(marks);
  const right = marks.filter((mark) => mark.verdict === "positive");
  return h("section", {},
    h("div.bar", {},
      h("h2", {}, name),
      h("span.hint", {}, `${right.length} right of ${marks.length}`),
      h("a.button", { href: address("/", { q: name, judge: name }) }, "Judge more"),
      exportButton("Export the right ones", right)),
    h("div.grid", {}, marks.map((mark) => card(mark, { buttons: judgeButtons(name, mark, verdicts) }))));
}

export async function judged(parameters, signal) {
  const marks = await api("judgments", { signal });
  if (!marks.length) return blank("Nothing is judged yet", hint("Search, press Judge, and mark hits right or wrong."));
  const save = async (kind) => download(await request(`judgments/${kind}`));
  return [
    h("div.bar", {},
      h("h1.summary", {}, count(marks.length, "mark")),
      h("div.filters", {}, FILES.map((kind) =>
        h("button", { onclick: () => save(kind) }, `Save ${kind}`)))),
    hint("Labels are for `shotdex tags --labels`; judgments and topics are for experiments."),
    [...Map.groupBy(marks, (mark) => mark.name)].map(topic),
  ];
}
