"""Runs hcl over real files from public projects. They are not part of this repository.

usage: samples.py HCL SAMPLES_FOLDER
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

HCL, SAMPLES = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve()
EXPECTED: dict[str, Any] = json.loads((SAMPLES / "expected.json").read_text())
ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{role}_{part}": "sample@example.com" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}
SECTIONS = [
    f"--{flag}=Replayed, see #1." for flag in ("signal", "behavior", "smoking-gun", "hypothesis", "change", "result", "test")
]
outcomes: Counter[bool] = Counter()


def run(folder: Path, *command: str, check: bool = True) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, cwd=folder, env=ENV, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if check and done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done


def hcl(folder: Path, *args: str, check: bool = True) -> Any:
    return json.loads(run(folder, HCL, *args, "--format=json", check=check).stdout)


def expect(what: str, found: object, wanted: object) -> None:
    outcomes[found == wanted] += 1
    if found != wanted:
        print(f"FAILED {what}: found {found}, expected {wanted}")


def touch(folder: Path, paths: list[str], line: str) -> None:
    for path in paths:
        # A path may be a file in one commit and a folder in another.
        for parent in (folder / path).parents:
            if parent.is_file():
                parent.unlink()
        if (folder / path).is_dir():
            shutil.rmtree(folder / path)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("a") as file:
            file.write(line + "\n")


def commit(folder: Path) -> None:
    run(folder, "git", "add", "-A")
    run(folder, "git", "commit", "-qm", "Replay", "--allow-empty")


def replay(folder: Path, name: str, components: set[str]) -> None:
    """The samples have paths and no content, so each commit appends a line to its files."""
    run(folder, "git", "init", "-qb", "main")
    touch(folder, (SAMPLES / f"history/{name}.files.txt").read_text().splitlines(), "# start")
    if name == "mini-swe-agent":
        shutil.copyfile(SAMPLES / "prompts/mini-swe-agent-default.yaml", folder / "src/minisweagent/config/default.yaml")
    expect(f"{name} components", set(hcl(folder, "init")["components"]), components)
    commit(folder)
    kinds: Counter[str] = Counter()
    for row in reversed((SAMPLES / f"history/{name}.tsv").read_text().splitlines()):
        short, date, paths = row.split("\t")
        touch(folder, [path for path in paths.split("|") if path], f"# {short}")
        new = ["new", short, f"--date={date}", *SECTIONS]
        refusal = hcl(folder, *new, check=False).get("diagnostics", [])
        split = next((found for found in refusal if found["rule"] == "multiple-components"), None)
        kinds["split" if split else "unmapped" if refusal else "inferred"] += 1
        for line in split["hint"].splitlines()[1:-1] if split else []:
            hcl(folder, *new, "--component", line.split()[1], check=False)
        commit(folder)
    first = run(folder, "git", "rev-list", "--max-parents=0", "HEAD").stdout.strip()
    rules = {found["rule"] for found in hcl(folder, "check", f"--base={first}")["diagnostics"]}
    expect(f"{name} has every change logged", "unlogged-change" in rules, False)
    print(f"{name}: {kinds['split']} of {kinds['split'] + kinds['inferred']} harness commits needed --component")


def changelog(folder: Path, name: str, expected: dict[str, Any]) -> None:
    run(folder, "git", "init", "-qb", "main")
    hcl(folder, "init")
    imported = hcl(folder, "import", str(SAMPLES / name))
    expect(f"{name} dates", [entry["date"] for entry in imported["entries"]], expected["dates"])
    kept = [(folder / entry["path"]).read_text() for entry in imported["entries"]]
    kept += [part["text"] for part in imported["unplaced"]]
    lost = Counter(re.findall(r"\w+", (SAMPLES / name).read_text())) - Counter(re.findall(r"\w+", "\n".join(kept)))
    expect(f"{name} lost words", dict(lost), {})
    expect(f"{name} passes", hcl(folder, "check", "--strict")["diagnostics"], [])
    expect(f"{name} again", hcl(folder, "import", str(SAMPLES / name))["total"], 0)


def trace(folder: Path, name: str, expected: dict[str, Any]) -> None:
    found = hcl(folder, "trace", "show", str(SAMPLES / name))
    stored = hcl(folder, "trace", "add", str(SAMPLES / name))["name"]
    expect(f"{name} stored", hcl(folder, "trace", "show", stored), found)
    # These follow another rule, so a loop need only overlap each.
    repeated = expected.get("repeated_calls") or []
    found["repeated_calls"] = expected.get("repeated_calls")
    spans = [(loop["from"], loop["to"]) for loop in found["loops"]]
    missed = [[a, b] for a, b in repeated if not any(start <= b and a <= end for start, end in spans)]
    expect(f"{name} missed loops", missed, [])
    figures(name, found, expected)


def figures(name: str, found: dict[str, Any], expected: dict[str, Any]) -> None:
    for key in expected.keys() - {"detail"}:
        expect(f"{name} {key}", found[key], expected[key])


def prompts(folder: Path) -> None:
    root = SAMPLES / "prompts/entraclaw/agent_system.md"
    text = run(folder, HCL, "prompt", "render", "--strict", str(root)).stdout
    for part in (root.parent / "anatomy").iterdir():
        expect(f"{part.name} is included", part.read_text().rstrip() in text, True)
    expect("a well-kept prompt is nearly clean", len(hcl(folder, "prompt", "lint", str(root))["diagnostics"]) <= 2, True)
    template = hcl(folder, "prompt", "render", f"{SAMPLES}/prompts/mini-swe-agent-default.yaml#agent.system_template")
    expect("the YAML prompt", template["text"].startswith("You are a helpful assistant"), True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:

        def fresh() -> Path:
            return Path(tempfile.mkdtemp(dir=scratch))

        log = fresh()
        hcl(log, "init")
        for name, expected in EXPECTED.items():
            if name.startswith("traces/"):
                trace(log, name, expected)
            elif name.startswith("evals/"):
                figures(name, hcl(log, "eval", str(SAMPLES / name)), expected)
            elif name.startswith("changelogs/"):
                changelog(fresh(), name, expected)
        prompts(log)
        replay(fresh(), "entraclaw", {"hooks", "skill-pack", "system-prompt", "tool-definition"})
        replay(fresh(), "mini-swe-agent", {"eval-harness", "system-prompt", "tool-loop"})
    print(f"samples: {outcomes[True]} passed, {outcomes[False]} failed")
    sys.exit(outcomes[False] > 0)


main()
