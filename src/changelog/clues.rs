//! Text that a path must hold if it is to match a glob. Looking for it is far cheaper than compiling
//! the glob.

/// A longer glob might be too large to compile, which has to be found out at once.
const LONGEST: usize = 500;

/// A path must hold one text of each group.
pub struct Clues(Vec<Vec<String>>);

impl Clues {
    /// `None` for a glob that is not short and plain, such as one with braces inside braces. So a
    /// glob that has clues is valid.
    pub fn of(glob: &str) -> Option<Self> {
        if glob.len() > LONGEST || !glob.is_ascii() {
            return None;
        }
        let glob = without_classes(glob)?;
        let mut rest = glob.as_str();
        let mut groups = Vec::new();
        while let Some((before, inside)) = rest.split_once('{') {
            let (choices, after) = inside.split_once('}')?;
            if choices.contains('{') || before.contains('}') {
                return None;
            }
            groups.push(vec![longest_literal(before)]);
            groups.push(choices.split(',').map(longest_literal).collect());
            rest = after;
        }
        groups.push(vec![longest_literal(rest)]);
        (!rest.contains('}')).then_some(Self(groups))
    }

    pub fn are_in(&self, path: &str) -> bool {
        let mut groups = self.0.iter();
        groups.all(|group| group.iter().any(|text| path.contains(text.as_str())))
    }
}

/// With `?` for each `[…]`. `None` where one may hold a range, or starts with a `]`, which does not
/// close it.
fn without_classes(glob: &str) -> Option<String> {
    let mut plain = String::new();
    let mut rest = glob;
    while let Some((before, inside)) = rest.split_once('[') {
        let (class, after) = inside.split_once(']')?;
        let without_dash = class.strip_prefix('-').or(class.strip_suffix('-'));
        let may_hold_range = without_dash.unwrap_or(class).contains('-');
        if may_hold_range || matches!(class, "" | "!" | "^") {
            return None;
        }
        plain.push_str(before);
        plain.push('?');
        rest = after;
    }
    Some(plain + rest)
}

/// `**` may take the slash beside it along.
fn longest_literal(part: &str) -> String {
    let literals = part.split(['*', '?', '/']);
    let longest = literals.max_by_key(|literal| literal.len());
    longest.unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use globset::GlobBuilder;
    use proptest::prelude::*;

    use super::Clues;

    #[test]
    fn a_path_needs_one_clue_of_each_group() {
        let clues = Clues::of("**/{agent[_-]loop,tool}.{py,ts}").unwrap();
        assert!(clues.are_in("src/agent_loop.py"));
        assert!(!clues.are_in("src/agent_loop.rs"));
        assert!(!clues.are_in("src/main.py"));
    }

    proptest! {
        #![proptest_config(crate::seeded(3000))]
        #[test]
        fn a_glob_with_clues_is_valid_and_no_path_that_matches_lacks_one(
            glob in r"([ab,.!/?*\[\]{}-]|\*\*/|/\*\*|\[[!^]?[ab,{}\]-]{1,3}\]|\{[ab*/]{0,2},[ab*/]{0,2}\}){1,4}",
            paths in prop::collection::vec(r"[aabb,./{}\]]{1,3}", 60),
        ) {
            if let Some(clues) = Clues::of(&glob) {
                let parsed = GlobBuilder::new(&glob).literal_separator(true).build();
                let matcher = parsed?.compile_matcher();
                for path in paths.iter().filter(|path| matcher.is_match(path)) {
                    prop_assert!(clues.are_in(path), "{path}");
                }
            }
        }
    }
}
