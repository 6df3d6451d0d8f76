import { api } from "../api.js";
import { card, keyButton, likeThis, wholeVideo } from "../cards.js";
import { blank, count, h, hint, problem } from "../dom.js";
import { change, changed, go, videoPage, without } from "../location.js";
import { exportButton } from "../selection.js";
import { library } from "../state.js";
import { judgeButtons, verdictsFor } from "./judged.js";

const PAGE = 48;
const MOST_HITS = 1000;
const KEYS = "Keys: `/` search, arrows move, `Enter` play, `s` select, `m` similar, `y` right, `n` wrong";

function filter(key, label, choices, parameters) {
  const list = h("datalist", { id: `${key}s` }, choices.map((value) => h("option", { value })));
  const onchange = ({ target }) => {
    const value = target.value.trim();
    if (value) change({ [key]: [...new Set([...parameters.getAll(key), value])] });
  };
  return choices.length > 0 && [h("input", { list: list.id, placeholder: label, "aria-label": label, onchange }), list];
}

const chip = (label, changes) => h("a.chip.removable", { href: changed(changes), title: "Remove" }, h("span", {}, label));

function toolbar(parameters, summary, ...buttons) {
  const [right, wrong] = ["right", "wrong"].map((key) => parameters.getAll(key).length);
  return h("div.bar", {},
    h("h1.summary", {}, summary),
    parameters.has("example") && chip(`Like ${parameters.get("name") ?? "the example"}`, { example: null, name: null }),
    right > 0 && chip(`Like ${count(right, "shot")}`, { right: null }),
    wrong > 0 && chip(`Unlike ${count(wrong, "shot")}`, { wrong: null }),
    ["folder", "tag", "subject"].map((key) => parameters.getAll(key).map((value) =>
      chip(`${key}: ${value.split("/").at(-1)}`, { [key]: without(key, value) }))),
    h("div.filters", {},
      filter("folder", "Folder", library.folders, parameters),
      filter("tag", "Tag", library.parts.includes("pictures") ? library.tags : [], parameters),
      filter("subject", "Subject", library.subjects, parameters),
      buttons));
}

function feedbackButtons(hit, parameters) {
  const button = (label, key, title, side, other) => {
    const pressed = parameters.getAll(side).includes(hit.shot);
    const marked = [...without(side, hit.shot), ...(pressed ? [] : [hit.shot])];
    const mark = () => change({ [side]: marked, [other]: without(other, hit.shot) }, { keepPlace: true });
    return keyButton(label, key, title, mark, pressed);
  };
  return hit.shot && [
    button("Right", "y", "Search again with more like this", "right", "wrong"),
    button("Wrong", "n", "Search again with less like this", "wrong", "right"),
  ];
}

const judgingBar = (name) =>
  h("div.bar.notice", {},
    h("label", {}, "Judging for the topic or concept ",
      h("input", { value: name, onchange: ({ target }) => change({ judge: target.value.trim() }) })),
    h("span.hint", {}, "Marks are saved at once, and do not change the order."),
    h("a", { href: "/judged" }, "All marks"));

const more = (top) => h("a.button.more", { href: changed({ top: top + PAGE }) }, "Show more");
const lagging = () => !library.is_current && hint("Indexing has not finished, so the newest files may be left out.");

async function browse(parameters, filters, top, signal) {
  const { total, rows } = await api("videos", { query: { ...filters, limit: top }, signal });
  const cards = rows.map((video) => card(wholeVideo(video), { play: () => go(videoPage(video.id)) }));
  const advice = library.videos ? "Remove a filter to see more." : "Add some with `shotdex index FOLDER`.";
  return h("div.live", {},
    toolbar(parameters, count(total, "video")), lagging(),
    total ? h("div.grid", {}, cards) : blank("No videos", hint(advice)),
    total > top && more(top));
}

export async function search(parameters, signal) {
  const pick = (...keys) => Object.fromEntries(keys.map((key) => [key, parameters.getAll(key)]));
  const top = Number(parameters.get("top")) || PAGE;
  if (!["q", "example", "right", "tag"].some((key) => parameters.get(key))) {
    return browse(parameters, pick("folder", "subject"), top, signal);
  }
  const words = parameters.get("q") || parameters.get("tag");
  if (words) document.title = `${words} · shotdex`;
  const query = { ...pick("q", "example", "right", "wrong", "folder", "tag", "subject"), top };
  const name = parameters.get("judge");
  let hits, verdicts;
  try {
    [hits, verdicts] = await Promise.all([api("search", { query, signal }), name && verdictsFor(name, signal)]);
  } catch (error) {
    return [toolbar(parameters, "No hits"), blank("That did not work", problem(error))];
  }
  const buttons = (hit) => [name ? judgeButtons(name, hit, verdicts) : feedbackButtons(hit, parameters), likeThis(hit)];
  const toggleJudging = () => change({ judge: name ? null : words || "unnamed" }, { keepPlace: true });
  return [
    toolbar(parameters, count(hits.length, "hit"),
      hits.length > 0 && h("button", { "aria-pressed": Boolean(name), onclick: toggleJudging }, "Judge"),
      exportButton("Export all", hits)),
    lagging(),
    name && judgingBar(name),
    hits.length
      ? h("div.grid", {}, hits.map((hit) => card(hit, { buttons: buttons(hit) })))
      : blank("Nothing found", hint("Try other words, leave out the quotation marks, or remove a filter.")),
    hits.length >= top && top + PAGE <= MOST_HITS && more(top),
    hits.length > 0 && h("footer", {}, hint(KEYS)),
  ];
}
