"""Writes a made-up agent with its log, for report.py. Nothing here is real."""

import json
import os
import random
import subprocess
from datetime import date, timedelta
from pathlib import Path

START, TODAY = date(2026, 3, 2), date(2026, 9, 14)
MARKUP = '</script><img src=x onerror="document.title=1"> & <b>bold</b> /* data */'
TRACEBACK = """Traceback (most recent call last):
  File "tools/__init__.py", line 3, in <module>
    run(*args, **kwargs)
KeyError: 'total_usd'"""
UNQUOTED = ["tools/__init__.py", "src/**/*.py", r"^\d+\.\*_[a-z]+_$", "<thinking>", "__name__"]
TICKET = "https://example.com/runs/7?tab=turns"
LONG_RULE = "Before you answer, compare the totals of " + "orders, refunds, invoices, " * 10 + "and say where they differ."

# The day, the rule, and the title of its entry if it has one.
RULES = [
    (0, "You answer questions about sales from the warehouse, with SQL.", None),
    (9, "Read the schema before you write a query, because the columns differ from one customer to the next.", "Read the schema first"),
    (38, "Say so when the data cannot answer a question.", "Admit when the data has no answer"),
    (66, "Keep answers short, and put the figure in the first sentence.", None),
    (101, "Name the currency of every amount, since orders are stored in the buyer's own.", "Name the currency of each amount"),
    (131, "Never round a count, and round money to whole units only above ten thousand.", None),
    (170, "When a question could mean two periods, ask which one before you run anything.", "Ask which period is meant"),
]
FIXES = [
    ("loop", "hooks", "Stop after the second identical error from {}"),
    ("loop", "hooks", "Cap the retry budget for {}"),
    ("loop", "tool-loop", "Pass the last error from {} to the next attempt"),
    ("loop", "subagent-dispatch", "Query {} without a subagent"),
    ("hallucination", "tool-definition", "Make the columns of {} an enum"),
    ("hallucination", "tool-definition", "List the valid filters of {}"),
    ("hallucination", "system-prompt", "Tell the agent not to invent columns of {}"),
    ("silent-deflect", "hooks", "Flag an empty result from {}"),
    ("data-gap", "retrieval", "Index the column notes of {}"),
    ("data-gap", "skill-pack", "Explain how {} joins to customers"),
    ("instrumentation", "tool-loop", "Record the row count of each query on {}"),
]
TABLES = ["orders", "refunds", "invoices", "shipments", "accounts", "forecasts", "discounts", "regions"]
PROSE = """the agent query column schema table join filter result error timeout retries failed returned because every customer
    currency rounding generously relational conditional hopeful agreed dying skies communication organization analogies
    controlling universal biologist adding evening proceeding sensitivity electrical adjustment dependent activated"""


class Log:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.entries = folder / "harness_changelog/entries"
        self.entries.mkdir(parents=True)
        self.ids: dict[str, str] = {}
        self.per_day: dict[date, int] = {}
        self.git("init", "-q", "-b", "main")

    def git(self, *args: str, day: date = TODAY) -> None:
        names = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        env = {**os.environ, "GIT_AUTHOR_DATE": f"{day}T12:00:00Z", "GIT_COMMITTER_DATE": f"{day}T12:00:00Z"}
        subprocess.run(["git", *names, *args], cwd=self.folder, env=env, check=True)

    def write(self, path: str, text: str) -> None:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text, encoding="utf-8")

    def add(self, key: str, day: int, title: str, text: str = "", **given: object) -> str:
        """Writes an entry that the tests know by `key`, and returns its id."""
        when = START + timedelta(days=day)
        self.per_day[when] = self.per_day.get(when, 0) + 1
        name = self.ids[key] = f"ENTRY-{when:%Y%m%d}-{self.per_day[when]:02}"
        fields = {"id": name, "date": str(when), "status": "shipped", "component": "hooks", "phenotype": "loop", **given}
        head = "".join(f"{field}: {json.dumps(value)}\n" for field, value in fields.items())
        body = text or "**Result.** 31/40 → 38/40; nothing regressed."
        self.write(f"harness_changelog/entries/{name}.md", f"---\n{head}---\n# {title}\n\n{body}\n")
        return name


