//! When two failures are the same one. A scan groups more loosely, by [`kind_of`].

use hcl_base::text::regex;

use super::failure::kind_of;

/// An error is cut at a fixed length, so where it ends depends on the ids before that.
const MOST_NAMES: usize = 4;

/// Equal for two errors of one tool that differ only in numbers and ids, and name the same files,
/// columns and attributes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    tool: String,
    kind: String,
    names: Vec<String>,
}

impl Identity {
    pub fn of(tool: &str, error: &str) -> Self {
        Self {
            tool: tool.to_owned(),
            kind: kind_of(error),
            names: names(error),
        }
    }
}

/// The names that a kind leaves out: quoted words, paths, and words with a digit.
fn names(error: &str) -> Vec<String> {
    let masked = regex!(r"\[[A-Z]+(?:-[0-9]+)?\]|[\w.+-]+@[\w.-]+");
    let uuid = regex!(r"(?i-u)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    let error = masked.replace_all(error, "0");
    let error = uuid.replace_all(&error, "0");
    let name = regex!(r#"['"`‘“]([^\s'"`’”]+)['"`’”]|([\w.~:\\/-]*[0-9\\/][\w.\\/-]*)"#);
    let found = name
        .captures_iter(&error)
        .map(|found| found.extract::<1>().1[0]);
    found.filter_map(without_ids).take(MOST_NAMES).collect()
}

/// `None` for a word that is only a number or an id.
fn without_ids(word: &str) -> Option<String> {
    // The folders of an absolute path belong to the machine, and to the run.
    let is_absolute = regex!(r"^(?:[~\\/]|[A-Za-z]:[\\/])").is_match(word);
    let word = match word.rsplit_once(['/', '\\']) {
        Some((_, file)) if is_absolute => file,
        _ => word.trim_start_matches("./"),
    };
    let mut pieces: Vec<_> = word.split(|c: char| !c.is_alphanumeric()).collect();
    pieces.retain(|piece| !piece.is_empty() && !is_id(piece));
    (!pieces.is_empty()).then(|| pieces.join(" ").to_lowercase())
}

/// `q3` and `utf8` are names, and `30s`, `a41f09` and `Xk2mPq9Lw` are not.
fn is_id(piece: &str) -> bool {
    let name = regex!(r"^\p{L}+(?:[0-9]{1,2}\p{L}*)?$");
    let is_hash = regex!(r"(?i-u)^[0-9a-f]{6,}$").is_match(piece);
    piece.contains(|c: char| c.is_ascii_digit()) && (is_hash || !name.is_match(piece))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_same(one: &str, other: &str) -> bool {
        Identity::of("bash", one) == Identity::of("bash", other)
    }

    #[test]
    fn numbers_and_ids_may_differ() {
        for (one, other) in [
            ("timed out after 30s", "timed out after 4.5s"),
            ("no order 'ORD-1041'", "no order 'ORD-77'"),
            ("call req_a41f09 failed", "call req_Xk2mPq9Lw failed"),
            (
                "no user '3f2a91bc-ab1c-4def-8abc-0123456789ab'",
                "no user '00000000-face-4bad-beef-ba9876543210'",
            ),
            (
                "cannot open /tmp/run1/app.py:12",
                "cannot open ~/work/app.py:340",
            ),
            ("no account for [EMAIL-1]", "no account for a@example.com"),
        ] {
            assert!(are_same(one, other), "{one}");
        }
    }

    #[test]
    fn what_it_names_may_not() {
        for (one, other) in [
            (
                "'Cart' object has no attribute 'total'",
                "'Cart' object has no attribute 'size'",
            ),
            ("no such column: q3_total", "no such column: q4_total"),
            ("no such column: region", "no such column: city"),
            ("cannot open src/a/index.ts", "cannot open src/b/index.ts"),
            ("cannot open /srv/a.csv", "cannot open /srv/b.csv"),
        ] {
            assert!(!are_same(one, other), "{one}");
        }
    }
}
