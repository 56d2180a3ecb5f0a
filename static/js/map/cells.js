// A model's grid, loaded by viewport.
import { nearest, ViewportLayer } from "./viewport.js";

/**
 * `url` is asked with `view=south,west,north,east` and answers {cells: [[south, west, north, east, count, id], ...]}.
 * `onClick` gets {id, count, bounds}; the id is -1 where cells were merged.
 */
export function cellLayer(url, onClick) {
  const renderer = L.canvas();
  return new ViewportLayer(() => url, ({ cells }, layer, map) => {
    const most = Math.max(1, ...cells.map((cell) => cell[4]));
    for (const [south, west, north, east, count, id] of cells) {
      const turn = nearest((west + east) / 2, map.getCenter().lng) - (west + east) / 2;
      const bounds = L.latLngBounds([south, west + turn], [north, east + turn]);
      const style = { color: "#7c6bc4", weight: 0.7, opacity: 0.7, fillOpacity: 0.22 * Math.sqrt(count / most) };
      const cell = L.rectangle(bounds, { ...style, renderer, interactive: Boolean(onClick) });
      layer.addLayer(cell.on("click", () => onClick({ id, count, bounds })));
    }
  });
}
