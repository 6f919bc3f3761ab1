// Builds elements. A string becomes a text node, so nothing that a user wrote is ever read as HTML.

/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) {
    if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  }
  return element;
}

/**
 * @param {string[]} headings a leading "#" marks a column of numbers
 * @param {(Child | Child[])[][]} rows
 * @param {string} whenEmpty
 */
export function table(headings, rows, whenEmpty) {
  if (rows.length === 0) return el("p", { className: "quiet" }, whenEmpty);
  const classes = headings.map((heading) => (heading.startsWith("#") ? "number" : ""));
  const head = headings.map((heading, at) => el("th", { className: classes[at] }, heading.replace("#", "")));
  const body = rows.map((cells) => el("tr", {}, cells.map((cell, at) => el("td", { className: classes[at] }, cell))));
  return el("table", {}, el("thead", {}, el("tr", {}, head)), el("tbody", {}, body));
}

/** A titled box, with a line that says why its content is missing or old. */
export class Panel {
  /** @param {string} id @param {string} title @param {...Child} controls */
  constructor(id, title, ...controls) {
    this.problem = el("p", { className: "problem", role: "status" });
    this.body = el("div", { className: "body" });
    const bar = el("div", { className: "controls" }, el("h2", {}, title), controls);
    this.element = el("section", { id, className: "panel" }, bar, this.problem, this.body);
  }

  /** Leaves what has not changed in place, and with it the user's selection and focus. @param {...Node} content */
  show(...content) {
    const old = [...this.body.childNodes];
    if (old.length !== content.length || content.some((node, at) => !node.isEqualNode(old[at]))) {
      this.body.replaceChildren(...content);
    }
  }
}

/** A state in a symbol and words, so that colour only repeats it. @param {"good" | "warn" | "bad"} level @param {string} text */
export function badge(level, text) {
  return el("span", { className: `badge ${level}` }, `${{ good: "✓", warn: "▲", bad: "✕" }[level]} ${text}`);
}

/** @param {number | null} number */
export function count(number) {
  return number === null ? "unknown" : number.toLocaleString("en");
}

/** @param {number} number @param {string} noun */
export function several(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number | null} bytes */
export function size(bytes) {
  if (bytes === null) return "unknown";
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** Unknown if any part is. @param {(number | null)[]} parts */
export function sum(parts) {
  return parts.reduce((total, part) => (total === null || part === null ? null : total + part), 0);
}

/** In the viewer's time zone. A record's timestamp may lie beyond any date. @param {number} millis */
export function time(millis) {
  const date = new Date(millis);
  return Number.isNaN(date.getTime()) ? String(millis) : date.toLocaleString("sv");
}
