// Each configured prompt: its rules as `hcl prompt blame` gives them, and its size over time.

import { button, count, dateAxis, emptyState, figure, fillList } from "./dom.js";
import { make, part, withCode } from "./dom.js";
import { entryLink, log } from "./log.js";
import { go, view } from "./view.js";

/**
 * @typedef {import("./log.js").Prompt} Prompt
 * @typedef {import("./log.js").Rule} Rule
 */

const FIRST_RULES = 4;
const LONGEST_RULE = 240;

/** @type {{key: string, label: string, pick: (rules: Rule[]) => Rule[]}[]} */
const RULE_FILTERS = [
  { key: "", label: "All", pick: (rules) => rules },
  { key: "logged", label: "With an entry", pick: (rules) => rules.filter(isExplained) },
  {
    key: "unlogged",
    label: "Without",
    pick: (rules) => rules.filter((rule) => !isExplained(rule)),
  },
  {
    key: "rewritten",
    label: "Rewritten",
    pick: (rules) => rules.filter((rule) => rule.rewrites).sort((a, b) => b.rewrites - a.rewrites),
  },
];

/** @param {Rule} rule */
function isExplained(rule) {
  return rule.entries.length > 0;
}

/**
 * Until the reader picks one, it is the prompt of which the log says most.
 * @returns {Prompt | undefined}
 */
function shownPrompt() {
  const [likeliest] = [...log.prompts].sort((a, b) => b.explained - a.explained);
  return log.prompts.find(({ source }) => source === view.prompt) ?? likeliest;
}

const promptPicker = /** @type {HTMLSelectElement} */ (part("prompt-picker"));

const ruleChips = RULE_FILTERS.map((filter) => {
  return { filter, chip: button({ class: "chip" }, () => go({ rules: filter.key })) };
});

export function drawRuleFilters() {
  promptPicker.hidden = log.prompts.length < 2;
  promptPicker.append(...log.prompts.map(({ source }) => new Option(source, source)));
  promptPicker.addEventListener("change", () => go({ prompt: promptPicker.value }));
  part("rule-filters").append(...ruleChips.map(({ chip }) => chip));
}

export function drawRules() {
  const prompt = shownPrompt();
  const rules = prompt?.rules ?? [];
  const chosen = RULE_FILTERS.find(({ key }) => key === view.rules) ?? RULE_FILTERS[0];
  promptPicker.value = prompt?.source ?? "";
  part("rule-filters").hidden = rules.length === 0;
  for (const { filter, chip } of ruleChips) {
    chip.textContent = `${filter.label} ${figure(filter.pick(rules).length)}`;
    chip.setAttribute("aria-pressed", String(filter === chosen));
  }
  part("rules").replaceChildren(...ruleList(prompt, chosen.pick(rules)));
}

/**
 * @param {Prompt | undefined} prompt
 * @param {Rule[]} rules
 */
function ruleList(prompt, rules) {
  if (!prompt) {
    const advice = "List yours in `harness_changelog/config.toml`, as in "
      + '`prompts = ["prompts/system.md"]`. Each rule then shows here with its entry.';
    return [emptyState("No prompt is configured.", advice)];
  }
  if (prompt.problem) return [emptyState(`${prompt.source} cannot be shown.`, prompt.problem)];
  let share = `${prompt.explained} of ${count(prompt.total, "rule")} ${prompt.total === 1 ? "has" : "have"} a recorded reason.`;
  if (prompt.explained === 0) share += " After your next edit, `hcl new` records one.";
  if (prompt.shallow) share += " This clone is shallow, so rules may be older than they seem.";
  const name = promptPicker.hidden ? [make("code", {}, prompt.source), " · "] : [];
  const list = make("ol", { class: "rows" });
  const more = make("button", { class: "link" });
  fillList(list, more, rules, FIRST_RULES, (rule) => ruleRow(rule, prompt));
  return [make("p", { class: "help" }, ...name, ...withCode(share)), list, more];
}

/**
 * @param {Rule} rule
 * @param {Prompt} prompt
 */
function ruleRow(rule, prompt) {
  const [latest, ...earlier] = rule.entries;
  const commit = rule.commit ? `${rule.commit.slice(0, 7)} ${rule.subject}` : "not committed";
  const facts = [latest ? entryLink(latest) : `No entry: ${commit}`];
  const successor = latest && rule.superseded[latest];
  if (successor) facts.push(make("span", {}, "superseded by ", entryLink(successor)));
  if (rule.reworded) facts.push(`reworded since, with no entry: ${commit}`);
  facts.push(...earlier.map((id) => make("span", {}, "earlier: ", entryLink(id))));
  if (rule.date) facts.push(make("time", {}, rule.date));
  if (rule.rewrites) facts.push(count(rule.rewrites, "rewrite"));
  const isElsewhere = rule.file !== prompt.source.split("#")[0];
  facts.push(isElsewhere ? `${rule.file}:${rule.line}` : `line ${rule.line}`);
  let standing = latest ? "logged" : "unlogged";
  if (rule.reworded) standing = "reworded";
  const about = make("p", { class: "help" }, ...facts.flatMap((fact) => [" · ", fact]).slice(1));
  return make("li", { class: `rule ${standing}` }, ruleText(rule.text), about);
}

