// Corrections and undo, for the open photo, the selection, the card under the keyboard's cursor, or a group.
import { grid } from "./grid.js";
import { inGallery, openPhoto } from "./navigation.js";
import { pickPlace } from "./picker.js";
import { selection } from "./selection.js";
import { get, post } from "./server.js";
import { say } from "./toast.js";
import { go, onShow, refresh, searchWith, view } from "./view.js";

const madeOnPhoto = new Map(); // action id to the photo that was open, to return there on undo
let queue = Promise.resolve();
let underWay = 0;

/** Runs steps one after another, so that quick key presses each see the result of the one before. */
export function inTurn(step) {
  underWay++;
  const result = queue.then(step).finally(() => underWay--);
  queue = result.catch(() => {});
  return result.then(() => {});
}

function target() {
  const { photo, total } = view.state;
  if (photo) return { count: 1, fields: { scope: "ids", ids: photo.id }, photo };
  if (!inGallery()) return null;
  if (selection.count(total)) return { count: selection.count(total), fields: selection.fields() };
  return grid.focusedId() ? { count: 1, fields: { scope: "ids", ids: grid.focusedId() } } : null;
}

async function send(chosen, fields, { advance = true } = {}) {
  const action = await post(`/photos/decide/${chosen.search ?? searchWith()}`, { ...chosen.fields, ...fields });
  if (chosen.photo) madeOnPhoto.set(action.id, chosen.photo.id);
  selection.reset();
  const stillOpen = chosen.photo && chosen.photo.id === view.state.photo?.id;
  // When several photos were decided, the one that was next may have left the filter too.
  if (stillOpen && chosen.search) await refresh();
  const next = stillOpen && advance && view.state.photo?.next;
  await (next ? openPhoto(next) : refresh());
  say(action.label, { undoable: true });
}

/** A key pressed while the next photo is still loading would decide about a photo that the user has not seen. */
function decide(fields, chosen = target(), options = {}) {
  if (underWay) return null;
  if (!chosen) return say("Select or open a photo first.");
  return inTurn(() => send(chosen, fields, options));
}

const at = ({ lat, lon, radius_km, place, name }) => ({ action: "confirm", lat, lon, radius_km, place: place ?? name ?? "" });

async function moveTo(chosen, title, likely) {
  const spot = await pickPlace(title, likely);
  if (spot) await inTurn(() => send(chosen, { ...at(spot), save_as: spot.save_as ?? "" }));
}

function group(button, filters) {
  const { from, to, name } = button.closest("[data-from]").dataset;
  return { name, search: `?${new URLSearchParams({ from, to, ...filters })}` };
}

export const decisions = {
  accept() {
    const place = view.state.photo?.place;
    if (!place) return decide({ action: "accept" });
    if (["estimate", "accepted"].includes(place.status)) return decide(at(place));
    return say("This photo has no estimate to accept. J goes to the next one, M places it.");
  },
  acceptAll({ dataset: { within } }) {
    const limit = Math.min(within ?? Infinity, new URLSearchParams(location.search).get("within") ?? Infinity);
    const search = searchWith({ within: Number.isFinite(limit) ? limit : "" });
    return decide({ action: "accept" }, { fields: { scope: "matching" }, search });
  },
  acceptAlike() {
    const { search } = document.querySelector("[data-command=acceptAlike]")?.dataset ?? {};
    return search ? decide({ action: "accept" }, { ...target(), fields: { scope: "matching" }, search }) : decisions.accept();
  },
  choose: (candidate) => candidate && decide(at(candidate)),
  noPlace: () => decide({ action: "no_place" }),
  reopen: () => decide({ action: "reopen" }, target(), { advance: false }),
  move() {
    const chosen = target();
    if (!chosen) return say("Select or open a photo first.");
    return moveTo(chosen, chosen.count === 1 ? "Where was it taken?" : `Where were these ${chosen.count.toLocaleString("en")} taken?`);
  },
  async samePlace() {
    const chosen = target();
    const { last } = await get("/places/");
    return last ? decide(at(last), chosen) : say("You have not chosen a place yet. M chooses one.");
  },
  acceptGroup: (button) => decide({ action: "accept" }, { ...group(button), fields: { scope: "stays" } }),
  moveGroup(button) {
    const chosen = group(button, { whose: "mine", status: "estimate,unsure,accepted,waiting" });
    const [lat, lon, radius_km] = button.dataset.spot.split(",").map(Number);
    const likely = { lat, lon, radius_km, place: button.dataset.place };
    return moveTo({ ...chosen, fields: { scope: "matching" } }, `Move all of “${chosen.name}” to`, likely);
  },
  undo: () => inTurn(async () => {
    if (!view.state.undo) return say("There is nothing to undo.");
    const { id } = view.state.undo;
    const { label } = await post(`/actions/${id}/undo/`);
    const returnTo = view.state.photo && madeOnPhoto.get(id);
    await (returnTo ? go(`/photos/${returnTo}/${searchWith()}`) : refresh());
    return say(`Undone: ${label}`);
  }),
  estimate: () => post("/photos/estimate/").then(refresh),
};

document.getElementById("detail").addEventListener("pin:drop", ({ detail: spot }) => {
  const chosen = target();
  inTurn(() => send(chosen, at(spot), { advance: false }));
});

onShow(({ state: { undo } }) => {
  Object.assign(document.getElementById("undo"), { disabled: !undo, title: undo ? `Undo (Z): ${undo.label}` : "Nothing to undo" });
});
