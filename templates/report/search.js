// Finds what `hcl query` finds, by the steps of src/query/search.rs. .ci/report.py compares them.

import { log } from "./log.js";
import { STANDS_ALONE, stem, wordsOf } from "./words.js";

/**
 * @typedef {import("./log.js").Entry} Entry
 * @typedef {{stems: string[], quoted: boolean}} Clause  Stems that must stand in a row.
 *
 * @typedef {object} Found
 * @property {Entry[]} entries  Best first.
 * @property {string[][]} sought  The stems of each clause that found them, the rarest first.
 * @property {string} note
 */

const TITLE_WEIGHT = 3;
const MOST_TYPOS = 3;
const MOST_COMPLETIONS = 12;
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.75;

const { words, stems, folds, documents } = log.search;
const wordNumbers = new Map(words.map((word, number) => [word, number]));
/** A stem has the number of one of its words. */
const stemNumbers = new Map(stems.map((root, number) => [root, number]));
const stemOfWord = Int32Array.from(stems, (root) => stemNumbers.get(root) ?? 0);
const positionOf = new Map(log.entries.map((entry, position) => [entry, position]));

/** @param {string} word */
const stemOf = (word) => stems[wordNumbers.get(word) ?? -1] ?? stem(word);

/** The titles or the bodies of all entries, as one row of stems. */
class Field {
  /**
   * @param {number[][]} texts
   * @param {number} weight
   */
  constructor(texts, weight) {
    const length = texts.reduce((sum, text) => sum + text.length, 0);
    this.weight = weight;
    this.row = new Int32Array(length);
    this.owners = new Int32Array(length);
    this.lengths = new Int32Array(texts.length);
    // Each place leads to the one before it with the same stem, or to -1.
    this.latest = new Int32Array(stems.length).fill(-1);
    this.earlier = new Int32Array(length);
    let at = 0;
    for (const [owner, text] of texts.entries()) {
      for (const word of text) {
        const root = stemOfWord[word];
        this.row[at] = root;
        this.owners[at] = owner;
        this.earlier[at] = this.latest[root];
        this.latest[root] = at++;
        if (words[word]) this.lengths[owner]++;
      }
    }
    this.meanLength = this.lengths.reduce((sum, each) => sum + each, 0) / texts.length;
  }

  /**
   * How often each entry has these stems in a row.
   * @param {number[]} roots
   */
  frequencies(roots) {
    /** @type {Map<number, number>} */
    const found = new Map();
    for (let at = this.latest[roots[0]]; at >= 0; at = this.earlier[at]) {
      let matched = 1;
      while (matched < roots.length && this.row[at + matched] === roots[matched]) matched++;
      if (matched < roots.length) continue;
      found.set(this.owners[at], (found.get(this.owners[at]) ?? 0) + 1);
    }
    return found;
  }

  /**
   * Adds each entry's BM25 score for these stems in a row.
   * @param {number[]} roots
   * @param {Float64Array} scores
   */
  score(roots, scores) {
    const found = this.frequencies(roots);
    if (found.size === 0) return;
    let rarity = 0;
    for (const root of roots) {
      const holders = roots.length === 1 ? found.size : this.frequencies([root]).size;
      rarity += Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5));
    }
    for (const [owner, times] of found) {
      const length = 1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * this.lengths[owner]) / this.meanLength;
      scores[owner] += (this.weight * rarity * times) / (times + SATURATION * length);
    }
  }
}

const fields = [
  new Field(documents.map(({ title }) => title), TITLE_WEIGHT),
  new Field(documents.map(({ body }) => body), 1),
];

/** How many entries have each word. */
const popularity = new Int32Array(words.length);
const lastHolder = new Int32Array(words.length).fill(-1);
for (const [owner, { title, body }] of documents.entries()) {
  for (const word of title.concat(body)) {
    if (lastHolder[word] !== owner) popularity[word]++;
    lastHolder[word] = owner;
  }
}

/**
 * Looks for all the words; then with typos corrected; then for most of the words. Where `hcl query`
 * would stop with nothing, the last word may still be half typed.
 * @param {string} text
 * @param {Entry[]} candidates
 * @returns {Found}
 */
export function search(text, candidates) {
  const all = clausesOf(text);
  if (all.length === 0) {
    /** @param {Entry} entry */
    const holds = (entry) => documents[positionOf.get(entry) ?? 0].marks.includes(text.trim());
    return { entries: candidates.filter(holds), sought: [], note: "" };
  }
  const exact = rank(candidates, all, all.length);
  if (exact.entries.length) return exact;

  const respelled = respell(text);
  const corrected = rank(candidates, clausesOf(respelled), all.length);
  if (corrected.entries.length) {
    const note = `Nothing matches “${text}”, so this is for “${respelled}”.`;
    return { ...corrected, note };
  }
  const loose = loosen(all);
  const most = rank(candidates, loose, Math.floor(loose.length / 2) + 1);
  if (most.entries.length) {
    return { ...most, note: "No entry has all of that. These have most of the words." };
  }
  for (const completed of completions(text)) {
    const found = rank(candidates, clausesOf(completed), all.length);
    if (found.entries.length) return { ...found, note: `This is for “${completed}”.` };
  }
  return exact;
}

