#!/usr/bin/env bash
# Installs the committed hcl in each of three ways, and runs the tour with each from outside the checkout.
# Needs maturin. The builds are unoptimised so that they share the tests' dependencies; PROFILE=release builds what users get.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
profile=${PROFILE:-dev}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$project/target}
cd "$scratch"

tour() {
  HCL=$scratch/$1/bin/hcl "$project/examples/tour.sh" "$1/tour" >"$1/tour.txt" 2>&1 || { cat "$1/tour.txt" >&2 && exit 1; }
  echo "$1: the tour ran"
}

# Cargo would take an earlier run's build of a crate with the same version for this one's.
forget_builds() {
  cargo clean --quiet --profile "$profile" --manifest-path "$project/Cargo.toml" --package=harness-changelog-{base,evidence,prompt}
}

forget_builds
cargo install --quiet --locked --profile "$profile" --root git --git "file://$project" --rev "$(git -C "$project" rev-parse HEAD)" harness-changelog
tour git

cargo package --quiet --locked --workspace --no-verify --allow-dirty --manifest-path "$project/Cargo.toml" --target-dir packed
for crate in packed/package/*.crate; do tar -xzf "$crate"; done
# The other packaged crates stand in for the registry.
patches=()
for name in base evidence prompt; do
  patches+=(--config "patch.crates-io.harness-changelog-$name.path='$(echo "$scratch/harness-changelog-$name"-*/)'")
done
forget_builds
cargo install --quiet --locked --profile "$profile" "${patches[@]}" --root crate --path harness-changelog-[0-9]*/
tour crate

(cd "$project" && maturin build --quiet --profile "$profile" --out "$scratch/wheels")
python3 -m venv wheel
wheel/bin/pip install --quiet --no-index wheels/*.whl
tour wheel
