// One entry, in a dialog over the page.

import { findingText } from "./attention.js";
import { button, capitalized, count, make, part } from "./dom.js";
import { badges, counted, endings, entriesMeantBy, entryLink, entryOf } from "./log.js";
import { howItEnded, log, spelled, titleOf } from "./log.js";
import { go, view } from "./view.js";

/**
 * @typedef {import("./log.js").Entry} Entry
 * @typedef {import("./dom.js").Child} Child
 * @typedef {[string, Child[]]} Fact  A label and its values.
 */

const LINK_LABELS = {
  corrected_by: "corrected by",
  superseded_by: "superseded by",
  verified_by: "checked later in",
  corrects: "corrects",
  supersedes: "supersedes",
  verifies: "verifies",
  part_of: "part of",
  parts: "further parts",
};

export const dialog = /** @type {HTMLDialogElement} */ (part("entry"));

export function closeEntry() {
  if (view.entry) go({ entry: "" });
}

export function drawEntry() {
  if (!view.entry) return dialog.close();
  const fitting = entriesMeantBy(view.entry);
  const entry = fitting.length === 1 ? fitting[0] : undefined;
  const problem = fitting.length ? `fits ${fitting.length} entries` : "is not in this report";
  const title = entry ? titleOf(entry) : `${view.entry} ${problem}`;
  const heading = make("h2", { id: "entry-title", tabindex: -1 }, title);
  const place = make("p", { class: "help" });
  if (entry) place.append(`${entry.id} · `, make("time", {}, entry.date), ...badges(entry));
  const bar = make("div", { class: "bar" }, place, button({ class: "plain" }, closeEntry, "Close"));
  const content = entry ? entryContent(entry) : choices(fitting);
  dialog.replaceChildren(bar, make("article", {}, heading, ...content));
  if (!dialog.open) dialog.showModal();
  // The link that led here is gone, and the keyboard would be left with nothing to scroll.
  heading.focus();
  dialog.scrollTop = 0;
}

/** @param {Entry[]} fitting */
function choices(fitting) {
  if (fitting.length) return fitting.map(({ id }) => make("p", {}, `${id} · `, entryLink(id)));
  return [make("p", {}, "It may be newer than the report, or on another branch.")];
}

/** @param {Entry} entry */
function entryContent(entry) {
  const prose = make("div", { class: "prose" });
  prose.innerHTML = entry.html;
  const findings = log.audit.findings.filter((finding) => finding.entry === entry.id);
  const notices = findings.map((finding) => {
    return make("div", { class: `notice ${finding.severity}` }, findingText(finding));
  });
  const facts = factList([...linkFacts(entry), ...ownFacts(entry)]);
  const file = make("p", { class: "help foot" }, make("code", {}, entry.path));
  return [...fate(entry), ...notices, facts, prose, ...citedTurns(entry), file];
}

/** @param {Entry} entry */
function fate(entry) {
  const notice = (/** @type {Child[]} */ ...words) => [make("p", { class: "notice" }, ...words)];
  if (!counted.has(entry.id)) {
    return notice("This is an earlier wording. A correction replaced its words, not its change.");
  }
  const ending = endings.get(entry.id);
  if (!ending) return [];
  const said = `This fix was ${howItEnded(ending)} after ${count(ending.days, "day")}`;
  return ending.by === entry.id ? notice(`${said}.`) : notice(`${said}: `, entryLink(ending.by));
}

/**
 * @param {Entry} entry
 * @returns {Fact[]}
 */
function linkFacts(entry) {
  const links = log.links[entry.id] ?? {};
  /** @param {string} id */
  const described = (id) => {
    const other = entryOf(id);
    const about = other ? [make("time", { class: "help" }, other.date), ...badges(other)] : [];
    return make("span", {}, entryLink(id), " ", ...about);
  };
  return Object.entries(LINK_LABELS).map(([key, label]) => {
    return [label, (links[key] ?? []).map(described)];
  });
}

/**
 * @param {Entry} entry
 * @returns {Fact[]}
 */
function ownFacts(entry) {
  const layer = entry.layer ? ` (layer: ${entry.layer})` : "";
  const commits = new Set([...spelled(entry.commit), ...spelled(entry.commits)]);
  const code = (text = "") => make("code", {}, text);
  return [
    ["phenotype", spelled(entry.phenotype)],
    ["component", [(entry.component ?? "none") + layer]],
    ["files", entry.files_changed.map(code)],
    ["related", spelled(entry.related_files)],
    ["traces", citationsOf(entry).map(citationLink)],
    ["failure", spelled(entry.failure)],
    ["cases", spelled(entry.cases)],
    ["model", spelled(entry.model)],
    ["commit", [...commits].map((commit) => (/^https?:/.test(commit) ? web(commit) : code(commit)))],
    ["imported from", spelled(entry.imported_from)],
  ];
}

/** @param {Fact[]} facts */
function factList(facts) {
  const list = make("dl");
  for (const [label, values] of facts.filter(([, some]) => some.length)) {
    list.append(make("dt", {}, label), ...values.map((value) => make("dd", {}, value)));
  }
  return list;
}

/** @param {string} address */
const web = (address) => make("a", { href: address }, address);

/** @param {Entry} entry */
function citationsOf(entry) {
  return Object.hasOwn(log.citations, entry.id) ? (log.citations[entry.id] ?? []) : [];
}

/** @param {import("./log.js").Citation} citation */
function citationLink({ name, is_web: isWeb, excerpt }) {
  if (isWeb) return web(name);
  if (excerpt === null) return `${name} (not stored in the log)`;
  const { turns } = log.excerpts[excerpt];
  const jump = () => {
    part(`excerpt-${excerpt}`).focus();
    part(`excerpt-${excerpt}`).scrollIntoView();
  };
  return button({ class: "link" }, jump, turns ? `${name}, ${turns}` : name);
}

/** @param {Entry} entry */
function citedTurns(entry) {
  return citationsOf(entry).flatMap(({ name, excerpt }) => {
    if (excerpt === null) return [];
    const { turns, lines, note, command } = log.excerpts[excerpt];
    const title = turns ? `${capitalized(turns)} of ${name}` : name;
    const rows = lines.map(({ turn, kind, text }, at) => {
      const isNewTurn = turn !== null && turn !== lines[at - 1]?.turn;
      const margin = make("b", {}, isNewTurn ? String(turn) : "");
      const attributes = { class: isNewTurn ? `${kind} turn` : kind };
      return make("li", attributes, margin, make("span", {}, kind), make("pre", {}, text));
    });
    const cut = note ? `${capitalized(note)}. ` : "";
    return [
      make("h3", { id: `excerpt-${excerpt}`, tabindex: -1 }, title),
      make("ol", { class: "turns" }, ...rows),
      make("p", { class: "help" }, `${cut}For all of it, run `, make("code", {}, command), "."),
    ];
  });
}
