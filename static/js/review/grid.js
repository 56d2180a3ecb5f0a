// The photo grid. Only the rows in view are in the page, so its size does not grow with the library.
import { inGallery } from "./navigation.js";
import { selection } from "./selection.js";
import { get } from "./server.js";
import { onShow, searchWith, view } from "./view.js";

const SPARE_ROWS = 3;
const PAGES_KEPT = 12;
const SCROLL_PAUSE_MS = 40;
const LONGEST_RANGE = 10000;
const pageSize = Number(document.getElementById("panes").dataset.pageSize);
const scroller = document.getElementById("scroller");
const list = document.getElementById("cards");
const selectAll = document.getElementById("select-all");

let pages = new Map([[0, [...list.children]]]); // page number to its cards; null while they load
let stalePages = new Map(); // shown until their replacements arrive
let cursor = 0; // the index of the card that the keyboard is on
let anchor = 0; // where a range selected with Shift starts
let wantsFocus = false;
let shown = { search: location.search, revision: view.state.revision };
let loading;

const cardAt = (index) => (pages.get(Math.floor(index / pageSize)) ?? stalePages.get(Math.floor(index / pageSize)))?.[index % pageSize];
const describe = ({ dataset: { id, day, spot } }) => ({ id, day, spot: spot ? spot.split(",").map(Number) : null });

function parse(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  return [...template.content.children];
}

function geometry() {
  const style = getComputedStyle(list);
  return { columns: style.gridTemplateColumns.split(" ").length, rowHeight: parseFloat(style.gridAutoRows) + parseFloat(style.rowGap) };
}

async function load(number) {
  const into = pages;
  into.set(number, null);
  try {
    const { cards } = await get(`/photos/cards/${searchWith({ offset: String(number * pageSize) })}`);
    into.set(number, parse(cards));
  } finally {
    if (!into.get(number)) into.delete(number);
  }
  for (const far of [...into.keys()].filter((other) => Math.abs(other - number) > PAGES_KEPT / 2)) into.delete(far);
  draw();
}

function draw() {
  if (!inGallery()) return;
  const { columns, rowHeight } = geometry();
  const total = view.state.total;
  list.style.height = `${Math.ceil(total / columns) * rowHeight}px`;
  list.style.paddingTop = 0;
  const firstRow = Math.max(0, Math.floor(scroller.scrollTop / rowHeight) - SPARE_ROWS);
  const first = firstRow * columns;
  const end = Math.min(total, first + (Math.ceil(scroller.clientHeight / rowHeight) + 2 * SPARE_ROWS) * columns);
  list.style.paddingTop = `${firstRow * rowHeight}px`;

  const wanted = [];
  for (let index = first; index < end; index++) {
    const card = cardAt(index) ?? Object.assign(document.createElement("li"), { className: "photo-card loading" });
    wanted.push(Object.assign(card, { index }));
  }
  // Cards that stay are not touched, so they keep the focus and their images.
  const hadFocus = list.contains(document.activeElement);
  for (const card of [...list.children]) if (!wanted.includes(card)) card.remove();
  wanted.forEach((card, place) => list.children[place] === card || list.insertBefore(card, list.children[place] ?? null));
  markCards();
  const link = cardAt(cursor)?.isConnected && cardAt(cursor).querySelector("a");
  if (link && (wantsFocus || (hadFocus && !list.contains(document.activeElement)))) {
    link.focus({ preventScroll: true });
    wantsFocus = false;
  }

  clearTimeout(loading);
  const missing = [...new Set(wanted.map((card) => Math.floor(card.index / pageSize)))].filter((number) => !pages.has(number));
  if (missing.length) loading = setTimeout(() => missing.forEach(load), SCROLL_PAUSE_MS);
}

function markCards() {
  const cards = [...list.querySelectorAll("[data-id]")];
  // The whole grid is one stop for the Tab key.
  const stop = cards.find((card) => card.index === cursor) ?? cards[0];
  for (const card of cards) {
    card.querySelector("input").checked = selection.has(card.dataset.id);
    Object.assign(card.querySelector("a"), { tabIndex: card === stop ? 0 : -1, search: searchWith() });
  }
}

