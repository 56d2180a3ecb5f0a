// Photos over time, as stacked bars. Dragging across them chooses dates.
import { filter } from "./navigation.js";
import { selection } from "./selection.js";
import { onShow, query, view } from "./view.js";

const KINDS = ["geotag", "decided", "estimate", "other"];
const LABEL_PIXELS = 76;
const chart = document.getElementById("chart");
let bars = [];
let dragStart = null;

const element = (className, textContent = "") => Object.assign(document.createElement("div"), { className, textContent });
const totalOf = (bar) => KINDS.reduce((sum, kind) => sum + bar[kind], 0);
const dateFormat = (parts) => new Intl.DateTimeFormat("en-GB", { ...parts, year: "numeric", timeZone: "UTC" });
const [YEAR, MONTH, FULL] = [{}, { month: "short" }, { month: "short", day: "numeric" }].map(dateFormat);
const format = (day, style) => style.format(new Date(day));

/** Labels where the year changes; where that is rare, the month; else the day. */
function labels() {
  const changes = (length) => bars.flatMap((bar, i) => (i && bar.last.slice(0, length) !== bars[i - 1].last.slice(0, length) ? [i] : []));
  const scales = [[changes(4), YEAR], [changes(7), MONTH]];
  const [indexes, style] = scales.find(([found]) => found.length >= 3) ?? [bars.map((_, i) => i), FULL];
  const every = Math.ceil((indexes.length * LABEL_PIXELS) / chart.clientWidth);
  return new Map(indexes.filter((_, n) => n % every === 0).map((i) => [i, format(bars[i][style === FULL ? "first" : "last"], style)]));
}

function draw() {
  bars = chart.clientWidth ? view.state.timeline : [];
  const tallest = Math.max(...bars.map(totalOf));
  const texts = labels();
  const columns = bars.map((bar, index) => {
    const total = totalOf(bar);
    const column = element("column");
    const days = bar.first === bar.last ? format(bar.first, FULL) : `${format(bar.first, FULL)} – ${format(bar.last, FULL)}`;
    column.title = `${days}: ${total.toLocaleString("en")} ${total === 1 ? "photo" : "photos"}`;
    const stack = column.appendChild(element("bar"));
    // By the square root, so that an everyday week still shows beside a holiday.
    stack.style.height = `${100 * Math.sqrt(total / tallest)}%`;
    for (const kind of KINDS) if (bar[kind]) stack.appendChild(element(kind)).style.flexGrow = bar[kind];
    if (texts.has(index)) column.append(element("tick", texts.get(index)));
    return column;
  });
  chart.replaceChildren(...(columns.length ? columns : [element("no-dates", "No dated photos to show")]));
  shadeChosen();
  markSelected();
}

function shade(isChosen) {
  bars.forEach((bar, index) => chart.children[index].classList.toggle("chosen", isChosen(bar, index)));
  chart.classList.toggle("brushed", bars.some(isChosen));
}

function shadeChosen() {
  const [from, to] = [query().get("from"), query().get("to")];
  shade((bar) => Boolean(from || to) && bar.last >= (from ?? "") && bar.first <= (to ?? "9999"));
}

function markSelected() {
  const photos = [selection.pointed, view.state.photo, ...(selection.all ? [] : selection.photos.values())];
  const days = [...new Set(photos.map((photo) => photo?.day).filter(Boolean))];
  bars.forEach((bar, i) => chart.children[i].classList.toggle("marked", days.some((day) => bar.first <= day && day <= bar.last)));
}

function draggedTo({ clientX }) {
  const { left, width } = chart.getBoundingClientRect();
  const index = Math.max(0, Math.min(bars.length - 1, Math.floor(((clientX - left) / width) * bars.length)));
  dragStart ??= index;
  const [first, last] = [Math.min(dragStart, index), Math.max(dragStart, index)];
  shade((_, i) => first <= i && i <= last);
  return { from: bars[first].first, to: bars[last].last };
}

chart.addEventListener("pointerdown", (event) => {
  if (!bars.length || event.button) return;
  chart.setPointerCapture(event.pointerId);
  draggedTo(event);
});
chart.addEventListener("pointermove", (event) => dragStart !== null && draggedTo(event));
chart.addEventListener("pointerup", (event) => dragStart !== null && filter(draggedTo(event)));
chart.addEventListener("pointercancel", shadeChosen);
chart.addEventListener("lostpointercapture", () => (dragStart = null));

onShow(() => dragStart === null && draw());
selection.onChange(markSelected);
new ResizeObserver(draw).observe(chart);
