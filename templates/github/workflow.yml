# Written by `hcl install github`. Make its `check` job a required status check.
name: Harness changelog

on:
  pull_request:
  merge_group:
  push:
    branches: [@trunk@]

permissions:
  contents: read

env:
  HCL_GIT_URL: @url@
  # A tag or a commit here keeps the gate from changing under you.
  HCL_REV: @rev@

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
@setup@
      - run: hcl check --format github
        working-directory: @home@
      - if: ${{ !cancelled() }}
        run: hcl review >>"$GITHUB_STEP_SUMMARY"
        working-directory: @home@
