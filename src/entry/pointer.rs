//! `superseded_by`, the one value that may change in a committed entry. It is edited and compared as bytes: reading
//! YAML and writing it again would lose comments and spelling.

use std::ops::Range;

use super::{EntryId, Fields, is_null};
use crate::error::{Error, Result};
use crate::markdown::frontmatter;
use crate::{text, yaml};

const KEY: &str = "superseded_by";

/// Where a file keeps its pointer.
struct Slot {
    /// The line, without its ending.
    line: Range<usize>,
    /// Empty, and right after the colon, when the key has no value.
    value: Range<usize>,
    id: Option<EntryId>,
}

/// The frontmatter's lines at the outermost level.
fn top_lines(text: &str) -> Option<(usize, impl Iterator<Item = (usize, &str)>)> {
    let (yaml, _) = frontmatter(text)?;
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let lines =
        move || text::lines_at(text).filter(move |(at, _)| (yaml.start..yaml.end).contains(at));
    let (_, first) =
        lines().find(|(_, line)| !line.trim().is_empty() && !line.trim().starts_with('#'))?;
    Some((
        indent(first),
        lines().filter(move |(_, line)| indent(line) == indent(first)),
    ))
}

fn slot(text: &str) -> Option<Slot> {
    let (start, line, rest) = top_lines(text)?
        .1
        .find_map(|(at, line)| Some((at, line, yaml::after_key(line, KEY)?)))?;
    let comment = [" #", "\t#"]
        .iter()
        .filter_map(|mark| rest.find(mark))
        .min();
    let written = rest[..comment.unwrap_or(rest.len())].trim_end();
    let (end, value) = (
        start + line.len() - rest.len() + written.len(),
        written.trim_start(),
    );
    let wrapped = [("\"", "\""), ("'", "'"), ("[", "]")];
    let word = wrapped
        .iter()
        .find_map(|(open, close)| value.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(value);
    let id = if is_null(word) {
        None
    } else {
        Some(word.parse().ok()?)
    };
    Some(Slot {
        line: start..start + line.len(),
        value: end - value.len()..end,
        id,
    })
}

fn fields(text: &str) -> Option<Fields> {
    let text = text::decode(text.as_bytes()).ok()?;
    Fields::parse(&text, frontmatter(&text)?.0).ok()
}

/// The successor that a file names, even where its other fields are invalid.
pub fn read(bytes: &[u8]) -> Option<EntryId> {
    let text = String::from_utf8_lossy(bytes);
    match fields(&text) {
        Some(fields) => fields.pointer().cloned(),
        None => slot(&text)?.id,
    }
}

/// The file with its pointer set or cleared, and every other byte as it was.
pub fn splice(text: &str, successor: Option<&EntryId>) -> Result<String> {
    let value = successor.map_or("null".to_owned(), |id| yaml::scalar(id.as_str()));
    let mut spliced = text.to_owned();
    if let Some(slot) = slot(text) {
        spliced.replace_range(
            slot.value.clone(),
            &if slot.value.is_empty() {
                format!(" {value}")
            } else {
                value
            },
        );
    } else if let (Some((yaml, _)), Some((indent, _))) = (frontmatter(text), top_lines(text)) {
        spliced.insert_str(
            yaml.end,
            &format!("{:indent$}{KEY}: {value}{}", "", text::line_ending(text)),
        );
    }
    if read(spliced.as_bytes()).as_ref() == successor
        && same_entry(text.as_bytes(), spliced.as_bytes())
    {
        return Ok(spliced);
    }
    Err(
        Error::new(format!("`{KEY}` cannot be set without changing other text")).hint(format!(
            "it needs frontmatter with one key a line, and `{KEY}: null` on a line of its own"
        )),
    )
}

/// Whether two files are equal, line endings and a byte order mark aside.
pub fn same_text(a: &[u8], b: &[u8]) -> bool {
    a == b || normal(a) == normal(b)
}

fn normal(bytes: &[u8]) -> Vec<u8> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let kept = bytes
        .iter()
        .enumerate()
        .filter(|(at, byte)| **byte != b'\r' || bytes.get(at + 1) != Some(&b'\n'));
    kept.map(|(_, byte)| if *byte == b'\r' { b'\n' } else { *byte })
        .collect()
}

