"""Times whole hcl processes beside their baselines, and prints the tables of docs/performance.md.

usage: python3 benches/run.py [--quick]      needs cargo, git, rg and GNU time; --quick leaves out the largest sizes

All data is made up, from a fixed seed, and is kept under target/bench for the next run.
"""

import json
import os
import platform
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", PROJECT / "target"))
HCL, DATA = str(TARGET / "release/hcl"), TARGET / "bench"
ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{role}_{part}": "bench@example.com" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}
ENTRIES = "harness_changelog/entries"
PHENOTYPES = ["hallucination", "loop", "silent-deflect", "data-gap", "instrumentation"]
WORD = "zebra"
NEW = [HCL, "new", "A fix", "--phenotype=loop", "--test=none, because made up", "--hypothesis=A", "--hypothesis=B"] + [
    f"--{flag}=31 → 38; nothing regressed" for flag in ("signal", "behavior", "smoking-gun", "change", "result")
]
STATUS = ["git", "status", "--porcelain"]
HISTORY = ["git", "log", "--raw", "--no-renames", "--diff-filter=MD", "--", ENTRIES]


def run(folder: Path, command: list[str], stdin: bytes = b"") -> bytes:
    done = subprocess.run(command, cwd=folder, env=ENV, input=stdin, capture_output=True, check=False)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout.decode()[-2000:]}{done.stderr.decode()}")
    return done.stdout


