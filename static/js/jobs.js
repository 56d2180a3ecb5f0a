// <job-progress> follows a background job. It sends the bubbling events "job:update" on every answer, "job:end" when
// the job is done, failed or cancelled, and "job:dismiss"; each has the job's status as its detail.

const POLL_MS = 500;
const POLL_MS_WHILE_UNREACHABLE = 2000;

// The page's own scripts must be listening before the first event is sent.
const pageLoaded = new Promise((resolve) => {
  if (document.readyState === "complete") resolve();
  else addEventListener("load", resolve);
});

class JobProgress extends HTMLElement {
  #timer;
  #requests = 0;

  connectedCallback() {
    this.onclick = ({ target }) => target.matches("button") && this.#ask(target.value);
    if (this.hasAttribute("active")) pageLoaded.then(() => this.isConnected && this.#ask());
  }

  disconnectedCallback() {
    clearTimeout(this.#timer);
    this.#requests++;
  }

  async #ask(action) {
    clearTimeout(this.#timer);
    const request = ++this.#requests;
    const post = { method: "POST", headers: { "X-CSRFToken": this.querySelector("[data-csrf]").dataset.csrf } };
    const url = this.getAttribute("url");
    const response = await (action ? fetch(`${url}${action}/`, post) : fetch(url)).catch(() => null);
    const status = response?.ok ? await response.json().catch(() => null) : null;
    if (request !== this.#requests) return; // overtaken by a click

    if (status) this.#show(status, action);
    else if (response?.redirected) this.#say("You were signed out. Sign in again to follow this.");
    else if (response?.status === 404) this.remove();
    else {
      this.#say("GeoPlace does not answer. This carries on when it is back.");
      this.#timer = setTimeout(() => this.#ask(), POLL_MS_WHILE_UNREACHABLE);
    }
  }

  #show(status, action) {
    const ended = this.hasAttribute("active") && !status.active;
    this.setAttribute("state", status.state);
    this.toggleAttribute("active", status.active);
    Object.assign(this.querySelector("progress"), { value: status.progress, hidden: !status.active });
    this.#say(status.message);
    for (const button of this.querySelectorAll("button")) {
      button.hidden = button.value === "cancel" ? !status.active : !status.stopped;
    }
    if (status.active) this.#timer = setTimeout(() => this.#ask(), POLL_MS);

    this.#send("job:update", status);
    if (ended) this.#send("job:end", status);
    if (action === "dismiss") {
      this.#send("job:dismiss", status);
      this.hidden = true;
    }
    if (this.hasAttribute("reload") && (ended || action === "dismiss")) location.reload();
  }

  #say(message) {
    const line = this.querySelector("[role=status]");
    if (line.textContent !== message) line.textContent = message; // or screen readers would repeat it
  }

  #send(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { bubbles: true, detail }));
  }
}

customElements.define("job-progress", JobProgress);
