"""Made-up repositories with a log. Each function takes a size."""

import shutil
import time
from collections.abc import Callable
from functools import wraps
from itertools import pairwise
from pathlib import Path

from made_up import ENTRIES_A_DAY, FIRST_COMMIT_TIME, HOOK, PROMPT, TESTS, Entry, Prose, error_of, id_of
from programs import git, hcl, run
from store import kept

PROMPT_CONFIG = {"harness_changelog/config.toml": f'prompts = ["{PROMPT}"]\n'}
BLAMED_RULES = 300


class History:
    """Commits for `git fast-import`."""

    def __init__(self) -> None:
        self.stream = bytearray()
        self.commits = 0

    def commit(
        self, files: dict[str, str], branch: str = "main", parents: tuple[int, ...] = ()
    ) -> int:
        """Returns a number by which later commits can name it as a parent."""
        self.commits += 1
        lines = [
            f"commit refs/heads/{branch}",
            f"mark :{self.commits}",
            f"committer bench <bench@example.com> {FIRST_COMMIT_TIME + self.commits} +0000",
            "data 7\nChange",
        ]
        lines += [f"from :{parent}" for parent in parents[:1]]
        lines += [f"merge :{parent}" for parent in parents[1:]]
        for path, text in files.items():
            lines.append(f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}")
        self.stream += "\n".join([*lines, ""]).encode()
        return self.commits

    def write(self, folder: Path, branch: str = "main") -> None:
        git(folder, "init", "--quiet", f"--initial-branch={branch}")
        git(folder, "config", "maintenance.auto", "false")
        run(folder, ["git", "fast-import", "--quiet"], bytes(self.stream))
        git(folder, "repack", "-adfq")
        git(folder, "pack-refs", "--all")
        git(folder, "reset", "--quiet", "--hard")
        hcl(folder, "index")
        git(folder, "add", "--all")
        git(folder, "commit", "--quiet", "--message=Index")
        git(folder, "tag", "start")
        # git reads again the files that are as young as its index.
        time.sleep(1.1)


def files_of(entries: list[Entry]) -> dict[str, str]:
    return {entry.path: entry.text() for entry in entries}


def prompt_of(rules: list[str]) -> dict[str, str]:
    return {PROMPT: "\n".join(["# Rules", "", *rules, ""])}


def reset(folder: Path) -> None:
    git(folder, "reset", "--quiet", "--hard", "start")
    git(folder, "clean", "-qfd")
    git(folder, "status")
    let_timestamps_age()


def let_timestamps_age() -> None:
    """hcl trusts no timestamp that is younger than 50 ms, and nobody types that fast."""
    time.sleep(0.06)


def forget(folder: Path) -> None:
    """Deletes the caches, which leaves what a fresh clone has."""
    shutil.rmtree(folder / ".git/hcl", ignore_errors=True)


def repository(generate: Callable[[Path, int], None]) -> Callable[[int], Path]:
    """As `kept`, and undoes what the last job did to it."""

    @wraps(generate)
    def as_generated(size: int) -> Path:
        folder = kept(generate)(size)
        reset(folder)
        return folder

    return as_generated


