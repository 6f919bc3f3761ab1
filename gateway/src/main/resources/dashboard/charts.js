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

/** @param {Panel} panel @param {string[]} labels @param {Point[]} points @param {AbortSignal} signal */
function chart(panel, labels, points, signal) {
  const colour = (/** @type {string} */ name) => () => getComputedStyle(document.body).getPropertyValue(name);
  const axis = { stroke: colour("--quiet"), grid: { stroke: colour("--line"), width: 1 }, ticks: { show: false } };
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
  const series = labels.map((label, at) => ({
    label,
    stroke: colour(at === 0 ? "--accent" : "--warn"),
    dash: at === 0 ? [] : [6, 4],
    width: 2,
    value: (/** @type {unknown} */ _, /** @type {number | null} */ value) => short(value ?? points.at(-1)?.[at + 1] ?? 0),
  }));
  const clock = (/** @type {number | null} */ seconds) => (seconds === null ? "now" : new Date(seconds * 1000).toLocaleTimeString("sv"));
  const holder = el("div");
  const plot = new uPlot(
    {
      width: 300,
      height: HEIGHT,
      series: [{ label: "time", value: (/** @type {unknown} */ _, /** @type {number | null} */ seconds) => clock(seconds) }, ...series],
      scales: {
        x: { range: (/** @type {unknown} */ _, /** @type {number} */ first, /** @type {number} */ end) => [Math.min(first, end - 30), end] },
        y: { range: (/** @type {unknown} */ _, /** @type {number} */ _least, /** @type {number | null} */ most) => [0, 1.1 * (most || 1)] },
      },
      axes: [
        { ...axis, size: 28, space: 90, values: (/** @type {unknown} */ _, /** @type {number[]} */ ticks) => ticks.map(clock) },
        { ...axis, values: (/** @type {unknown} */ _, /** @type {number[]} */ ticks) => ticks.map((tick) => short(tick)) },
      ],
      cursor: { drag: { x: false } },
    },
    [[], ...labels.map(() => [])],
    holder,
  );
  panel.show(holder);
  const resizing = new ResizeObserver(() => plot.setSize({ width: holder.clientWidth, height: HEIGHT }));
  resizing.observe(holder);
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
