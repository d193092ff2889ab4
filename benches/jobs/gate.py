"""`check`, and the commands that check the log's claims."""

import time
from pathlib import Path

from evidence_files import dated_sessions, eval_runs
from jobs.reading import uncached
from jobs.writing import edit_prompt, todays_id, with_logged_change
from made_up import CONVERSATIONS_A_FIX, ENTRIES, PROMPT, TESTS, id_of
from measure import Job, counts, says
from programs import HCL, git, run
from repositories import busy_log, chain, fixed_failures, long_history, plain_log, prompt_log, reset


def passing_check(folder: Path, entries: int) -> Job:
    """A gate that passes everything would be fast, so it must first reject an edit."""
    with (folder / ENTRIES / f"{id_of(0)}.md").open("a") as entry:
        entry.write("Edited.\n")
    run(folder, [HCL, "check"], status=1)
    reset(folder)
    return Job(folder, [HCL, "check"], says(f"compared {entries} "))


def check(entries: int) -> Job:
    return passing_check(plain_log(entries), entries)


def check_staged(entries: int) -> Job:
    folder = with_logged_change(plain_log(entries))
    # git reads again the files that are as young as its index.
    time.sleep(1.1)
    git(folder, "add", "--all")
    return Job(folder, [HCL, "check", "--staged", "--strict"], says("1 new"))


def check_budget(entries: int) -> Job:
    """The prompt fills its budget, and the commit adds a rule."""
    folder = prompt_log(entries)
    with (folder / "harness_changelog/config.toml").open("a") as config:
        config.write(f'[budgets]\n"{PROMPT}" = {len((folder / PROMPT).read_text())}\n')
    git(folder, "commit", "--quiet", "--all", "--message=Budget")
    edit_prompt(folder)
    git(folder, "add", "--all")
    return Job(folder, [HCL, "check", "--staged"], says("over-budget"), status=1)


def check_deletion(entries: int) -> Job:
    """Every entry pins a test of the file that the commit deletes."""
    folder = prompt_log(entries)
    git(folder, "rm", "--quiet", TESTS)
    return Job(folder, [HCL, "check", "--staged", "--json"], counts("which holds ENTRY-", entries))


def check_busy_log(commits: int) -> Job:
    return passing_check(busy_log(commits), commits // 2)


def first_check_of_busy_log(commits: int) -> Job:
    return uncached(check_busy_log(commits))


def first_check_of_long_history(commits: int) -> Job:
    return uncached(passing_check(long_history(commits), 50))


def check_chain(entries: int) -> Job:
    return Job(chain(entries), [HCL, "check"], says(f"{entries} new"))


def review(entries: int) -> Job:
    folder = with_logged_change(prompt_log(entries), edit_prompt)
    return Job(folder, [HCL, "review"], says(todays_id(), PROMPT, "The gate passes"))


def audit(entries: int) -> Job:
    command = [HCL, "audit", "--results", str(eval_runs(entries) / "after.xml")]
    return Job(prompt_log(entries), command, says(id_of(entries - 100), f"{entries} pinned"))


def audit_traces(conversations: int) -> Job:
    fixes = conversations // CONVERSATIONS_A_FIX
    command = [HCL, "audit", "--traces", str(dated_sessions(conversations))]
    each_fix_held = counts(f"{CONVERSATIONS_A_FIX // 2} of {conversations // 2} ", fixes)
    return Job(fixed_failures(fixes), command, each_fix_held)
