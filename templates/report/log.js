// What `hcl report` computed. src/report/mod.rs writes these shapes.

import { make, part, withCode } from "./dom.js";

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} date
 * @property {string} title
 * @property {string} status
 * @property {string} kind
 * @property {string | null} component
 * @property {string | null} phenotype
 * @property {string | null} layer
 * @property {string | null} superseded_by
 * @property {string | null} commit
 * @property {string} path
 * @property {string[]} files_changed
 * @property {unknown} [planned]
 * @property {unknown} [related_files]
 * @property {unknown} [commits]
 * @property {unknown} [model]
 * @property {unknown} [failure]
 * @property {unknown} [cases]
 * @property {unknown} [imported_from]
 * @property {string} html  Made safe by hcl. Nothing else on this page is parsed as markup.
 *
 * @typedef {object} Counted
 * @property {string} id
 * @property {string} date
 * @property {string} phenotype
 * @property {string} component
 * @property {boolean} shipped
 * @property {string | null} layer
 *
 * @typedef {{id: string, days: number, by: string, reverted: boolean, rewritten: boolean}} Ended
 *
 * @typedef {object} Stats
 * @property {number} total
 * @property {number} shipped
 * @property {Record<string, Record<string, number>>} matrix
 * @property {{layer: string | null, shipped: number, ended: number, median_days: number}[]} layers
 * @property {Ended[]} ended
 * @property {{id: string, days: number, root_cause_pending: boolean}[]} open
 * @property {{id: string, days: number, after: string}[]} returns
 * @property {Counted[]} entries
 *
 * @typedef {object} Finding
 * @property {string | null} entry
 * @property {string} rule
 * @property {string} severity
 * @property {string} message
 * @property {string} hint
 * @property {string[]} commands
 * @property {string | null} diff
 *
 * @typedef {object} Effect
 * @property {string} entry
 * @property {string} verdict
 * @property {string} summary
 * @property {string} fixed_at
 * @property {Record<string, {failed: number, conversations: number}>} weeks  By their Mondays.
 *
 * @typedef {object} Audit
 * @property {Effect[]} effects
 * @property {Finding[]} findings
 * @property {string | null} summary
 * @property {boolean} has_evidence
 * @property {string[]} notes
 *
 * @typedef {object} Rule
 * @property {string} text
 * @property {string} file
 * @property {number} line
 * @property {string[]} entries
 * @property {Record<string, string>} superseded
 * @property {boolean} reworded
 * @property {string | null} commit
 * @property {string | null} subject
 * @property {string | null} date
 * @property {number} rewrites
 *
 * @typedef {object} Prompt
 * @property {string} source
 * @property {number} total
 * @property {number} explained
 * @property {Rule[]} rules
 * @property {boolean} shallow
 * @property {{date: string, characters: number, tokens: number}[]} sizes
 * @property {number | null} budget  In characters.
 * @property {string | null} problem
 *
 * @typedef {object} Excerpt
 * @property {string | null} turns
 * @property {{turn: number | null, kind: string, text: string}[]} lines
 * @property {string | null} note
 * @property {string} command
 *
 * @typedef {{name: string, is_web: boolean, excerpt: number | null}} Citation
 *
 * @typedef {object} Searchable
 * @property {string[]} words
 * @property {string[]} stems
 * @property {Record<string, string>} folds
 * @property {{title: number[], body: number[], marks: string}[]} documents
 *
 * @typedef {object} Report
 * @property {string | null} name
 * @property {string} today
 * @property {{layer: string, name: string, fits_when: string}[]} ladder
 * @property {Stats} stats
 * @property {Entry[]} entries  Newest first.
 * @property {string[]} this_week
 * @property {Record<string, Record<string, string[] | undefined> | undefined>} links
 * @property {Record<string, Citation[] | undefined>} citations
 * @property {Excerpt[]} excerpts
 * @property {Audit} audit
 * @property {Prompt[]} prompts
 * @property {string[]} skipped
 * @property {Searchable} search
 */

/** @type {Report} */
export const log = JSON.parse(part("data").textContent ?? "");

const byId = new Map(log.entries.map((entry) => [entry.id.toLowerCase(), entry]));

/** An entry that is not here is an earlier wording, which a correction has replaced. */
export const counted = new Map(log.stats.entries.map((entry) => [entry.id, entry]));
export const endings = new Map(log.stats.ended.map((fix) => [fix.id, fix]));

/** @param {string} id */
export const entryOf = (id) => byId.get(id.toLowerCase());

/**
 * The entries that an address may mean: the one with that whole id, else those that `hcl show` would
 * list for it.
 * @param {string} typed
 */
export function entriesMeantBy(typed) {
  const whole = entryOf(typed);
  if (whole) return [whole];
  const ending = typed.toLowerCase();
  return log.entries.filter((entry) => {
    const id = entry.id.toLowerCase();
    const withoutSuffix = id.replace(/(-\d{8}-\d{2,})-[0-9a-hjkmnp-tv-z]{5}$/, "$1");
    return withoutSuffix.endsWith(ending) || (ending.length >= 5 && id.endsWith(ending));
  });
}

/** @param {string} id */
export const addressOf = (id) => `#${encodeURIComponent(id)}`;

/** @param {Entry} entry */
export const titleOf = (entry) => entry.title || entry.id;

/** @param {string} id */
export function entryLink(id) {
  const entry = entryOf(id);
  if (!entry) return make("span", {}, `${id}, which is not in this log`);
  return make("a", { href: addressOf(entry.id), title: entry.id }, titleOf(entry));
}

/**
 * One of hcl's own messages, with its code, and each id in it as a link.
 * @param {string} message
 */
export function withLinks(message) {
  /** @param {string} word */
  const linked = (word) => (entryOf(word) ? make("a", { href: addressOf(word) }, word) : word);
  /** @type {(piece: import("./dom.js").Child) => import("./dom.js").Child[]} */
  const withIds = (piece) => {
    return typeof piece === "string" ? piece.split(/(\w+(?:[-.]\w+)+)/).map(linked) : [piece];
  };
  return withCode(message).flatMap(withIds);
}

/**
 * A field as lines. In a log that is kept by hand, an optional one can have any shape.
 * @param {unknown} value
 * @returns {string[]}
 */
export function spelled(value) {
  if (value === null || value === undefined) return [];
  if (typeof value !== "object") return [String(value)];
  if (Array.isArray(value)) return value.map((item) => spelled(item).join(", "));
  const pairs = Object.entries(value).filter(([, item]) => item !== null);
  return pairs.map(([key, item]) => `${key}: ${spelled(item).join(", ")}`);
}

/**
 * Says what sets an entry apart from a shipped fix.
 * @param {Entry} entry
 */
export function badges(entry) {
  const words = [];
  if (entry.kind !== "change") words.push(entry.kind);
  if (entry.planned === true) words.push("planned");
  if (!counted.has(entry.id)) words.push("corrected");
  else if (entry.status !== "shipped") words.push(entry.status);
  return words.map((word) => make("span", { class: `badge ${word}` }, word));
}

/** @param {Ended} fix */
export function howItEnded(fix) {
  if (fix.reverted) return "reverted";
  return fix.rewritten ? "rewritten" : "superseded";
}
