// The figures of `hcl stats`. Each is a button that lists the very entries that it counts.

import { button, count, figure, make, part } from "./dom.js";
import { log } from "./log.js";
import { NO_CHOICE, go, isChosen } from "./view.js";

/** @typedef {import("./view.js").Choice} Choice */

/** @type {Map<HTMLElement, Choice>} */
const choosers = new Map();

/**
 * Pressed again, it takes its choice back.
 * @param {Choice} choice
 * @param {Record<string, string>} attributes
 * @param {import("./dom.js").Child[]} children
 */
function chooser(choice, attributes, ...children) {
  const element = button(attributes, () => choose(isChosen(choice) ? {} : choice), ...children);
  if (Object.keys(choice).length) choosers.set(element, choice);
  return element;
}

/**
 * The search goes too, so that the list is as long as the figure says.
 * @param {Choice} choice
 */
export function choose(choice) {
  go({ ...NO_CHOICE, q: "", current: "", ...choice });
  goToList();
}

export function goToList() {
  const ROOM_FOR_ROWS = 280;
  const { top } = part("list").getBoundingClientRect();
  if (top < 0 || top > window.innerHeight - ROOM_FOR_ROWS) part("list").scrollIntoView();
  part("list-title").focus({ preventScroll: true });
}

export function markChosen() {
  for (const [element, choice] of choosers) {
    element.setAttribute("aria-pressed", String(isChosen(choice)));
  }
}

export function drawHeadlines() {
  const { total, shipped, layers, ended, open } = log.stats;
  const inPrompt = layers.find(({ layer }) => layer === "prompt")?.shipped ?? 0;
  const ofFixes = ` of ${figure(shipped)}`;
  /** @type {[Choice, number, string, string][]} */
  const headlines = [
    [{}, total, "", total === 1 ? "entry" : "entries"],
    [{ show: "week" }, log.this_week.length, "", "new this week"],
    [{ show: "open" }, open.length, "", open.length === 1 ? "open question" : "open questions"],
    [{ layer: "prompt" }, inPrompt, ofFixes, "fixes in the system prompt"],
    [{ show: "ended" }, ended.length, ofFixes, "fixes that did not last"],
  ];
  for (const [choice, number, whole, label] of headlines) {
    const value = make("span", {}, make("b", { class: "large" }, figure(number)), whole);
    part("figures").append(chooser(choice, {}, value, " ", make("span", {}, label)));
  }
}

/** @param {string[]} names */
function noneLast(names) {
  return names.sort((a, b) => Number(a === "none") - Number(b === "none") || a.localeCompare(b));
}

export function drawMatrix() {
  const { matrix, returns } = log.stats;
  const phenotypes = noneLast(Object.keys(matrix));
  const columns = Object.values(matrix);
  const components = noneLast([...new Set(columns.flatMap(Object.keys))]);
  const most = Math.max(...columns.flatMap(Object.values));
  const header = phenotypes.map((phenotype) => {
    const attributes = { scope: "col", style: `width: ${100 / phenotypes.length}%` };
    return make("th", attributes, chooser({ phenotype }, {}, phenotype));
  });
  const rows = components.map((component) => {
    const cells = phenotypes.map((phenotype) => matrixCell(phenotype, component, most));
    const name = make("th", { scope: "row" }, chooser({ component }, {}, component));
    return make("tr", {}, name, ...cells);
  });
  part("matrix").append(make("thead", {}, make("tr", {}, make("th"), ...header)));
  part("matrix").append(make("tbody", {}, ...rows));
  if (returns.length === 0) return;
  const said = `A recorded failure or case came back after a fix ${count(returns.length, "time")}`;
  part("returns").append(chooser({ show: "returns" }, { class: "link" }, said));
}

/**
 * @param {string} phenotype
 * @param {string} component
 * @param {number} most
 */
function matrixCell(phenotype, component, most) {
  const number = log.stats.matrix[phenotype][component];
  if (typeof number !== "number") return make("td");
  // The middle of the scale is skipped: neither dark nor light text reads well on it.
  const share = number / most;
  const isHot = share > 0.6;
  const attributes = {
    style: `--heat: ${isHot ? 55 + 45 * share : 10 + 55 * share}%`,
    class: isHot ? "hot" : "",
    "aria-label": `${phenotype} in ${component}: ${number}`,
  };
  return make("td", {}, chooser({ phenotype, component }, attributes, figure(number)));
}

export function drawLadder() {
  const most = Math.max(1, ...log.stats.layers.map(({ shipped }) => shipped));
  for (const [position, stats] of log.stats.layers.entries()) {
    const { layer, shipped, ended, median_days: days } = stats;
    const rung = log.ladder.find((each) => each.layer === layer);
    let title = rung ? `Fits when ${rung.fits_when}.` : "Neither entry nor component names one.";
    if (ended) title += ` ${ended} of ${shipped} ended, after a median of ${count(days, "day")}.`;
    const bars = [shipped - ended, ended].map((number) => {
      return make("i", { style: `width: ${(100 * number) / most}%` });
    });
    part("ladder").append(chooser(
      { layer: layer ?? "none" },
      { title },
      make("span", {}, rung ? `${position + 1}. ${rung.name}` : "no layer"),
      make("span", { class: "bar" }, ...bars),
      make("b", {}, figure(shipped)),
    ));
  }
}
