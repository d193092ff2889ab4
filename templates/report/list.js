// The entries that the view selects.

import { button, count, figure, fillList, make, part, withCode } from "./dom.js";
import { goToList } from "./figures.js";
import { addressOf, badges, counted, entryOf, howItEnded, log, spelled, titleOf } from "./log.js";
import { hitsIn, search } from "./search.js";
import { drawTimeline } from "./timeline.js";
import { NO_CHOICE, go, isChosen, view } from "./view.js";

/**
 * @typedef {import("./log.js").Entry} Entry
 * @typedef {{label: string, empty: string, remarks: Map<string, string>}} Listing
 */

const FIRST_ENTRIES = 60;
const FIRST_MATCHES = 20;
const EXCERPT_LEAD = 40;
const EXCERPT_LENGTH = 130;

const earlierWordings = log.entries.filter((entry) => !counted.has(entry.id));

/**
 * The lists behind the headline figures: each entry's id with a remark, in the order of `hcl stats`.
 * @type {Map<string, Listing>}
 */
const LISTINGS = new Map([
  ["week", {
    label: "new this week",
    empty: "Nothing was logged in the last seven days. `hcl check` names any change that should be.",
    remarks: new Map([...log.this_week].reverse().map((id) => [id, ""])),
  }],
  ["ended", {
    label: "fixes that did not last",
    empty: "Every fix still stands. When you replace one, say so with `hcl new --supersedes ID`.",
    remarks: new Map(log.stats.ended.map((fix) => {
      return [fix.id, `${howItEnded(fix)} after ${count(fix.days, "day")}`];
    })),
  }],
  ["returns", {
    label: "came back after a fix",
    empty: "No failure was seen or fixed again after its fix.",
    remarks: new Map([...log.stats.returns].sort((a, b) => a.days - b.days).map((back) => {
      return [back.id, `${count(back.days, "day")} after ${back.after}`];
    })),
  }],
  ["open", {
    label: "open questions",
    empty: "No question is open. Log one with `hcl new --kind observation`.",
    remarks: new Map(log.stats.open.map(({ id, days, root_cause_pending: isPending }) => {
      return [id, `${isPending ? "root cause pending" : "open"} for ${count(days, "day")}`];
    })),
  }],
  ["corrected", {
    label: "earlier wordings",
    empty: "No entry was corrected.",
    remarks: new Map(earlierWordings.map(({ id }) => [id, ""])),
  }],
]);

/** @type {Entry[]} */
export let listed = [];

/** @param {Entry} entry */
function isInCell(entry) {
  const facts = counted.get(entry.id);
  if (!facts) return false;
  if (view.phenotype && facts.phenotype !== view.phenotype) return false;
  if (view.component && facts.component !== view.component) return false;
  return !view.layer || (facts.shipped && (facts.layer ?? "none") === view.layer);
}

/** Those that `hcl query` lists for the chosen cell, and its figure leaves out. */
function wordingsInCell() {
  return earlierWordings.filter(({ phenotype, component }) => {
    if (view.phenotype && (phenotype ?? "none") !== view.phenotype) return false;
    return !view.component || (component ?? "none") === view.component;
  });
}

/** A search of the whole log also looks in earlier wordings, as `hcl query` does. */
function chosenEntries() {
  if (view.show === "corrected") return wordingsInCell();
  const listing = LISTINGS.get(view.show);
  if (listing) return [...listing.remarks.keys()].flatMap((id) => entryOf(id) ?? []);
  return isChosen({}) && view.q.trim() ? log.entries : log.entries.filter(isInCell);
}

function nameOfChoice() {
  /** @type {("phenotype" | "component" | "layer")[]} */
  const keys = ["phenotype", "component", "layer"];
  const filters = keys.filter((key) => view[key]).map((key) => `${key}: ${view[key]}`);
  return [LISTINGS.get(view.show)?.label ?? [], filters].flat().join(", ");
}

