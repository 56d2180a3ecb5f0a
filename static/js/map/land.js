// The offline base map, drawn on canvas tiles. It imports nothing, so that saved maps can inline it.
const STEPS_PER_DEGREE = 1000;
const MARGIN = 4; // pixels beyond a tile that a stroke can reach into it from
const STYLES = [
  { layer: "land", fill: "land", stroke: "coast", width: 0.8 },
  { layer: "urban", fill: "urban" },
  { layer: "rivers", stroke: "water", width: 1.3 },
  { layer: "lakes", fill: "water" },
  { layer: "roads", stroke: "road", width: 1 },
  { layer: "states", stroke: "road", width: 0.8, minZoom: 4, maxZoom: 8 },
  { layer: "borders", stroke: "border", width: 0.9 },
];
const COLOURS = { water: "#cfe0ee", land: "#f7f6f1", coast: "#b3c8da", urban: "#ebe7dc", road: "#ddd6c6", border: "#b9b4c4" };

const mercatorX = (lon) => lon / STEPS_PER_DEGREE / 360 + 0.5;
function mercatorY(lat) {
  const degrees = Math.max(-86, Math.min(86, lat / STEPS_PER_DEGREE));
  return 0.5 - Math.atanh(Math.sin((degrees * Math.PI) / 180)) / (2 * Math.PI);
}

function decode(line) {
  const points = [];
  const position = [0, 0];
  for (let i = 0, value = 0, shift = 0; i < line.length; i++) {
    const code = line.charCodeAt(i) - 63;
    value |= (code & 31) << shift;
    shift += 5;
    if (code >= 32) continue;
    const axis = points.length % 2;
    position[axis] += value & 1 ? ~(value >> 1) : value >> 1;
    points.push((axis ? mercatorY : mercatorX)(position[axis]));
    value = shift = 0;
  }
  return Float64Array.from(points);
}

function prepare(data) {
  const shape = ([west, south, east, north, line]) => (
    { left: mercatorX(west), right: mercatorX(east), top: mercatorY(north), bottom: mercatorY(south), line, points: null }
  );
  return Object.fromEntries(Object.entries(data).map(([layer, lines]) => [layer, lines.map(shape)]));
}

// Leaves out points that change nothing in this tile: runs beyond one edge, and steps under a pixel.
function trace(context, points, { left, top, scale, size }) {
  const beyond = (x, y) => (x < -MARGIN) | ((x > size + MARGIN) << 1) | ((y < -MARGIN) << 2) | ((y > size + MARGIN) << 3);
  let lastX = (points[0] - left) * scale;
  let lastY = (points[1] - top) * scale;
  let lastSide = beyond(lastX, lastY);
  context.moveTo(lastX, lastY);
  for (let i = 2; i < points.length; i += 2) {
    const x = (points[i] - left) * scale;
    const y = (points[i + 1] - top) * scale;
    const side = beyond(x, y);
    if (i + 2 < points.length) {
      if (side & lastSide & beyond((points[i + 2] - left) * scale, (points[i + 3] - top) * scale)) continue;
      if (Math.abs(x - lastX) + Math.abs(y - lastY) < 1) continue;
    }
    context.lineTo(x, y);
    lastX = x;
    lastY = y;
    lastSide = side;
  }
}

function paint(canvas, shapes, { x, y, z }, size, colour) {
  const context = canvas.getContext("2d");
  const tile = { left: x / 2 ** z, top: y / 2 ** z, scale: size * 2 ** z, size };
  const [near, far] = [MARGIN / tile.scale, (size + MARGIN) / tile.scale];
  context.scale(canvas.width / size, canvas.width / size);
  context.lineJoin = "round";
  context.fillStyle = colour("water");
  context.fillRect(0, 0, size, size);
  for (const { layer, fill, stroke, width, minZoom = 0, maxZoom = Infinity } of STYLES) {
    if (z < minZoom || z > maxZoom) continue;
    context.beginPath();
    for (const shape of shapes[layer] ?? []) {
      if (shape.right < tile.left - near || shape.left > tile.left + far) continue;
      if (shape.bottom < tile.top - near || shape.top > tile.top + far) continue;
      trace(context, (shape.points ??= decode(shape.line)), tile);
    }
    if (stroke) {
      Object.assign(context, { strokeStyle: colour(stroke), lineWidth: fill ? 2 * width : width });
      context.stroke();
    }
    // Filling last covers the inner half of an outline, and with it the seam at 180°.
    if (fill) {
      context.fillStyle = colour(fill);
      context.fill("evenodd");
    }
  }
}

/** A layer of the `data` in static/data/world.json. A page can set the colours as --map-water and so on. */
export function landLayer(data, options = {}) {
  const shapes = prepare(data);
  const Land = L.GridLayer.extend({
    createTile(coords) {
      const size = this.getTileSize().x;
      const canvas = document.createElement("canvas");
      canvas.width = canvas.height = size * Math.min(2, Math.ceil(devicePixelRatio));
      const style = getComputedStyle(document.documentElement);
      paint(canvas, shapes, coords, size, (name) => style.getPropertyValue(`--map-${name}`) || COLOURS[name]);
      return canvas;
    },
  });
  return new Land({ attribution: "Natural Earth", ...options });
}
