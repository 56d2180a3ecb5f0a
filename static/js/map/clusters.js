// Marks for groups of photos.
import { markIcon } from "./regions.js";

const KINDS = ["geotag", "decided", "estimate"];
const compact = new Intl.NumberFormat("en", { notation: "compact" });

export const clusterSize = (total) => (total === 1 ? 14 : Math.round(26 + 5 * Math.log10(total)));

/** A ring split by the counts of {geotag, decided, estimate}. The estimates' part is dotted. */
export function clusterIcon(counts) {
  const total = KINDS.reduce((sum, kind) => sum + counts[kind], 0);
  if (total === 1) return markIcon(KINDS.find((kind) => counts[kind]));
  const ring = Object.assign(document.createElement("span"), { textContent: compact.format(total) });
  ring.style.setProperty("--geotag", `${(100 * counts.geotag) / total}%`);
  ring.style.setProperty("--settled", `${(100 * (counts.geotag + counts.decided)) / total}%`);
  const size = clusterSize(total);
  return L.divIcon({ className: "cluster", html: ring, iconSize: [size, size] });
}

/** The server clusters on a grid, so neighbours across a grid line can overlap: the larger takes in the smaller. */
export function mergeOverlapping(clusters, map) {
  const kept = [];
  for (const cluster of clusters) {
    const point = map.project(cluster.spot);
    const touches = (other) => other.point.distanceTo(point) < (clusterSize(other.total) + clusterSize(cluster.total)) / 2 + 3;
    const larger = kept.find(touches);
    if (!larger) {
      kept.push({ ...cluster, point });
      continue;
    }
    for (const kind of [...KINDS, "total"]) larger[kind] += cluster[kind];
    larger.bounds.extend(cluster.bounds);
  }
  return kept;
}
