"""Compares the p-values of `hcl eval` with SciPy's, and checks it on real eval files where those are at hand.

usage: evals.py HCL [CASES_FOLDER]
"""

import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy import stats

HCL = sys.argv[1]
PAIRS: dict[str, dict[str, Any]] = {
    "inspect-epoch-shuffle": {"verdict": "same", "fixed": [], "regressed": [], "flaky": ["q0", "q1", "q2"]},
    "pytest-rep": {"verdict": "unclear", "compared": 10},
    "inspect-rubric": {"verdict": "unclear", "fixed": [], "means": [[5.0, 1.0]]},
    "inspect-lower-is-better": {"verdict": "unclear", "fixed": [], "means": [[1.0, 1.0], [0.0, 1.0]]},
    "inspect-autoid": {"verdict": "same", "fixed": [], "regressed": [], "compared": 3},
    "promptfoo-model-swap": {"regressed": ["b × model-new × GOOD {{q}}"], "added": []},
    "pytest-x": {"newly_passing": ["test_x::test_xfail_gets_fixed", "test_x::test_strict_xfail_gets_fixed"]},
    "home-results": {"fixed": ["b"], "regressed": ["c"]},
}
PASSED_OF_TOTAL = {
    "inspect-pass-at.eval": (3, 3),
    "promptfoo.jsonl": (1, 2),
    "pydantic-evals.json": (1, 3),
    "deepeval.latest_test_run.json": (1, 3),
}
failures: list[str] = []


def evaluate(*paths: Path) -> Any:
    done = subprocess.run([HCL, "eval", *paths, "--json"], capture_output=True, text=True, check=False)
    if done.returncode > 1:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def expect(what: str, found: Any, wanted: Any) -> None:
    is_close = isinstance(wanted, float) and math.isclose(found, wanted, rel_tol=1e-8, abs_tol=1e-20)
    if found != wanted and not is_close:
        failures.append(f"{what}: found {found}, expected {wanted}")


def write_side(path: Path, tallies: list[tuple[int, int]]) -> Path:
    cases = [
        f'<testcase name="c{case}">{"" if attempt < passes else "<failure/>"}</testcase>'
        for case, (passes, attempts) in enumerate(tallies)
        for attempt in range(attempts)
    ]
    path.write_text(f"<testsuite>{''.join(cases)}</testsuite>")
    return path


def against_scipy(folder: Path, seed: int) -> None:
    dice = random.Random(seed)
    sizes = [(dice.randint(1, 12), dice.randint(1, 12)) for _ in range(dice.choice([1, 5, 40, 300]))]
    before, after = ([(dice.randint(0, size[side]), size[side]) for size in sizes] for side in (0, 1))
    found = evaluate(write_side(folder / "before.xml", before), write_side(folder / "after.xml", after))
    mass = np.ones(1)
    for (old, tried), (new, retried) in zip(before, after, strict=True):
        mass = np.convolve(mass, stats.hypergeom(tried + retried, old + new, retried).pmf(range(retried + 1)))
    observed = sum(passes for passes, _ in after)
    expect(f"seed {seed}, worse", found["p"]["worse"], float(mass[: observed + 1].sum()))
    expect(f"seed {seed}, better", found["p"]["better"], float(mass[observed:].sum()))
    for case in found["moved"]:
        (old, new), (tried, retried) = case["passes"], case["attempts"]
        way: Literal["less", "greater"] = "less" if new * tried < old * retried else "greater"
        fisher = stats.fisher_exact(np.array([[new, retried - new], [old, tried - old]]), alternative=way)
        expect(f"seed {seed}, {case['name']}", case["p"], float(fisher.pvalue))


def real_files(folder: Path) -> None:
    for stem, truth in PAIRS.items():
        found = evaluate(*(next(folder.glob(f"{stem}-{side}.*")) for side in ("before", "after")))
        found["means"] = [[score["before"], score["after"]] for score in found["scores"]]
        expect(stem, {key: found[key] for key in truth}, truth)
    for name, figures in PASSED_OF_TOTAL.items():
        found = evaluate(folder / name)
        expect(name, (found["passed"], found["total"]), figures)
    trials = [folder / f"tau-trial{trial}.xml" for trial in range(4)]
    for before in trials:
        for after in trials:
            verdict = "same" if before == after else "unclear"
            expect(f"{before.name} and {after.name}", evaluate(before, after)["verdict"], verdict)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(24):
            against_scipy(Path(scratch), seed)
    if len(sys.argv) > 2 and Path(sys.argv[2]).is_dir():
        real_files(Path(sys.argv[2]))
    print("\n".join(failures) or "evals: all agree")
    sys.exit(bool(failures))


main()