/// Whether two files are equal, or differ only in where they point.
pub fn same_entry(a: &[u8], b: &[u8]) -> bool {
    let (a, b) = (normal(a), normal(b));
    if a == b {
        return true;
    }
    let (Ok(a), Ok(b)) = (std::str::from_utf8(&a), std::str::from_utf8(&b)) else {
        return false;
    };
    let (in_a, in_b) = (slot(a), slot(b));
    // The line that looks like the pointer must be the pointer to a YAML reader too.
    let agrees = |text: &str, slot: &Option<Slot>| {
        fields(text)
            .map(|fields| fields.superseded_by == slot.as_ref().and_then(|slot| slot.id.clone()))
    };
    if agrees(a, &in_a) != agrees(b, &in_b) || agrees(a, &in_a) == Some(false) {
        return false;
    }
    let added = |text: &str, slot: &Slot, without: &str| {
        slot.id.is_some()
            && slot.value.end == slot.line.end
            && [&text[..slot.line.start], &text[slot.line.end + 1..]].concat() == without
    };
    match (&in_a, &in_b) {
        (Some(x), Some(y)) => {
            // A value that fills an empty place brings its own spaces.
            let gap: &[char] = if x.value.is_empty() || y.value.is_empty() {
                &[' ', '\t']
            } else {
                &[]
            };
            x.id != y.id
                && a[..x.value.start].trim_end_matches(gap)
                    == b[..y.value.start].trim_end_matches(gap)
                && a[x.value.end..].trim_start_matches(gap)
                    == b[y.value.end..].trim_start_matches(gap)
        }
        (Some(slot), None) => added(a, slot, b),
        (None, Some(slot)) => added(b, slot, a),
        (None, None) => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    /// A hand-kept entry as the text before its pointer's value, that value, and the text after it.
    fn hand_kept() -> impl Strategy<Value = [String; 3]> {
        let others = [
            "# superseded_by: null\n",
            "note: |\n  superseded_by: null\n",
            "\n",
            "commit: 12e45  # é\n",
            "",
        ];
        (
            (
                select(&["", "\u{feff}", "\n"]),
                select(&["\n", "\r\n"]),
                select(others.to_vec()),
                select(others.to_vec()),
            ),
            select(&[
                "superseded_by:",
                "superseded_by :",
                "\"superseded_by\":",
                "Superseded-By:",
            ]),
            select(&[
                (" ", "null"),
                ("   ", "~"),
                (" ", "NULL"),
                ("", ""),
                (" ", "\"\""),
                (" ", "[]"),
                (" ", "None"),
            ]),
            select(&["", " ", "  # set later"]),
        )
            .prop_filter("no key twice", |((.., above, below), ..)| above != below)
            .prop_map(
                |((start, ending, above, below), key, (gap, value), comment)| {
                    let before = format!("{start}---\nid: HC-1\n{above}{key}{gap}");
                    let after = format!("{comment}\n{below}---\n# T\n\nsuperseded_by: null\n");
                    [before, value.to_owned(), after].map(|part| part.replace('\n', ending))
                },
            )
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]
        #[test]
        fn a_flip_changes_the_pointers_bytes_and_no_others([before, value, after] in hand_kept()) {
            let original = format!("{before}{value}{after}");
            let flipped = splice(&original, "HC-2".parse().ok().as_ref()).unwrap();
            let gap = if value.is_empty() { " " } else { "" };
            prop_assert_eq!(&flipped, &format!("{before}{gap}HC-2{after}"));
            prop_assert!(same_entry(original.as_bytes(), flipped.as_bytes()));
        }

        #[test]
        fn a_flip_hides_no_other_edit([before, value, after] in hand_kept(), at: prop::sample::Index, c in "[x#:]") {
            let original = format!("{before}{value}{after}");
            let mut around = [before, after];
            let side = &mut around[at.index(2)];
            side.insert_str(side.floor_char_boundary(at.index(side.len())), &c);
            let gap = if value.is_empty() { " " } else { "" };
            let edited = format!("{}{gap}HC-2{}", around[0], around[1]);
            prop_assert!(!same_entry(original.as_bytes(), edited.as_bytes()) || read(edited.as_bytes()) != "HC-2".parse().ok());
        }
    }

    #[test]
    fn an_absent_key_is_added_as_one_line() {
        let flipped = splice("---\r\nid: A\r\n---\r\nText", "B".parse().ok().as_ref()).unwrap();
        assert_eq!(flipped, "---\r\nid: A\r\nsuperseded_by: B\r\n---\r\nText");
    }

    #[test]
    fn respelling_null_or_adding_a_comment_is_an_edit() {
        let entry = |line: &str| format!("---\nid: A\n{line}---\n").into_bytes();
        assert!(!same_entry(
            &entry("superseded_by: null\n"),
            &entry("superseded_by: ~\n")
        ));
        assert!(!same_entry(&entry(""), &entry("superseded_by: null\n")));
        assert!(!same_entry(
            &entry(""),
            &entry("superseded_by: B # and more\n")
        ));
        assert!(!same_entry(
            &entry("superseded_by: null\n"),
            &entry("superseded_by: B \n")
        ));
    }
}
