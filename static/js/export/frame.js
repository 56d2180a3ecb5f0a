// What both kinds of saved map have: the base map, town labels and a panel.
import { landLayer } from "../map/land.js";
import { drawTowns } from "../map/towns.js";
import { nearest } from "../map/viewport.js";

const DETAIL_ZOOM = 7;
const MOST_TOWNS = 150;

/** Strings among the children become text, never markup. */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export const mark = (kind) => element("span", `mark ${kind}`);

/** Returns the panel, for the caller to fill. */
export function addFrame(map, { title, world, detail, towns }) {
  const lands = [landLayer(world, { maxZoom: DETAIL_ZOOM - 1 }), landLayer(detail, { minZoom: DETAIL_ZOOM })];
  lands.forEach((land) => land.addTo(map));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => lands.forEach((land) => land.redraw()));
  map.attributionControl.setPrefix("Made with GeoPlace, folium and Leaflet");

  Object.assign(map.createPane("towns"), { ariaHidden: "true" }).style.zIndex = 250;
  const labels = L.layerGroup([], { attribution: "GeoNames (CC BY)" }).addTo(map);
  function label() {
    const [bounds, middle] = [map.getBounds(), map.getCenter().lng];
    const inView = towns.filter(({ lat, lon }) => bounds.contains([lat, nearest(lon, middle)]));
    drawTowns({ towns: inView.slice(0, MOST_TOWNS) }, labels.clearLayers(), map);
  }
  map.on("moveend", label);
  label();

  const panel = element("details", "panel", element("summary", "", element("h1", "", title)));
  panel.open = true;
  return document.body.appendChild(panel);
}

/** Fits the bounds into what the panel leaves of the map. */
export function fit(map, bounds, panel, maxZoom) {
  // Making room for the panel would shrink a map of the whole world to half its size.
  if (bounds.getEast() - bounds.getWest() > 180) return void map.fitBounds(bounds, { padding: [24, 24], animate: false });
  const { width, height } = panel.getBoundingClientRect();
  const paddingBottomRight = width > innerWidth / 2 ? [30, height + 50] : [width + 50, 40];
  map.fitBounds(bounds, { paddingTopLeft: [50, 40], paddingBottomRight, maxZoom, animate: false });
}