/** @param {string} text */
function clausesOf(text) {
  const pieces = text.split(/["“”]/);
  /** @type {Clause[]} */
  const clauses = [];
  for (const [position, piece] of pieces.entries()) {
    // A quote without its partner is only punctuation.
    const quoted = position % 2 === 1 && position + 1 < pieces.length;
    for (const run of quoted ? [piece] : piece.split(/\s+/)) {
      const roots = [...wordsOf(run, folds)].map(({ word }) => stemOf(word));
      if (roots.length) clauses.push({ stems: roots, quoted });
    }
  }
  return clauses;
}

/**
 * The candidates that meet every quoted clause, and `needed` clauses in all.
 * @param {Entry[]} candidates
 * @param {Clause[]} clauses
 * @param {number} needed
 * @returns {Found}
 */
function rank(candidates, clauses, needed) {
  const totals = new Float64Array(documents.length);
  const met = new Float64Array(documents.length);
  const held = [];
  for (const clause of clauses) {
    const scores = new Float64Array(documents.length);
    const roots = clause.stems.map((root) => stemNumbers.get(root) ?? -1);
    if (!roots.includes(-1)) fields.forEach((field) => field.score(roots, scores));
    scores.forEach((score, owner) => {
      totals[owner] += score;
      if (score > 0) met[owner]++;
      else if (clause.quoted) met[owner] = -Infinity;
    });
    held.push({ stems: clause.stems, holders: scores.filter((score) => score > 0).length });
  }
  const placed = candidates.map((entry) => ({ entry, at: positionOf.get(entry) ?? 0 }));
  const found = placed.filter(({ at }) => met[at] >= needed);
  found.sort((a, b) => totals[b.at] - totals[a.at]);
  held.sort((a, b) => a.holders - b.holders || b.stems.length - a.stems.length);
  const sought = held.map((clause) => clause.stems);
  return { entries: found.map(({ entry }) => entry), sought, note: "" };
}

/**
 * Takes compounds apart into their words, and runs of CJK into pairs. An id stays whole.
 * @param {Clause[]} clauses
 */
function loosen(clauses) {
  /** @type {Map<string, Clause>} */
  const loose = new Map();
  for (const { stems: roots, quoted } of clauses) {
    let size = 1;
    if (quoted || roots.some((root) => /^[0-9]{8}$/.test(root))) size = roots.length;
    else if (roots.every((root) => STANDS_ALONE.test(root))) size = Math.min(roots.length, 2);
    for (let at = 0; at + size <= roots.length; at++) {
      const clause = { stems: roots.slice(at, at + size), quoted };
      loose.set(JSON.stringify(clause), clause);
    }
  }
  return [...loose.values()];
}

/**
 * The text with each word that no entry has replaced by the commonest one that is a typo away.
 * @param {string} text
 */
function respell(text) {
  const long = [...wordsOf(text, folds)].filter(({ word }) => /^\p{Alphabetic}{4,}$/u.test(word));
  const unknown = long.filter(({ word }) => !stemNumbers.has(stemOf(word)));
  let respelled = text;
  for (const { word, start, end } of unknown.reverse().slice(0, MOST_TYPOS)) {
    const [near] = commonestFirst(words.filter((known) => isOneTypoApart(known, word)));
    if (near) respelled = respelled.slice(0, start) + near + respelled.slice(end);
  }
  return respelled;
}

/**
 * One letter more, less or other, or two letters swapped.
 * @param {string} a
 * @param {string} b
 */
function isOneTypoApart(a, b) {
  if (a === b || Math.abs(a.length - b.length) > 1) return false;
  let same = 0;
  while (a[same] === b[same]) same++;
  const left = a.slice(same);
  const right = b.slice(same);
  const isSwap = left[0] === right[1] && left[1] === right[0] && left.slice(2) === right.slice(2);
  const isOther = left.slice(1) === right.slice(1);
  return isSwap || isOther || left.slice(1) === right || left === right.slice(1);
}

/** @param {string[]} some */
function commonestFirst(some) {
  const holders = (word = "") => popularity[wordNumbers.get(word) ?? 0];
  return some.sort((a, b) => holders(b) - holders(a) || (a < b ? 1 : -1));
}

/**
 * The text with its last word finished in the likeliest ways.
 * @param {string} text
 */
function completions(text) {
  const last = [...wordsOf(text, folds)].at(-1);
  if (last?.end !== text.length) return [];
  const longer = words.filter((word) => word !== last.word && word.startsWith(last.word));
  const likeliest = commonestFirst(longer).slice(0, MOST_COMPLETIONS);
  return likeliest.map((word) => text.slice(0, last.start) + word);
}

/**
 * Each place in a text at which a clause stands, in the order of the clauses.
 * @param {string} text
 * @param {string[][]} sought
 */
export function* hitsIn(text, sought) {
  if (sought.length === 0) return;
  const found = [...wordsOf(text, folds)];
  const roots = found.map(({ word }) => stemOf(word));
  for (const clause of sought) {
    for (const [at, { start }] of found.entries()) {
      const isHere = clause.every((root, offset) => roots[at + offset] === root);
      if (isHere) yield { start, end: found[at + clause.length - 1].end };
    }
  }
}