function moveCursor(index) {
  cursor = Math.max(0, Math.min(view.state.total - 1, index));
  const { columns, rowHeight } = geometry();
  const top = Math.floor(cursor / columns) * rowHeight;
  scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, top), top + rowHeight + 16 - scroller.clientHeight);
  wantsFocus = true;
  draw();
}

async function toggle(card, asRange) {
  const selected = !selection.has(card.dataset.id);
  const [from, to] = [Math.min(anchor, card.index), Math.max(anchor, card.index)];
  anchor = cursor = card.index;
  if (!asRange) return selection.set([describe(card)], selected);
  for (let offset = from; offset <= to; offset += LONGEST_RANGE) {
    const limit = Math.min(LONGEST_RANGE, to - offset + 1);
    const { photos } = await get(`/photos/range/${searchWith({ offset: String(offset), limit })}`);
    selection.set(photos.map(([id, day, lat, lon]) => ({ id: String(id), day, spot: lat === null ? null : [lat, lon] })), selected);
  }
}

const focusedCard = () => (list.contains(document.activeElement) ? document.activeElement.closest("[data-id]") : null);

export const grid = {
  focusedId: () => focusedCard()?.dataset.id,
  step: (cards, rows = 0) => moveCursor(focusedCard() || wantsFocus ? cursor + cards + rows * geometry().columns : cursor),
  toggleFocused: (asRange) => focusedCard() && toggle(focusedCard(), asRange),
};

onShow(({ state, before, fragments, changedKeys }) => {
  if (changedKeys.length) selection.reset();
  if (!inGallery()) return;
  const refiltered = shown.search !== location.search;
  if (fragments.cards !== undefined && (refiltered || shown.revision !== state.revision || fragments.cards !== shown.cards)) {
    stalePages = refiltered ? new Map() : new Map([...stalePages, ...[...pages].filter(([, cards]) => cards)]);
    pages = new Map([[0, parse(fragments.cards)]]);
    shown = { search: location.search, revision: state.revision, cards: fragments.cards };
  }
  if (refiltered) cursor = anchor = scroller.scrollTop = 0;
  cursor = Math.max(0, Math.min(cursor, state.total - 1));
  draw();
  if (before?.photo && !changedKeys.length) moveCursor(before.photo.index);
  selection.changed();
});

selection.onChange((what) => {
  if (what !== "photos") return;
  const count = selection.count(view.state.total);
  document.getElementById("selection").hidden = !count;
  document.querySelector('[data-fragment="toolbar"]').hidden = count > 0;
  document.getElementById("selection-count").textContent = `${count.toLocaleString("en")} selected`;
  Object.assign(selectAll, { checked: count > 0, indeterminate: count > 0 && count < view.state.total, disabled: !view.state.total });
  list.classList.toggle("selecting", count > 0);
  markCards();
});

selectAll.addEventListener("change", () => selection.reset(selectAll.checked));
scroller.addEventListener("scroll", draw, { passive: true });
new ResizeObserver(draw).observe(scroller);

list.addEventListener("click", (event) => {
  const card = event.target.closest("[data-id]");
  const onCheckbox = event.target.matches("input");
  if (!card) return;
  cursor = card.index;
  // Once photos are selected a click adds to them, as in any photo library. Enter, with no click count, still opens.
  if (!onCheckbox && !event.shiftKey && !(selection.count(view.state.total) && event.detail)) return;
  if (!onCheckbox) event.preventDefault();
  card.querySelector("a").focus({ preventScroll: true });
  toggle(card, event.shiftKey);
});
for (const type of ["pointerover", "focusin"]) {
  list.addEventListener(type, ({ target }) => {
    const card = target.closest("[data-id]");
    if (card && type === "focusin") cursor = card.index;
    selection.point(card && describe(card));
  });
}
list.addEventListener("pointerleave", () => selection.point(null));
// A preview that Flickr no longer has gives way to the card's words.
document.addEventListener("error", ({ target }) => target.matches?.(".picture img, .previews img, .hero") && target.remove(), true);
