//! What a team says once of its results, under `[results]` in the config.

use hcl_base::text::vocabulary;

use super::run::Fields;
use super::scorers::Directions;

vocabulary! {
    /// What an attempt without a result counts as. If that is unknown, a verdict must hold either
    /// way.
    Missing, "value", { Unknown = "unknown", Fail = "fail" }
}

/// These serve every suite of a team. So, unlike a flag, a name that a file lacks is no error.
#[derive(Debug, Clone)]
pub struct Conventions {
    pub fields: Fields,
    pub directions: Directions,
    pub missing: Missing,
}

impl Default for Conventions {
    fn default() -> Self {
        Self {
            fields: Fields::default(),
            directions: Directions::default(),
            missing: Missing::Unknown,
        }
    }
}
