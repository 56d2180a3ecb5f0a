// The server's one list of what is read from an archive, and its limits.

const rules = JSON.parse(document.getElementById("rules").textContent);
const patterns = Object.fromEntries(Object.entries(rules.patterns).map(([name, source]) => [name, RegExp(source, "i")]));

export const { everyone, limits, thumbnailPixels } = rules;
export const isPrivate = (path) => patterns.private.test(path);
export const isImage = (path) => patterns.image.test(path);
export const isBundled = (path) => patterns.bundled.test(path);

const trimmed = Object.entries(rules.fieldsKept).map(([source, fields]) => [RegExp(source, "i"), fields]);
export const fieldsToKeep = (path) => trimmed.find(([pattern]) => pattern.test(path))?.[1];

export function wanted(members) {
  const allowed = members.some(({ path }) => patterns.export.test(path)) ? patterns.in_export : patterns.elsewhere;
  return members.filter(({ path }) => allowed.test(path) && !isPrivate(path));
}

/** The file itself is at fault, so trying again would not help. */
export class Refusal extends Error {}
