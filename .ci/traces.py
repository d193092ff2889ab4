"""Checks `hcl trace` against the true figures of real trace files, where those are at hand.

usage: traces.py HCL CASES_FOLDER
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HCL = Path(sys.argv[1]).resolve()
CASES = Path(sys.argv[2]).resolve()


@dataclass(frozen=True)
class Truth:
    """What is known of each conversation in a file. `None` is not checked."""

    turns: int | None = None
    calls: int | None = None
    errors: int | None = None
    tokens: tuple[int, int] | None = None
    loops: bool | None = None
    first_loop: dict[str, Any] = field(default_factory=dict)
    conversations: int = 1


STANDARD = Truth(5, 4, 3, (1500, 50), True, {"tool": "execute_query", "from": 2, "to": 4})
MISSING_FILE = Truth(4, 3, 3, (1000, 40), True, {"from": 1, "to": 3})
WITH_SUBAGENT = Truth(7, 6, loops=True, first_loop={"tool": "execute_query"})
TRUTHS = {
    "headline-abab.messages.json": WITH_SUBAGENT,
    "headline-abab.langgraph.otlp.json": WITH_SUBAGENT,
    "pydantic-ai.three-healthy-runs.otlp.jsonl": Truth(2, 1, loops=False, conversations=3),
    "langchain-dumpd.json": STANDARD,
    "langchain-messages_to_dict.json": STANDARD,
    "pydantic-ai.all_messages.json": STANDARD,
    "mini-swe-format-error.traj.json": Truth(5, tokens=(1500, 50)),
    "gemini-cli.stream.jsonl": MISSING_FILE,
    "gemini-cli.session.jsonl": MISSING_FILE,
    "opencode.export.json": MISSING_FILE,
    "inspect-agent-1.eval": Truth(4, 3, 3, (400, 40), True, {"from": 1, "to": 3}),
    "langfuse-openai-agents.json": Truth(2, 1),
    "langsmith-trace_top_customers.jsonl": Truth(3, 3),
    "cursor-fixture.jsonl": Truth(1, 1),
    "tau-airline-t9-2.json": Truth(loops=True),
    "openhands-missed-loop.messages.json": Truth(loops=True),
    "tau2-error-flags.json": Truth(errors=10),
    "openhands-false-loop.messages.json": Truth(loops=False),
    "tau2-false-loop.json": Truth(loops=False),
}
REFUSED = {"openai-agents.run_state.json"}
failures: list[str] = []


def run(folder: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([HCL, *arguments], cwd=folder, capture_output=True, text=True, check=False)


def trace(folder: Path, *arguments: str | Path) -> Any:
    done = run(folder, "trace", *arguments, "--json")
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def expect(what: str, found: Any, wanted: Any) -> None:
    if wanted is not None and found != wanted:
        failures.append(f"{what}: found {found}, expected {wanted}")


def check_figures(name: str, summary: dict[str, Any], truth: Truth) -> None:
    expect(f"{name} turns", summary["model_turns"], truth.turns)
    expect(f"{name} calls", summary["tool_calls"], truth.calls)
    expect(f"{name} errors", summary["tool_errors"], truth.errors)
    expect(f"{name} tokens", (summary["input_tokens"], summary["output_tokens"]), truth.tokens)
    expect(f"{name} loops", bool(summary["loops"]), truth.loops)
    for loop in summary["loops"][:1]:
        for key, wanted in truth.first_loop.items():
            expect(f"{name} loop's {key}", loop[key], wanted)


def check_read(folder: Path, path: Path, truth: Truth) -> None:
    listed = trace(folder, "show", path).get("conversations", [])
    choices = [["--conversation", conversation["id"]] for conversation in listed] or [[]]
    expect(f"{path.name} conversations", len(choices), truth.conversations)
    for choice in choices:
        summary = trace(folder, "show", path, *choice)
        check_figures(path.name, summary, truth)
        stored = trace(folder, "add", path, *choice)["name"]
        expect(f"{path.name} once stored", trace(folder, "show", stored), summary)


def check_refused(folder: Path, path: Path) -> None:
    for command in ["show", "add"]:
        done = run(folder, "trace", command, path)
        expect(f"{path.name} {command}", (done.returncode, "--raw" in done.stderr), (2, True))
    trace(folder, "add", path, "--raw")


def main() -> None:
    if not CASES.is_dir():
        print(f"skipped: there is no {CASES}")
        return
    names = {path.name for path in CASES.iterdir()}
    expect("files without a known truth", sorted(names - TRUTHS.keys() - REFUSED), [])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
        run(folder, "init").check_returncode()
        for name, truth in TRUTHS.items():
            check_read(folder, CASES / name, truth)
        for name in REFUSED:
            check_refused(folder, CASES / name)
    if failures:
        sys.exit("\n".join(failures))
    print(f"{len(names)} trace files give their true figures or a refusal")


if __name__ == "__main__":
    main()
