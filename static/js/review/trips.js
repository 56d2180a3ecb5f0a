// The listed trips as routes on the map.
import { boundsAround, nearest, textElement } from "../map/viewport.js";
import { fit, map } from "./atlas.js";
import { onShow, view } from "./view.js";

const detail = document.getElementById("detail");
const layers = L.layerGroup().addTo(map);

const tripOf = (element) => element.closest("[data-trip]")?.dataset.trip;

function draw(lit) {
  layers.clearLayers();
  view.state.routes?.forEach(({ stays }, index) => {
    const isLit = String(index) === lit;
    const middle = nearest(boundsAround(stays).getCenter().lng, map.getCenter().lng);
    const points = stays.map(([lat, lon]) => [lat, nearest(lon, middle)]);
    L.polyline(points, { className: isLit ? "route lit" : "route", interactive: false }).addTo(layers);
    points.forEach((point, number) => {
      const numbered = L.divIcon({ className: "rank", html: textElement(number + 1), iconSize: [20, 20], iconAnchor: [28, 10] });
      if (isLit) L.marker(point, { icon: numbered, keyboard: false, interactive: false, zIndexOffset: 500 }).addTo(layers);
      L.marker(point, { icon: L.divIcon({ className: "stay", iconSize: [12, 12] }), keyboard: false })
        .bindTooltip(textElement(stays[number][2]), { direction: "top", offset: [0, -8] })
        .on("click", () => showTrip(detail.querySelector(`[data-trip="${index}"]`)))
        .addTo(layers);
    });
  });
  for (const trip of detail.querySelectorAll("[data-trip]")) trip.classList.toggle("lit", trip.dataset.trip === lit);
}

export function showTrip(element) {
  if (map.picking) return;
  element.scrollIntoView({ block: "nearest" });
  fit(boundsAround(view.state.routes[tripOf(element)].stays), { maxZoom: 9 });
  draw(tripOf(element));
}

let unfolded = new Set();
const daysOf = (details) => details.closest(".trip").querySelector(".trip-head").dataset.from;

onShow(({ state: { routes }, changedKeys, replaced, arrived }) => {
  if (!arrived && !replaced.includes("detail")) return;
  if (routes?.length && (arrived || changedKeys.length)) {
    unfolded = new Set();
    detail.scrollTop = 0;
    fit(boundsAround(routes.flatMap((route) => route.stays)), { maxZoom: 9 });
  }
  draw();
  for (const details of detail.querySelectorAll(".trip details")) details.open ||= unfolded.has(daysOf(details));
});

detail.addEventListener("toggle", ({ target }) => target.closest(".trip") && unfolded[target.open ? "add" : "delete"](daysOf(target)), true);
for (const type of ["pointerover", "focusin"]) {
  detail.addEventListener(type, ({ target }) => view.state.routes && !target.closest(".trip.lit") && draw(tripOf(target)));
}
