import { api } from "./api.js";
import { blank, fill, problem, toast } from "./dom.js";
import { acceptExamples } from "./examples.js";
import { listenForKeys } from "./keys.js";
import { changed, go, parameters } from "./location.js";
import { showTray } from "./selection.js";
import { library, readLibrary } from "./state.js";
import { compare } from "./views/compare.js";
import { copies } from "./views/copies.js";
import { judged } from "./views/judged.js";
import { search } from "./views/search.js";
import { status } from "./views/status.js";
import { trace } from "./views/trace.js";
import { video } from "./views/video.js";

const VIEWS = {
  "/": search, "/video": video, "/copies": copies, "/trace": trace, "/compare": compare,
  "/judged": judged, "/status": status,
};
const WATCH_MILLISECONDS = 2500;
const main = document.querySelector("main");
const form = document.querySelector("header form");
let showing = new AbortController();

async function show() {
  showing.abort();
  const { signal } = (showing = new AbortController());
  document.title = "shotdex";
  main.setAttribute("aria-busy", true);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  }
  let content;
  try {
    if (!library.version) await readLibrary();
    content = await VIEWS[location.pathname](parameters(), signal);
  } catch (error) {
    content = blank(library.version ? "That did not work" : "Nothing to show yet", problem(error));
  }
  if (signal.aborted) return;
  const place = () => [...main.querySelectorAll(".card .picture")];
  const focused = place().findIndex((each) => each.parentNode.contains(document.activeElement));
  fill(main, content).removeAttribute("aria-busy");
  place()[focused]?.focus({ preventScroll: true });
  scrollTo(0, history.state?.scroll ?? 0);
}

function arrive() {
  document.querySelector("dialog")?.close();
  form.q.value = parameters().get("q") ?? "";
  show();
}

// Results and players are not swept away under the user; lists of what is there are.
async function watch() {
  const now = !document.hidden && (await api("version").catch(() => null));
  if (now && now.version !== library.version && (await readLibrary().catch(() => null))) {
    history.replaceState({ scroll: scrollY }, "");
    if (main.querySelector(".blank, .live")) show();
  }
  setTimeout(watch, WATCH_MILLISECONDS);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  go(changed({ q: form.q.value.trim(), right: null, wrong: null, top: null, judge: null }, "/"));
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const plain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.defaultPrevented);
  if (link && plain && link.pathname in VIEWS) {
    event.preventDefault();
    go(link.href, { keepPlace: link.matches(".more") });
  }
});
addEventListener("popstate", arrive);
addEventListener("unhandledrejection", ({ reason }) => reason.name !== "AbortError" && toast(reason.message));
history.scrollRestoration = "manual";
acceptExamples(form);
listenForKeys(form.q);
showTray();
arrive();
setTimeout(watch, WATCH_MILLISECONDS);
