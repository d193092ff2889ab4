name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    container: rust:1.95-trixie
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: |
          git config --global --add safe.directory '*'
          apt-get update -qq && apt-get install -y -qq python3-venv
          rustup component add rustfmt clippy
          GOBIN=/usr/local/bin go install github.com/rhysd/actionlint/cmd/actionlint@latest
      - run: .ci/run
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo test --locked --lib
      - run: examples/tour.sh
