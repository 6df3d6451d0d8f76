// Two videos side by side. The left one leads, and the right follows through what they share.
import { api, ofVideo } from "../api.js";
import { blank, clock, fileName, fineSpan, h, hint, percent, span } from "../dom.js";
import { videoPage } from "../location.js";
import { player } from "../player.js";
import { comparison, dismissButton, pairs } from "./copies.js";

// A small lag is made up by a change of speed, which shows less than a jump.
const JUMP_SECONDS = 0.5;
const PAUSED_TOLERANCE_SECONDS = 0.01;

const speedOf = (row) => (row.end - row.start) / (row.query_end - row.query_start) || 1;

function keepInStep(left, right, rows, signal) {
  const [leader, follower] = [left.video, right.video];
  function step() {
    const time = leader.currentTime;
    const row = rows.find((each) => each.query_start <= time && time <= each.query_end);
    right.element.classList.toggle("apart", !row);
    const moving = row && !leader.paused && leader.readyState > 2;
    if (!moving) follower.pause();
    if (!row || follower.seeking) return;
    const lag = row.start + (time - row.query_start) * speedOf(row) - follower.currentTime;
    if (Math.abs(lag) > (moving ? JUMP_SECONDS : PAUSED_TOLERANCE_SECONDS)) follower.currentTime += lag;
    else follower.playbackRate = Math.min(Math.max(leader.playbackRate * speedOf(row) * (1 + lag), 0.1), 16);
    if (moving && follower.paused && !follower.ended) follower.play().catch(() => {});
  }
  for (const type of ["timeupdate", "play", "pause", "seeking", "waiting", "playing"]) {
    leader.addEventListener(type, step, { signal });
  }
}

function side(video, playing, stretches, seek) {
  const head = h("span.head");
  playing.video.addEventListener("timeupdate", () => (head.style.left = percent(playing.video.currentTime, video.duration)));
  const blocks = stretches.map(([start, end], n) => {
    const style = { left: percent(start, video.duration), width: percent(end - start, video.duration) };
    // A click lands where it points; the keyboard, at the start.
    const onclick = (event) => seek(n, event.detail ? event.offsetX / event.target.offsetWidth : 0);
    return h("button", { style, onclick, "aria-label": `Span ${n + 1}, ${span(start, end)}` }, String(n + 1));
  });
  return h("section", {},
    h("h2.name", { title: video.video }, h("a", { href: videoPage(video.id) }, fileName(video.video))),
    playing.element,
    h("div.timeline", {}, blocks, head),
    h("p.hint", {}, `${clock(video.duration)} · ${video.width}×${video.height} · ${video.video}`));
}

export async function compare(parameters, signal) {
  const [a, b] = await Promise.all(["a", "b"].map((key) => api(ofVideo(parameters.get(key)), { signal })));
  return comparison({ video: a.id, atOnce: true, signal }, (found) => {
    const rows = pairs(found, a.id).find(([row]) => row.id === b.id);
    if (!rows) return blank("Nothing shared", hint("These two videos have no footage in common."));
    const left = player(a.id, rows[0].query_start, signal);
    const right = player(b.id, rows[0].start, signal, { controls: false, muted: true });
    const seek = (n, share) => left.seek(rows[n].query_start + share * (rows[n].query_end - rows[n].query_start));
    keepInStep(left, right, rows, signal);
    const line = (row, n) =>
      h("tr", {},
        h("td", {}, h("button", { onclick: () => seek(n, 0) }, `Span ${n + 1}`)),
        [fineSpan(row.query_start, row.query_end), fineSpan(row.start, row.end), row.evidence, row.score.toFixed(2)]
          .map((cell) => h("td", {}, cell)));
    const toggle = () => (left.video.paused ? left.video.play() : left.video.pause());
    return [
      h("div.sides.compared", {},
        side(a, left, rows.map((row) => [row.query_start, row.query_end]), seek),
        side(b, right, rows.map((row) => [row.start, row.end]), seek)),
      h("div.bar", {}, h("button.primary", { onclick: toggle }, "Play or pause both"), dismissButton(rows[0])),
      h("table", {},
        h("thead", {}, h("tr", {}, ["Shared", "Left", "Right", "Evidence", "Score"].map((title) => h("th", {}, title)))),
        h("tbody", {}, rows.map(line))),
    ];
  });
}
