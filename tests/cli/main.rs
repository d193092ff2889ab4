//! The real binary against real git. One test program, because each one costs a link.

mod after_review;
mod agent_hook;
mod agent_setup;
mod agent_transcripts;
#[cfg(unix)]
mod at_once;
mod audit;
mod bad_input;
mod blame;
mod budgets;
mod client_limits;
mod collisions;
mod config_changes;
mod coverage;
mod coverage_model;
mod dead_paths;
mod docs;
#[cfg(unix)]
mod durability;
mod effects;
mod eval;
mod eval_formats;
mod eval_layouts;
mod eval_missing;
mod eval_noise;
mod eval_readers;
mod events;
mod first_try;
mod follow_up;
mod forge;
mod formatters;
mod gate;
mod gate_model;
#[cfg(unix)]
mod git_hook;
mod guide;
mod hand_kept;
#[cfg(unix)]
mod history;
mod hook_managers;
mod ids;
mod import;
mod init;
mod insight;
mod known_values;
#[cfg(target_os = "linux")]
mod limits;
mod loops;
mod masking;
#[cfg(feature = "mcp")]
mod mcp;
#[cfg(unix)]
mod method;
mod migrate;
mod new;
mod new_evidence;
mod odd_names;
mod output_mask;
mod parts;
mod places;
mod planned;
mod prompt;
mod prompt_captures;
mod prompt_following;
mod prompt_lint;
mod prompt_sources;
mod prompt_text;
mod prompt_written;
mod query;
mod released;
mod report;
mod resolve;
mod revisions;
mod rules;
mod search;
mod settings;
mod shape;
mod snapshots;
mod staging;
mod supersede;
mod support;
mod trace;
mod trace_conversations;
mod trace_counts;
mod trace_formats;
mod trace_producers;
mod unread;
#[cfg(unix)]
mod ways_out;
#[cfg(unix)]
mod wizard;
mod words;
mod workflow;
