// The cluster's failovers, newest first, each with its cause and how long it took.

import { call, repeat } from "./api.js";
import { Panel, count, el, several, table, time } from "./dom.js";

/**
 * @typedef {{time: number, type: string, cause: string, detail: string, broker: number | null, topic: string | null,
 *   partition: number | null, duration_ms: number | null, leaders_moved: number | null}} ClusterEvent
 */

/** A broker's return, and an outage, belong to the story of a failover. */
const TOLD = ["broker_fenced", "broker_readmitted", "broker_registered", "partition_offline", "election_forced"];

/** @param {AbortSignal} signal */
export function failoverTimeline(signal) {
  const everything = el("input", { type: "checkbox", onchange: draw });
  const panel = new Panel("timeline", "Failovers", el("label", {}, everything, "All events"));
  /** @type {ClusterEvent[]} */
  let events = [];

  function draw() {
    const shown = events.filter((event) => everything.checked || isTold(event));
    const longest = Math.max(1000, ...shown.filter(isFailover).map((event) => event.duration_ms ?? 0));
    const rows = shown.map((event) => [time(event.time), whatHappened(event), event.cause, duration(event, longest)]);
    panel.show(table(["Time", "What", "Cause", "Took"], rows, "There has been no failover lately."));
  }

  repeat(panel, 1000, signal, async () => {
    events = (await call("cluster/events", { signal })).events.reverse();
    draw();
  });
  return panel;
}

/** A broker's first registration ended no absence. @param {ClusterEvent} event */
function isTold(event) {
  return TOLD.includes(event.type) && (event.type !== "broker_registered" || event.duration_ms !== null);
}

/** @param {ClusterEvent} event */
function isFailover(event) {
  return (event.leaders_moved ?? 0) > 0;
}

/** @param {ClusterEvent} event */
function whatHappened(event) {
  if (isFailover(event)) {
    return [el("strong", {}, `${several(event.leaders_moved ?? 0, "leader")} moved off broker-${event.broker}`)];
  }
  const subject = event.topic === null ? event.broker !== null && `broker-${event.broker}` : `${event.topic}-${event.partition}`;
  return [subject && `${subject}: `, event.type.replace("broker_", "").replaceAll("_", " "), el("small", {}, event.detail)];
}

/** @param {ClusterEvent} event @param {number} longestMillis */
function duration(event, longestMillis) {
  const millis = event.duration_ms;
  if (millis === null) return [];
  const text = millis < 10_000 ? `${count(millis)} ms` : `${count(Math.round(millis / 1000))} s`;
  return [isFailover(event) && el("meter", { max: longestMillis, value: millis }), text];
}
