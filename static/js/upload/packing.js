// Turns what the user gave into what is sent: only the wanted members, with images shrunk and profiles trimmed.
// A member is {path, size, blob()}; one from a zip may also have copy(), which spares unpacking it.

import * as zip from "../../vendor/zip.js/zip.min.js";
import { Refusal, fieldsToKeep, isBundled, isImage, isPrivate, limits, wanted } from "./rules.js";
import { shrink } from "./shrinking.js";
import { isTar, tarMembers } from "./tar.js";
import { trim } from "./trimming.js";
import { ZipBuilder, canCopy, contentOfBlob, contentOfEntry } from "./zipping.js";

zip.configure({ useWebWorkers: false });

const IMAGES_AT_ONCE = Math.min(navigator.hardwareConcurrency || 2, 4);
// Reading a file piece by piece is slow when it has tens of thousands of members.
const READ_WHOLE_BYTES = 200e6;
const NOTHING_WANTED = "It holds no photos, posts or tracks in a format that GeoPlace reads, so nothing was sent.";

/** Groups [{path, file}] into uploads: [{name, prepare(report, signal) -> Blob}]. */
export function plan(given) {
  const uploads = [];
  const folders = new Map();
  const loose = [];
  for (const { path, file } of given) {
    const member = { path, size: file.size, blob: async () => file };
    const folder = path.includes("/") && path.split("/")[0];
    if (folder) {
      if (!folders.has(folder)) folders.set(folder, []);
      folders.get(folder).push(member);
    } else if (isBundled(path)) loose.push(member);
    else uploads.push(single(member));
  }
  for (const [name, members] of folders) {
    const chosen = wanted(members.sort(byPath));
    const rest = chosen.filter((member) => !isArchive(member));
    uploads.push(...chosen.filter(isArchive).map(single));
    if (rest.length || !chosen.length) uploads.push({ name, prepare: (...watch) => pack(rest, ...watch) });
  }
  const sendable = loose.filter(({ path }) => !isPrivate(path)).sort(byPath);
  if (sendable.length > 1) {
    const name = `${sendable[0].path} and ${(sendable.length - 1).toLocaleString("en")} more`;
    uploads.push({ name, prepare: (...watch) => pack(sendable, ...watch) });
  } else if (loose.length) uploads.push(single(sendable[0] ?? loose[0]));
  return uploads;
}

const byPath = (one, other) => (one.path < other.path ? -1 : 1);
const isArchive = ({ path }) => /\.(zip|tgz|tar\.gz)$/i.test(path);

function single(member) {
  async function prepare(report, signal) {
    const file = await member.blob();
    if (!file.size) throw new Refusal("It is empty.");
    if (isPrivate(member.path)) throw new Refusal("GeoPlace never reads this file, so it was not sent.");
    const members = await wantedIn(file, 1);
    if (members) return members.isWhole ? file : pack(members, report, signal);
    return isImage(member.path) ? shrink(file) : trim(member.path, file);
  }
  return { name: member.path.split("/").at(-1), prepare };
}

/** The wanted members of an archive and of the archives in it, or null if `file` is none. */
async function wantedIn(file, depth) {
  const isZip = (await file.slice(0, 2).text()) === "PK" || /\.zip$/i.test(file.name ?? "");
  if (!isZip && !(await isTar(file))) return null;
  if (depth > limits.nesting) throw new Refusal(`It is packed in more than ${limits.nesting} layers.`);
  const all = await refusingDamage(() => (isZip ? zipMembers(file) : tarMembers(file)));
  if (all.some(({ path }) => path === "[Content_Types].xml")) {
    throw new Refusal("It is an Office document. Save the sheet as CSV.");
  }
  const chosen = [];
  let isWhole = isZip;
  for (const member of wanted(all)) {
    const inner = isArchive(member) && (await wantedIn(await member.blob(), depth + 1));
    for (const each of inner || []) chosen.push({ ...each, path: `${member.path}/${each.path}` });
    if (!inner) chosen.push(member);
    isWhole &&= !inner && !isImage(member.path) && !fieldsToKeep(member.path) && Boolean(member.copy);
  }
  return Object.assign(chosen, { isWhole: isWhole && chosen.length === all.length && all.length > 0 });
}

async function zipMembers(file) {
  const source =
    file.size <= READ_WHOLE_BYTES
      ? new zip.Uint8ArrayReader(new Uint8Array(await file.arrayBuffer()))
      : new zip.BlobReader(file);
  const members = [];
  // Names are only labels here, so those that would be unsafe as paths are no reason to refuse.
  for await (const entry of new zip.ZipReader(source, { filenameValidation: "tolerant" }).getEntriesGenerator()) {
    if (entry.directory) continue;
    if (entry.encrypted) throw new Refusal("It is locked with a password. Unpack it and choose the folder.");
    if (members.length >= limits.members) {
      throw new Refusal(`It holds more than the limit of ${limits.members.toLocaleString("en")} files.`);
    }
    const blob = () => refusingDamage(() => entry.getData(new zip.BlobWriter(), { checkSignature: true }));
    const path = entry.filename.replaceAll("\\", "/").replace(/^\.\//, "");
    const copy = canCopy(entry) && (() => refusingDamage(() => contentOfEntry(entry, source)));
    members.push({ path, size: entry.uncompressedSize, blob, copy });
  }
  return members;
}

async function pack(members, report, signal) {
  if (!members.length) throw new Refusal(NOTHING_WANTED);
  const huge = members.find(({ size }) => size > limits.fileBytes);
  if (huge) throw new Refusal(`${huge.path} is larger than the limit of ${limits.fileBytes / 1e9} GB for one file.`);
  const writer = new ZipBuilder();
  const distinct = [...new Map(members.map((member) => [member.path, member])).values()];
  const contents = [];
  for (const [index, { path }] of distinct.entries()) {
    signal.throwIfAborted();
    // The next few are prepared meanwhile, which keeps every core decoding images.
    for (let ahead = index; ahead < Math.min(index + IMAGES_AT_ONCE, distinct.length); ahead++) {
      contents[ahead] ??= contentOf(distinct[ahead]).catch((error) => ({ error }));
    }
    const content = await contents[index];
    contents[index] = null;
    if (content.error) throw content.error;
    writer.add(path, content);
    await report(index + 1, distinct.length);
  }
  return writer.finish();
}

async function contentOf({ path, blob, copy }) {
  if (isImage(path)) return contentOfBlob(await shrink(await blob()), { compress: false });
  return copy && !fieldsToKeep(path) ? copy() : contentOfBlob(await trim(path, await blob()), { compress: true });
}

async function refusingDamage(read) {
  try {
    return await read();
  } catch (error) {
    if (error instanceof Refusal || error.name === "NotReadableError") throw error;
    throw new Refusal("It is damaged or was cut off. Download it again.");
  }
}