def entries(count: int) -> Iterator[tuple[str, str]]:
    """Entries of about 1.4 kB, whose words follow Zipf's law. One in a hundred has WORD."""
    dice = random.Random(1)
    vocabulary = ["".join(dice.choices("aeioubcdfghlmnprst", k=dice.randint(3, 9))) for _ in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(length: int) -> str:
        return " ".join(dice.choices(vocabulary, cum_weights=weights, k=length))

    for number in range(count):
        day = date(2020, 1, 1) + timedelta(days=number // 50)
        name = f"ENTRY-{day:%Y%m%d}-{number % 50 + 1:02}"
        fields = f"id: {name}\ndate: {day}\nstatus: shipped\nkind: change\ncomponent: hooks\nphenotype: {dice.choice(PHENOTYPES)}\n"
        fields += f"supersedes: []\nsuperseded_by: null\ntrace_refs: []\nfiles_changed: [hooks/h{number % 200}.py]\ncommit: null\n"
        labels = ["Triggering signal", "Behavior observed", "Smoking gun", "Reasoning considered", "Change made", "Result"]
        body = "".join(f"\n**{label}.** {words(24)}\n" for label in labels) + (WORD if number % 100 == 7 else "")
        yield name, f"---\n{fields}---\n\n# {name} — {words(6)}\n{body}\n"


def repository(name: str, count: int, commits: int) -> Path:
    """Spreads `count` entries over `commits` commits. Each commit also changes a source file, and every tenth entry is flipped."""
    folder = DATA / name
    if not (folder / "HARNESS_CHANGELOG.md").exists():
        shutil.rmtree(folder, ignore_errors=True)
        run(DATA, ["git", "init", "-qb", "main", name])
        stream, log, previous = bytearray(), enumerate(entries(count)), ("", "")

        def put(path: str, text: str) -> None:
            stream.extend(f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n".encode())

        for commit in range(commits):
            stream.extend(f"commit refs/heads/main\ncommitter b <b@example.com> {1_600_000_000 + commit} +0000\ndata 1\nc\n".encode())
            put(f"src/d{commit % 30}/f{commit % 997}.py", f"{commit}\n")
            for _ in range((commit + 1) * count // commits - commit * count // commits):
                number, (entry, text) = next(log)
                if number % 10 == 9:
                    put(f"{ENTRIES}/{previous[0]}.md", previous[1].replace("superseded_by: null", f"superseded_by: {entry}"))
                put(f"{ENTRIES}/{entry}.md", text)
                previous = (entry, text)
        put("hooks/h1.py", "HOOKS = []\n")
        run(folder, ["git", "fast-import", "--quiet"], bytes(stream))
        for command in (["git", "repack", "-adfq"], ["git", "reset", "-q", "--hard"], [HCL, "index"], ["git", "add", "-A"]):
            run(folder, command)
        run(folder, ["git", "commit", "-qm", "Index"])
        time.sleep(2)  # git reads again the files that are as young as its index
    reset(folder)
    return folder


def reset(folder: Path) -> None:
    for command in (["git", "reset", "-q", "--hard"], ["git", "clean", "-qfd"], STATUS):
        run(folder, command)


def forget(folder: Path) -> None:
    shutil.rmtree(folder / ".git/hcl", ignore_errors=True)


@dataclass
class Job:
    command: list[str]
    stdin: bytes = b""
    # Runs before each run, outside the timing.
    prepare: Callable[[], object] = lambda: None
    times: list[float] = field(default_factory=list)

    def once(self, folder: Path) -> bytes:
        self.prepare()
        started = time.perf_counter()
        output = run(folder, self.command, self.stdin)
        self.times.append(1000 * (time.perf_counter() - started))
        return output

    def megabytes(self, folder: Path) -> float:
        self.prepare()
        run(folder, ["time", "-f", "%M", "-o", str(DATA / "memory"), *self.command], self.stdin)
        return int((DATA / "memory").read_text()) * 1024 / 1e6


def race(folder: Path, work: str, ours: Job, baseline: list[str] | None, target: float | None = None, runs: int = 21) -> None:
    """Prints a row. The two take turns, so a busy moment slows both; the first run of each only warms up."""
    jobs = [ours] + ([Job(baseline)] if baseline else [])
    for _ in range(runs + 1):
        for job in jobs:
            job.once(folder)
    own, *other = (statistics.median(job.times[1:]) for job in jobs)
    versus = f"`{' '.join(baseline[:2])}` {other[0]:.0f} ms | {own / other[0]:.2f}×" if baseline else "|"
    verdict = f"{target}×, {'met' if own / other[0] <= target else '**missed**'}" if target else ""
    print(f"| {work} | {own:.0f} ms | {versus} | {verdict} | {ours.megabytes(folder):.0f} MB |", flush=True)


def table(title: str) -> None:
    print(f"\n### {title}\n\n| work | hcl | baseline | ratio | target | peak memory |\n|---|---|---|---|---|---|")


def everyday(count: int) -> None:
    folder, runs = repository(f"entries-{count}", count, 10), 21 if count <= 10_000 else 5
    targets = iter([0.65, 0.65, 1.5, 3, 1.5] if count == 10_000 else [None] * 5)
    table(f"{count:,} entries")
    by_field, by_word = ["rg", "-l", "phenotype: loop", ENTRIES], ["rg", "-li", WORD, ENTRIES]
    filtered, ranked = [HCL, "query", "--phenotype", "loop", "--format", "ids"], [HCL, "query", WORD]
    for ours, baseline in ((filtered, by_field), (ranked + ["--format=ids", "--limit=0"], by_word)):
        assert sorted(run(folder, ours).decode().split()) == sorted(Path(path).stem for path in run(folder, baseline).decode().split())
    race(folder, "`query --phenotype loop`", Job(filtered), by_field, next(targets), runs)
    race(folder, "`query WORD`", Job(ranked), by_word, next(targets), runs)
    race(folder, "the same filter, no cache", Job(filtered, prepare=lambda: forget(folder)), by_field, runs=3)
    race(folder, "the same search, no cache", Job(ranked, prepare=lambda: forget(folder)), by_word, runs=3)

    def change() -> None:
        for path in (folder / ENTRIES).glob(f"ENTRY-{date.today():%Y%m%d}-*"):
            path.unlink()
        (folder / "hooks/h1.py").write_text("HOOKS = [brake]\n")
        run(folder, ["git", "checkout", "-q", "HARNESS_CHANGELOG.md"])
        time.sleep(0.1)  # hcl trusts no timestamp that is younger than 50 ms

    change()
    run(folder, NEW)
    run(folder, ["git", "add", "-A"])
    time.sleep(2)
    run(folder, STATUS)
    assert b"1 new" in run(folder, [HCL, "check", "--staged", "--strict"])
    race(folder, "`check --staged`, one new entry", Job([HCL, "check", "--staged"]), STATUS, next(targets), runs)
    reset(folder)
    race(folder, "`new`, files from git", Job(NEW, prepare=change), STATUS, next(targets), runs)
    reset(folder)
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Edit", "tool_input": {"file_path": "hooks/h1.py"}}
    first = Job([HCL, "hook", "claude"], json.dumps(event).encode(), lambda: shutil.rmtree(folder / ".git/hcl/conversations", True))
    assert b"current entr" in first.once(folder)
    race(folder, "`hook`, first edit of a harness file", first, STATUS, next(targets), runs)
    race(folder, "`hook`, stop", Job(first.command, b'{"hook_event_name": "Stop", "session_id": "s"}'), STATUS, runs=runs)


def history(count: int, commits: int, targets: tuple[float | None, float | None]) -> None:
    folder = repository(f"history-{commits}", count, commits)
    table(f"{count:,} entries added over {commits:,} commits")
    # The baseline lists the changed entries: all are flips, which the gate accepts, as it must not accept an edit.
    assert run(folder, HISTORY).count(b" M\t") == count // 10 and f"compared {count} ".encode() in run(folder, [HCL, "check"])
    with min((folder / ENTRIES).iterdir()).open("a") as entry:
        entry.write("Edited.\n")
    assert subprocess.run([HCL, "check"], cwd=folder, env=ENV, capture_output=True, check=False).returncode == 1
    reset(folder)
    race(folder, "`check`, no cache", Job([HCL, "check"], prepare=lambda: forget(folder)), HISTORY, targets[0], runs=3)
    race(folder, "`check`, run again", Job([HCL, "check"]), HISTORY, targets[1], runs=3)


def traces() -> None:
    folder = repository("entries-100", 100, 10)
    table("Traces in JSON Lines")
    for producer, megabytes in (("Claude Code", 10), ("Claude Code", 100), ("bare messages", 100)):
        with (DATA / "trace.jsonl").open("w") as file:
            for turn, (_, text) in enumerate(entries(megabytes * 545)):
                call = {"type": "tool_use", "id": f"t{turn}", "name": "Read", "input": {"file_path": f"src/f{turn}.py"}}
                result = {"type": "tool_result", "tool_use_id": f"t{turn}", "content": text}
                for role, block in (("assistant", call), ("user", result)):
                    message = {"role": role, "content": [block]}
                    record = {"type": role, "sessionId": "s", "message": message} if producer == "Claude Code" else message
                    print(json.dumps(record), file=file)
        size = f"{producer}, {(DATA / 'trace.jsonl').stat().st_size / 1e6:.0f} MB"
        race(folder, f"`trace show --json`, {size}", Job([HCL, "trace", "show", "../trace.jsonl", "--json"]), None, runs=3)
        race(folder, f"`trace add`, {size}", Job([HCL, "trace", "add", "../trace.jsonl"], prepare=lambda: reset(folder)), None, runs=3)


def main() -> None:
    subprocess.run(["cargo", "build", "--release", "--locked", "--quiet"], cwd=PROJECT, check=True)
    DATA.mkdir(exist_ok=True)
    versions = [run(DATA, [tool, "--version"]).decode().splitlines()[0] for tool in ("git", "rg")]
    print(f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores; {', '.join(versions)}.")
    everyday(10_000)
    history(3_000, 6_000, (0.5, 0.1))
    if "--quick" not in sys.argv:
        everyday(100)
        everyday(100_000)
        history(50, 100_000, (None, None))
        traces()


if __name__ == "__main__":
    main()
