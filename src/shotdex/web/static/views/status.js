import { address, api } from "../api.js";
import { clock, count, h, hint } from "../dom.js";
import { changed, videoPage } from "../location.js";
import { library } from "../state.js";

const PAGE = 200;
const FACTS = ["Size", "Frames/s", "Recorded", "Camera"];
const PARTS = {
  shots: ["Shots and thumbnails", "shots"],
  pictures: ["Search by picture, and tags", "pictures"],
  camerawork: ["Camera movement and framing", "pictures"],
  text: ["Search by words said or written", "subtitles,speech,screen-text"],
  fingerprints: ["Copies", "fingerprints"],
};

const part = ([name, [label, only]]) =>
  h("li", {}, h("strong", {}, label),
    library.parts.includes(name) ? h("p.state.indexed", {}, "Ready") : hint(`Not built: \`shotdex index --only ${only}\``));

const row = ({ video, id, state, duration, reason, width, height, fps, date, camera }) =>
  h("tr", {},
    h("td.path", {}, id ? h("a", { href: videoPage(id) }, video) : video, reason && h("p.hint", {}, reason)),
    h("td", {}, h(`span.state.${state}`, {}, state)),
    h("td", {}, duration > 0 && clock(duration)),
    [width && `${width}×${height}`, fps, date?.slice(0, 10), camera].map((fact) => h("td.fact", {}, fact && String(fact))));

// Missing files come drive by drive, each under a heading.
function withDrives(rows) {
  const heading = ({ drive, since }) => drive && `Drive ${drive}, away since ${since}`;
  return rows.flatMap((file, number) => [
    file.drive && heading(file) !== heading(rows[number - 1] ?? {})
      && h("tr", {}, h("th.path", { colSpan: 3 + FACTS.length, scope: "rowgroup" }, heading(file))),
    row(file),
  ]);
}

export async function status(parameters, signal) {
  const [state, limit] = [parameters.get("state"), Number(parameters.get("top")) || PAGE];
  const { counts, total, rows } = await api("status", { query: { state, limit }, signal });
  const choice = (name, label) =>
    h("a.chip", { href: address("/status", { state: name }), "aria-current": name === state }, label);
  return h("div.live", {},
    h("h1.summary", {}, `Library in ${library.folder}`),
    h("ul.parts", {}, Object.entries(PARTS).map(part)),
    h("div.bar", {},
      choice(null, count(Object.values(counts).reduce((a, b) => a + b, 0), "file")),
      Object.entries(counts).map(([name, number]) => choice(name, `${number} ${name}`))),
    h("table", {},
      h("thead", {}, h("tr", {}, ["File", "State", "Length"].map((title) => h("th", {}, title)),
        FACTS.map((title) => h("th.fact", {}, title)))),
      h("tbody", {}, withDrives(rows))),
    total > limit && h("a.button.more", { href: changed({ top: limit + PAGE }) }, "Show more"));
}
