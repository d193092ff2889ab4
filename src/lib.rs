//! `hcl`, the harness changelog: an append-only log of changes to an AI agent's harness, kept in
//! git.
//!
//! This crate is the `hcl` command, and its one public module is [`prompt`]. `docs/contributing/architecture.md`
//! describes its modules.

mod ablate;
mod agent;
mod audit;
mod blame;
mod cache;
mod changelog;
mod check;
#[doc(hidden)]
pub mod cli;
mod coverage;
mod draft;
mod entry;
mod evidence;
mod filing;
#[cfg(any(fuzzing, test))]
#[doc(hidden)]
pub mod fuzzing;
mod gate;
mod git;
mod import;
mod install;
mod method;
mod ops;
mod query;
mod report;
mod request;
mod review;
mod rules;
mod setup;
mod view;
mod workspace;

/// Assembles a system prompt as `hcl prompt render` does. A harness that needs nothing else can depend
/// on `harness-changelog-prompt`, which has these without the rest of `hcl`.
///
/// ```
/// use harness_changelog::prompt::{Prompt, Section};
///
/// let prompt = Prompt::builder().section(Section::new("style", "Be brief.")).build();
/// assert!(prompt.text().contains("<style priority=\"medium\">\nBe brief.\n</style>"));
/// ```
pub mod prompt {
    pub use hcl_prompt::{Builder, Priority, Prompt, Section};
}

/// Property tests draw the same cases on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(20260314);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
