"""Made-up words, entries and rules, the same on every run."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate

ENTRIES = "harness_changelog/entries"
PROMPT = "prompts/system.md"
HOOK = "hooks/h1.py"
TESTS = "tests/test_rules.py"
PHENOTYPES = ["hallucination", "loop", "silent-deflect", "data-gap", "instrumentation"]
RARE_WORD = "zebra"
ENTRIES_A_DAY = 50
CONVERSATIONS_A_FIX = 20
# In seconds since 1970. Each commit is a second later than the last.
FIRST_COMMIT_TIME = 1_600_000_000


class Prose:
    """Words whose frequencies follow Zipf's law."""

    def __init__(self, seed: int = 1) -> None:
        self.dice = random.Random(seed)
        lengths = (self.dice.randint(3, 9) for _ in range(20_000))
        self.vocabulary = ["".join(self.dice.choices("aeioubcdfghlmnprst", k=k)) for k in lengths]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.vocabulary) + 1)))

    def words(self, count: int) -> str:
        return " ".join(self.dice.choices(self.vocabulary, cum_weights=self.weights, k=count))

    def rule(self) -> str:
        return f"- When you {self.words(6)}, {self.words(8)}."


def day_of(number: int) -> date:
    return date(2020, 1, 1) + timedelta(days=number // ENTRIES_A_DAY)


def id_of(number: int, skipped: int = 0) -> str:
    return f"ENTRY-{day_of(number):%Y%m%d}-{number % ENTRIES_A_DAY + 1 + skipped:02}"


def error_of(fix: int) -> str:
    """Spelled in letters, since errors that differ only in a number count as one."""
    name = "".join("ghjkmnpqrs"[int(digit)] for digit in str(fix))
    return f"Error: the store {name} refused the request"


@dataclass
class Entry:
    """About 1.4 kB. Without a quote, it logs a change to a hook."""

    number: int
    title: str
    phenotype: str
    sections: dict[str, str]
    file: str
    # How many ids of its day another branch took first.
    skipped: int = 0
    supersedes: str = ""
    superseded_by: str = "null"
    # The error of a call to `Read` that it fixed.
    failure: str = ""

    @classmethod
    def make(cls, number: int, prose: Prose) -> "Entry":
        """One in a hundred has RARE_WORD."""
        ending = f" {RARE_WORD}" if number % 100 == 7 else ""
        sections = {
            "Triggering signal": f"31 → 38 {prose.words(22)}",
            "Behavior observed": prose.words(24),
            "Smoking gun": prose.words(24),
            "Reasoning considered": f"\n\n1. A hook {prose.words(10)}\n2. {prose.words(12)}",
            "Change made": prose.words(24),
            "Result": f"Nothing regressed; {prose.words(22)}{ending}",
            "Regression test pinned": "none, because it is made up",
        }
        phenotype = prose.dice.choice(PHENOTYPES)
        return cls(number, prose.words(6), phenotype, sections, f"hooks/h{number % 200}.py")

    def quoting(self, before: str, after: str, line: int) -> "Entry":
        """As a change to the prompt, with an eval case and a pinned test."""
        self.file = PROMPT
        for side, text in (("Before", before), ("After", after)):
            fenced = f"```text\n{text}\n```" if text else "```text\n```"
            self.sections["Change made"] += f"\n\n{side}, `{PROMPT}:{line}`:\n\n{fenced}"
        self.sections["Regression test pinned"] = f"{TESTS}::test_{self.number}"
        return self

    @property
    def id(self) -> str:
        return id_of(self.number, self.skipped)

    @property
    def path(self) -> str:
        return f"{ENTRIES}/{self.id}.md"

    def text(self) -> str:
        is_prompt = self.file == PROMPT
        fields = [
            f"id: {self.id}",
            f"date: {day_of(self.number)}",
            "status: shipped",
            "kind: change",
            f"component: {'system-prompt' if is_prompt else 'hooks'}",
            f"phenotype: {self.phenotype}",
            f"supersedes: [{self.supersedes}]",
            f"superseded_by: {self.superseded_by}",
            "trace_refs: []",
            f"files_changed: [{self.file}]",
            "commit: null",
        ]
        if self.failure:
            fields.append(f'failure: {{tool: Read, error: "{self.failure}"}}')
        if is_prompt:
            fields.append(f'cases:\n  - {{name: "case_{self.number}"}}')
            fields.append(f'covers: {{{PROMPT}: "{self.number:012x} rendered"}}')
        front = "\n".join(fields)
        body = "".join(f"\n**{label}.** {text}\n" for label, text in self.sections.items())
        return f"---\n{front}\n---\n\n# {self.id} — {self.title}\n{body}"
