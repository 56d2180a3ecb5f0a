// The saved map of one photo.
import { drawEstimate, markIcon } from "../map/regions.js";
import { nearest } from "../map/viewport.js";
import { addFrame, element, fit, mark } from "./frame.js";

const line = (kind, text) => element("p", "key", mark(kind), element("span", "", text));

function ranking(map, regions, cells) {
  const items = regions.map(({ name, share }, index) => {
    const button = element("button", "", element("span", "rank", index + 1), name || "Unnamed area", element("b", "", share));
    button.addEventListener("click", () => map.fitBounds(cells[index].getBounds().pad(1), { maxZoom: 13 }));
    return element("li", "", button);
  });
  return [element("h2", "", "Likeliest regions"), element("ol", "", ...items)];
}

export function show(map, data) {
  const { place, estimate, regions, truth } = data;
  const panel = addFrame(map, data);
  const drawn = estimate && drawEstimate(map, data);
  const bounds = drawn ? drawn.bounds : L.latLngBounds([]);

  if (!["estimate", "unsure"].includes(place.status)) {
    panel.append(line(place.status, [place.label, place.place].filter(Boolean).join(": ")));
    if (place.lat != null && !truth) {
      const spot = L.latLng(place.lat, nearest(place.lon, (estimate ?? place).lon));
      L.marker(spot, { icon: markIcon(place.status), interactive: false, keyboard: false, zIndexOffset: 100 }).addTo(map);
      bounds.extend(spot);
    }
  }
  if (estimate) {
    const kind = truth ? "Estimate without that day's geotags" : "Estimate";
    const answer = [estimate.place, `within about ${estimate.radius_label}`].filter(Boolean).join(", ");
    panel.append(estimate.unsure ? line("unsure", `${kind}: not enough to go on`) : line("estimate", `${kind}: ${answer}`));
    if (truth) panel.append(line("error", `Error: ${truth.error_label}`));
    if (regions.length) panel.append(...ranking(map, regions, drawn.cells));
  }
  if (bounds.isValid()) fit(map, bounds, panel, 13);
}
