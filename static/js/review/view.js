// What the workspace shows. The address is its only source: everything else is fetched from it and drawn by listeners.
import { get } from "./server.js";

const REFRESH_MS = 1500;
const listeners = [];
const shownHtml = new Map();
let shownAddress = new URL(location.href);
let latest;

export const view = { state: JSON.parse(document.getElementById("workspace-state").textContent) };
export const query = () => new URLSearchParams(location.search);

/** The present query with `changes`; an empty value removes its key. */
export function searchWith(changes = {}) {
  const next = query();
  for (const [key, value] of Object.entries({ page: "", ...changes })) {
    if (value) next.set(key, value);
    else next.delete(key);
  }
  return next.size ? `?${next.toString().replaceAll("%2C", ",")}` : "";
}

/** `listener` gets {state, before, fragments, changedKeys, replaced, arrived}; at start-up, `before` is null. */
export function onShow(listener) {
  listeners.push(listener);
  listener({ state: view.state, before: null, fragments: {}, changedKeys: [], replaced: ["detail"], arrived: true });
}

export function go(url, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", url);
  return refresh();
}

export function refresh() {
  const address = new URL(location.href);
  const request = get(address).then((answer) => (request === latest ? show(answer, address) : latest));
  return (latest = request);
}

function show({ state, fragments }, address) {
  const before = view.state;
  const keys = new Set([...address.searchParams.keys(), ...shownAddress.searchParams.keys()]);
  const changedKeys = [...keys].filter((key) => address.searchParams.get(key) !== shownAddress.searchParams.get(key));
  const arrived = address.pathname !== shownAddress.pathname;
  const replaced = [];
  for (const [name, html] of Object.entries(fragments)) {
    const holder = document.querySelector(`[data-fragment="${name}"]`);
    // The progress bar follows its job by itself, and background refreshes must not close what the user has opened.
    const current = name === "job" && state.job ? state.job === before.job : shownHtml.get(name) === html;
    const inUse = !arrived && !changedKeys.length && holder?.querySelector("details.menu[open]");
    if (!holder || current || inUse) continue;
    const focused = holder.contains(document.activeElement) && document.activeElement.id;
    holder.innerHTML = html;
    if (focused) document.getElementById(focused)?.focus();
    shownHtml.set(name, html);
    replaced.push(name);
  }
  view.state = state;
  shownAddress = address;
  for (const listener of listeners) listener({ state, before, fragments, changedKeys, replaced, arrived });
}

addEventListener("popstate", refresh);

// Estimates show as they arrive.
let lastRefresh = Date.now();
document.addEventListener("job:update", ({ detail }) => {
  if (detail.active && Date.now() - lastRefresh < REFRESH_MS) return;
  lastRefresh = Date.now();
  refresh();
});
// A job can end before this module has loaded.
if (document.querySelector('job-progress[state="done"]')) refresh();
// A decision may have been made in another tab.
document.addEventListener("visibilitychange", () => document.hidden || refresh());
