#!/usr/bin/env bash
# Gives what `hcl install` writes, and the pre-commit hooks, to the programs that read them.
# HCL_BUILD_HOOK=1 also runs the hook that builds hcl with cargo, which takes minutes.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PRE_COMMIT_HOME=$scratch/pre-commit GIT_CONFIG_GLOBAL=/dev/null
export GIT_AUTHOR_NAME=ci GIT_AUTHOR_EMAIL=ci@example.com GIT_COMMITTER_NAME=ci GIT_COMMITTER_EMAIL=ci@example.com
git init -qb main "$scratch/agent"
cd "$scratch/agent"

hcl init >/dev/null 2>&1
hcl install github --git-url https://example.com/hcl.git
mkdir team
hcl -C team init --team >/dev/null 2>&1
hcl -C team install github
actionlint
echo "actionlint accepts both workflows"

hcl install skills
for skill in .agents/skills/*; do
  agentskills validate "$skill"
done

hook=hcl-check-installed
[ -z "${HCL_BUILD_HOOK:-}" ] || hook=hcl-check
pre-commit validate-manifest "$project/.pre-commit-hooks.yaml"
cat >.pre-commit-config.yaml <<YAML
repos:
  - repo: $project
    rev: $(git -C "$project" rev-parse HEAD)
    hooks:
      - id: $hook
YAML
pre-commit install
entry=$(hcl new "A made-up observation" --kind observation --signal "#1" --behavior "It waits.")
git add -A
git commit -qm "Log it"
git rm -q "$entry"
if git commit -qm "Delete it" >"$scratch/said" 2>&1; then
  echo "pre-commit let a deletion through" >&2
  exit 1
fi
grep entry-removed "$scratch/said"
