// The workspace's map: its switches, its position in the address, and the clusters of the filtered photos.
import { createMap } from "../map/base.js";
import { cellLayer } from "../map/cells.js";
import { clusterIcon, mergeOverlapping } from "../map/clusters.js";
import { areaOf, nearest, textElement, ViewportLayer } from "../map/viewport.js";
import { filter, inGallery, openPhoto } from "./navigation.js";
import { selection } from "./selection.js";
import { post } from "./server.js";
import { onShow, query, refresh, searchWith, view } from "./view.js";

const CLOSEST_FIT = 11;
// Keeps a cluster's own photos inside the area that is rounded for the address.
const AREA_MARGIN = 0.00001;
const KEEPS_THE_VIEW = ["area", "sort"];

export const map = createMap(document.getElementById("map"));

export function fit(bounds, { animate = false, maxZoom = CLOSEST_FIT } = {}) {
  map.invalidateSize({ debounceMoveend: true });
  // The switches and the legend cover the top and bottom edges.
  map.fitBounds(bounds, { maxZoom, animate, padding: [24, map.getSize().y > 400 ? 64 : 24] });
}

function chooseArea(bounds) {
  const [southWest, northEast] = [bounds.getSouthWest(), bounds.getNorthEast()];
  const grown = [[southWest.lat - AREA_MARGIN, southWest.lng - AREA_MARGIN], [northEast.lat + AREA_MARGIN, northEast.lng + AREA_MARGIN]];
  return filter({ area: areaOf(L.latLngBounds(grown)) });
}

function drawClusters({ clusters }, layer) {
  const groups = clusters.map(([lat, lon, geotag, decided, estimate, south, west, north, east, id]) => {
    const turn = nearest(lon, map.getCenter().lng) - lon;
    const bounds = L.latLngBounds([south, west + turn], [north, east + turn]);
    return { spot: [lat, lon + turn], geotag, decided, estimate, total: geotag + decided + estimate, bounds, id };
  });
  for (const group of mergeOverlapping(groups, map)) {
    const parts = [[group.estimate, "to review"], [group.decided, "accepted or confirmed"], [group.geotag, "geotagged"]];
    const summary = parts.filter(([count]) => count).map(([count, what]) => `${count.toLocaleString("en")} ${what}`).join(", ");
    // The grid holds the same photos for the keyboard, without hundreds of stops.
    const marker = L.marker(group.spot, { icon: clusterIcon(group), keyboard: false, riseOnHover: true }).addTo(layer);
    marker.bindTooltip(textElement(summary), { direction: "top", offset: [0, -14] }).on("click", () => {
      if (map.picking) return map.fire("click", { latlng: marker.getLatLng() });
      if (group.total === 1) return openPhoto(group.id);
      // In this order, Back returns to the map as it was.
      chooseArea(group.bounds);
      return fit(group.bounds, { animate: true, maxZoom: Math.max(CLOSEST_FIT, map.getZoom()) });
    });
  }
}

const clusters = new ViewportLayer(() => `/map/clusters/${searchWith({ area: "", sort: "" })}`, drawClusters);
const areaOutline = L.rectangle([[0, 0], [0, 0]], { className: "chosen-area", interactive: false });

function outlineArea() {
  areaOutline.remove();
  if (!query().has("area") || !inGallery()) return;
  const [south, west, north, east] = query().get("area").split(",").map(Number);
  areaOutline.setBounds([[south, west], [north, east < west ? east + 360 : east]]).addTo(map);
}

function rememberPosition() {
  const { lat, lng } = map.getCenter().wrap();
  if (inGallery() && view.state.bounds) history.replaceState(null, "", `#map=${map.getZoom()}/${lat.toFixed(4)}/${lng.toFixed(4)}`);
}

function restorePosition() {
  const position = location.hash.match(/^#map=(\d+)\/(-?[\d.]+)\/(-?[\d.]+)$/)?.slice(1).map(Number);
  if (!position?.every(Number.isFinite)) return false;
  map.invalidateSize({ debounceMoveend: true }).setView(position.slice(1), position[0], { animate: false });
  return true;
}

let retraced = false;
addEventListener("popstate", () => (retraced = true));

onShow(({ state, before, changedKeys, arrived }) => {
  outlineArea();
  if (!inGallery()) return clusters.remove();
  const otherPhotos = arrived || changedKeys.some((key) => !KEEPS_THE_VIEW.includes(key)) || !before.bounds;
  const restored = (otherPhotos || retraced) && restorePosition();
  if (otherPhotos && !restored && state.bounds) fit([state.bounds.slice(0, 2), state.bounds.slice(2)]);
  if (!location.hash) rememberPosition();
  retraced = false;
  if (!map.hasLayer(clusters)) clusters.addTo(map);
  else if (changedKeys.length || state.revision !== before.revision) clusters.reload();
});

map.on("moveend", rememberPosition);
map.on("boxzoomend", ({ boxZoomBounds }) => chooseArea(boxZoomBounds));
document.getElementById("choose-area").addEventListener("click", () => chooseArea(map.getBounds()));

// What is selected or pointed at in the grid is ringed on the map.
Object.assign(map.createPane("rings").style, { zIndex: 620, pointerEvents: "none" });
const ringCanvas = L.canvas({ pane: "rings" });
const rings = L.layerGroup().addTo(map);
const pointer = L.marker([0, 0], { icon: L.divIcon({ className: "pointer", iconSize: [30, 30] }), pane: "rings", interactive: false, keyboard: false });
const onThisCopy = ([lat, lon]) => [lat, nearest(lon, map.getCenter().lng)];

function ringSelection(what) {
  pointer.remove();
  if (selection.pointed?.spot && inGallery()) pointer.setLatLng(onThisCopy(selection.pointed.spot)).addTo(map);
  if (what === "pointed") return;
  rings.clearLayers();
  if (selection.all || !inGallery()) return;
  const color = getComputedStyle(document.body).getPropertyValue("--map-ink");
  const spots = new Map([...selection.photos.values()].filter(({ spot }) => spot).map(({ spot }) => [String(spot), spot]));
  for (const spot of spots.values()) {
    L.circleMarker(onThisCopy(spot), { renderer: ringCanvas, radius: 11, weight: 2, color, fill: false, interactive: false }).addTo(rings);
  }
}
selection.onChange(ringSelection);
onShow(({ arrived }) => arrived && ringSelection());

const streets = document.getElementById("streets");
map.showStreets(streets.checked);
streets.addEventListener("change", async () => {
  map.showStreets(streets.checked);
  await post("/map/streets/", { on: streets.checked });
  await refresh();
});

const cells = cellLayer("/map/cells/");
document.getElementById("grid-cells").addEventListener("change", ({ target }) => (target.checked ? cells.addTo(map) : cells.remove()));
