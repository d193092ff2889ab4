//! When two errors are of one kind, as a scan groups them, and when they are the same one.

use std::borrow::Cow;

use hcl_base::text::regex;

use super::failure::silent_exit;

const LONGEST_KIND: usize = 120;
/// So many words say what went wrong. What is quoted after them is the agent's input.
const STATEMENT: usize = 4;
/// An error is cut at a fixed length, so where it ends depends on the ids before that.
const WORDS_BEFORE_CUT: usize = 16;

/// Equal for two errors of one tool that differ only in numbers and ids, and name the same files,
/// columns and attributes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    tool: String,
    kind: String,
    words: Vec<String>,
}

impl Identity {
    pub fn of(tool: &str, error: &str) -> Self {
        // An older entry has the wrapping of a command that printed nothing.
        let error = silent_exit(error).map_or(Cow::Borrowed(error), Cow::Owned);
        Self {
            tool: tool.to_owned(),
            kind: kind_of(&error),
            words: words(&error),
        }
    }
}

/// What the errors of one group share. Paths and quoted text do not count, nor does anything that
/// masking may replace.
pub fn kind_of(error: &str) -> String {
    let error = &without_random(error);
    let particular = regex!(r#"[^\s(\['"`]*[/\\@~][^\s)\]'"`]*|\[[A-Z]+(?:-[0-9]+)?\]"#);
    let statement = particular.replace_all(before_input(error), "#");
    let statement = without_quotes(&statement);
    let statement = without_numbers(&statement);
    // One mask may stand for several words, as those of a phone number.
    let mut kind = regex!(r"#[ #().,-]*")
        .replace_all(&statement, "# ")
        .to_lowercase();
    kind.truncate(kind.floor_char_boundary(LONGEST_KIND));
    kind
}

/// An error without the ids, numbers, times and quoted names that differ from one try to the next.
pub(super) fn likeness(error: &str) -> String {
    let blank_name = |found: &regex::Captures| match found[0].split(' ').count() {
        ..=3 => "#".to_owned(),
        _ => found[0].to_owned(),
    };
    let quoted = regex!(
        r#"(?-u:\B)(?:'[^'\n]{1,200}'|"[^"\n]{1,200}"|`[^`\n]{1,200}`|‘[^’\n]{1,200}’|“[^”\n]{1,200}”)(?-u:\B)"#
    );
    without_numbers(&quoted.replace_all(error, blank_name))
}

/// An id such as `cus_QwErTyUiOpAsDf` need hold no digit. It has more capitals than a name such as
/// `api_getUserByName`.
fn without_random(error: &str) -> Cow<'_, str> {
    let prefixed = regex!(r"(?-u)\b([a-z]{2,8}[_-])([A-Za-z0-9]{12,})\b");
    prefixed.replace_all(error, |found: &regex::Captures| {
        let rest = &found[2];
        let capitals = rest.bytes().filter(u8::is_ascii_uppercase).count();
        let is_mixed = capitals > 0 && rest.contains(|c: char| c.is_ascii_lowercase());
        let has_digit = rest.contains(|c: char| c.is_ascii_digit());
        if is_mixed && (has_digit || 4 * capitals > rest.len()) {
            format!("{}0", &found[1])
        } else {
            found[0].to_owned()
        }
    })
}

/// An error up to where it repeats the agent's code, which may hold any quote and may be cut.
fn before_input(error: &str) -> &str {
    let openings = regex!(r" `| String: ").find_iter(error);
    let mut heads = openings.map(|opening| &error[..opening.start()]);
    let is_outside_quote = |head: &str| head.matches('`').count().is_multiple_of(2);
    heads
        .find(|head| is_statement(head) && is_outside_quote(head))
        .unwrap_or(error)
}

fn is_statement(text: &str) -> bool {
    text.split_whitespace().nth(STATEMENT - 1).is_some()
}

fn without_quotes(error: &str) -> Cow<'_, str> {
    // An apostrophe within a word closes nothing, and the cut closes everything.
    let quoted = regex!(
        r#"(?x) (?-u:\B) (?: '(?:[^']|'[a-z])*(?:'|…$) | "[^"]*(?:"|…$) | `[^`]*(?:`|…$)
        | ‘[^’]*(?:’|…$) | “[^”]*(?:”|…$) )"#
    );
    quoted.replace_all(error, |found: &regex::Captures| {
        let before = &error[..found.get_match().start()];
        let is_json_value = regex!(r#"(?-u)['"]: ?\[?$"#).is_match(before);
        let stands_for_message = before.is_empty()
            || !is_statement(before) && before.trim_end().ends_with([':', '(', '[']);
        let is_message = (is_json_value || stands_for_message) && found[0].contains(' ');
        if is_message { &found[0] } else { "#" }.to_owned()
    })
}

