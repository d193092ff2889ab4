"""Every row of the benchmark. In a row's words, `{}` stands for its size."""

from collections.abc import Sequence

from jobs import agents, evidence, gate, prompts, reading, writing
from made_up import ENTRIES, PROMPT
from measure import is_silent, says
from programs import HCL
from rows import Baseline, Growth, Target

# Real prompts have a few hundred rules.
RULES = 300

RG_FILTER = Baseline("rg -l", reading.FILTER_BY_RIPGREP, says("ENTRY-"))
RG_SEARCH = Baseline("rg -li", reading.SEARCH_BY_RIPGREP, says("ENTRY-"))
# Its exit status is all that can be asked of it, since the work tree may be clean.
STATUS = Baseline("git status", ["git", "status", "--porcelain"], says())
EDITS = ["git", "log", "--raw", "--no-renames", "--diff-filter=MD", "--", ENTRIES]
LOG = Baseline("git log", EDITS, says(" M\t"))
PATCHES = Baseline("git log -p", ["git", "log", "-p", "--follow", "--", PROMPT], says("@@"))
PARSE = Baseline("jq empty", ["sh", "-c", "jq empty *.json"], is_silent)
CHECK = Baseline("hcl check", [HCL, "check"], says("compared"))

TARGETS = [
    Target("filter", "`query --phenotype`, {} entries", reading.by_field, 10_000, RG_FILTER, 0.65),
    Target("search", "`query WORD`, {} entries", reading.by_word, 10_000, RG_SEARCH, 0.65),
    Target("first-filter", "the filter, no cache", reading.first_by_field, 10_000, RG_FILTER, 4),
    Target("first-search", "the search, no cache", reading.first_by_word, 10_000, RG_SEARCH, 15),
    Target("staged-small", "`check --staged`, {} entries", gate.check_staged, 100, STATUS, 3),
    Target("staged", "`check --staged`, {} entries", gate.check_staged, 10_000, STATUS, 1.5),
    Target("new", "`new`, {} entries", writing.new, 10_000, STATUS, 3),
    Target("hook-edit", "the edit hook, {} entries", agents.edit, 10_000, STATUS, 1.5),
    Target("hook-stop", "the stop hook, {} entries", agents.stop_unchanged, 10_000, STATUS, 3),
    Target("hook-stop-unlogged", "with an unlogged change", agents.stop_unlogged, 10_000, STATUS, 3),
    Target("hook-stop-logged", "with a logged change", agents.stop_logged, 10_000, STATUS, 3),
    Target(
        "first-check",
        "`check`, no cache, 3,000 entries over {} commits",
        gate.first_check_of_busy_log,
        6_000,
        LOG,
        0.5,
    ),
    Target("check", "the same, run again", gate.check_busy_log, 6_000, LOG, 0.1),
    Target(
        "clone",
        "`check`, no cache, 50 entries over {} commits",
        gate.first_check_of_long_history,
        100_000,
        LOG,
        1,
        most_megabytes=80,
    ),
    Target(
        "blame-history",
        "`prompt blame`, 300 rules over {} commits",
        prompts.blame_over_history,
        500,
        PATCHES,
        2,
    ),
    Target("review", "`review`, {} entries", gate.review, 1_000, CHECK, 5),
    Target("audit", "`audit --results`, {} entries", gate.audit, 1_000, CHECK, 5),
    Target("trace-scan", "`trace scan`, {} files of 30 kB", evidence.trace_scan, 2_000, PARSE, 0.5),
]

READING = [
    Growth("filter", "`query --phenotype`, {} entries", reading.by_field),
    Growth("search", "`query WORD`, {} entries", reading.by_word),
    Growth("first-filter", "the filter, no cache, {} entries", reading.first_by_field),
    Growth("first-search", "the search, no cache, {} entries", reading.first_by_word),
    Growth("query-all", "`query --json`, {} entries", reading.everything),
    Growth("show", "`show`, {} entries", reading.show),
    Growth("show-chain", "`show`, a chain of {}", reading.show_on_chain),
    Growth("why", "`why FILE`, {} entries", reading.why),
    Growth("why-chain", "`why FILE`, a chain of {}", reading.why_on_chain),
    Growth("why-line", "`why FILE:LINE`, {} entries and rules", prompts.why_line, RULES),
    Growth("guide", "`guide`, {} entries", reading.guide),
    Growth("stats", "`stats`, {} entries", reading.stats),
    Growth("stats-chain", "`stats`, a chain of {}", reading.stats_on_chain),
    Growth("report", "`report`, {} entries", reading.report),
    Growth("report-chain", "`report`, a chain of {}", reading.report_on_chain),
    Growth("explain", "`explain`, {} entries", reading.explain),
    Growth("completions", "`completions`, {} entries", reading.completions),
    Growth("man", "`man`, {} entries", reading.man),
]

