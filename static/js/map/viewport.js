// What layers that load by viewport share.
const EQUATOR_KM = 40075;

export const kmPerPixel = (map, lat) => (EQUATOR_KM * Math.cos((lat * Math.PI) / 180)) / (256 * 2 ** map.getZoom());

/** The bounds as "south,west,north,east", with west > east across 180°. */
export function areaOf(bounds) {
  const wrap = (lon) => L.Util.wrapNum(lon, [-180, 180], true);
  const wholeWorld = bounds.getEast() - bounds.getWest() >= 360;
  const [west, east] = wholeWorld ? [-180, 180] : [wrap(bounds.getWest()), wrap(bounds.getEast())];
  const edges = [Math.max(-90, bounds.getSouth()), west, Math.min(90, bounds.getNorth()), east];
  return edges.map((edge) => +edge.toFixed(5)).join(",");
}

/** The copy of a longitude that is nearest to `reference`: the map repeats sideways. */
export const nearest = (lon, reference) => lon + 360 * Math.round((reference - lon) / 360);

/** Bounds around [lat, lon] points. They reach past 180° when the points gather there. */
export function boundsAround(points) {
  const [plain, turned] = [0, 180].map((middle) => L.latLngBounds(points.map(([lat, lon]) => [lat, nearest(lon, middle)])));
  const width = (bounds) => bounds.getEast() - bounds.getWest();
  return width(plain) > 180 && width(turned) < 180 ? turned : plain;
}

/** Leaflet reads a string as HTML, so every label goes through here. */
export function textElement(text, className = "") {
  return Object.assign(document.createElement("span"), { textContent: text, className });
}

/** A layer that asks `url()` for JSON about the view whenever the map comes to rest, and has `draw(data, layer, map)` show it. */
export const ViewportLayer = L.LayerGroup.extend({
  initialize(url, draw, options = {}) {
    L.LayerGroup.prototype.initialize.call(this, [], options);
    Object.assign(this, { url, draw, request: null });
  },

  getEvents() {
    return { moveend: this.reload };
  },

  onAdd(map) {
    L.LayerGroup.prototype.onAdd.call(this, map);
    this.reload();
  },

  async reload() {
    const map = this._map;
    if (!map) return;
    const address = new URL(this.url(), location.href);
    address.searchParams.set("view", areaOf(map.getBounds().pad(0.15)));
    address.searchParams.set("zoom", Math.round(map.getZoom()));
    this.request?.abort();
    const request = (this.request = new AbortController());
    const data = await fetch(address, { signal: request.signal })
      .then((response) => response.json())
      .catch(() => null);
    // Without an answer the last view stays, and the next move asks again.
    if (!data || request.signal.aborted || !this._map) return;
    this.clearLayers();
    this.draw(data, this, map);
  },
});
