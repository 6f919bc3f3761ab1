// The partition map: brokers as columns, grouped by rack, and partitions as rows.

import { call, repeat } from "./api.js";
import { Panel, badge, count, el, several } from "./dom.js";

/** @typedef {{id: number, rack: string | null, live: boolean, draining: boolean}} Broker */
/** @typedef {{name: string, minimum: number, leader: number | null, replicas: number[], isr: number[]}} Row */

const ROWS_AT_A_TIME = 1000;
const LABELS = { leader: "★ leader", follower: "● in sync", lagging: "◌ lagging", offline: "✕ offline" };

/** @param {AbortSignal} signal */
export function partitionMap(signal) {
  const filter = el("input", { type: "search", placeholder: "Filter by name", ariaLabel: "Filter by name", oninput: draw });
  const troubledOnly = el("input", { type: "checkbox", onchange: draw });
  const summary = el("span", { className: "summary" });
  const panel = new Panel("map", "Partitions", summary, filter, el("label", {}, troubledOnly, "Only those in trouble"));
  /** @type {Broker[]} */
  let brokers = [];
  /** @type {Row[]} */
  let rows = [];
  let known = 0;
  let most = ROWS_AT_A_TIME;

  function draw() {
    const wanted = filter.value.trim().toLowerCase();
    const troubled = new Set(rows.filter(inTrouble));
    const matching = rows.filter(
      (row) => row.name.toLowerCase().includes(wanted) && (!troubledOnly.checked || troubled.has(row)),
    );
    summary.replaceChildren(
      troubled.size === 0
        ? badge("good", `${count(rows.length)} in sync`)
        : badge(rows.some(refusesWrites) ? "bad" : "warn", `${count(troubled.size)} of ${count(rows.length)} in trouble`),
    );
    const body = el("tbody", {}, matching.slice(0, most).map((row) => line(row, brokers)));
    const note = rows.length === 0 ? "There is no topic yet." : matching.length === 0 && "No partition matches.";
    const more = matching.length > most && el("button", { onclick: showMore }, `Show more of ${count(matching.length)}`);
    panel.show(el("table", {}, head(brokers, rows), body), el("p", { className: "quiet" }, note, more));
  }

  function showMore() {
    most += ROWS_AT_A_TIME;
    draw();
  }

  repeat(panel, 400, signal, async () => {
    const table = await call("cluster/assignments", { query: { known }, signal });
    if (table.topics === null) return;
    known = table.version;
    brokers = table.brokers.sort(byRack);
    rows = table.topics.flatMap(rowsOf);
    draw();
  });
  return panel;
}

/** @param {Broker} one @param {Broker} other */
function byRack(one, other) {
  return (one.rack ?? "").localeCompare(other.rack ?? "") || one.id - other.id;
}

/** @param {{name: string, min_insync_replicas: number, partitions: Row[]}} topic */
function rowsOf({ name, min_insync_replicas: minimum, partitions }) {
  return partitions.map((partition, index) => ({ ...partition, name: `${name}-${index}`, minimum }));
}

/** @param {Row} row */
function inTrouble(row) {
  return row.leader === null || row.isr.length < row.replicas.length;
}

/** @param {Row} row */
function refusesWrites(row) {
  return row.leader === null || row.isr.length < row.minimum;
}

/** @param {Broker[]} brokers @param {Row[]} rows */
function head(brokers, rows) {
  const racks = [...new Set(brokers.map((broker) => broker.rack))];
  const rackCells = racks.map((rack) => {
    const colSpan = brokers.filter((broker) => broker.rack === rack).length;
    return el("th", { colSpan, className: "rack" }, rack === null ? "No rack" : `Rack ${rack}`);
  });
  const brokerCells = brokers.map((broker) => {
    const leads = rows.filter((row) => row.leader === broker.id).length;
    const state = broker.live ? `leads ${several(leads, "partition")}` : "✕ fenced";
    return el("th", {}, `broker-${broker.id}`, el("small", {}, state, broker.draining && ", draining"));
  });
  const hasRacks = racks.some((rack) => rack !== null);
  return el(
    "thead",
    {},
    hasRacks && el("tr", {}, el("td"), rackCells),
    el("tr", {}, el("th", {}, "Partition"), brokerCells),
  );
}

/** @param {Row} row @param {Broker[]} brokers */
function line(row, brokers) {
  const trouble = refusesWrites(row) && badge("bad", row.leader === null ? "no leader" : "refuses writes");
  const cells = brokers.map((broker) => {
    const role = roleOf(broker, row);
    return el("td", {}, role && el("span", { className: `cell ${role}` }, LABELS[role]));
  });
  return el("tr", {}, el("th", { scope: "row" }, row.name, trouble), cells);
}

/** @param {Broker} broker @param {Row} row @returns {keyof LABELS | null} */
function roleOf(broker, row) {
  if (!row.replicas.includes(broker.id)) return null;
  if (!broker.live || row.leader === null) return "offline";
  if (row.leader === broker.id) return "leader";
  return row.isr.includes(broker.id) ? "follower" : "lagging";
}
