// The map of a report that was saved as one file, with the base map inside it.
import { landLayer } from "../map/land.js";
import { drawErrors } from "./errors.js";

const savedMap = L.map("error-map", { minZoom: 1, maxZoom: 12, scrollWheelZoom: false });
savedMap.attributionControl.setPrefix(false);
landLayer(JSON.parse(JSON.parse(document.getElementById("world").textContent))).addTo(savedMap);
drawErrors(savedMap);
