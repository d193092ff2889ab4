//! Random histories, played with the real binary and judged by a naive model.
//!
//! `HCL_SEEDS` says how many, `HCL_FIRST_SEED` where to start, and `HCL_BINARY` which build to run.
//! A failure prints a shell script that replays it.

mod branching;
mod editing;
mod invariants;
mod model;
mod moves;
mod sandbox;
mod snapshot;

use std::collections::BTreeMap;

use moves::Game;

/// The error says what `hcl` got wrong.
type Outcome<T = ()> = Result<T, String>;

/// How often each kind of move and verdict occurred.
type Tally = BTreeMap<String, usize>;

/// Together these meet everything in [`IMPORTANT`]. A change to the moves changes their histories.
const DEFAULT_SEEDS: &[u64] = &[
    2, 3, 5, 6, 8, 9, 10, 12, 14, 16, 17, 18, 19, 21, 22, 24, 25, 26,
];

/// A run of this length meets everything in [`IMPORTANT`], wherever it starts.
const LONG_RUN: usize = 300;

const IMPORTANT: &[&str] = &[
    "verdict: green",
    "verdict: staged",
    "verdict: uncached",
    "fault: entry-edited",
    "fault: entry-removed",
    "fault: pointer-changed",
    "fault: trace-edited",
    "fault: broken-link",
    "amend: declared",
    "amend: refused",
    "base: holds a revised entry",
    "hint: hcl amend",
    "hint: hcl restore",
    "resolve: colliding ids",
    "resolve: colliding traces",
    "resolve: rival revisions",
    "landed: Merge",
    "landed: Squash",
    "landed: Rebase",
    "landed: FastForward",
    "move: Stack",
    "move: Revert",
    "move: Baseline",
    "move: ChangeMode",
];

fn setting(name: &str) -> Option<u64> {
    let value = std::env::var(name).ok()?;
    Some(value.parse().expect(name))
}

fn chosen_seeds() -> Option<Vec<u64>> {
    let first = setting("HCL_FIRST_SEED");
    let count = setting("HCL_SEEDS");
    if first.is_none() && count.is_none() {
        return None;
    }
    let first = first.unwrap_or(0);
    Some((first..first + count.unwrap_or(1)).collect())
}

#[test]
#[expect(clippy::print_stdout, reason = "`--nocapture` follows a long run")]
fn the_gate_agrees_with_the_model() {
    let seeds = chosen_seeds().unwrap_or(DEFAULT_SEEDS.to_vec());
    let mut tally = Tally::new();
    let mut failed = Vec::new();
    for &seed in &seeds {
        let mut game = Game::new(seed, &mut tally);
        if let Err(fault) = game.play() {
            let script = game.sandbox.script();
            println!("seed {seed}: {fault}\n--- replay\n{script}\n--- end");
            failed.push(seed);
        }
    }
    println!("{tally:#?}");
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    if seeds == DEFAULT_SEEDS || seeds.len() >= LONG_RUN {
        let mut unmet = IMPORTANT.to_vec();
        unmet.retain(|event| !tally.contains_key(*event));
        assert!(unmet.is_empty(), "no history met {unmet:?}");
    }
}
