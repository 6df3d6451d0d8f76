import { api, withNotes } from "../api.js";
import { card, keyButton, likeThis, markOf, wholeVideo } from "../cards.js";
import { blank, count, h, hint, notice, problem } from "../dom.js";
import { chip, filterChips, filtersButton } from "../filters.js";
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

function toolbar(parameters, summary, ...buttons) {
  const [right, wrong] = ["right", "wrong"].map((key) => parameters.getAll(key).length);
  return h("div.bar", {},
    h("h1.summary", {}, summary),
    parameters.has("example") && chip(`Like ${parameters.get("name") ?? "the example"}`, { example: null, name: null }),
    right > 0 && chip(`Like ${count(right, "hit")}`, { right: null }),
    wrong > 0 && chip(`Unlike ${count(wrong, "hit")}`, { wrong: null }),
    ["folder", "tag", "subject"].map((key) => parameters.getAll(key).map((value) =>
      chip(`${key}: ${value.split("/").at(-1)}`, { [key]: without(key, value) }))),
    filterChips(),
    h("div.filters", {},
      filter("folder", "Folder", library.folders, parameters),
      filter("tag", "Tag", library.parts.includes("pictures") ? library.tags : [], parameters),
      filter("subject", "Subject", library.subjects, parameters),
      filtersButton(), buttons));
}

function feedbackButtons(hit, parameters) {
  const own = markOf(hit);
  const button = (label, key, title, side, other) => {
    const pressed = parameters.getAll(side).includes(own);
    const marked = [...without(side, own), ...(pressed ? [] : [own])];
    const mark = () => change({ [side]: marked, [other]: without(other, own) }, { keepPlace: true });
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

// Filters alone give shots with no confidence, which all fit.
function sorted(hits, top) {
  const isListing = hits.every((hit) => hit.confidence == null);
  const { good = [], rest = [] } = Object.groupBy(hits, (hit) => ((hit.confidence ?? 1) >= library.likely ? "good" : "rest"));
  const counted = count(good.length, isListing ? "shot" : "likely hit");
  let summary = good.length < top ? counted : `At least ${counted}`;
  if (!good.length) summary = rest.length ? "Nothing likely was found" : "No hits";
  return { good, rest, summary, exportLabel: rest.length ? "Export likely" : "Export all" };
}

export async function search(parameters, signal) {
  const pick = (...keys) => Object.fromEntries(keys.map((key) => [key, parameters.getAll(key)]));
  const top = Number(parameters.get("top")) || PAGE;
  if (!["q", "example", "right", "tag", "where"].some((key) => parameters.get(key))) {
    return browse(parameters, pick("folder", "subject"), top, signal);
  }
  const words = parameters.get("q") || parameters.get("tag");
  if (words) document.title = `${words} · shotdex`;
  const query = { ...pick("q", "example", "right", "wrong", "folder", "tag", "subject", "where"), top };
  const name = parameters.get("judge");
  let hits, notes, verdicts;
  try {
    [[hits, notes], verdicts] = await Promise.all([withNotes("search", { query, signal }), name && verdictsFor(name, signal)]);
  } catch (error) {
    return [toolbar(parameters, "No hits"), blank("That did not work", problem(error))];
  }
  const buttons = (hit) => [name ? judgeButtons(name, hit, verdicts) : feedbackButtons(hit, parameters), likeThis(hit)];
  const toggleJudging = () => change({ judge: name ? null : words || "unnamed" }, { keepPlace: true });
  const grid = (some) => h("div.grid", {}, some.map((hit) => card(hit, { buttons: buttons(hit) })));
  const { good, rest, summary, exportLabel } = sorted(hits, top);
  return [
    toolbar(parameters, summary,
      hits.length > 0 && h("button", { "aria-pressed": Boolean(name), onclick: toggleJudging }, "Judge"),
      exportButton(exportLabel, good)),
    lagging(),
    notes.map(notice),
    name && judgingBar(name),
    good.length > 0 && grid(good),
    rest.length > 0 && h("section.unlikely", {},
      h("h2", {}, good.length ? "Less likely" : "The nearest, which are probably not what you asked for"), grid(rest)),
    !hits.length && blank("Nothing found", hint("Try other words, leave out the quotation marks, or remove a filter.")),
    hits.length >= top && top + PAGE <= MOST_HITS && more(top),
    hits.length > 0 && h("footer", {}, hint(KEYS)),
  ];
}
