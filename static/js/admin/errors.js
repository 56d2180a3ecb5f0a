// A report's map of errors. A saved report inlines this file, so each import stays on one line.
import { nearest, textElement } from "../map/viewport.js";

const BANDS = [
  { km: 10, colour: "#0072b2", label: "up to 10 km" },
  { km: 100, colour: "#009e73", label: "10–100 km" },
  { km: 1000, colour: "#e69f00", label: "100–1,000 km" },
  { km: Infinity, colour: "#d55e00", label: "over 1,000 km" },
];
// Larger circles would cover the map.
const LARGEST_CIRCLE_KM = 1000;

function errorLayer(points, link, run, renderer) {
  const layer = L.layerGroup();
  const placed = points.filter((point) => point[run].lat !== null).sort((a, b) => b[run].error_km - a[run].error_km);
  for (const { id, lat, lon, number, [run]: estimate } of placed) {
    const { colour: color } = BANDS.find((band) => estimate.error_km <= band.km);
    const spot = [estimate.lat, nearest(estimate.lon, lon)];
    const faint = { renderer, color, weight: 1, opacity: estimate.error_km > LARGEST_CIRCLE_KM ? 0.14 : 0.5, interactive: false };
    const line = L.polyline([[lat, lon], spot], faint).addTo(layer);
    const circle = L.circle(spot, { ...faint, radius: 1000 * estimate.error_km, fill: false });
    if (estimate.error_km <= LARGEST_CIRCLE_KM) circle.addTo(layer);
    L.circleMarker([lat, lon], { renderer, color, radius: 3.5, weight: 1, fillOpacity: 0.8 })
      .bindTooltip(() => textElement(`${id}: ${estimate.error_km.toLocaleString("en", { maximumSignificantDigits: 3 })} km off`))
      .on("mouseover", () => [line, circle].forEach((path) => path.setStyle({ weight: 2.5, opacity: 1 })))
      .on("mouseout", () => [line, circle].forEach((path) => path.setStyle(faint)))
      .on("click", () => link && location.assign(link.replace("{number}", number)))
      .addTo(layer);
  }
  return layer;
}

export function drawErrors(map) {
  const { labels, points, link } = JSON.parse(document.getElementById("error-points").textContent);
  map.fitBounds(points.map(({ lat, lon }) => [lat, lon]), { padding: [30, 30], maxZoom: 9, animate: false });
  const renderer = L.canvas({ tolerance: 3 });
  const control = L.control.layers(null, null, { collapsed: false }).addTo(map);
  const runs = labels.compared === labels.reference ? ["compared"] : ["compared", "reference"];
  for (const run of runs) {
    const layer = errorLayer(points, link, run, renderer);
    if (run === "compared") layer.addTo(map);
    control.addBaseLayer(layer, textElement(labels[run]).outerHTML);
  }
  for (const { colour, label } of BANDS) {
    const item = document.getElementById("error-legend").appendChild(document.createElement("li"));
    item.appendChild(document.createElement("i")).style.color = colour;
    item.append(label);
  }
}
