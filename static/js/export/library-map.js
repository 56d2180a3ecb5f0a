// The saved map of many photos. With no server to ask, it clusters them itself.
import { clusterIcon } from "../map/clusters.js";
import { markIcon } from "../map/regions.js";
import { nearest } from "../map/viewport.js";
import { addFrame, element, fit, mark } from "./frame.js";

const LISTED_AT_ONCE = 50;
const DEEPEST_ZOOM = 14;
const KINDS = { geotag: "geotag", estimate: "estimate", accepted: "decided", confirmed: "decided" };
const LEGEND = { geotag: "Geotagged", decided: "Accepted or confirmed", estimate: "Estimated" };
const number = new Intl.NumberFormat("en");

function buildIndex(photos, shown) {
  const points = [];
  photos.source.forEach((source, row) => {
    const geometry = { type: "Point", coordinates: [photos.lon[row], photos.lat[row]] };
    if (shown.has(KINDS[source])) points.push({ type: "Feature", geometry, properties: { row, kind: KINDS[source] } });
  });
  return new Supercluster({
    radius: 100,
    maxZoom: 18,
    map: ({ kind }) => ({ geotag: 0, decided: 0, estimate: 0, [kind]: 1 }),
    reduce: (sum, part) => Object.keys(LEGEND).forEach((kind) => (sum[kind] += part[kind])),
  }).load(points);
}

function listOf(rows, { photos, labels }) {
  const list = element("ul", "");
  const more = element("button", "", "Show more");
  function extend() {
    for (const row of rows.splice(0, LISTED_AT_ONCE)) {
      const radius = photos.radius_km[row] ? `, within about ${number.format(photos.radius_km[row])} km` : "";
      const details = [photos.place[row], photos.taken[row]].filter(Boolean).map((text) => element("span", "", text));
      const certainty = element("small", "", mark(photos.source[row]), ` ${labels[photos.source[row]]}${radius}`);
      list.append(element("li", "", element("strong", "", photos.name[row]), ...details, certainty));
    }
    more.hidden = !rows.length;
  }
  more.addEventListener("click", extend);
  extend();
  return element("div", "photos", list, more);
}

/** Around the narrower side of the globe, so that Fiji and Samoa stand together. */
function boundsOf({ lat, lon }) {
  const around = (middle) => L.latLngBounds(lat.map((north, row) => [north, nearest(lon[row], middle)]));
  const [atlantic, pacific] = [around(0), around(180)];
  const width = (bounds) => bounds.getEast() - bounds.getWest();
  return width(pacific) < Math.min(width(atlantic) - 1, 180) ? pacific : atlantic;
}

export function show(map, data) {
  const { photos } = data;
  const panel = addFrame(map, data);
  const shown = new Set(Object.keys(LEGEND));
  const marks = L.layerGroup().addTo(map);
  let index = buildIndex(photos, shown);

  function open(spot, rows) {
    const radius = 1000 * rows.reduce((widest, row) => Math.max(widest, photos.radius_km[row]), 0);
    const circle = L.circle(spot, { radius, className: "radius-circle", interactive: false }).addTo(map);
    L.popup(spot, { content: listOf(rows, data), minWidth: 220, maxHeight: 280 })
      .on("remove", () => circle.remove())
      .openOn(map);
  }

  function choose(spot, { cluster, cluster_id: id, row }) {
    if (!cluster) return open(spot, [row]);
    const zoom = index.getClusterExpansionZoom(id);
    if (zoom <= DEEPEST_ZOOM) return map.setView(spot, zoom);
    open(spot, index.getLeaves(id, Infinity).map((leaf) => leaf.properties.row));
  }

  function draw() {
    const box = map.getBounds().pad(0.2).toBBoxString().split(",").map(Number);
    marks.clearLayers();
    for (const { geometry, properties } of index.getClusters(box, Math.round(map.getZoom()))) {
      const spot = [geometry.coordinates[1], nearest(geometry.coordinates[0], map.getCenter().lng)];
      const icon = properties.cluster ? clusterIcon(properties) : markIcon(properties.kind);
      const title = properties.cluster ? `${number.format(properties.point_count)} photos` : photos.name[properties.row];
      L.marker(spot, { icon, title })
        .on("click", () => choose(spot, properties))
        .on("keypress", ({ originalEvent }) => originalEvent.key === "Enter" && choose(spot, properties))
        .addTo(marks);
    }
  }

  for (const [kind, label] of Object.entries(LEGEND)) {
    const count = photos.source.filter((source) => KINDS[source] === kind).length;
    const toggle = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
    toggle.addEventListener("change", () => {
      shown[toggle.checked ? "add" : "delete"](kind);
      index = buildIndex(photos, shown);
      draw();
    });
    if (count) panel.append(element("label", "", toggle, mark(kind), label, element("b", "", number.format(count))));
  }
  if (data.unpinned) panel.append(element("p", "", `Not shown: ${number.format(data.unpinned)} without a usable place.`));
  if (photos.lat.length) fit(map, boundsOf(photos), panel, 11);
  else panel.append(element("p", "", "None of these photos is on the map."));
  map.on("moveend", draw);
  draw();
}
