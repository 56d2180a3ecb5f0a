// The filter bar, and moving between the grid, a photo and the trips.
import { go, onShow, query, searchWith, view } from "./view.js";

const TYPING_PAUSE_MS = 250;
const FILTERS = ["q", "status", "within", "album", "camera", "from", "to", "area", "whose"];
const form = document.getElementById("filters");
const moreFilters = document.getElementById("more-filters");
let gallery = { path: "/photos/", hash: "", search: null };
let typing;

export const inGallery = () => ["map", "photos"].includes(view.state.layout);
const blank = (keys) => Object.fromEntries(keys.map((key) => [key, ""]));

/** Filtering leaves a photo for the grid, where the result shows. */
export function filter(changes, options) {
  const path = view.state.layout === "photo" ? gallery.path : location.pathname;
  return go(path + searchWith(changes), options);
}

export const clearFilters = () => filter(blank(FILTERS));
export const backToGallery = () => go(gallery.path + searchWith() + (gallery.search === location.search ? gallery.hash : ""));

export function openPhoto(id) {
  if (inGallery()) Object.assign(gallery, { hash: location.hash, search: location.search });
  return go(`/photos/${id}/${searchWith()}`);
}

function showValue(field, value) {
  // An address can hold a value that the list lacks: a rare album, or several statuses.
  if (field.options && ![...field.options].some((option) => option.value === value)) {
    const statuses = value.split(",").map((part) => field.querySelector(`[data-label][value="${CSS.escape(part)}"]`)?.dataset.label);
    field.add(new Option(statuses.every(Boolean) ? statuses.join(" or ") : value, value));
  }
  if (field !== document.activeElement || field.options) field.value = value;
  field.classList.toggle("set", Boolean(value));
  if (value) field.hidden = false;
}

onShow(({ state, before, arrived }) => {
  // The lists of albums and cameras come with the page.
  if (before?.empty && !state.empty) location.reload();
  const values = query();
  if (inGallery()) gallery.path = location.pathname;
  document.title = `${state.title} · GeoPlace`;
  const panes = document.getElementById("panes");
  const detail = document.getElementById("detail");
  panes.dataset.layout = state.layout;
  document.getElementById("gallery").hidden = !inGallery();
  detail.hidden = inGallery();
  if (arrived) detail.scrollTop = 0;

  for (const field of form.elements) if (field.name) showValue(field, values.get(field.name) ?? "");
  for (const option of form.elements.status.querySelectorAll("[data-label]")) {
    option.textContent = `${option.dataset.label} (${state.counts[option.value].toLocaleString("en")})`;
    option.hidden = !state.counts[option.value] && !option.selected;
  }
  for (const chip of form.querySelectorAll("[data-clear]")) chip.hidden = !chip.dataset.clear.split(" ").some((key) => values.has(key));
  const filtered = FILTERS.some((key) => values.has(key));
  document.getElementById("clear-filters").hidden = !filtered;
  moreFilters.classList.toggle("set", filtered);

  const section = `/${state.layout === "photo" ? "photos" : state.layout}/`;
  for (const link of document.querySelectorAll(".topbar nav a")) link.ariaCurrent = link.pathname === section ? "page" : "false";
  for (const link of document.querySelectorAll("a[data-filtered]")) link.search = searchWith();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  form.elements.q.blur();
});
form.elements.q.addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(() => filter({ q: target.value.trim() }, { replace: query().has("q") }), TYPING_PAUSE_MS);
});
moreFilters.addEventListener("click", () => (moreFilters.ariaExpanded = moreFilters.ariaExpanded !== "true"));

// A list that keeps the focus would swallow the shortcuts. Someone stepping through it by keyboard needs it kept.
let byPointer = false;
for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, () => (byPointer = type === "pointerdown"));

document.addEventListener("change", ({ target }) => {
  if (byPointer && target.matches("#filters select, #sort")) target.blur();
  if (target.id === "sort") filter({ sort: target.value === "newest" ? "" : target.value });
  // A year that is still being typed reads as 0002, then 0020.
  else if (target.form === form && target.name !== "q" && !(target.type === "date" && target.value.startsWith("0"))) {
    filter({ [target.name]: target.value });
  }
});

document.addEventListener("click", (event) => {
  const control = event.target.closest("a, [data-filter], [data-clear]");
  if (!control || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const { filter: narrowed, browse, clear } = control.dataset;
  const photo = control.origin === location.origin && control.pathname.match(/^\/photos\/(\d+)\/$/);
  if (narrowed) filter(Object.fromEntries(new URLSearchParams(narrowed)));
  else if (clear) filter(blank(clear.split(" ")));
  else if (browse) go(`${gallery.path}?${browse}`);
  else if (control.matches(".skip")) return;
  else if (photo) openPhoto(photo[1]);
  else if (["/map/", "/photos/", "/trips/"].includes(control.pathname)) go(control.pathname + (control.search || searchWith()));
  else return;
  event.preventDefault();
});
