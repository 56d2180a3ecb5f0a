import { Refusal } from "./server.js";

const SHOWN_MS = 7000;
const toast = document.getElementById("toast");
let timer;

export function say(message, { undoable = false, failed = false } = {}) {
  const line = Object.assign(document.createElement("p"), { textContent: message, className: failed ? "failed" : "" });
  if (undoable) {
    const button = Object.assign(document.createElement("button"), { textContent: "Undo", className: "small" });
    button.dataset.command = "undo";
    line.append(button);
  }
  toast.replaceChildren(line);
  clearTimeout(timer);
  timer = setTimeout(() => line.remove(), SHOWN_MS);
}

// Whichever request is refused, this is how the user hears of it.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof Refusal)) return;
  event.preventDefault();
  say(event.reason.message, { failed: true });
});
