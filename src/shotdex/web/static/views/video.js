import { address, api, ofVideo } from "../api.js";
import { card, likeThis } from "../cards.js";
import { clock, count, fileName, fill, h, hint, later } from "../dom.js";
import { written } from "../filters.js";
import { player } from "../player.js";
import { exportButton } from "../selection.js";
import { comparison, pairCard, pairs } from "./pairs.js";

// A longer video is looked up only when asked, since that reads all of it.
const COMPARE_AT_ONCE_SECONDS = 300;
const MOST_TAGS = 24;

const section = (title, ...content) => h("section", {}, h("h2", {}, title), content);

// Marks the item that is playing, and keeps it in view within its own list.
function follow(media, list, items) {
  let current;
  media.addEventListener("timeupdate", () => {
    const now = list.children[items.findLastIndex((item) => item.start <= media.currentTime)];
    if (now === current || !list.isConnected) return;
    current?.removeAttribute("aria-current");
    (current = now)?.setAttribute("aria-current", true);
    if (!now || list.matches(":hover")) return;
    list.scrollTo(now.offsetLeft - list.clientWidth / 3, now.offsetTop - list.clientHeight / 3);
  });
  return list;
}

function transcript(passages, media, play) {
  if (!passages) return hint("Not built: `shotdex index --only subtitles,speech,screen-text`");
  const timed = passages.filter((passage) => passage.start !== null);
  const tracks = Map.groupBy(timed, (passage) => `${passage.source} ${passage.track}`.trim());
  if (!tracks.size) return hint("No speech, subtitles or text on screen were found.");
  const holder = h("div.lines");
  const line = ({ start, text }) => h("button", { onclick: () => play(start) }, h("time", {}, clock(start)), h("span", {}, text));
  const show = (name) => fill(holder, follow(media, h("div.transcript", {}, tracks.get(name).map(line)), tracks.get(name)));
  const isSaid = (name) => /^(speech|subtitles)/.test(name);
  const names = [...tracks.keys()].sort((a, b) => isSaid(b) - isSaid(a));
  const choice = h("select", { "aria-label": "Track", onchange: () => show(choice.value) }, names.map((name) => h("option", { value: name }, name)));
  return [names.length > 1 && choice, show(names[0])];
}

function chips(key, names) {
  const chip = (name) => h("a.chip", { href: address("/", { [key]: name }) }, name);
  return names.length ? h("div.bar", {}, names.map(chip)) : hint(`No ${key} is assigned.`);
}

const filterLink = (name, value, label = value) =>
  h("a", { href: address("/", { where: written(name, value) }), title: `More with this ${name}` }, label);
const dotted = (parts) => parts.filter(Boolean).map((part, n) => [n > 0 && " · ", part]);

function camerawork(shot) {
  const links = ["framing", "movement"].flatMap((name) => shot[name].split("+").map((value) => value && filterLink(name, value)));
  return links.some(Boolean) && h("p.camerawork", {}, dotted(links));
}

function commonest(tags) {
  const groups = [...Map.groupBy(tags, (tag) => tag.concept)].sort((a, b) => b[1].length - a[1].length);
  return groups.slice(0, MOST_TAGS).map(([concept]) => concept);
}

function sharedFootage(video, signal) {
  return comparison({ video: video.id, atOnce: video.duration < COMPARE_AT_ONCE_SECONDS, signal }, ({ rows }) => {
    const found = pairs(rows.filter((row) => !row.not_a_copy), video.id);
    return found.length ? h("div.pairs", {}, found.map((each) => pairCard(each))) : hint("No other video shares its footage.");
  });
}

export async function video(parameters, signal) {
  const id = parameters.get("id");
  const shown = await api(ofVideo(id), { signal });
  const part = (name) => api(ofVideo(id, name), { signal });
  document.title = `${fileName(shown.video)} · shotdex`;
  const playing = player(id, Number(parameters.get("t")) || 0, signal);
  const play = (time) => {
    playing.seek(time);
    playing.video.play().catch(() => {});
    history.replaceState(history.state, "", address("/video", { id, t: time }));
  };
  const shots = shown.shots.map((shot) => ({ ...shot, id, video: shown.video, kind: shown.kind }));
  const strip = h("div.strip", {}, shots.map((shot) => card(shot, { play: () => play(shot.start), caption: [camerawork(shot), likeThis(shot)] })));
  const facts = [
    shown.duration > 0 && clock(shown.duration),
    shown.width > 0 && `${shown.width}×${shown.height}`,
    shown.frame_rate > 0 && `${Number(shown.frame_rate.toFixed(3))} frames/s`,
    shown.date ? filterLink("date", shown.date.slice(0, 10), `recorded ${shown.date.replace("T", " ")}`) : `modified ${shown.modified}`,
    shown.camera && filterLink("camera", shown.camera),
    ...shown.paths,
  ];
  return [
    h("div.watching", {},
      h("div", {},
        playing.element,
        h("h1", {}, fileName(shown.video)),
        h("p.hint", {}, dotted(facts)),
        shown.passages?.filter((passage) => passage.start === null).map(({ text }) => h("p.about", {}, text))),
      section("Transcript", transcript(shown.passages, playing.video, play))),
    shots.length > 0 && [
      h("div.bar", {}, h("h2", {}, count(shots.length, "shot")), exportButton("Export shots", shots)),
      follow(playing.video, strip, shots),
      section("Tags", later("Tagging…", part("tags").then((tags) => chips("tag", commonest(tags))))),
    ],
    section("Subjects", later("Reading…", part("subjects").then((rows) => chips("subject", rows.map((row) => row.subject))))),
    section("Shared footage", later("Looking…", sharedFootage(shown, signal))),
  ];
}
