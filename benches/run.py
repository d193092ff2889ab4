"""Times hcl, and prints the figures of docs/contributing/performance.md as Markdown.

It exits 1 if a row misses its limit or gives a wrong answer. It needs git, ripgrep, jq and GNU
time. It builds hcl, unless HCL_BIN names a binary. Its made-up data is kept in bench/ under cargo's
target folder.
"""

import argparse
import os
import platform
import subprocess
import sys
from fnmatch import fnmatchcase

import store
from programs import DATA, GIVEN_BINARY, HCL, PROJECT, Failure, run
from rows import Growth, Outcome, Target
from tables import TABLES


def chosen_names() -> set[str]:
    names = {row.name for rows in TABLES.values() for row in rows}
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Rows: {', '.join(sorted(names))}")
    parser.add_argument("rows", nargs="*", metavar="ROW", help="a name, or a pattern: 'mcp-*'")
    chosen: set[str] = set()
    for pattern in parser.parse_args().rows or ["*"]:
        matches = {name for name in names if fnmatchcase(name, pattern)}
        if not matches:
            parser.error(f"no row is named {pattern}; --help lists them")
        chosen |= matches
    return chosen


def describe_machine() -> str:
    versions = [run(DATA, [tool, "--version"]).decode().splitlines()[0] for tool in (HCL, "git", "rg")]
    machine = f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores"
    return f"{machine}; {', '.join(versions)}."


def print_cells(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def run_row(row: Target | Growth) -> bool:
    try:
        outcome = row.measure()
        verdict = "met" if outcome.is_met else "**missed**"
    except Failure as failure:
        print(f"{row.name}: {failure}", file=sys.stderr)
        outcome = Outcome([""] * (len(row.HEADER) - 2), is_met=False)
        verdict = "**failed**"
    print_cells([row.name, *outcome.cells, verdict])
    return outcome.is_met


def main() -> int:
    chosen = chosen_names()
    if not GIVEN_BINARY:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=PROJECT, check=True)
    store.drop_outdated()
    print(describe_machine())
    unmet = []
    for title, all_rows in TABLES.items():
        rows = [row for row in all_rows if row.name in chosen]
        if rows:
            print(f"\n### {title}\n")
            print_cells(rows[0].HEADER)
            print("|---" * len(rows[0].HEADER) + "|")
        for row in rows:
            if not run_row(row):
                unmet.append(row.name)
    if unmet:
        print(f"\nNot met: {', '.join(unmet)}", file=sys.stderr)
    return 1 if unmet else 0


if __name__ == "__main__":
    sys.exit(main())
