// The hits that were picked, across searches, and their export.
import { notesOf, request } from "./api.js";
import { closeButton, count, fill, h, modal, problem, toast, waiting } from "./dom.js";
import { library } from "./state.js";

const chosen = new Map(JSON.parse(sessionStorage.selection ?? "[]"));
export const keyOf = (hit) => `${hit.id} ${hit.start} ${hit.end}`;
const brief = ({ id, start, end, text }) => ({ id, start, end, label: text ?? "" });

export function selectButton(hit) {
  const key = keyOf(hit);
  const onclick = () => {
    if (!chosen.delete(key)) chosen.set(key, brief(hit));
    showTray();
  };
  const named = { "aria-label": "Select", title: "Select (s)", "aria-keyshortcuts": "s" };
  return h("button.select", { onclick, "data-key": key, "aria-pressed": chosen.has(key), ...named });
}

export function showTray() {
  sessionStorage.selection = JSON.stringify([...chosen]);
  for (const button of document.querySelectorAll(".select")) button.ariaPressed = chosen.has(button.dataset.key);
  const clear = () => {
    chosen.clear();
    showTray();
  };
  fill(
    document.querySelector("#tray"),
    h("span", {}, `${chosen.size} selected`),
    h("button.primary", { onclick: () => offerExport([...chosen.values()]) }, "Export selection"),
    h("button", { onclick: clear }, "Clear"),
  ).hidden = !chosen.size;
}

export const exportButton = (label, hits) =>
  hits.length > 0 && h("button", { onclick: () => offerExport(hits.map(brief)) }, label);

export async function download(response) {
  const name = decodeURIComponent(response.headers.get("Content-Disposition").match(/filename(?:="|\*=utf-8'')([^"]*)/)[1]);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  for (const note of notesOf(response)) toast(note, 20);
}

function offerExport(hits) {
  const pad = h("input", { type: "number", min: 0, step: 0.5, value: 0 });
  const drop = h("input", { type: "checkbox" });
  const progress = h("div");
  async function run(format) {
    fill(progress, waiting("Exporting…"));
    formats.disabled = true;
    try {
      const json = { format, hits, pad: Number(pad.value), drop_frame: drop.checked };
      await download(await request("export", { method: "POST", json }));
      dialog.close();
    } catch (error) {
      fill(progress, problem(error));
      formats.disabled = false;
    }
  }
  const formats = h("fieldset.formats", {}, Object.entries(library.formats).map(([format, summary]) =>
    h("button", { onclick: () => run(format) }, summary)));
  const dialog = modal(
    "Export",
    h("div.bar", {}, h("h2", {}, `Export ${count(hits.length, "hit")}`), closeButton()),
    h("label", {}, pad, " seconds more at both ends"),
    h("label", {}, drop, " Drop-frame for 29.97 and 59.94 files with no time code"),
    formats,
    progress,
  );
}
