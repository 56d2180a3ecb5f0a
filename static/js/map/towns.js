import { nearest, textElement } from "./viewport.js";

/** Labels the towns, largest first, leaving out those that would overlap. */
export function drawTowns({ towns }, layer, map) {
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
