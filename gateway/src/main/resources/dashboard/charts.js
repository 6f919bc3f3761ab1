// Throughput and latency over the last minutes, from the differences of the gateway's cumulative counts.

import { call, repeat } from "./api.js";
import { Panel, el } from "./dom.js";
import uPlot from "./uplot.js";

/** @typedef {{count: number, buckets: {le_ms: number, count: number}[]}} Histogram */
/** @typedef {[seconds: number, ...values: (number | null)[]]} Point */

const KEPT_SECONDS = 300;
const HEIGHT = 170;
/** They outlive a visit to another view. @type {Point[][]} */
const [throughput, latency] = [[], []];

/** @param {AbortSignal} signal */
export function trafficCharts(signal) {
  const rates = new Panel("throughput", "Records a second");
  const delays = new Panel("latency", "Milliseconds to commit a write");
  const drawRates = chart(rates, ["written", "read"], throughput, signal);
  const drawDelays = chart(delays, ["median", "99th percentile"], latency, signal);
  /** @type {any} */
  let last = null;
  repeat(rates, 1000, signal, async () => {
    const before = last;
    last = null;
    const now = (last = await call("cluster/stats", { signal }));
    const seconds = now.time / 1000;
    // Counts of different gateways cannot be subtracted. A gap in the line says that nothing is known.
    const follows = before?.source === now.source && now.time - before.time < 10_000;
    const rate = (/** @type {string} */ name) =>
      follows ? ((now.cluster[name] - before.cluster[name]) * 1000) / (now.time - before.time) : null;
    const delay = (/** @type {number} */ share) =>
      follows ? quantile(share, before.cluster.commit_latency, now.cluster.commit_latency) : null;
    drawRates([seconds, rate("records_written"), rate("records_read")]);
    drawDelays([seconds, delay(0.5), delay(0.99)]);
  });
  return [rates, delays];
}

/** Interpolates within a bucket, as Prometheus does. @param {number} share @param {Histogram} before @param {Histogram} now */
function quantile(share, before, now) {
  const rank = share * (now.count - before.count);
  if (rank <= 0) return null;
  let [floor, below] = [0, 0];
  for (const [at, bucket] of now.buckets.entries()) {
    const within = bucket.count - (before.buckets[at]?.count ?? 0);
    if (within >= rank) return floor + ((bucket.le_ms - floor) * (rank - below)) / (within - below);
    [floor, below] = [bucket.le_ms, within];
  }
  return floor;
}

/** Returns the function that adds a point. @param {Panel} panel @param {string[]} labels @param {Point[]} points @param {AbortSignal} signal */
function chart(panel, labels, points, signal) {
  const holder = el("div");
  const plot = new uPlot(options(labels, points), [[], ...labels.map(() => [])], holder);
  panel.show(holder);
  const resizing = new ResizeObserver(() => plot.setSize({ width: holder.clientWidth, height: HEIGHT }));
  resizing.observe(holder);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw(), { signal });
  signal.addEventListener("abort", () => {
    resizing.disconnect();
    plot.destroy();
  });
  return (/** @type {Point} */ point) => {
    points.push(point);
    while (points[0][0] < point[0] - KEPT_SECONDS) points.shift();
    plot.setData(point.map((_, column) => points.map((each) => each[column])));
  };
}

/** The legend shows the point under the pointer, or else the last. @param {string[]} labels @param {Point[]} points @returns {uPlot.Options} */
function options(labels, points) {
  const colour = (/** @type {string} */ name) => () => getComputedStyle(document.body).getPropertyValue(name);
  const axis = { stroke: colour("--quiet"), grid: { stroke: colour("--line"), width: 1 }, ticks: { show: false } };
  return {
    width: 300,
    height: HEIGHT,
    cursor: { drag: { x: false } },
    scales: {
      x: { range: (_, first, last) => [Math.min(first, last - 30), last] },
      y: { range: (_, _least, most) => [0, 1.1 * (most || 1)] },
    },
    axes: [
      { ...axis, size: 28, space: 90, values: (_, ticks) => ticks.map(clock) },
      { ...axis, values: (_, ticks) => ticks.map(short) },
    ],
    series: [
      { label: "time", value: (_, seconds) => (seconds === null ? "now" : clock(seconds)) },
      ...labels.map((label, at) => ({
        label,
        stroke: colour(at === 0 ? "--accent" : "--warn"),
        dash: at === 0 ? [] : [6, 4],
        width: 2,
        value: (_, _value, column, index) => short(points.at(index ?? -1)?.[column] ?? null),
      })),
    ],
  };
}

/** @param {number} seconds */
function clock(seconds) {
  return new Date(seconds * 1000).toLocaleTimeString("sv");
}

/** @param {number | null} value */
function short(value) {
  return value?.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }) ?? "none";
}
