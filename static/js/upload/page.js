// The upload page: takes files as they are dropped or picked, sends them in turn, and keeps the library's status fresh.

import { plan } from "./packing.js";
import { Refusal, limits } from "./rules.js";

const form = document.getElementById("drop");
const transfers = document.getElementById("transfers");
const library = document.getElementById("library");
const REDRAW_MS = 100;
let queue = Promise.resolve();
let refreshes = 0;

function start(given) {
  for (const upload of plan(given)) new Transfer(upload).enqueue();
}

class Transfer {
  #upload;
  #row = document.getElementById("transfer").content.firstElementChild.cloneNode(true);
  #stop = new AbortController();
  #prepared;

  constructor(upload) {
    this.#upload = upload;
    this.#row.querySelector("strong").textContent = upload.name;
    this.#row.querySelector("progress").ariaLabel = upload.name;
    this.#button("retry").onclick = () => this.enqueue();
    this.#button("close").onclick = () => {
      this.#stop.abort();
      this.#row.remove();
    };
    transfers.append(this.#row);
  }

  enqueue() {
    this.#show("sending", "Waiting for its turn…");
    queue = queue.then(() => this.#run());
  }

  async #run() {
    const { signal } = this.#stop;
    try {
      signal.throwIfAborted();
      this.#show("sending", "Opening…");
      this.#prepared ??= await this.#upload.prepare(this.#reporter(), signal);
      if (this.#prepared.size > limits.uploadBytes) {
        throw new Refusal(`It is larger than the limit of ${limits.uploadBytes / 1e9} GB for one upload.`);
      }
      signal.throwIfAborted();
      const answer = await this.#send();
      if (answer.error) throw new Error(answer.error);
      await refresh();
      if (answer.known) this.#show("done", "You have uploaded this before, so nothing changes.");
      else this.#row.remove();
    } catch (error) {
      this.#show("failed", error.message);
      this.#button("retry").hidden = error instanceof Refusal;
    }
  }

  #reporter() {
    let drawn = performance.now();
    return async (done, total) => {
      if (performance.now() - drawn < REDRAW_MS) return;
      const counts = [done, total].map((count) => count.toLocaleString("en")).join(" of ");
      this.#show("sending", `Taking out what is needed: ${counts} files`, done / total);
      // Lets the page redraw. A hidden tab has no need to, and its timers are slowed down.
      if (!document.hidden) await new Promise((resume) => setTimeout(resume));
      drawn = performance.now();
    };
  }

  // fetch cannot report the progress of an upload.
  #send() {
    const body = new FormData();
    body.append("files", this.#prepared, this.#upload.name);
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "application/json");
    request.setRequestHeader("X-CSRFToken", form.elements.csrfmiddlewaretoken.value);
    request.upload.onprogress = ({ loaded, total }) =>
      this.#show("sending", `Sending ${(total / 1e6).toFixed(1)} MB…`, loaded / total);
    this.#stop.signal.onabort = () => request.abort();
    return new Promise((resolve) => {
      request.onloadend = () => resolve(request.response ?? { error: failure(request.status) });
      request.send(body);
    });
  }

  #show(state, message, fraction = 0) {
    this.#row.dataset.state = state;
    this.#row.querySelector("p").textContent = message;
    Object.assign(this.#row.querySelector("progress"), { value: fraction, hidden: state !== "sending" });
    this.#button("retry").hidden = true;
    this.#button("close").textContent = state === "sending" ? "Cancel" : "Dismiss";
  }

  #button(name) {
    return this.#row.querySelector(`[value=${name}]`);
  }
}

function failure(status) {
  if (status === 0) return "It did not get through. Check the connection, and that GeoPlace is running.";
  if (status === 200 || status === 403) return "You were signed out. Reload this page and sign in again.";
  if (status === 413) return "It is larger than this site accepts.";
  if (status === 507) return "The server's disk is full. Try again when there is room.";
  return `The server could not take it (error ${status}).`;
}

async function refresh() {
  const turn = ++refreshes;
  const response = await fetch(library.dataset.url).catch(() => null);
  const html = response?.ok && !response.redirected ? await response.text() : null;
  if (turn !== refreshes || response?.redirected) return;
  if (html === null) return void setTimeout(refresh, 2000);
  const open = [...library.querySelectorAll("details[open]")].map(({ id }) => id);
  library.innerHTML = html;
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
}

/** Every file under a dropped file or folder. */
async function filesUnder(entry) {
  const ask = (source, method) => new Promise((resolve, reject) => source[method](resolve, reject));
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await ask(entry, "file") }];
  const reader = entry.createReader();
  const found = [];
  for (let entries; (entries = await ask(reader, "readEntries")).length; ) {
    found.push(await Promise.all(entries.map(filesUnder)));
  }
  return found.flat(2);
}

function takePicked(input) {
  start([...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
  input.value = "";
}

const folderInput = Object.assign(document.createElement("input"), { type: "file", webkitdirectory: true });
folderInput.className = "visually-hidden";
Object.assign(document.getElementById("folder-button"), { hidden: false }).append(folderInput);
form.addEventListener("change", ({ target }) => takePicked(target));
takePicked(form.elements.files); // picked while this script was loading

// The whole page takes a drop: one that missed the box would make the browser open the file.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("over");
});
document.addEventListener("dragleave", (event) => event.relatedTarget || form.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  form.classList.remove("over");
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : { path: file.name, file };
  });
  start((await Promise.all(found)).flat());
});

for (const name of ["job:end", "job:dismiss"]) library.addEventListener(name, refresh);
if (library.querySelector("job-progress:not([active])")) refresh(); // it may have ended while this script was loading
addEventListener("beforeunload", (event) => transfers.querySelector("[data-state=sending]") && event.preventDefault());
