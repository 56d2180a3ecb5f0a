// Choosing a place: by name, from the saved and recent ones, or on the map.
import { kmPerPixel } from "../map/viewport.js";
import { fit, map } from "./atlas.js";
import { get, post } from "./server.js";
import { onShow } from "./view.js";

const TYPING_PAUSE_MS = 120;
// How far off a hand-placed pin may be.
const AIM_PIXELS = 10;
const form = document.getElementById("picker");
const search = document.getElementById("place-search");
const results = document.getElementById("place-results");
const hint = document.getElementById("picker-hint");
const choice = document.getElementById("picker-choice");
const ownRadius = document.getElementById("own-radius");
const radius = form.elements.radius_km;

export const pinIcon = (kind) => L.divIcon({ className: `pin ${kind}`, html: "<span></span>", iconSize: [26, 34], iconAnchor: [13, 34] });

const pin = L.marker([0, 0], { icon: pinIcon("confirmed"), draggable: true, autoPan: true, keyboard: false, zIndexOffset: 1000 });
const circle = L.circle([0, 0], { radius: 1, className: "chosen-area", interactive: false });
let offered = [];
let chosen = null;
let settle = null;
let suggesting = Promise.resolve();
let typing;

/** The radius that a pin placed at this zoom deserves. */
export function exactnessAt(onMap, lat) {
  const steps = [...radius.options].filter((option) => option !== ownRadius).map((option) => Number(option.value));
  return steps.find((km) => 2 * km >= AIM_PIXELS * kmPerPixel(onMap, lat)) ?? steps.at(-1);
}

/** Resolves to {lat, lon, radius_km, place, save_as}, or to null if the user gives up. `likely` is offered first. */
export function pickPlace(title, likely) {
  close(null);
  offered = likely ? [{ ...likely, kind: "found" }] : [];
  const opener = document.activeElement;
  form.reset();
  document.getElementById("picker-title").textContent = title;
  results.replaceChildren();
  form.hidden = false;
  map.picking = true;
  map.getContainer().classList.add("picking");
  search.focus();
  suggesting = suggest();
  return new Promise((resolve) => (settle = resolve)).finally(() => opener.focus({ preventScroll: true }));
}

export function close(result = null) {
  if (!settle) return false;
  form.hidden = choice.hidden = true;
  map.picking = false;
  map.getContainer().classList.remove("picking");
  pin.remove();
  circle.remove();
  settle(result);
  settle = chosen = null;
  return true;
}

function choose(spot) {
  chosen = spot;
  Object.assign(ownRadius, { value: spot.radius_km, hidden: !spot.place, disabled: !spot.place });
  if (spot.place) ownRadius.selected = true;
  else radius.value = spot.radius_km;
  pin.setLatLng([spot.lat, spot.lon]).addTo(map);
  circle.setLatLng([spot.lat, spot.lon]).setRadius(1000 * spot.radius_km).addTo(map);
  hint.textContent = `${spot.place || "The pin"}. Drag it to be more exact.`;
  results.replaceChildren();
  choice.hidden = false;
  choice.querySelector("button").focus();
}

const chooseOnMap = ({ lat, lng }) => choose({ lat, lon: lng, radius_km: exactnessAt(map, lat), place: "" });

function resultRow({ kind, id, name, ...spot }) {
  const row = document.getElementById("place-result").content.firstElementChild.cloneNode(true);
  for (const part of row.querySelectorAll("[data-kind]")) if (part.dataset.kind !== kind) part.remove();
  row.querySelector(".name").textContent = name ?? (spot.place || `${spot.lat.toFixed(4)}, ${spot.lon.toFixed(4)}`);
  row.querySelector("small").textContent = { saved: spot.place, recent: "recent" }[kind] ?? "";
  row.querySelector("button").addEventListener("click", () => {
    if (kind !== "found") return close(spot);
    choose(spot);
    return fit(circle.getBounds());
  });
  const forget = row.querySelector("[data-forget]");
  forget?.setAttribute("aria-label", `Forget ${name}`);
  forget?.addEventListener("click", () => post(`/places/${id}/delete/`).then(suggest).then(() => search.focus()));
  return row;
}

async function suggest() {
  typing = clearTimeout(typing);
  const text = search.value;
  const { places } = await get(`/places/?${new URLSearchParams({ q: text })}`);
  if (text !== search.value || !settle || (chosen && document.activeElement !== search)) return;
  results.replaceChildren(...[...(text ? [] : offered), ...places].map(resultRow));
  hint.textContent = text.trim() && !places.length ? "No place has that name. Try a town nearby, or click the map." : "Or click the map.";
}

search.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(() => (suggesting = suggest()), TYPING_PAUSE_MS);
});
form.addEventListener("keydown", async (event) => {
  if (event.key === "Enter" && event.target === search) {
    event.preventDefault();
    await (typing ? suggest() : suggesting);
    if (search.value.trim()) results.querySelector("button")?.click();
  }
  const stops = [search, ...results.querySelectorAll("li > :first-child")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!chosen) return;
  const { lat, lng } = pin.getLatLng().wrap();
  close({ lat, lon: lng, radius_km: radius.value, place: ownRadius.selected ? chosen.place : "", save_as: form.elements.save_as.value });
});
radius.addEventListener("change", () => circle.setRadius(1000 * radius.value));
document.getElementById("picker-close").addEventListener("click", () => close());
map.on("click", ({ latlng }) => settle && chooseOnMap(latlng));
pin.on("dragend", () => chooseOnMap(pin.getLatLng()));
onShow(({ arrived, changedKeys }) => (arrived || changedKeys.length) && close());