def prompt_history(log: Log) -> None:
    log.write("harness_changelog/config.toml", 'prompts = ["prompts/system.md"]\n')
    for number, (day, rule, title) in enumerate(RULES, 1):
        log.write("prompts/system.md", "\n\n".join(text for _, text, _ in RULES[:number]) + "\n")
        log.git("add", "prompts")
        log.git("commit", "-qm", title or ("Tune the prompt" if day else "Add the agent"), day=START + timedelta(days=day))
        if title:
            quoted = f"Before, `prompts/system.md`:\n\n```text\n```\n\nAfter, `prompts/system.md`:\n\n```text\n{rule}\n```"
            fields = {"component": "system-prompt", "phenotype": "silent-deflect", "files_changed": ["prompts/system.md"]}
            log.add(title, day, title, f"**Change made.** One rule.\n\n{quoted}", **fields)


def trace(log: Log) -> None:
    lines = ["hcl trace: conv-7d21", "model turns: 9", ""]
    for turn in range(1, 10):
        lines.append(f"turn {turn} assistant | Attempt {turn} at the total.")
        lines.append(f"turn {turn} call      | run_sql (c{turn})")
        lines.append(f"turn {turn}           | query: SELECT sum(total_usd) FROM orders")
        lines.append(f"turn {turn} error     | SCHEMA_MISMATCH: orders has no column total_usd")
    log.write("harness_changelog/traces/conv-7d21.txt", "\n".join(lines) + "\n")


def story(log: Log) -> None:
    """One entry for each thing that the page must get right."""
    signal = f"**Triggering signal.** conv-7d21.txt, turns 4–6, reported in {TICKET}.\n\n"
    brake = log.add(
        "brake", 12, "Stop after the second identical schema error",
        signal + "**Behavior observed.** run_sql failed six times with SCHEMA_MISMATCH, until the iteration cap.\n\n"
        "**Smoking gun.** Each retry starts without the last error.\n\n"
        "**Reasoning considered.**\n\n1. Rejected: a prompt rule, which is only advice.\n2. Chosen: a hook, which always runs.",
        trace_refs=["conv-7d21.txt", TICKET], cited_turns={"conv-7d21.txt": "4-6"}, files_changed=["agent/hooks.py"],
    )
    log.add("first successor", 20, "Give the schema to the SQL tool", supersedes=[brake], component="tool-definition", layer="schema")
    log.add("second successor", 21, "Remove the SQL subagent", supersedes=[brake], component="subagent-dispatch")
    log.add("budget", 25, "Cap the retry budget")
    log.add("again", 26, "Stop after the second identical timeout error")
    typo = log.add("typo", 30, "Time out after 20 minutes")
    log.add("correction", 31, "Time out after 20 seconds", supersedes=[typo], corrects=typo)
    cache = log.add("cache", 40, "Cache the table list", component="retrieval", phenotype="data-gap")
    found = "**Result.** The list is stale after each migration, so the fix is broken."
    log.add("check", 55, "Verify: the table cache", found, kind="verification", verifies=cache, component="retrieval", phenotype=None)
    pasted = f"**Behavior observed.** It read {' and '.join(UNQUOTED)} wrongly.\n\n{TRACEBACK}"
    log.add("pasted", 3, "Load the tools once", pasted + "\n\nMore to read." * 60)
    log.add("markup", 2, MARKUP, f"{MARKUP} ![i](https://example.com/i.png) [l](javascript:alert(1))")
    words = "**Behavior observed.** The café's nightly export died with ERR_CODE 7 in std::io: 数据库连接超时, Straße."
    log.add("words", 4, "Survive the export", words)
    log.add("imported", 1, "Raise the SQL timeout", "It was 5 s.", component=None, phenotype=None, imported_from="OLD.md")
    log.add(
        "question", 150, "The agent stalls on the first query of the day", "**Smoking gun.** root-cause-pending",
        kind="observation", status="investigating", component=None, phenotype="instrumentation",
    )
    log.add("unmeasured", 191, "Sample ten rows before a join", "**Result.** Not measured.", component="skill-pack", phenotype="data-gap")
    log.add(
        "broken", 120, "Reject a join without a key", component="hooks", phenotype="hallucination",
        cases=[{"name": "revenue-by-region", "passes": 8, "attempts": 8}],
    )
    log.add("planned", 60, "Add a chart tool", planned=True, component="tool-definition", phenotype=None, layer="schema")
    log.add("planned again", 70, "Draw charts as SVG", planned=True, component="tool-definition", phenotype=None, supersedes=[log.ids["planned"]])
    common = "**Behavior observed.** The refund was tried 77 times." + " Nothing else is of note." * 9
    log.add("code in prose", 80, "Explain a declined payment", f"{common} It ended in E_REFUND_77.")
    log.add("code in failure", 81, "Check the amount first", common, failure={"tool": "pay_back", "error": "E_REFUND_77: too much"})
    log.write("run.csv", "case,passed\n" + "revenue-by-region,false\n" * 8)


