// What needs attention: the files that could not be read, and the findings of `hcl audit`.

import { capitalized, count, emptyState, figure, fillList, grouped } from "./dom.js";
import { make, part, withCode } from "./dom.js";
import { entryLink, log, withLinks } from "./log.js";

/** @typedef {import("./log.js").Finding} Finding */

const FIRST_FINDINGS = 3;

/** The most pressing first. */
const FINDING_TITLES = new Map([
  ["claim-broken", "Fixes whose cases fail again"],
  ["recurred", "Failures that are back in the traces"],
  ["pinned-test-missing", "Regression tests that are gone"],
  ["rule-drifted", "Rules that changed without an entry"],
  ["dead-path", "Paths in the prompts that are gone"],
  ["model-changed", "Rules that were written for another model"],
  ["unverified", "Changes that shipped unmeasured"],
  ["open-question", "Loose ends: investigations and follow-ups"],
]);

export function drawSkipped() {
  if (log.skipped.length === 0) return;
  const list = make("ul");
  const more = make("button", { class: "link" });
  fillList(list, more, log.skipped, FIRST_FINDINGS, (note) => {
    return make("li", {}, ...withCode(capitalized(note)));
  });
  const fact = `This page leaves out ${count(log.skipped.length, "file")} that could not be read.`;
  part("skipped").append(make("b", {}, fact), list, more);
  part("skipped").hidden = false;
}

export function drawFindings() {
  const { findings, summary, notes, has_evidence: hasEvidence } = log.audit;
  const order = [...FINDING_TITLES.keys()];
  const groups = [...grouped(findings, ({ rule, severity }) => `${severity} ${rule}`).values()];
  groups.sort((a, b) => {
    const bySeverity = a[0].severity.localeCompare(b[0].severity);
    return bySeverity || order.indexOf(a[0].rule) - order.indexOf(b[0].rule);
  });
  const place = part("findings");
  place.append(...groups.map(findingGroup));
  if (summary === null) {
    place.append(emptyState("Nothing was checked.", "Mend this, then run `hcl report` again."));
  } else if (findings.length === 0) {
    place.append(make("p", { class: "all-clear" }, "The audit found nothing."));
  }
  const remarks = notes.map((note) => `Note: ${note}.`);
  if (summary) remarks.unshift(`${capitalized(summary)}.`);
  if (summary && !hasEvidence) {
    remarks.push(
      "To hold the fixes to this week's runs, use `hcl report --results runs/ --traces traces/`.",
    );
  }
  place.append(make("p", { class: "help foot" }, ...withCode(remarks.join(" "))));
}

/**
 * @param {Finding[]} findings  Of one rule and one severity.
 * @param {number} position
 */
function findingGroup(findings, position) {
  const { rule, severity } = findings[0];
  const summary = make(
    "summary",
    {},
    make("span", { class: `tally ${severity}` }, figure(findings.length)),
    make("span", {}, FINDING_TITLES.get(rule) ?? rule, make("span", { class: `badge ${severity}` }, severity)),
    make("code", { class: "soft" }, rule),
  );
  const list = make("ul", { class: "rows" });
  const more = make("button", { class: "link" });
  fillList(list, more, findings, FIRST_FINDINGS, findingRow);
  const group = make("details", { "data-rule": rule }, summary, list, more);
  const areFew = log.audit.findings.length <= FIRST_FINDINGS;
  group.toggleAttribute("open", areFew || position === 0 || severity === "error");
  return group;
}

/** @param {Finding} finding */
function findingRow(finding) {
  // The rest of the hint is shown with the entry.
  const [hint] = finding.hint.split("\n");
  const text = findingText({ ...finding, hint });
  if (finding.entry === null) return make("li", {}, text);
  return make("li", { class: "finding" }, entryLink(finding.entry), text);
}

/**
 * What was found, and what to do about it.
 * @param {Finding} finding
 */
export function findingText({ message, diff, hint, commands }) {
  const text = make("div", {}, make("p", {}, ...withLinks(message)));
  if (diff) text.append(make("pre", {}, diff));
  for (const line of hint.split("\n")) {
    text.append(make("p", { class: "help" }, ...withLinks(`${capitalized(line)}.`)));
  }
  text.append(...commands.map((command) => make("pre", {}, command)));
  return text;
}
