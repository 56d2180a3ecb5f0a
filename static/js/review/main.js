// Ties the workspace's buttons and keys to what they do.
import { decisions, inTurn } from "./decisions.js";
import { grid } from "./grid.js";
import { backToGallery, clearFilters, inGallery, openPhoto } from "./navigation.js";
import { candidateOf, showCandidate } from "./photo.js";
import { close as closePicker } from "./picker.js";
import { selection } from "./selection.js";
import "./timeline.js";
import { showTrip } from "./trips.js";
import { view } from "./view.js";

const shortcuts = document.getElementById("shortcuts");
const turnTo = (side) => inTurn(() => view.state.photo?.[side] && openPhoto(view.state.photo[side]));

const commands = {
  ...decisions,
  clearFilters,
  showCandidate,
  showTrip,
  chooseCandidate: (button) => decisions.choose(candidateOf(button)),
  back: () => inTurn(backToGallery),
  next: () => (inGallery() ? grid.step(1) : turnTo("next")),
  previous: () => (inGallery() ? grid.step(-1) : turnTo("previous")),
  help: () => shortcuts.showModal(),
};

const KEYS = {
  j: commands.next,
  k: commands.previous,
  arrowright: commands.next,
  arrowleft: commands.previous,
  a: commands.accept,
  d: commands.acceptAlike,
  m: commands.move,
  n: commands.noPlace,
  r: commands.reopen,
  s: commands.samePlace,
  z: commands.undo,
  "?": commands.help,
  "/": () => document.querySelector("#filters [name=q]").select(),
  escape: () => (view.state.photo ? commands.back() : selection.reset()),
};

function actionFor({ key: typed, ctrlKey, metaKey, altKey, shiftKey, repeat, target }) {
  const key = typed.toLowerCase();
  if (key === "escape" && closePicker()) return () => {};
  if (altKey || shortcuts.open || target.closest("#picker, .menu[open], select, input:not([type=checkbox])")) return null;
  if (ctrlKey || metaKey) return (!shiftKey && { z: commands.undo, a: inGallery() && (() => selection.reset(true)) }[key]) || null;
  if (key.startsWith("arrow") && target.closest("#map")) return null;
  if (repeat && !/^(j|k|arrow.*)$/.test(key)) return null;
  if (/^[1-9]$/.test(key) && view.state.photo) return () => decisions.choose(view.state.photo.regions[key - 1]);
  if (inGallery() && ["arrowdown", "arrowup"].includes(key)) return () => grid.step(0, key === "arrowdown" ? 1 : -1);
  if (grid.focusedId() && ["x", " "].includes(key)) return () => grid.toggleFocused(shiftKey);
  return KEYS[key];
}

document.addEventListener("keydown", (event) => {
  const action = !event.defaultPrevented && event.key && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-command]");
  if (button) commands[button.dataset.command](button);
});
