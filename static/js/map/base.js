// A django-leaflet map on the built-in base map. It makes no outside request.
import { landLayer } from "./land.js";
import { drawTowns } from "./towns.js";
import { ViewportLayer } from "./viewport.js";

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

/** `map.showStreets(true)` lays street tiles over the base map, which shows again wherever they fail to load. */
export function createMap(element, options = {}) {
  const djoptions = { center: [25, 10], zoom: 2, minzoom: 0, maxzoom: 18, scale: "metric", attributionprefix: false };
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
