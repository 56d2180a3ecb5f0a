// Shrinks an image and carries its metadata over untouched, so that the server reads it like the original.
// The pixels are decoded without the metadata: a browser would turn them upright, and the server would again.

import { thumbnailPixels } from "./rules.js";

const SMALL_ALREADY_BYTES = 100_000;
const LONGEST_SEGMENT = 0xffff - 2;
const PNG_METADATA = ["eXIf", "iTXt", "tEXt", "zTXt"];
const PNG_HEADER_BYTES = 33;
const ascii = (bytes, start, length) => String.fromCharCode(...bytes.subarray(start, start + length));
const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** What the browser cannot decode, such as TIFF, HEIC or a damaged file, is left to the server. */
export async function shrink(file) {
  if (file.size <= SMALL_ALREADY_BYTES) return file;
  const bytes = new Uint8Array(await file.arrayBuffer());
  try {
    const parts = take(bytes);
    const small = await draw(new Blob(parts.picture), parts.type);
    const result = new Blob([small.slice(0, parts.after), ...parts.metadata, small.slice(parts.after)]);
    return result.size < file.size ? result : file;
  } catch {
    return file;
  }
}

/** {picture, metadata}, with the type to write and the offset at which the metadata goes back in. */
function take(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xd8) return { ...fromJpeg(bytes), type: "image/jpeg", after: 2 };
  if (ascii(bytes, 1, 3) === "PNG") return { ...fromPng(bytes), type: "image/png", after: PNG_HEADER_BYTES };
  if (ascii(bytes, 8, 4) === "WEBP") return { ...fromWebp(bytes), type: "image/jpeg", after: 2 };
  throw new Error("not a kind that every browser decodes");
}

function fromJpeg(bytes) {
  const picture = [bytes.subarray(0, 2)];
  const metadata = [];
  let at = 2;
  while (bytes[at] === 0xff && bytes[at + 1] !== 0xda) {
    const segment = bytes.subarray(at, at + 2 + viewOf(bytes).getUint16(at + 2));
    // Extended XMP holds depth maps and the like, megabytes of them.
    const isExtension = ascii(segment, 4, 34) === "http://ns.adobe.com/xmp/extension/";
    if (![0xe1, 0xed].includes(segment[1])) picture.push(segment);
    else if (!isExtension) metadata.push(segment);
    at += segment.length;
  }
  if (bytes[at] !== 0xff) throw new Error("metadata may lie beyond a flaw");
  return { picture: [...picture, bytes.subarray(at)], metadata };
}

function fromPng(bytes) {
  const picture = [bytes.subarray(0, 8)];
  const metadata = [];
  for (let at = 8; at + 12 <= bytes.length; ) {
    const chunk = bytes.subarray(at, at + 12 + viewOf(bytes).getUint32(at));
    (PNG_METADATA.includes(ascii(chunk, 4, 4)) ? metadata : picture).push(chunk);
    at += chunk.length;
  }
  return { picture, metadata };
}

function fromWebp(bytes) {
  const metadata = [];
  const headings = { EXIF: "Exif\0\0", "XMP ": "http://ns.adobe.com/xap/1.0/\0" };
  for (let at = 12; at + 8 <= bytes.length; ) {
    const length = viewOf(bytes).getUint32(at + 4, true);
    const heading = headings[ascii(bytes, at, 4)];
    if (heading) {
      const skip = ascii(bytes, at + 8, heading.length) === heading ? heading.length : 0;
      const content = bytes.subarray(at + 8 + skip, at + 8 + length);
      const size = 2 + heading.length + content.length;
      if (size > LONGEST_SEGMENT) throw new Error("too much metadata for a JPEG");
      metadata.push(Uint8Array.of(0xff, 0xe1, size >> 8, size & 0xff), heading, content);
      bytes.set([0x4a, 0x55, 0x4e, 0x4b], at); // "JUNK", which decoders pass over
    }
    at += 8 + length + (length % 2);
  }
  return { picture: [bytes], metadata };
}

async function draw(picture, type) {
  const bitmap = await createImageBitmap(picture);
  const scale = Math.min(1, thumbnailPixels / Math.max(bitmap.width, bitmap.height));
  const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  bitmap.close();
  return canvas.convertToBlob({ type, quality: 0.85 });
}