WRITING = [
    Growth("new", "`new`, {} entries", writing.new),
    Growth("new-prompt", "`new` for a prompt, {} entries and rules", writing.new_for_prompt, RULES),
    Growth("new-branches", "`new`, {} entries and branches", writing.new_among_branches, 400),
    Growth("amend", "`amend`, {} entries", writing.amend),
    Growth("supersede", "`supersede`, {} entries", writing.supersede),
    Growth("index", "`index`, {} entries", writing.index),
    Growth("restore", "`restore`, {} entries", writing.restore),
    Growth("resolve", "`resolve`, {} entries on each side", writing.resolve, 100),
    Growth("migrate", "`migrate`, {} ids renumbered", writing.migrate, 100),
    Growth("init", "`init`, adopting {} entries", writing.init),
    Growth("import", "`import`, {} changes", writing.import_changelog, 100),
    Growth("install", "`install --dry-run`, {} entries", writing.install),
]

CHECKING = [
    Growth("check", "`check`, {} entries", gate.check),
    Growth("staged", "`check --staged`, {} entries", gate.check_staged),
    Growth("staged-budget", "`check --staged` over a budget, {} entries and rules", gate.check_budget, RULES),
    Growth("staged-delete", "`check --staged` of a deleted file, {} pinned tests", gate.check_deletion, RULES),
    Growth("clone", "`check`, no cache, {} commits", gate.first_check_of_long_history, 10_000),
    Growth("check-chain", "`check`, a new chain of {}", gate.check_chain),
    Growth("review", "`review`, {} entries and rules", gate.review, RULES),
    Growth("audit", "`audit --results`, {} entries, rules and cases", gate.audit, RULES),
    Growth("audit-traces", "`audit --traces`, {} dated conversations, 20 a fix", gate.audit_traces, 200),
]

PROMPTS = [
    Growth("render", "`prompt render`, {} rules", prompts.render, RULES),
    Growth("lint", "`prompt lint`, {} rules", prompts.lint, RULES),
    Growth("diff", "`prompt diff`, {} rules", prompts.diff, RULES),
    Growth("drift", "`prompt drift`, {} entries and rules", prompts.drift, RULES),
    Growth("drift-line", "`prompt drift`, a line of {} kB", prompts.drift_of_long_line, 40),
    Growth("blame", "`prompt blame`, {} entries and rules", prompts.blame, RULES),
    Growth("blame-history", "`prompt blame`, {} commits", prompts.blame_over_history, 500),
    Growth("ablate", "`prompt ablate --dry-run`, {} entries and rules", prompts.ablate, RULES),
]

EVIDENCE = [
    Growth("trace-show", "`trace show`, {} MB of JSON Lines", evidence.trace_show, 5),
    Growth("trace-add", "`trace add`, {} MB of JSON Lines", evidence.trace_add, 5),
    Growth("trace-scan", "`trace scan`, {} files of 30 kB", evidence.trace_scan, 200),
    Growth("trace-array", "`trace show`, a JSON array of {} MB", evidence.trace_array, 6),
    Growth("trace-zeros", "`trace show` refuses {} MB of zeros", evidence.trace_of_zeros, 6),
    Growth("eval", "`eval`, two runs of {} cases, five attempts each", evidence.eval_pair),
    Growth("eval-nested", "`eval`, promptfoo's JSON with {} cases", evidence.eval_nested),
    Growth("eval-array", "`eval`, a JSON array of {} MB", evidence.eval_array, 6),
    Growth("eval-zeros", "`eval` refuses {} MB of zeros", evidence.eval_of_zeros, 6),
]

AGENTS = [
    Growth("hook-edit", "the edit hook, {} entries", agents.edit),
    Growth("hook-stop-logged", "the stop hook with a logged change, {} entries", agents.stop_logged),
    Growth("mcp-query", "MCP `query`, {} entries", agents.mcp_query),
    Growth("mcp-show", "MCP `show`, {} entries", agents.mcp_show),
    Growth("mcp-guide", "MCP `guide`, {} entries", agents.mcp_guide),
    Growth("mcp-check", "MCP `check`, {} entries", agents.mcp_check),
    Growth("mcp-new", "MCP `new`, {} entries", agents.mcp_new),
]

TABLES: dict[str, Sequence[Target | Growth]] = {
    "Beside other tools": TARGETS,
    "Ten times the input: reading the log": READING,
    "Ten times the input: writing to the log": WRITING,
    "Ten times the input: checking the log": CHECKING,
    "Ten times the input: prompts": PROMPTS,
    "Ten times the input: traces and eval results": EVIDENCE,
    "Ten times the input: hooks and MCP": AGENTS,
}
