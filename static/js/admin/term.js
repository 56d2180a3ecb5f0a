// Where a term's training photos were taken.
import { createMap } from "../map/base.js";

const map = createMap(document.getElementById("term-map"));
const renderer = L.canvas();
for (const [lat, lon, count] of JSON.parse(document.getElementById("term-spots").textContent)) {
  const radius = 2.5 + 1.2 * Math.log(count);
  L.circleMarker([lat, lon], { renderer, radius, color: "#d55e00", weight: 1, fillOpacity: 0.45 })
    .bindTooltip(`${count.toLocaleString("en")} here`)
    .addTo(map);
}
