// Two runs' heatmaps of one photo, on maps that move together.
import { createMap } from "../map/base.js";
import { drawEstimate } from "../map/regions.js";
import { boundsAround } from "../map/viewport.js";

const views = JSON.parse(document.getElementById("run-views").textContent);
const maps = [...document.querySelectorAll(".run-map")].map((element) => createMap(element));
const drawn = maps.map((map, index) => drawEstimate(map, views[index]));

let following = false;
for (const map of maps) {
  map.on("move", () => {
    if (following) return;
    following = true;
    for (const other of maps) if (other !== map) other.setView(map.getCenter(), map.getZoom(), { animate: false });
    following = false;
  });
}
const show = (bounds) => maps[0].fitBounds(bounds, { padding: [24, 24], maxZoom: 11, animate: false });
const spots = [views[0].truth, ...views.map((view) => view.estimate)];
show(boundsAround(spots.map(({ lat, lon }) => [lat, lon])).pad(0.3));

document.querySelectorAll(".regions").forEach((list, run) => {
  list.querySelectorAll("button").forEach((button, rank) => {
    button.onclick = () => show(drawn[run].cells[rank].getBounds());
  });
});
for (const link of document.querySelectorAll("a[data-key]")) {
  addEventListener("keydown", (event) => {
    const busy = event.target.closest("input, textarea, select, .map") || event.altKey || event.metaKey || event.ctrlKey;
    if (event.key === link.dataset.key && !busy) link.click();
  });
}
