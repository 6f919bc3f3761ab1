// Calls the gateway with the viewer's token, and tells the page when the token or the gateway is missing.

const TOKEN = "baton-token";
const PATIENCE_MILLIS = 5000;

/** Sends "answered", "lost" and "unauthenticated". */
export const gateway = new EventTarget();

export const token = {
  exists: () => sessionStorage.getItem(TOKEN) !== null,
  keep: (/** @type {string} */ text) => sessionStorage.setItem(TOKEN, text),
  forget: () => sessionStorage.removeItem(TOKEN),
};

/** The gateway's own word on why it did not serve a call. */
export class Refusal extends Error {
  /** @param {{code: string, detail: string, cursor?: string, start_offset?: number}} problem */
  constructor(problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

/**
 * A GET, or with a body a POST. The gateway is given less time than we wait, so silence is its own.
 *
 * @param {string} path below /v1/
 * @param {{query?: Record<string, string | number>, body?: string, waitMillis?: number, signal?: AbortSignal}} options
 * @returns {Promise<any>}
 */
export async function call(path, { query = {}, body, waitMillis = 0, signal } = {}) {
  const url = new URL(`v1/${path}`, document.baseURI);
  const parameters = { ...query, timeout: "2s", ...(waitMillis > 0 && { wait: `${waitMillis}ms` }) };
  url.search = Object.entries(parameters).map((pair) => pair.map(encodeURIComponent).join("=")).join("&");
  const patience = AbortSignal.timeout(PATIENCE_MILLIS + waitMillis);
  let response, json;
  try {
    response = await fetch(url, {
      method: body === undefined ? "GET" : "POST",
      body,
      cache: "no-store",
      headers: token.exists() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {},
      signal: signal ? AbortSignal.any([signal, patience]) : patience,
    });
    json = await response.json();
    if (!response.ok && !json.code) throw new Error("Something else answered, such as a load balancer.");
  } catch (silence) {
    if (!signal?.aborted) gateway.dispatchEvent(new Event("lost"));
    throw silence;
  }
  gateway.dispatchEvent(new Event("answered"));
  if (response.status === 401) gateway.dispatchEvent(new CustomEvent("unauthenticated", { detail: json.detail }));
  if (!response.ok) throw new Refusal(json);
  return json;
}

/**
 * Runs a panel's refresh, and shows a refusal in it. A lost gateway has its own notice.
 *
 * @param {import("./dom.js").Panel} panel
 * @param {() => Promise<void>} refresh
 */
export async function attempt(panel, refresh) {
  try {
    await refresh();
    panel.problem.textContent = "";
    return true;
  } catch (failure) {
    if (failure instanceof Refusal) panel.problem.textContent = failure.message;
    else console.debug(failure);
    return false;
  }
}

/**
 * Refreshes a panel until the signal ends it. A hidden tab asks nothing.
 *
 * @param {import("./dom.js").Panel} panel
 * @param {number} restMillis
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} refresh
 */
export async function repeat(panel, restMillis, signal, refresh) {
  while (!signal.aborted) {
    const served = !document.hidden && (await attempt(panel, refresh));
    await new Promise((wake) => setTimeout(wake, served ? restMillis : Math.max(restMillis, 1000)));
  }
}