def spread(folder: Path, entries: int, commits: int) -> None:
    """Each commit also changes a source file, and every tenth entry is superseded."""
    prose = Prose()
    log = [Entry.make(number, prose) for number in range(entries)]
    history = History()
    for commit in range(commits):
        files = {f"src/d{commit % 30}/f{commit % 997}.py": f"{commit}\n"}
        if commit == 0:
            files[HOOK] = "HOOKS = []\n"
        for number in range(commit * entries // commits, (commit + 1) * entries // commits):
            if number % 10 == 9:
                log[number - 1].superseded_by = id_of(number)
                files |= files_of([log[number - 1]])
            files |= files_of([log[number]])
        history.commit(files)
    history.write(folder)


@repository
def plain_log(folder: Path, entries: int) -> None:
    spread(folder, entries, commits=10)


@repository
def busy_log(folder: Path, commits: int) -> None:
    spread(folder, commits // 2, commits)


@repository
def long_history(folder: Path, commits: int) -> None:
    spread(folder, 50, commits)


@repository
def prompt_log(folder: Path, entries: int) -> None:
    """Each entry wrote one rule. One rule in a hundred has since been rewritten with no entry."""
    prose = Prose()
    history = History()
    tests = "".join(f"def test_{number}():\n    assert run({number})\n" for number in range(entries))
    history.commit(PROMPT_CONFIG | {TESTS: tests})
    rules: list[str] = []
    for _ in range(10):
        log = []
        for _ in range(entries // 10):
            rules.append(prose.rule())
            log.append(Entry.make(len(rules) - 1, prose).quoting("", rules[-1], len(rules) + 2))
        history.commit(files_of(log) | prompt_of(rules))
    for number in range(0, entries, 100):
        rules[number] = prose.rule()
    history.commit(prompt_of(rules))
    history.write(folder)


@repository
def reworded_prompt(folder: Path, commits: int) -> None:
    """Each commit rewords one rule, and every other commit has an entry."""
    prose = Prose()
    history = History()
    rules = [prose.rule() for _ in range(BLAMED_RULES)]
    history.commit(PROMPT_CONFIG | prompt_of(rules))
    for commit in range(commits - 1):
        position = commit * 7 % BLAMED_RULES
        before = rules[position]
        rules[position] = f"{before.rsplit(' ', 1)[0]} {prose.words(1)}{commit}."
        files = prompt_of(rules)
        if commit % 2 == 0:
            entry = Entry.make(commit // 2, prose).quoting(before, rules[position], position + 3)
            files |= files_of([entry])
        history.commit(files)
    history.write(folder)


@repository
def long_line(folder: Path, kilobytes: int) -> None:
    """An entry wrote one long line, whose last word has since been changed with no entry."""
    prose = Prose()
    line = prose.words(kilobytes * 200)[: kilobytes * 1000]
    old_rule, rule = prose.rule(), prose.rule()
    log = [
        Entry.make(0, prose).quoting("", f"{line} before.", 3),
        Entry.make(1, prose).quoting(old_rule, rule, 4),
    ]
    history = History()
    history.commit(PROMPT_CONFIG | files_of(log) | prompt_of([f"{line} after.", rule]))
    history.write(folder)


@repository
def chain(folder: Path, entries: int) -> None:
    """On a branch, so that all are new, each entry supersedes the one before it."""
    prose = Prose()
    log = [Entry.make(number, prose) for number in range(entries)]
    for entry in log:
        entry.file = HOOK
    for old, new in pairwise(log):
        old.superseded_by = new.id
        new.supersedes = old.id
    history = History()
    fork = history.commit({HOOK: "HOOKS = []\n"})
    history.commit(files_of(log), "work", (fork,))
    history.write(folder, "work")


@repository
def fixed_failures(folder: Path, fixes: int) -> None:
    """Each entry names the error that it fixed."""
    prose = Prose()
    history = History()
    for number in range(fixes):
        entry = Entry.make(number, prose)
        entry.failure = error_of(number)
        history.commit(files_of([entry]) | {entry.file: f"{number}\n"})
    history.write(folder)


@repository
def many_branches(folder: Path, count: int) -> None:
    """As many entries as branches. Each branch has one more entry, of one and the same day."""
    prose = Prose()
    log = [Entry.make(number, prose) for number in range(count)]
    history = History()
    fork = history.commit(files_of(log) | {HOOK: "HOOKS = []\n"})
    for branch in range(count):
        entry = Entry.make(count, prose)
        entry.skipped = branch
        history.commit(files_of([entry]), f"b{branch}", (fork,))
    history.write(folder)


@repository
def renumbered(folder: Path, ids: int) -> None:
    """The branches `ours` and `theirs` took the same ids. `main` merges them, with new numbers."""
    prose = Prose()
    ours = [Entry.make(number, prose) for number in range(ids)]
    theirs = [Entry.make(number, prose) for number in range(ids)]
    history = History()
    fork = history.commit({HOOK: "HOOKS = []\n"})
    sides = (
        history.commit(files_of(ours), "ours", (fork,)),
        history.commit(files_of(theirs), "theirs", (fork,)),
    )
    for entry in theirs:
        entry.skipped = ENTRIES_A_DAY
    history.commit(files_of(theirs), "main", sides)
    history.write(folder)


@repository
def two_branches(folder: Path, entries: int) -> None:
    """The branches `main` and `theirs` each added so many entries."""
    prose = Prose()
    made = [Entry.make(number, prose) for number in range(2 * entries)]
    history = History()
    fork = history.commit({HOOK: "HOOKS = []\n"})
    history.commit(files_of(made[:entries]), "main", (fork,))
    history.commit(files_of(made[entries:]), "theirs", (fork,))
    history.write(folder)
