// The address holds all that a view shows, so that it can be bookmarked, shared and gone back to.
import { address } from "./api.js";

export const parameters = () => new URLSearchParams(location.search);

export function go(url, { keepPlace = false } = {}) {
  history.replaceState({ scroll: scrollY }, "");
  history.pushState({ scroll: keepPlace ? scrollY : 0 }, "", url);
  dispatchEvent(new Event("popstate"));
}

export function changed(changes, path = location.pathname) {
  const now = path === location.pathname ? parameters() : new URLSearchParams();
  const kept = Object.fromEntries([...now.keys()].map((key) => [key, now.getAll(key)]));
  return address(path, { ...kept, ...changes });
}

export const change = (changes, options) => go(changed(changes), options);
export const without = (key, value) => parameters().getAll(key).filter((each) => each !== value);
export const videoPage = (id, time) => address("/video", { id, t: time || null });
