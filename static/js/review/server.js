// Requests to GeoPlace. A failure is a Refusal whose message says what to do next.
export class Refusal extends Error {}

const token = document.getElementById("panes").dataset.csrf;
const MESSAGES = {
  403: "This page has expired. Reload it and try again.",
  404: "That is no longer there. Reload the page to see what is.",
};

async function request(url, options = {}) {
  const headers = { Accept: "application/json", "X-CSRFToken": token };
  const response = await fetch(url, { ...options, headers }).catch(() => null);
  if (!response) throw new Refusal("GeoPlace does not answer. Check that it is running, then try again.");
  if (response.redirected) throw new Refusal("You were signed out. Reload the page to sign in again.");
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Refusal(answer?.error ?? MESSAGES[response.status] ?? "That did not work. Try again in a moment.");
}

export const get = (url) => request(url);
export const post = (url, fields = {}) => request(url, { method: "POST", body: new URLSearchParams(fields) });
