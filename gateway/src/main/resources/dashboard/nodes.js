// Each node's health with its causes, and whether it is safe to stop.

import { call, repeat } from "./api.js";
import { Panel, badge, el, several, table } from "./dom.js";

/** @typedef {{name: string, role: string, id: number | null, url: string, status: string, causes: string[]}} Node */
/** @typedef {{id: number, active: boolean, down: boolean}} Controller */

/** @param {AbortSignal} signal */
export function nodePanel(signal) {
  const summary = el("span", { className: "summary" });
  const panel = new Panel("nodes", "Nodes", summary);
  repeat(panel, 1000, signal, async () => {
    const [cluster, health] = await Promise.all([call("cluster", { signal }), call("cluster/health", { signal })]);
    const rows = [];
    // One at a time, since a browser has few connections and the map must always find one.
    for (const node of /** @type {Node[]} */ (health.nodes)) {
      rows.push([
        [el("span", { title: node.url }, node.name), isActive(node, cluster.controllers) && el("small", {}, "active")],
        [healthOf(node), node.causes.map((cause) => el("small", {}, cause))].flat(),
        await safety(node, cluster.controllers, signal),
      ]);
    }
    // A node's silence shows here before the controller acts on it.
    const status = cluster.status === "healthy" && health.status !== "UP" ? "degraded" : cluster.status;
    summary.replaceChildren(badge(status === "healthy" ? "good" : status === "degraded" ? "warn" : "bad", status));
    panel.show(table(["Node", "Health", "Safe to stop"], rows, "No node is known."));
  });
  return panel;
}

/** @param {Node} node @param {Controller[]} controllers */
function isActive(node, controllers) {
  return node.role === "controller" && controllers.some((each) => each.id === node.id && each.active);
}

/** @param {Node} node */
function healthOf({ status }) {
  const level = status === "UP" ? "good" : status === "DEGRADED" ? "warn" : "bad";
  return badge(level, status.toLowerCase().replaceAll("_", " "));
}

/** @param {Node} node @param {Controller[]} controllers @param {AbortSignal} signal */
async function safety(node, controllers, signal) {
  if (node.status === "UNREACHABLE") return [el("small", {}, "It does not answer.")];
  if (node.role === "gateway") return [el("small", {}, "If clients can reach another.")];
  if (node.role === "controller") {
    const others = controllers.filter((each) => each.id !== node.id && !each.down).length;
    return verdict(others > controllers.length / 2 ? [] : ["No failover without it."]);
  }
  const impact = await call(`brokers/${node.id}/impact`, { signal });
  return verdict(
    [
      [impact.would_go_offline.length, "would go offline."],
      [impact.would_refuse_writes.length, "would refuse writes."],
    ]
      .filter(([partitions]) => partitions > 0)
      .map(([partitions, fate]) => `${several(partitions, "partition")} ${fate}`),
  );
}

/** @param {string[]} objections */
function verdict(objections) {
  return objections.length === 0
    ? [badge("good", "yes")]
    : [badge("warn", "no"), ...objections.map((objection) => el("small", {}, objection))];
}
