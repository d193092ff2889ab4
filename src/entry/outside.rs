//! A prompt that lives in a store or a database is listed under a name of its own.

use hcl_base::text::regex;

/// What such a prompt goes by when its author names none.
pub const UNNAMED: &str = "external:prompt";

/// Whether a listed file is `STORE:NAME`. A drive letter and a `file:line` are slips, and no names.
pub fn is_name(listed: &str) -> bool {
    let name = regex!(r"\A[A-Za-z][A-Za-z0-9_-]+:\S");
    let line = regex!(r"\A[^:]*:[0-9]+(?:[-:][0-9]+)?\z");
    listed.contains(':') && name.is_match(listed) && !line.is_match(listed)
}
