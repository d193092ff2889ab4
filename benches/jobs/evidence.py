"""`hcl trace` and `hcl eval`."""

from evidence_files import CALLS_A_MEGABYTE, dense_arrays, eval_runs, many_traces, nested_results, session
from measure import Answer, Job, says
from programs import HCL
from repositories import plain_log, reset

WITHIN_2_GB = ["sh", "-c", 'ulimit -v 2000000 && exec "$0" "$@"']


def trace_show(megabytes: int) -> Job:
    last_file = f"src/f{megabytes * CALLS_A_MEGABYTE - 1}.py"
    return Job(session(megabytes), [HCL, "trace", "show", "session.jsonl"], says(last_file))


def trace_add(megabytes: int) -> Job:
    folder = plain_log(100)
    command = [HCL, "trace", "add", str(session(megabytes) / "session.jsonl"), "--name=run"]
    last_file = f"src/f{megabytes * CALLS_A_MEGABYTE - 1}.py"

    def is_stored(_: str) -> bool:
        stored = (folder / "harness_changelog/traces").glob("run*")
        return any(last_file in file.read_text() for file in stored)

    return Job(folder, command, is_stored, prepare=lambda: reset(folder))


def trace_scan(traces: int) -> Job:
    answer = says(f"{traces} conversations", "no such file")
    return Job(many_traces(traces), [HCL, "trace", "scan", "."], answer)


def eval_pair(cases: int) -> Job:
    command = [HCL, "eval", "before.xml", "after.xml"]
    return Job(eval_runs(cases), command, says("better", f"{cases // 10} "))


def eval_nested(cases: int) -> Job:
    answer = says(f"{cases // 10} failed, 0 skipped of {cases} (promptfoo)")
    return Job(nested_results(cases), [HCL, "eval", "promptfoo.json"], answer)


def on_array(megabytes: int, arguments: list[str], answer: Answer, status: int = 0) -> Job:
    return Job(dense_arrays(megabytes), [*WITHIN_2_GB, HCL, *arguments], answer, status)


def trace_array(megabytes: int) -> Job:
    return on_array(megabytes, ["trace", "show", "messages.json", "--turns=1-2"], says("turns"))


def eval_array(megabytes: int) -> Job:
    return on_array(megabytes, ["eval", "results.json"], says("90"))


def trace_of_zeros(megabytes: int) -> Job:
    return on_array(megabytes, ["trace", "show", "zeros.json"], says("hint"), status=2)


def eval_of_zeros(megabytes: int) -> Job:
    return on_array(megabytes, ["eval", "zeros.json"], says("hint"), status=2)
