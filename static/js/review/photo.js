// The open photo on the map, tied to its list of candidates and to the settings that can be tried on it.
import { drawEstimate, markIcon } from "../map/regions.js";
import { nearest } from "../map/viewport.js";
import { fit, map } from "./atlas.js";
import { exactnessAt, pinIcon } from "./picker.js";
import { get } from "./server.js";
import { onShow, view } from "./view.js";

// A small error circle needs room, and a guess without evidence must not look exact.
const CLOSEST_ZOOM = { geotag: 13, unsure: 4 };
const detail = document.getElementById("detail");
const layers = L.layerGroup().addTo(map);
let drawn = null;
let tried = null; // the settings in "Try other settings", which stay from photo to photo
let requests = 0;

const rankOf = (element) => element.closest("[data-rank]")?.dataset.rank;

function light(rank) {
  drawn?.cells.forEach((cell, index) => cell.getLayers()[0].getElement()?.classList.toggle("lit", String(index) === rank));
  for (const row of detail.querySelectorAll("[data-rank]")) row.classList.toggle("lit", row.dataset.rank === rank);
}

/** Draws the photo and returns its bounds. With `other`, the heatmap and cells are those of other settings. */
function draw(photo, other = null) {
  layers.clearLayers();
  const { place } = photo;
  const shown = other ?? photo;
  drawn = shown.estimate && drawEstimate(map, shown, other ? "alternative" : place.status === "estimate" ? "under-pin" : "estimate").addTo(layers);
  if (!other) drawn?.cells.forEach((cell, rank) => cell.on("mouseover", () => light(String(rank))).on("mouseout", () => light()));
  const bounds = L.latLngBounds([]).extend(drawn?.bounds ?? []);
  const near = ({ lat, lon }) => L.latLng(lat, nearest(lon, (shown.truth ?? shown.estimate ?? place).lon));
  if (other && photo.estimate) {
    L.marker(near(photo.estimate), { icon: markIcon("estimate"), keyboard: false, interactive: false }).addTo(layers);
    bounds.extend(near(photo.estimate));
  }
  if (!["estimate", "accepted", "confirmed", "geotag"].includes(place.status)) return bounds;

  const pin = L.marker(near(place), { icon: pinIcon(place.status), draggable: true, autoPan: true, keyboard: false, title: "Drag to correct", zIndexOffset: 500 });
  pin.addTo(layers).on("dragend", () => {
    const { lat, lng } = pin.getLatLng().wrap();
    detail.dispatchEvent(new CustomEvent("pin:drop", { detail: { lat, lon: lng, radius_km: exactnessAt(map, lat) } }));
  });
  const around = near(place).toBounds(2000 * Math.max(place.radius_km, 2));
  return place.status === "confirmed" && !other ? around : bounds.extend(around);
}

export function showCandidate(button) {
  fit(drawn.cells[rankOf(button)].getBounds(), { animate: true });
}

export const candidateOf = (button) => view.state.photo.regions[rankOf(button)];

async function experiment() {
  const request = ++requests;
  const panel = detail.querySelector("#experiment");
  const form = panel.querySelector("form");
  const { photo } = view.state;
  if (!panel.open) {
    tried = null;
    return draw(photo);
  }
  form.querySelector("fieldset").disabled = form.elements.method.value !== "paper";
  if (!form.reportValidity()) return;
  tried = new URLSearchParams(new FormData(form));
  const result = panel.querySelector("#alternative");
  result.ariaBusy = "true";
  const answer = await get(`/photos/${photo.id}/alternative/?${tried}`).finally(() => (result.ariaBusy = "false"));
  if (request !== requests) return;
  result.innerHTML = answer.html;
  const bounds = draw(photo, answer);
  if (bounds.isValid()) fit(bounds);
}

onShow(({ state: { photo }, before, replaced, arrived }) => {
  if (!arrived && !replaced.includes("detail")) return;
  requests++;
  if (!photo) return layers.clearLayers();
  const bounds = draw(photo);
  const pinInView = photo.place.lat !== null && map.getBounds().contains([photo.place.lat, nearest(photo.place.lon, map.getCenter().lng)]);
  if (!map.picking && (arrived || !pinInView)) {
    if (bounds.isValid()) fit(bounds, { maxZoom: CLOSEST_ZOOM[photo.place.status] });
    else if (arrived) map.setView([25, 10], 2, { animate: false });
  }
  if (before && arrived && !detail.contains(document.activeElement)) detail.focus({ preventScroll: true });
  if (!tried) return;
  const panel = detail.querySelector("#experiment");
  for (const [name, value] of tried) panel.querySelector("form").elements[name].value = value;
  panel.open = true;
});

detail.addEventListener("toggle", ({ target }) => target.id === "experiment" && experiment(), true);
detail.addEventListener("change", ({ target }) => target.closest("#experiment") && experiment());
detail.addEventListener("submit", (event) => event.preventDefault());
for (const type of ["pointerover", "focusin"]) detail.addEventListener(type, ({ target }) => light(rankOf(target)));
