#!/usr/bin/env bash
# A tour of hcl's main job, in a scratch repository that it leaves for you to look at.
# The agent, its failure and every figure here are made up.
#
#   examples/tour.sh [FOLDER]     HCL=path/to/hcl skips the build
set -euo pipefail

if [ -z "${HCL:-}" ]; then
  project=$(cd "$(dirname "$0")/.." && pwd)
  cargo build --locked --manifest-path "$project/Cargo.toml"
  HCL=$(cd "${CARGO_TARGET_DIR:-$project/target}" && pwd)/debug/hcl
fi
scratch=${1:-$(mktemp -d)/sql-agent}
mkdir "$scratch"
cd "$scratch"

# Fixed names and dates make the output, hashes included, the same everywhere.
unset GITHUB_EVENT_NAME CI_MERGE_REQUEST_DIFF_BASE_SHA CI_COMMIT_BEFORE_SHA GIT_DIR GIT_INDEX_FILE
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=tour GIT_AUTHOR_EMAIL=tour@example.com GIT_COMMITTER_NAME=tour GIT_COMMITTER_EMAIL=tour@example.com
today() { export HCL_TODAY=$1 GIT_AUTHOR_DATE="$1T12:00:00Z" GIT_COMMITTER_DATE="$1T12:00:00Z"; }
commit() { git add -A && git commit -qm "$1"; }
say() { printf '\n# %s\n' "$*"; }

# Shows a command as you would type it, then runs it and expects the given exit status.
run() {
  local expected=$1 shown="" status=0 word
  shift
  for word in "$@"; do
    case $word in
      --*) [ $# -gt 8 ] && shown+=$' \\\n   '; shown+=" $word" ;;
      *[!A-Za-z0-9_./:=-]*) shown+=" \"$word\"" ;;
      *) shown+=" $word" ;;
    esac
  done
  printf '$ hcl%s\n' "$shown"
  "$HCL" "$@" 2>&1 </dev/null || status=$?
  [ "$status" = "$expected" ] || { echo "expected exit status $expected, got $status" >&2; exit 1; }
}

today 2026-03-10
git init -q -b main
mkdir -p agent/subagents prompts tests
echo 'HOOKS = []' >agent/hooks.py
echo 'def ask_sql(question): ...  # a subagent, with no memory between calls' >agent/subagents/sql.py
printf '%s\n' 'You answer questions about the sales database.' 'Send every SQL question to the sql subagent.' >prompts/system.md
commit "Add a SQL agent"

say "Start a log. hcl proposes the components that it finds."
run 0 init
commit "Start a harness log"

today 2026-03-14
say "The SQL subagent invents a column, and the parent calls it again until the cap. We add a brake."
echo 'HOOKS = [stop_on_second_identical_error]' >agent/hooks.py
echo 'def test_stops_on_second_error(): ...' >tests/test_brake.py
say "At a terminal, a bare 'hcl new' asks for each of these. The files and the component come from git."
run 0 new "Stop after the second identical schema error" --phenotype loop \
  --signal "conv-7d21, turns 4–9" \
  --behavior "ask_sql failed six times with SCHEMA_MISMATCH on orders.total_usd, until the iteration cap." \
  --smoking-gun "Each call to the subagent starts without the last error." \
  --rejected "Tell it in the prompt not to invent columns: it cannot see the schema." \
  --chosen "Stop in a hook on the second identical error: it caps the damage, but leaves the cause." \
  --change "agent/hooks.py:1 ends the run on the second identical error." \
  --result "The run stops at turn 5. Suite 31/40 → 31/40; nothing regressed." \
  --test tests/test_brake.py
commit "Stop on the second identical error"

today 2026-03-16
say "Two days later the loop is shorter, and still there. Reading the entry back leads to the real fix."
git rm -q agent/subagents/sql.py
printf '%s\n' 'You answer questions about the sales database.' 'Read the schema before you write a query.' >prompts/system.md
echo 'def test_recovers_from_a_wrong_column(): ...' >tests/test_recovery.py
say "It touches two components, so one entry for all of it is refused. Nothing typed is lost."
run 1 new "Remove the SQL subagent" --phenotype loop --supersedes 0314-01 \
  --signal "9 of 40 eval cases still fail, against 9 before the brake" \
  --behavior "Each failing run calls ask_sql twice with the same question, and then hits the brake." \
  --smoking-gun "The parent retries a subagent that cannot remember its failure." \
  --rejected "Pass the error to the subagent: that rebuilds the parent's context by hand." \
  --chosen "Give the subagent's tools to the parent: the error stays in view." \
  --change "Deleted agent/subagents/sql.py; the parent runs SQL itself." \
  --result "Suite 31/40 → 39/40, 22% fewer tokens; nothing regressed." \
  --test tests/test_recovery.py
