"""Made-up traces, eval results and changelogs. Each function takes a size, and gives a folder."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from made_up import CONVERSATIONS_A_FIX, FIRST_COMMIT_TIME, Prose, day_of, error_of
from store import kept

CALLS_A_MEGABYTE = 560
MESSAGES_A_MEGABYTE = 25_000
RESULTS_A_MEGABYTE = 30_000

Message = dict[str, object]


def tool_call(number: int, result: str, is_error: bool = False) -> list[Message]:
    arguments = {"file_path": f"src/f{number}.py"}
    call = {"type": "tool_use", "id": f"t{number}", "name": "Read", "input": arguments}
    answer = {"type": "tool_result", "tool_use_id": f"t{number}", "content": result}
    return [
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [answer | {"is_error": is_error}]},
    ]


def write_compact(file: Path, value: object) -> None:
    file.write_text(json.dumps(value, separators=(",", ":")))


@kept
def session(folder: Path, megabytes: int) -> None:
    """A coding agent's session in JSON Lines, in the form that Claude Code writes."""
    prose = Prose()
    with (folder / "session.jsonl").open("w") as file:
        for number in range(megabytes * CALLS_A_MEGABYTE):
            for message in tool_call(number, prose.words(200)):
                record = {"type": message["role"], "sessionId": "s", "message": message}
                print(json.dumps(record), file=file)


@kept
def dense_arrays(folder: Path, megabytes: int) -> None:
    """JSON arrays of tiny values, which take the most memory for their size."""
    roles = ["user", "assistant"]
    numbers = range(megabytes * MESSAGES_A_MEGABYTE)
    messages = [{"role": roles[number % 2], "content": str(number)} for number in numbers]
    write_compact(folder / "messages.json", messages)
    numbers = range(megabytes * RESULTS_A_MEGABYTE)
    results = [{"id": f"c{number:07}", "passed": number % 10 > 0} for number in numbers]
    write_compact(folder / "results.json", results)
    write_compact(folder / "zeros.json", [0] * (megabytes * 500_000))


@kept
def many_traces(folder: Path, count: int) -> None:
    """Conversations of 30 kB. One in ten has a call that failed."""
    prose = Prose()
    for trace in range(count):
        messages: list[Message] = [{"role": "user", "content": prose.words(30)}]
        for number in range(20):
            messages += tool_call(number, prose.words(180))
        if trace % 10 == 0:
            messages += tool_call(20, f"Error: no such file: src/g{trace}.py", is_error=True)
        messages.append({"role": "assistant", "content": prose.words(30)})
        write_compact(folder / f"run-{trace}.json", messages)


@kept
def dated_sessions(folder: Path, count: int) -> None:
    """Half are from the days before the fixes, and each of those has one fix's error."""
    prose = Prose()
    landed = datetime.fromtimestamp(FIRST_COMMIT_TIME, UTC)
    for number in range(count):
        days = 1 + number % 7
        messages: list[Message] = [{"role": "user", "content": prose.words(30)}]
        for call in range(5):
            messages += tool_call(call, prose.words(180))
        if number < count // 2:
            days = -days
            messages += tool_call(5, error_of(number % (count // CONVERSATIONS_A_FIX)), is_error=True)
        stamp = {"sessionId": f"s{number}", "timestamp": (landed + timedelta(days=days)).isoformat()}
        records = ({"type": message["role"], "message": message} | stamp for message in messages)
        (folder / f"s{number}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


@kept
def nested_results(folder: Path, cases: int) -> None:
    """A run in the form that promptfoo writes. One case in ten fails."""
    prose = Prose()
    rows = []
    for case in range(cases):
        passed = case % 10 > 0
        row = {
            "promptIdx": 0,
            "testIdx": case,
            "success": passed,
            "score": int(passed),
            "provider": {"id": "echo"},
            "prompt": {"raw": prose.words(40), "label": "system.md"},
            "vars": {"question": prose.words(12)},
            "testCase": {"description": f"case_{case}", "assert": [{"type": "is-json"}]},
            "response": {"output": prose.words(120), "tokenUsage": {"total": 200}},
            "gradingResult": {"pass": passed, "score": int(passed), "reason": prose.words(12)},
        }
        rows.append(row)
    summary = {"version": 3, "results": rows, "stats": {"tokenUsage": {"total": 200 * cases}}}
    write_compact(folder / "promptfoo.json", {"evalId": "bench", "results": summary})


@kept
def eval_runs(folder: Path, cases: int) -> None:
    """JUnit XML with five attempts a case. One case in ten fails before, and none after."""
    for name in ("before", "after"):
        lines = ['<testsuite name="evals">']
        for case in range(cases):
            failure = "<failure/>" if name == "before" and case % 10 == 0 else ""
            lines += [f'<testcase name="case_{case}">{failure}</testcase>'] * 5
        (folder / f"{name}.xml").write_text("\n".join([*lines, "</testsuite>"]))


@kept
def old_changelog(folder: Path, changes: int) -> None:
    prose = Prose()
    parts = [f"## {day_of(n)}: {prose.words(6)}\n\n{prose.words(80)}\n" for n in range(changes)]
    (folder / "CHANGES.md").write_text("\n".join(["# Changes\n", *parts]))
