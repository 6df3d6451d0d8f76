// The filters that the address holds as `where`: their chips, and the form that sets them.
import { closeButton, h, hint, modal } from "./dom.js";
import { change, changed, parameters, without } from "./location.js";
import { library } from "./state.js";

const MOST_CAMERAS = 6;

export const written = (name, value, sign = "") => `${sign}${name}:${/\s/.test(value) ? `"${value}"` : value}`;
export const chip = (label, changes) =>
  h("a.chip.removable", { href: changed(changes), title: "Remove" }, h("span", {}, label));
export const filterChips = () =>
  parameters().getAll("where").map((each) => chip(each, { where: without("where", each), top: null }));

function field(name, { meaning, examples }, current) {
  const unquoted = (text) => text.replaceAll('"', "").trim();
  const own = current.find((each) => each.replace(/^-/, "").startsWith(`${name}:`));
  const input = h("input", { id: `filter-${name}`, value: own && unquoted(own.slice(own.indexOf(":") + 1)), autocomplete: "off" });
  const sign = h("select", { "aria-label": `Keep or leave out by ${name}` },
    h("option", { value: "" }, "is"), h("option", { value: "-", selected: own?.startsWith("-") }, "is not"));
  const offered = name === "camera" && library.cameras.length ? library.cameras.slice(0, MOST_CAMERAS) : examples.map(unquoted);
  const offer = (value) =>
    h("button.chip", { type: "button", onclick: () => (input.value = input.value === value ? "" : value) }, h("span", {}, value));
  return {
    own,
    read: () => unquoted(input.value) && written(name, unquoted(input.value), sign.value),
    element: h("div.field", {},
      h("label", { for: input.id }, h("strong", {}, name), " ", h("span.hint", {}, meaning)),
      sign, input, h("div.offers", {}, offered.map(offer))),
  };
}

function offerFilters() {
  const current = parameters().getAll("where");
  const fields = Object.entries(library.filters).map(([name, about]) => field(name, about, current));
  const others = current.filter((each) => !fields.some(({ own }) => own === each));
  const onsubmit = (event) => {
    event.preventDefault();
    change({ where: [...others, ...fields.map(({ read }) => read())], top: null });
  };
  const form = h("form.fields", { onsubmit },
    h("div.bar", {}, h("h2", {}, "Filters"), h("button.primary", {}, "Apply"), closeButton()),
    hint("They can also be typed among the words, as in `movement:pan` or `-duration:<10`."),
    fields.map(({ element }) => element));
  modal("Filters", form).classList.add("roomy");
}

export const filtersButton = () => h("button", { onclick: offerFilters }, "Filters");
