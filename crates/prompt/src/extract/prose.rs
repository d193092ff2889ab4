//! What tells a text for the model from the other strings of a program or a data file.

use hcl_base::text::regex;

/// Three words, or a shorter sentence, heading or list item.
pub fn is_prose(text: &str) -> bool {
    if is_date_format(text) {
        return false;
    }
    let is_slot = |word: &str| word.contains(['{', '}']) || word.starts_with('%');
    let is_word = |word: &&str| word.contains(char::is_alphabetic) && !is_slot(word);
    let words = text.split_whitespace().filter(is_word).take(3).count();
    let is_marked = || regex!(r"^[ \n]*(?:#+|[-*]|[0-9]+\.) |[.!?][ \n]*$").is_match(text);
    let unspaced = text.chars().filter(|c| is_unspaced(*c));
    words == 3 || (words == 2 && is_marked()) || unspaced.take(4).count() == 4
}

/// In `MMM d, yyyy` and `%a %b %-d`, each run of letters repeats one letter.
fn is_date_format(text: &str) -> bool {
    let repeats_one_letter = |run: &str| run.as_bytes().windows(2).all(|two| two[0] == two[1]);
    let mut runs = text.split(|c: char| !c.is_alphabetic());
    text.is_ascii() && runs.all(repeats_one_letter)
}

/// Thai, Chinese, Japanese and the scripts between them put no spaces between words.
fn is_unspaced(c: char) -> bool {
    c >= '\u{e00}' && c.is_alphabetic()
}
