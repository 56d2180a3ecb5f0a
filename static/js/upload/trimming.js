// A few needed files also hold an e-mail address or private posts. Only the fields that are read leave the browser.

import { Refusal, everyone, fieldsToKeep } from "./rules.js";

// Says only that a post was left out, so that the server can count them.
const WITHHELD = { type: "Create", object: { to: [] } };

export async function trim(path, blob) {
  const fields = fieldsToKeep(path);
  if (!fields) return blob;
  // Twitter's scripts assign their JSON to a name.
  const [, assignment = "", json] = (await blob.text()).match(/^\s*([\w. ]+=)?(.*)$/s);
  let value;
  try {
    value = JSON.parse(json.trimEnd().replace(/;$/, ""));
  } catch {
    throw new Refusal(`${path} is damaged, or is not saved as UTF-8, so its private parts cannot be taken out.`);
  }
  if (Array.isArray(value?.orderedItems)) {
    value.orderedItems = value.orderedItems
      .filter((activity) => activity?.type === "Create")
      .map((activity) => (isPublic(activity.object?.to ? activity.object : activity) ? activity : WITHHELD));
  }
  return new Blob([assignment, JSON.stringify(value, fields)]);
}

const isPublic = ({ to, cc }) => [to, cc].flat().some((audience) => everyone.includes(audience));
