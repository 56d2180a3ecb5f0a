// Tar files, as Mastodon wrote its archives until 2023 and Google Takeout still can. They can only be read in order.

import { isImage, wanted } from "./rules.js";
import { shrink } from "./shrinking.js";

const BLOCK = 512;
const text = (bytes) => new TextDecoder().decode(bytes).split("\0")[0];

export async function isTar(file) {
  const reader = await open(file);
  try {
    return text((await reader.bytes(BLOCK)).subarray(257, 262)) === "ustar";
  } catch {
    return false; // too short for one, or damaged: the server names the cause
  } finally {
    reader.close();
  }
}

/** Every file's path, with the content of those that could be wanted. */
export async function tarMembers(file) {
  const reader = await open(file);
  const members = [];
  let longName;
  for (let header; (header = await reader.bytes(BLOCK))[0]; ) {
    const size = parseInt(text(header.subarray(124, 136)), 8);
    const kind = text(header.subarray(156, 157));
    if (Number.isNaN(size)) throw new Error("not a tar header");
    if (kind === "L" || kind === "x") {
      const value = text(await reader.bytes(size));
      longName = kind === "L" ? value : value.match(/^\d+ path=(.*)$/m)?.[1];
    } else {
      const prefix = text(header.subarray(257, 263)) === "ustar" ? text(header.subarray(345, 500)) : "";
      const path = (longName ?? (prefix && `${prefix}/`) + text(header.subarray(0, 100))).replace(/^\.\//, "");
      const keep = wanted([{ path }]).length > 0;
      let blob = new Blob(await reader.pieces(size, keep));
      if (keep && isImage(path)) blob = await shrink(blob);
      if (kind === "0" || kind === "") members.push({ path, size: blob.size, blob: async () => blob });
      longName = undefined;
    }
    await reader.pieces((BLOCK - (size % BLOCK)) % BLOCK, false);
  }
  reader.close();
  return members;
}

async function open(file) {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const isGzip = first === 0x1f && second === 0x8b;
  const source = (isGzip ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream()).getReader();
  let rest = new Uint8Array();

  async function pieces(count, keep) {
    const kept = [];
    while (count > 0) {
      if (!rest.length && !(rest = (await source.read()).value)) throw new Error("cut off");
      const piece = rest.subarray(0, count);
      if (keep) kept.push(piece);
      rest = rest.subarray(piece.length);
      count -= piece.length;
    }
    return kept;
  }

  const bytes = async (count) => new Uint8Array(await new Blob(await pieces(count, true)).arrayBuffer());
  return { pieces, bytes, close: () => source.cancel().catch(() => {}) };
}