/** @param {string} whole */
function ruleText(whole) {
  const text = make("p", { class: "typed" }, whole);
  if (whole.length > LONGEST_RULE) {
    const unfold = () => {
      text.replaceChildren(whole);
      text.tabIndex = -1;
      text.focus();
    };
    const start = [...whole].slice(0, LONGEST_RULE - 40).join("");
    text.replaceChildren(`${start}… `, button({ class: "link" }, unfold, "read all"));
  }
  return text;
}

export function drawSizes() {
  const sizes = shownPrompt()?.sizes ?? [];
  const budget = shownPrompt()?.budget ?? null;
  part("growth").hidden = sizes.length === 0;
  part("prompt").classList.toggle("wide", sizes.length === 0);
  if (sizes.length === 0) return;
  const first = sizes[0];
  const now = sizes[sizes.length - 1];
  const size = make("b", { class: "large" }, figure(now.characters));
  const unit = budget === null ? " characters" : ` characters of a budget of ${figure(budget)}`;
  const place = part("sizes");
  place.replaceChildren(make("p", { class: "soft" }, size, `${unit}, about ${count(now.tokens, "token")}`));
  if (sizes.length === 1) {
    const advice = "Git has no earlier day of this prompt. A chart appears once it does.";
    place.append(emptyState("There is nothing to compare with yet.", advice));
    return;
  }
  const gain = now.characters - first.characters;
  const change = `${gain < 0 ? "−" : "+"}${figure(Math.abs(gain))} since ${first.date}`;
  place.append(make("p", { class: "help" }, change), sizeChart(sizes, budget, place.clientWidth));
}

/**
 * @param {Prompt["sizes"]} sizes  Of two days or more.
 * @param {number | null} budget
 * @param {number} width
 */
function sizeChart(sizes, budget, width) {
  const MOST_DOTS = 60;
  const height = 250;
  const [left, right, top, foot] = [54, width - 6, 10, height - 22];
  const times = sizes.map(({ date }) => Date.parse(date));
  const [start, end] = [times[0], times[times.length - 1]];
  const most = roundedUp(Math.max(budget ?? 0, ...sizes.map(({ characters }) => characters)));
  const x = (time = 0) => left + ((right - left) * (time - start)) / (end - start);
  const y = (size = 0) => foot - ((foot - top) * size) / most;
  const chart = make("svg:svg", { width, height, role: "img", "aria-label": "Size over time" });
  for (const size of [0, most / 2, most]) {
    const place = { x: left - 6, y: y(size) + 4, "text-anchor": "end" };
    chart.append(make("svg:line", { x1: left, x2: right, y1: y(size), y2: y(size) }));
    chart.append(make("svg:text", place, figure(size)));
  }
  if (budget !== null) {
    const level = y(budget);
    chart.append(make("svg:line", { class: "budget", x1: left, x2: right, y1: level, y2: level }));
    chart.append(make("svg:text", { x: left + 4, y: level + 14 }, "budget"));
  }
  const steps = sizes.map(({ characters }, at) => `H${x(times[at])}V${y(characters)}`).join("");
  const line = `M${left} ${y(sizes[0].characters)}${steps}`;
  chart.append(make("svg:path", { class: "area", d: `${line}V${foot}H${left}Z` }));
  chart.append(make("svg:path", { class: "size", d: line }), ...dateAxis(start, end, x, height - 4));
  for (const [at, { date, tokens, characters }] of sizes.entries()) {
    const said = `${date}: ${count(characters, "character")}, about ${count(tokens, "token")}`;
    const dot = { cx: x(times[at]), cy: y(characters), r: sizes.length > MOST_DOTS ? 1 : 2.5 };
    chart.append(make("svg:circle", dot, make("svg:title", {}, said)));
  }
  return chart;
}

/**
 * The top of a scale whose half is a round number too.
 * @param {number} number
 */
function roundedUp(number) {
  const step = 10 ** Math.floor(Math.log10(Math.max(number, 20) / 2));
  return Math.max(1, Math.ceil(number / step)) * step;
}
