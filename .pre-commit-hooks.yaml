# A deleted entry is not among the file names that pre-commit passes, so both hooks always run and take none.
- id: hcl-check
  name: hcl check
  description: Reject edits to committed entries of the harness changelog. Builds hcl with cargo.
  entry: hcl check --staged
  language: rust
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
- id: hcl-check-installed
  name: hcl check
  description: The same, with the hcl that is on PATH.
  entry: hcl check --staged
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
