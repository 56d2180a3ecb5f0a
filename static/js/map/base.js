// A django-leaflet map on the built-in base map. It makes no outside request.
import { landLayer } from "./land.js";
import { nearest, textElement, ViewportLayer } from "./viewport.js";

const DETAIL_ZOOM = 7;
const config = JSON.parse(document.getElementById("map-config").textContent);
const darkMode = matchMedia("(prefers-color-scheme: dark)");

async function addLand(map, url, options) {
  const data = await fetch(url).then((response) => response.json(), () => null);
  if (!data) return null;
  const layer = landLayer(data, options).addTo(map);
  darkMode.addEventListener("change", () => layer.redraw());
  return layer;
}

function drawTowns({ towns }, layer, map) {
  const taken = [];
  for (const { name, lat, lon, major } of towns) {
    const spot = [lat, nearest(lon, map.getCenter().lng)];
    const { x, y } = map.latLngToContainerPoint(spot);
    const box = L.bounds([x - 14, y - 16], [x + 7 * name.length + 26, y + 16]);
    if (taken.some((other) => other.intersects(box))) continue;
    taken.push(box);
    const icon = L.divIcon({ className: major ? "town major" : "town", html: textElement(name), iconSize: [4, 4] });
    layer.addLayer(L.marker(spot, { icon, pane: "towns", interactive: false, keyboard: false }));
  }
}

/** `map.showStreets(true)` lays street tiles over the base map, which shows again wherever they fail to load. */
export function createMap(element, options = {}) {
  const djoptions = { center: [25, 10], zoom: 2, minzoom: 1, maxzoom: 18, scale: "metric", attributionprefix: false };
  const map = L.Map.djangoMap(element, { djoptions, callback: false, worldCopyJump: true, ...options });
  Object.assign(map.createPane("towns"), { ariaHidden: "true" }).style.zIndex = 250;
  map.createPane("streets").style.zIndex = 260;
  new ViewportLayer(() => config.towns, drawTowns, { attribution: "GeoNames" }).addTo(map);

  const coarse = addLand(map, config.world);
  map.on("moveend", async function addDetail() {
    if (map.getZoom() < DETAIL_ZOOM) return;
    map.off("moveend", addDetail);
    const detailed = await addLand(map, config.worldDetail, { minZoom: DETAIL_ZOOM, zIndex: 2 });
    if (detailed && (await coarse)) L.setOptions(await coarse, { maxZoom: DETAIL_ZOOM - 1 });
  });

  const streets = L.tileLayer(config.tiles, { pane: "streets", referrerPolicy: "strict-origin", attribution: config.tileCredit });
  map.showStreets = (on) => (on ? map.addLayer(streets) : map.removeLayer(streets));
  new ResizeObserver(() => map.invalidateSize({ debounceMoveend: true })).observe(map.getContainer());
  return map;
}