def fill(log: Log, size: int) -> None:
    dice = random.Random(1)
    last: dict[tuple[str, str], str] = {}
    days = sorted(dice.randrange(5, (TODAY - START).days + 1) for _ in range(size - len(log.ids)))
    for number, day in enumerate(days):
        phenotype, component, title = dice.choice(FIXES)
        earlier = last.get((phenotype, component))
        said = [" ".join(dice.choices(PROSE.split(), k=25)).capitalize() for _ in range(2)]
        text = f"**Triggering signal.** conv-{number}x.\n\n**Behavior observed.** {said[0]}.\n\n**Smoking gun.** {said[1]}."
        last[phenotype, component] = log.add(
            f"filler {number}", day, title.format(dice.choice(TABLES)), text,
            phenotype=phenotype, component=component, files_changed=[f"agent/{component}.py"],
            layer={"tool-definition": "schema", "tool-loop": "verification"}.get(component),
            supersedes=[earlier] if earlier and dice.random() < 0.2 else [],
        )


def write_log(folder: Path, size: int) -> Log:
    log = Log(folder)
    prompt_history(log)
    trace(log)
    story(log)
    fill(log, size)
    return log


def write_measured_log(folder: Path) -> Log:
    """A fix with four weeks of conversations around it, a prompt with a budget, and one rule's error and warning."""
    log = Log(folder)
    prompt_history(log)
    log.write("prompts/system.md", LONG_RULE + "\n")
    log.write("harness_changelog/config.toml", 'prompts = ["prompts/system.md"]\n[budgets]\n"prompts/system.md" = 800\n')
    error = "Error: no column 'region'"
    log.add("fix", 181, "Give the columns to the SQL tool", failure={"tool": "sql", "error": error})
    log.add("broken", 175, "Reject a join without a key", cases=[{"name": "joins", "passes": 8, "attempts": 8}])
    log.add("shaky", 176, "Round the totals", cases=[{"name": "totals", "passes": 8, "attempts": 8}])
    log.git("add", ".")
    log.git("commit", "-qm", "Fix the SQL tool", day=START + timedelta(days=181))
    log.write("run.csv", "case,passed\n" + "joins,false\n" * 8 + "totals,false\n")
    for day in range(168, 196):
        for number in range(4):
            result = error if day < 182 and number < 2 else "3 rows"
            head = f"hcl trace: c{day}-{number}\nstarted: {START + timedelta(days=day)}T09:00:00Z\nmodel turns: 1\n"
            log.write(f"runs/c{day}-{number}.txt", f"{head}\nturn 1 call      | sql\nturn 1 result    | {result}\n")
    return log
