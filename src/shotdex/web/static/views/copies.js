// Where a clip is dropped to be traced, and what the library holds twice.
import { thumbnail } from "../cards.js";
import { bytes, clock, count, fileName, folderOf, h, hint } from "../dom.js";
import { videoPage } from "../location.js";
import { comparePage, comparison, dismiss, flipped, pairCard, pairs } from "./pairs.js";
import { dropZone } from "./trace.js";

const SHOWN_AT_FIRST = 60;

// A library may have thousands of groups, and a group thousands of pairs.
function inParts(kind, items, render) {
  const list = h(`div.${kind}`);
  const more = h("button.more", { onclick: extend }, "Show more");
  function extend() {
    list.append(...items.slice(list.children.length, list.children.length + SHOWN_AT_FIRST).map((item) => render(item)));
    more.hidden = list.children.length === items.length;
  }
  extend();
  return [list, more];
}

// It is filled when it is opened, and `opened` remembers that when the list is drawn again.
function folded(key, opened, title, content) {
  const details = h("details", { open: opened.has(key) }, h("summary", {}, title), opened.has(key) && content());
  details.addEventListener("toggle", () => {
    opened[details.open ? "add" : "delete"](key);
    if (details.open && details.children.length === 1) details.append(...content());
  });
  return details;
}

function fileLine(file, best, within, changed) {
  const own = within.flatMap(([row]) => (row.file === file.file ? [row] : row.query_file === file.file ? [flipped(row)] : []));
  const nearest = own.find((row) => row.query_file === best.file) ?? own[0];
  async function leave() {
    for (const row of own) await dismiss(row, true);
    changed();
  }
  const title = "Marks each of its pairs in this group as not a copy. The file stays where it is.";
  const facts = [bytes(file.bytes), file.width > 0 && `${file.width}×${file.height}`, file.codec];
  return h("li", {},
    h("div.file", {},
      h("a.path", { href: videoPage(file.id) }, fileName(file.video)),
      file.best && h("span.best", { title: "Within reach and not cropped or inset; then the most pixels, sound, colour, and the most bytes" }, "Best"),
      file.missing && h("span.state.missing", {}, "missing"),
      file.symbolic && h("span.state", {}, "a symbolic link"),
      file.linked && h("span.state", {}, "the same file on disk as one above"),
      h("p.hint", {}, folderOf(file.video))),
    h("div.facts", {}, facts.map((fact) => h("span", {}, fact))),
    h("div.actions", {}, !file.best && [
      h("a.button", { href: comparePage(nearest) }, "Compare"),
      h("button", { onclick: leave, title }, "Not a duplicate"),
    ]));
}

function groupCard({ files, spare_bytes }, within, opened, changed) {
  const [best] = files;
  const others = files.length > 2 ? `the other ${files.length - 1} take` : "the other takes";
  return h("article.group", {},
    h("div.picture", {}, thumbnail({ ...best, start: 0, end: best.duration }), h("span.time", {}, best.kind === "still" ? "Photo" : clock(best.duration))),
    h("div", {},
      h("h3", {}, `${files.length} files; ${others} ${bytes(spare_bytes)}`),
      h("ul", {}, files.map((file) => fileLine(file, best, within, changed))),
      files.length > 2 && folded(best.file, opened, count(within.length, "pair"), () => inParts("pairs", within, (rows) => pairCard(rows, { changed })))));
}

// Duplicates share the same footage with the same others, so their best files stand for them.
function foldedByGroup(found, groups) {
  const bestOf = new Map(groups.flatMap(({ files }) => files.map(({ file }) => [file, files[0].file])));
  const standing = (file) => bestOf.get(file) ?? file;
  const spares = ([row]) => [row.query_file, row.file].filter((file) => standing(file) !== file).length;
  const alike = Map.groupBy(found, ([row]) => [row.query_file, row.file].map(standing).sort().join());
  return [...alike.values()].map((each) => each.sort((a, b) => spares(a) - spares(b)));
}

function findings({ rows, groups }, opened, changed) {
  const [kept, dismissed] = [false, true].map((marked) => pairs(rows.filter((row) => row.not_a_copy === marked)));
  const byGroup = Map.groupBy(kept, ([row]) => row.group);
  const partial = foldedByGroup(byGroup.get(null) ?? [], groups);
  const isHeard = ([first]) => first.every((row) => row.evidence === "sound");
  const pairSection = (title, found) =>
    found.length > 0 && h("section", {},
      h("h2", {}, `${title}: ${count(found.length, "pair")}`),
      inParts("pairs", found, (alike) => pairCard(alike[0], { changed, more: alike.length - 1 })));
  const spare = groups.reduce((sum, group) => sum + group.spare_bytes, 0);
  return [
    h("section", {},
      h("h2", {}, groups.length ? `Duplicates: ${count(groups.length, "group")}` : "No duplicates"),
      hint(groups.length
        ? `Keeping only the best file of each would free ${bytes(spare)}. shotdex deletes nothing.`
        : "No two files in the library match from end to end."),
      inParts("groups", groups, (group) => groupCard(group, byGroup.get(group.group), opened, changed))),
    pairSection("Shared footage", partial.filter((alike) => !isHeard(alike))),
    pairSection("Shared sound alone", partial.filter(isHeard)),
    dismissed.length > 0 &&
      folded("dismissed", opened, `${dismissed.length} marked “not a copy”`, () => inParts("pairs", dismissed, (each) => pairCard(each, { changed }))),
  ];
}

export async function copies(parameters, signal) {
  const opened = new Set();
  return h("div.live", {}, dropZone(), await comparison({ signal }, (found, again) => findings(found, opened, again)));
}
