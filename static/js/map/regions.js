// One photo's estimate: heatmap, ranked cells, radius and error circle.
import { kmPerPixel, nearest, textElement } from "./viewport.js";

// Runs from light to dark, so that it reads without telling hues apart.
const HEAT = { 0.05: "#fdc94a", 0.35: "#fbb040", 0.7: "#e4572e", 1: "#9c1f63" };
const EARTH_RADIUS_KM = 6371;
const SMALL_CIRCLE_KM = 200;
const RADIANS = Math.PI / 180;

function heatmap(map, regions, at) {
  const strongest = Math.max(...regions.map((region) => region.probability));
  const points = regions.map((region) => [...at(region), Math.sqrt(region.probability / strongest)]);
  const heat = L.heatLayer(points, { gradient: HEAT, maxZoom: 0, minOpacity: 0.02 });
  const resize = () => {
    const radius = Math.round(Math.max(20, Math.min(70, regions[0].radius_km / kmPerPixel(map, regions[0].lat))));
    heat.setOptions({ radius, blur: Math.round(radius * 0.9) });
  };
  resize();
  return heat.on("add", () => map.on("zoomend", resize)).on("remove", () => map.off("zoomend", resize));
}

/** A true circle on the globe. Leaflet's own is drawn as an ellipse, which misses its mark past a few hundred km. */
function ring({ lat, lng }, km, className) {
  if (km < SMALL_CIRCLE_KM) return L.circle([lat, lng], { radius: 1000 * km, className, interactive: false });
  const [phi, arc] = [lat * RADIANS, km / EARTH_RADIUS_KM];
  const aroundPole = Math.abs(phi) + arc >= Math.PI / 2;
  const points = Array.from({ length: 181 }, (_, step) => {
    // Starting towards the nearer pole puts the gap of a ring around it at the far side of the world.
    const bearing = (0.01 + 1.9999 * step + (lat < 0 ? 180 : 0)) * RADIANS;
    const sinLat = Math.sin(phi) * Math.cos(arc) + Math.cos(phi) * Math.sin(arc) * Math.cos(bearing);
    const turn = Math.atan2(Math.sin(bearing) * Math.sin(arc) * Math.cos(phi), Math.cos(arc) - Math.sin(phi) * sinLat);
    return [Math.asin(sinLat) / RADIANS, lng + turn / RADIANS];
  });
  return (aroundPole ? L.polyline : L.polygon)(points, { className, interactive: false, smoothFactor: 0.5 });
}

function rankedCell(region, rank, at) {
  const spot = at(region);
  const turn = spot[1] - region.lon;
  const cell = L.rectangle([[region.south, region.west + turn], [region.north, region.east + turn]], { className: "ranked-cell" });
  const icon = L.divIcon({ className: "rank", html: textElement(rank), iconSize: [20, 20], iconAnchor: [10, -8] });
  const badge = L.marker(spot, { icon, keyboard: false, zIndexOffset: -rank });
  const share = region.probability < 0.005 ? "<1" : Math.round(100 * region.probability);
  return L.featureGroup([cell, badge]).bindTooltip(textElement(`${rank}. ${region.name} ${share}%`), { sticky: true });
}

export const markIcon = (kind) => L.divIcon({ className: `mark ${kind}`, iconSize: [16, 16] });

/**
 * Draws {estimate, regions, truth} and returns the layer group. Its `cells` are the ranked cells' layers, and its
 * `bounds` hold the estimate, its radius and the true spot.
 */
export function drawEstimate(map, { estimate, regions, truth }, mark = "estimate") {
  const group = L.layerGroup();
  const at = ({ lat, lon }) => [lat, nearest(lon, (truth ?? estimate).lon)];
  const spot = L.latLng(at(estimate));
  if (regions.length) group.addLayer(heatmap(map, regions, at));
  group.cells = regions.map((region, index) => rankedCell(region, index + 1, at).addTo(group));
  group.bounds = L.latLngBounds([]);
  const addRing = (km, className) => {
    const layer = ring(spot, km, className).addTo(group);
    group.bounds.extend(km < SMALL_CIRCLE_KM ? spot.toBounds(2000 * km) : layer.getBounds());
  };
  if (!estimate.unsure) addRing(estimate.radius_km, "radius-circle");
  if (!estimate.unsure || truth) L.marker(spot, { icon: markIcon(mark), interactive: false, keyboard: false }).addTo(group);
  else for (const region of regions) group.bounds.extend(at(region));
  if (truth) {
    const label = textElement(`${truth.error_label ?? `${truth.error_km.toFixed(1)} km`} off`);
    addRing(truth.error_km, "error-circle");
    L.polyline([spot, at(truth)], { className: "error-line", interactive: false })
      .bindTooltip(label, { permanent: true, direction: "left", offset: [-14, 0], className: "error-label" })
      .addTo(group);
    L.marker(at(truth), { icon: markIcon("geotag"), interactive: false, keyboard: false }).addTo(group);
  }
  group.bounds.extend(spot.toBounds(4000));
  return group.addTo(map);
}
