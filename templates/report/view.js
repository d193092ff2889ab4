// What the page shows lives in its address alone, so a link, a reload and Back all give one view.

import { addressOf } from "./log.js";

/**
 * An empty value is no filter.
 * @typedef {object} View
 * @property {string} show  A list from the figures, such as `ended`.
 * @property {string} phenotype
 * @property {string} component
 * @property {string} layer
 * @property {string} q  The search.
 * @property {string} current
 * @property {string} prompt  Which of several prompts is shown.
 * @property {string} rules  Which of the prompt's rules are listed.
 * @property {string} entry  The one that is open.
 *
 * @typedef {Partial<Pick<View, "show" | "phenotype" | "component" | "layer">>} Choice
 */

export const NO_CHOICE = { show: "", phenotype: "", component: "", layer: "" };

/** @type {View} */
const WHOLE_LOG = { ...NO_CHOICE, q: "", current: "", prompt: "", rules: "", entry: "" };

/** The state of each step of the history that the page has shown. */
const VISITED = "visited";

/** @type {((before: View) => void)[]} */
const listeners = [];

export let view = viewAt(location.hash);

/**
 * `#ENTRY-20260314-01` is one entry, and `#phenotype=loop&q=retry` anything else.
 * @param {string} hash
 * @returns {View}
 */
export function viewAt(hash) {
  const written = hash.slice(1);
  const pairs = new URLSearchParams(
    written.includes("=") ? written : `entry=${written.replaceAll("+", "%2B")}`,
  );
  const known = [...pairs].filter(([key]) => Object.hasOwn(WHOLE_LOG, key));
  return { ...WHOLE_LOG, ...Object.fromEntries(known) };
}

function hashOfView() {
  const pairs = Object.entries(view).filter(([, value]) => value);
  if (pairs.length === 0) return "";
  if (pairs.length === 1 && view.entry) return addressOf(view.entry);
  return `#${new URLSearchParams(pairs)}`;
}

/** @param {View} next */
function show(next) {
  const before = view;
  view = next;
  for (const listener of listeners) listener(before);
}

/**
 * @param {Partial<View>} change
 * @param {"pushState" | "replaceState"} step  Whether Back returns to the view before.
 */
export function go(change, step = "pushState") {
  show({ ...view, ...change });
  history[step](VISITED, "", location.href.split("#")[0] + hashOfView());
}

/**
 * Draws now, and again whenever one of these parts of the view changes.
 * @param {(keyof View)[]} keys
 * @param {() => void} draw
 */
export function watch(keys, draw) {
  listeners.push((before) => {
    if (keys.some((key) => before[key] !== view[key])) draw();
  });
  draw();
}

/**
 * Acts now, and whenever a link or a typed address leads here. Back keeps the reader's own place.
 * @param {() => void} action
 */
export function onArrival(action) {
  const arrive = () => {
    history.replaceState(VISITED, "");
    action();
  };
  window.addEventListener("hashchange", () => history.state === VISITED || arrive());
  arrive();
}

/** @param {Choice} choice */
export function isChosen(choice) {
  const wanted = Object.entries({ ...NO_CHOICE, ...choice });
  return wanted.every(([key, value]) => view[/** @type {keyof Choice} */ (key)] === value);
}

window.addEventListener("popstate", () => show(viewAt(location.hash)));
