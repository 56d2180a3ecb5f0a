// Writes the zip that is sent. zip.js sets up streams for every member, which takes minutes for the 50,000 small
// members of a Flickr export; copying their packed bytes takes seconds. The same members always give the same bytes,
// so the server recognises a repeated upload.

const STORED = 0;
const DEFLATED = 8;
const ZIP64_VERSION = 45;
const UTF8_NAMES = 0x800;
const JANUARY_2000 = 0x2821;
const SEE_ZIP64 = 0xffffffff;
const WORTH_PACKING_BYTES = 10_000;
// Blobs can go to disk, arrays cannot.
const HELD_BYTES = 8e6;
const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

/** A member's content is {bytes, method, size, crc}: its bytes as they stand in a zip, and what they unpack to. */
export async function contentOfBlob(blob, { compress }) {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 0xff] ^ (crc >>> 8);
  const content = { bytes, method: STORED, size: bytes.length, crc: ~crc >>> 0 };
  if (!compress || bytes.length < WORTH_PACKING_BYTES) return content;
  const packed = new Response(blob.stream().pipeThrough(new CompressionStream("deflate-raw")));
  return { ...content, method: DEFLATED, bytes: new Uint8Array(await packed.arrayBuffer()) };
}

export const canCopy = (entry) => [STORED, DEFLATED].includes(entry?.compressionMethod);

/** `entry` and `source` are zip.js's. */
export async function contentOfEntry(entry, source) {
  const header = await source.readUint8Array(entry.offset, 30);
  const view = new DataView(header.buffer, header.byteOffset);
  if (view.getUint32(0, true) !== 0x04034b50) throw new Error("no member where the directory has one");
  const start = entry.offset + 30 + view.getUint16(26, true) + view.getUint16(28, true);
  const bytes = await source.readUint8Array(start, entry.compressedSize);
  return { bytes, method: entry.compressionMethod, size: entry.uncompressedSize, crc: entry.signature };
}

export class ZipBuilder {
  #blobs = [];
  #held = [];
  #heldFrom = 0;
  #length = 0;
  #directory = [];
  #encoder = new TextEncoder();

  add(path, { bytes, method, size, crc }) {
    const name = this.#encoder.encode(path);
    const facts = [[2, ZIP64_VERSION], [2, UTF8_NAMES], [2, method], [2, 0], [2, JANUARY_2000], [4, crc]];
    facts.push([4, bytes.length], [4, size], [2, name.length]);
    const zip64Offset = record([2, 1], [2, 8], [8, this.#length]);
    const listing = [[2, zip64Offset.length], [2, 0], [2, 0], [2, 0], [4, 0], [4, SEE_ZIP64]];
    this.#directory.push([record([4, 0x02014b50], [2, ZIP64_VERSION], ...facts, ...listing), name, zip64Offset]);
    this.#write([record([4, 0x04034b50], ...facts, [2, 0]), name, bytes]);
  }

  finish() {
    const [start, count] = [this.#length, this.#directory.length];
    for (const parts of this.#directory) this.#write(parts);
    const end = this.#length;
    const totals = [[8, count], [8, count], [8, end - start], [8, start]];
    this.#write([
      record([4, 0x06064b50], [8, 44], [2, ZIP64_VERSION], [2, ZIP64_VERSION], [8, 0], ...totals),
      record([4, 0x07064b50], [4, 0], [8, end], [4, 1]),
      record([4, 0x06054b50], [4, 0], [4, SEE_ZIP64], [4, SEE_ZIP64], [4, SEE_ZIP64], [2, 0]),
    ]);
    return new Blob([...this.#blobs, new Blob(this.#held)]);
  }

  #write(parts) {
    for (const part of parts) this.#length += part.length;
    this.#held.push(...parts);
    if (this.#length - this.#heldFrom < HELD_BYTES) return;
    this.#blobs.push(new Blob(this.#held));
    [this.#held, this.#heldFrom] = [[], this.#length];
  }
}

/** Little-endian numbers, each given as [width in bytes, value]. */
function record(...fields) {
  const bytes = [];
  for (let [width, value] of fields) {
    for (; width > 0; width--, value = Math.floor(value / 256)) bytes.push(value % 256);
  }
  return Uint8Array.from(bytes);
}
