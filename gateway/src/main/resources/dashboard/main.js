// Shows the view that the address names, or the sign-in form, and says when the gateway is lost.

import { gateway, token } from "./api.js";
import { trafficCharts } from "./charts.js";
import { time } from "./dom.js";
import { groupPanel } from "./groups.js";
import { partitionMap } from "./map.js";
import { nodePanel } from "./nodes.js";
import { recordBrowser, writeForm } from "./records.js";
import { failoverTimeline } from "./timeline.js";
import { topicDetails, topicList } from "./topics.js";

const part = (/** @type {string} */ selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const main = part("main");
const lost = part("#lost");
const signIn = /** @type {HTMLFormElement} */ (part("#sign-in"));
let shown = new AbortController();
let lastAnswerMillis = Date.now();

/** @param {string} view @param {string | undefined} topic @param {AbortSignal} signal */
function panelsOf(view, topic, signal) {
  if (view === "topics" && topic) return [recordBrowser(topic, signal), writeForm(topic), topicDetails(topic, signal)];
  if (view === "topics") return [topicList(signal)];
  if (view === "groups") return [groupPanel(signal)];
  return [partitionMap(signal), nodePanel(signal), ...trafficCharts(signal), failoverTimeline(signal)];
}

function show() {
  shown.abort();
  shown = new AbortController();
  const [, view = "", topic] = location.hash.match(/^#\/(topics|groups)(?:\/([\w.-]+))?$/) ?? [];
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${view}` ? "page" : null;
  }
  signIn.hidden = true;
  part("#sign-out").hidden = !token.exists();
  main.replaceChildren(...panelsOf(view, topic, shown.signal).map((panel) => panel.element));
}

gateway.addEventListener("answered", () => {
  lastAnswerMillis = Date.now();
  lost.hidden = true;
});
gateway.addEventListener("lost", () => {
  lost.textContent = `✕ Lost the gateway. This is how things stood at ${time(lastAnswerMillis)}. Still trying.`;
  lost.hidden = false;
});
gateway.addEventListener("unauthenticated", (event) => {
  shown.abort();
  main.replaceChildren();
  part("#refusal").textContent = token.exists()
    ? /** @type {CustomEvent} */ (event).detail
    : "The page shows what the token may read, and keeps it until this tab is closed.";
  signIn.hidden = false;
});
signIn.addEventListener("submit", (event) => {
  event.preventDefault();
  token.keep(signIn.token.value.trim());
  signIn.reset();
  show();
});
part("#sign-out").addEventListener("click", () => {
  token.forget();
  show();
});
addEventListener("hashchange", show);
show();