say "The prompt only changed because the subagent went, so it is a related file."
run 0 new --from harness_changelog/drafts/remove-the-sql-subagent.md --related "prompts/system.md=it named the subagent"
commit "Remove the SQL subagent"

say "Months later: what have we tried against loops?"
run 0 query --phenotype loop
run 0 show 0314-01
say "Search takes whatever you paste."
run 0 query SCHEMA_MISMATCH

today 2026-03-20
say "A prompt change. See what the model will see; hcl new then copies the changed lines into the entry."
echo 'Say so when you cannot answer.' >>prompts/system.md
run 0 prompt diff prompts/system.md
run 0 new "Admit when the data has no answer" --phenotype silent-deflect \
  --signal "Unanswerable questions: 2 of 10 are flagged, against 10 expected" \
  --behavior "Asked for 2019, which is not loaded, the agent reports 2020 without saying so." \
  --smoking-gun "Nothing tells it that no answer is an answer." \
  --rejected "Check the answer in a hook: no hook or schema can see what was meant." \
  --chosen "One global rule." \
  --change "One line in the system prompt." \
  --result "2 of 10 → 9 of 10; nothing regressed." \
  --test "none, because the eval cases are not in this tour"
say "A reviewer sharpens the rule. The entry now quotes something that does not ship, until it is amended."
sed 's|you cannot answer|the data cannot answer a question|' prompts/system.md >prompt.new && mv prompt.new prompts/system.md
run 1 check
run 0 amend 0320-01
say "This is what the reviewer sees."
run 0 review
say "Is a gain in the evals more than chance? Here are ten questions, before and after."
results() {
  echo id,passed
  for number in 1 2 3 4 5 6 7 8 9 10; do
    [ "$number" -le "$1" ] && echo "question-$number,true" || echo "question-$number,false"
  done
}
results 2 >../before.csv
results 9 >../after.csv
run 0 eval ../before.csv ../after.csv
commit "Admit when the data has no answer"
say "Why is this line in the prompt? And that one?"
run 0 why prompts/system.md:3
run 0 why prompts/system.md:1
say "The linter reads a prompt as an editor would. This one is worse than ours."
printf '%s\n' 'You answer questions about sales.' '' '## V3 additions' 'The migration is due by March 31, 2026.' >draft.md
run 0 prompt lint draft.md
rm draft.md
say "Which fixes were bandages, and what should the next person know?"
run 0 stats
run 0 guide --phenotype loop
say "The same as a page, for a review."
run 0 report -o ../report.html

say "An entry is a claim. A month later, the test that holds the real fix fails."
today 2026-04-20
echo '<testsuite><testcase classname="tests.test_recovery" name="test_recovers_from_a_wrong_column"><failure/></testcase></testsuite>' >../run.xml
run 1 audit --results ../run.xml
say "Which rules do the evals still need? These made-up evals fail as the agent did before each fix."
cat >../evals.sh <<'SCRIPT'
grep -q 'cannot answer' "$HCL_PROMPT" && cp ../after.csv "$HCL_RESULTS" || cp ../before.csv "$HCL_RESULTS"
grep -q schema "$HCL_PROMPT" && passed=true || passed=false
echo "wrong-column,$passed" >>"$HCL_RESULTS"
SCRIPT
echo "\$ hcl prompt ablate --all --run 'sh ../evals.sh'"
"$HCL" prompt ablate --all --run 'sh ../evals.sh' 2>/dev/null

say "An older changelog in one long file becomes entries."
printf '%s\n' '## 3 February 2026: Raise the SQL timeout' 'It was 5 s, and reports need 20.' >OLD.md
run 0 import OLD.md --dry-run
rm OLD.md

say "Somebody makes the old result look better, and commits that. The gate rejects it."
entry=$(echo harness_changelog/entries/ENTRY-20260314-01-*.md)
sed 's|31/40 → 31/40|31/40 → 38/40|' "$entry" >"$entry.new" && mv "$entry.new" "$entry"
commit "Tidy the log"
run 1 check
run 0 restore "$(basename "$entry" .md)"
commit "Restore the entry"
run 0 check

printf '\nThe repository is in %s\n' "$PWD"
