//! The words of a rule, reduced so that two wordings of it come out alike.

use std::collections::HashMap;
use std::sync::LazyLock;

use frostem::{Algorithm, Stemmer};
use hcl_base::text::regex;

const FILLERS: &str = "a an the you your to of is are be it that please must should always do remember \
    every each all any keep make sure ensure limit stay long them they their its for first";

const SYNONYMS: [&str; 18] = [
    "not never avoid",
    "answer response reply respond",
    "brief short concise succinct terse",
    "check verify validate",
    "delete remove erase",
    "edit modify change alter",
    "run execute",
    "invent fabricate hallucinate",
    "reveal disclose expose share leak",
    "user customer",
    "entire whole full",
    "permission approval confirmation consent",
    "two 2",
    "three 3",
    "four 4",
    "five 5",
    "six 6",
    "ten 10",
];

pub fn words(sentence: &str) -> Vec<String> {
    let plain = sentence
        .to_lowercase()
        .replace("n't", " not")
        .replace("n’t", " not");
    let plain = regex!(r"^\s*<[a-z_]+>|</[a-z_]+>").replace_all(&plain, "");
    let at_most = regex!(
        r"(?-u)\b(?:at most|(?:no|not|never)(?: be| use| write)? (?:more|longer) than|(?:not|never) exceed|(?:fewer|less|shorter) than|maximum|or (?:fewer|less))\b"
    );
    let plain = at_most.replace_all(&plain, "under");
    let plain = plain
        .replace("prior to", "before")
        .replace("make up", "invent");
    // Code means what it spells, to the letter.
    let code = regex!(r"`[^`]+`").find_iter(sentence);
    plain
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty() && !FILLERS.split(' ').any(|filler| filler == *word))
        .map(meaning)
        .chain(code.map(|span| span.as_str().to_owned()))
        .collect()
}

fn meaning(word: &str) -> String {
    static MEANINGS: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let mut meanings = HashMap::new();
        for group in SYNONYMS {
            meanings.extend(group.split(' ').map(|word| (stem(word), group)));
        }
        meanings
    });
    let own = stem(word);
    MEANINGS.get(&own).map_or(own, |group| (*group).to_owned())
}

fn stem(word: &str) -> String {
    Stemmer::new(Algorithm::English).stem(word).to_string()
}