export function drawList() {
  const chosen = chosenEntries();
  const candidates = view.current ? chosen.filter((entry) => !entry.superseded_by) : chosen;
  const isSearch = view.q.trim() !== "";
  const found = isSearch ? search(view.q, candidates) : null;
  listed = found?.entries ?? candidates;
  const sought = found?.sought ?? [];

  const isNarrowed = isSearch || view.current;
  const whole = count(chosen.length, "entry");
  part("count").textContent = isNarrowed ? `${figure(listed.length)} of ${whole}` : whole;
  part("widened").textContent = found?.note ?? "";
  part("clear").hidden = isChosen({});
  part("clear").textContent = `${nameOfChoice()} ✕`;
  drawWordings(isSearch);
  part("nothing").hidden = listed.length > 0;
  part("nothing").replaceChildren(...(listed.length ? [] : whyNothing(chosen)));
  const first = isSearch ? FIRST_MATCHES : FIRST_ENTRIES;
  fillList(part("entries"), part("more"), listed, first, (entry) => entryRow(entry, sought));
  drawTimeline(listed);
}

/**
 * Says why the list is shorter than that of `hcl query`.
 * @param {boolean} isSearch
 */
function drawWordings(isSearch) {
  const isOtherList = view.show || view.layer || view.current || (isSearch && isChosen({}));
  const number = isOtherList ? 0 : wordingsInCell().length;
  part("wordings").hidden = number === 0;
  part("wordings").textContent = `and ${count(number, "earlier wording")}, since corrected`;
}

/** @param {Entry[]} chosen */
function whyNothing(chosen) {
  if (log.entries.length === 0) {
    const advice = "After your next change to the agent, run `hcl new`. "
      + "To bring in a changelog that you have kept so far, run `hcl import FILE`.";
    return [make("b", {}, "The log has no entries yet."), make("p", {}, ...withCode(advice))];
  }
  const listing = chosen.length ? undefined : LISTINGS.get(view.show);
  const said = make("p", {}, ...withCode(listing?.empty ?? "No entry matches."));
  const isFiltered = !isChosen({}) || view.current;
  const change = view.q && isFiltered ? {} : { q: "" };
  const widen = () => {
    go({ ...NO_CHOICE, current: "", ...change });
    goToList();
  };
  const label = view.q && isFiltered ? "Search the whole log" : "Show all entries";
  return [said, button({ class: "link" }, widen, label)];
}

/**
 * @param {Entry} entry
 * @param {string[][]} sought  What to mark.
 */
function entryRow(entry, sought) {
  const remark = LISTINGS.get(view.show)?.remarks.get(entry.id);
  const tags = [entry.phenotype, entry.component].filter(Boolean).join(" · ");
  const about = make("span", { class: "help" }, tags, ...badges(entry));
  if (remark) about.append(make("span", { class: "remark" }, remark));
  const title = make("span", { class: "title" }, ...marked(titleOf(entry), sought));
  const date = make("time", { class: "help" }, entry.date);
  const link = make("a", { href: addressOf(entry.id) }, date, title, about);
  const excerpt = sought.length ? excerptOf(entry, sought) : "";
  if (excerpt) link.append(make("span", { class: "help" }, ...marked(excerpt, sought)));
  return make("li", {}, link);
}

/**
 * @param {string} text
 * @param {string[][]} sought
 */
function marked(text, sought) {
  const hits = [...hitsIn(text, sought)].sort((a, b) => a.start - b.start || b.end - a.end);
  const pieces = [];
  let done = 0;
  for (const { start, end } of hits) {
    if (start < done) continue;
    pieces.push(text.slice(done, start), make("mark", {}, text.slice(start, end)));
    done = end;
  }
  return [...pieces, text.slice(done)];
}

/**
 * The words around the rarest match in an entry's prose or fields.
 * @param {Entry} entry
 * @param {string[][]} sought
 */
function excerptOf(entry, sought) {
  const prose = document.createElement("template");
  prose.innerHTML = entry.html;
  for (const label of prose.content.querySelectorAll("h3")) label.replaceWith(" ");
  const fields = [entry.failure, entry.cases, entry.model, entry.files_changed].flatMap(spelled);
  const text = [prose.content.textContent, ...fields].join(" · ").replace(/\s+/g, " ").trim();
  const [hit] = hitsIn(text, sought);
  if (!hit) return "";
  const lead = hit.start - EXCERPT_LEAD;
  const start = lead > 0 ? Math.min(hit.start, text.indexOf(" ", lead) + 1 || lead) : 0;
  const limit = start + EXCERPT_LENGTH;
  const space = text.lastIndexOf(" ", limit);
  const end = limit < text.length && space > hit.end ? space : limit;
  return `${start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}