fn without_numbers(error: &str) -> String {
    let number = regex!(r"[A-Za-z0-9_#.:+-]*[0-9][A-Za-z0-9_#.:+-]*");
    let blanked = number.replace_all(error, blank_unless_code);
    blanked.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The name of an exception, or a code such as `E0308`, says which error it is.
fn blank_unless_code(found: &regex::Captures) -> String {
    let is_name =
        regex!(r"^[A-Za-z0-9_.]*(?:Error|Exception):?$|^(?:E|TS)[0-9]{3,4}:?$").is_match(&found[0]);
    if is_name { &found[0] } else { "#" }.to_owned()
}

/// The words of an error, without numbers, ids and what masking or scrubbing may replace.
fn words(error: &str) -> Vec<String> {
    let passing = regex!(
        r"(?x-u) \[[A-Z]+(?:-[0-9]+)?\] | [\w.+-]+@[\w.-]+ | \btmp[a-z0-9_]{8}\b
        | [[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"
    );
    let home = regex!(r"(?-u)\B/(?:(?:home|Users)/[\w.-]+|root\b)|\b[A-Za-z]:\\+Users\\+[\w.-]+");
    let error = without_random(error);
    let error = passing.replace_all(&error, "0");
    let error = home.replace_all(&error, "~");
    let words = error.split(|c: char| c.is_whitespace() || "'\"`‘’“”()[]{}<>,=".contains(c));
    let mut words: Vec<_> = words.filter_map(without_ids).collect();
    if error.ends_with('…') {
        words.pop();
        words.truncate(WORDS_BEFORE_CUT);
    }
    words
}

/// `None` for a word that is only a number or an id.
fn without_ids(word: &str) -> Option<String> {
    // The folders of an absolute path belong to the machine, and to the run.
    let is_absolute = regex!(r"^(?:[~\\/]|[A-Za-z]:[\\/]|file://)").is_match(word);
    let word = word.trim_end_matches(['/', '\\', '.', ':']);
    let word = match word.rsplit_once(['/', '\\']) {
        Some((_, file)) if is_absolute => file,
        _ => word,
    };
    // `address_line_2` is another column than `address_line_1`.
    let word = regex!(r"(?-u)([a-z]_[a-z]+)_([0-9])\b").replace_all(word, "$1$2");
    let mut pieces: Vec<_> = word.split(|c: char| !c.is_alphanumeric()).collect();
    pieces.retain(|piece| !piece.is_empty() && !is_id(piece));
    (!pieces.is_empty()).then(|| pieces.join(" ").to_lowercase())
}

/// `q3` and `utf8` are names, and `30s`, `a41f09`, `ZFA04Y` and `Xk2mPq9Lw` are not.
fn is_id(piece: &str) -> bool {
    if !piece.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let name = regex!(r"^[^0-9]+[0-9]{1,2}[^0-9]*$");
    let code = regex!(r"^(?:[0-9a-f]{6,}|[0-9A-Z]{6,})$");
    code.is_match(piece) || !name.is_match(piece)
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
            ("no cus_NffrFeUfNV2Hib here", "no cus_QwErTyUiOpAsDf here"),
            (
                "no user '3f2a91bc-ab1c-4def-8abc-0123456789ab'",
                "no user '00000000-face-4bad-beef-ba9876543210'",
            ),
            (
                "cannot open /tmp/run1/app.py:12",
                "cannot open ~/work/app.py:340",
            ),
            (
                "reservation ZFA04Y not found",
                "reservation 4WQ150 not found",
            ),
            (
                "cannot run /tmp/tmpab_x9kqz.py",
                "cannot run /tmp/tmpqwertyui.py",
            ),
            ("~ is a directory", "/home/ann is a directory"),
            (
                "cannot call [PHONE-1] now",
                "cannot call +1 415 555 0132 now",
            ),
            (
                "<returncode>1</returncode> <output> </output>",
                "exit code 1, and no output",
            ),
            (
                "Exit code: 1 Wall time: 0.2 seconds Output:",
                "exit code 1, and no output",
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
            ("no column address_line_1", "no column address_line_2"),
            ("no 'api_getUserByName'", "no 'api_getOrderByDate'"),
            ("no column 'Order Date'", "no column 'Ship Date'"),
            ("cannot list /srv/in/", "cannot list /srv/out/"),
            ("'a' 'b' 'c' 'd' lack 'e'", "'a' 'b' 'c' 'd' lack 'f'"),
            ("no such column: region", "no such column: city"),
            ("cannot open src/a/index.ts", "cannot open src/b/index.ts"),
            ("cannot open /srv/a.csv", "cannot open /srv/b.csv"),
        ] {
            assert!(!are_same(one, other), "{one}");
        }
    }
}
