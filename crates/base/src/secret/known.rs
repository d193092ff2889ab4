//! Values that are known to be secret, whatever they look like and wherever they stand.
//!
//! They are kept for the whole process, since any code that cuts a text has to mask it first.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, OnceLock, RwLock};

use aho_corasick::AhoCorasick;
use serde_json::Value;

use super::random::is_random;
use super::{Secret, name, value};
use crate::text::regex;

/// A shorter value could stand in a text by chance.
const SHORTEST: usize = 12;

/// Where the values come from. Nothing is asked of it before there is a need.
pub trait Source: Send + Sync + 'static {
    /// Names with their values, secret or not.
    fn variables(&self) -> Vec<(String, String)>;
    /// Whether a value is no secret after all. It is asked once, when the value is first met.
    fn is_public(&self, value: &str) -> bool;
}

type Lazy = LazyLock<Known, Box<dyn FnOnce() -> Known + Send>>;

static KNOWN: RwLock<Option<Arc<Lazy>>> = RwLock::new(None);

struct Known {
    source: Box<dyn Source>,
    /// Each with whether it is public.
    values: Vec<(String, OnceLock<bool>)>,
    spellings: AhoCorasick,
    /// The position of each spelling's value.
    owners: Vec<usize>,
}

/// From now on, traces and output lose the secret values of this source, and of no earlier one.
pub fn learn_from(source: impl Source) {
    let known = Lazy::new(Box::new(|| Known::new(Box::new(source))));
    *KNOWN.write().expect("no holder panics") = Some(Arc::new(known));
}

/// Asks the source on another thread, for a job that will surely show something.
pub fn learn_early() {
    if let Some(known) = KNOWN.read().expect("no holder panics").clone() {
        // Without a thread, it is asked when the need comes.
        let _ = std::thread::Builder::new().spawn(move || {
            LazyLock::force(&known);
        });
    }
}

pub fn find(text: &str) -> Vec<Secret> {
    if text.len() < SHORTEST {
        return Vec::new();
    }
    let known = KNOWN.read().expect("no holder panics").clone();
    known.map_or_else(Vec::new, |known| known.find(text))
}

impl Known {
    fn new(source: Box<dyn Source>) -> Self {
        let variables = source.variables();
        let secrets = variables
            .iter()
            .flat_map(|(name, value)| secrets_in(name, value));
        let secrets: BTreeSet<_> = secrets.collect();
        let mut all = Vec::new();
        let mut owners = Vec::new();
        for (position, secret) in secrets.iter().enumerate() {
            all.extend(spellings(secret));
            owners.resize(all.len(), position);
        }
        // The default automaton takes longer to build than most commands' output takes to search.
        let spellings = AhoCorasick::builder()
            .kind(Some(aho_corasick::AhoCorasickKind::ContiguousNFA))
            .build(all);
        let unasked = |secret: &str| (secret.to_owned(), OnceLock::new());
        Self {
            source,
            values: secrets.into_iter().map(unasked).collect(),
            spellings: spellings.expect("variables are far smaller than its limits"),
            owners,
        }
    }

    fn find(&self, text: &str) -> Vec<Secret> {
        let mut found = Vec::new();
        if self.values.is_empty() {
            return found;
        }
        for met in self.spellings.find_overlapping_iter(text) {
            let (value, is_public) = &self.values[self.owners[met.pattern()]];
            if !is_public.get_or_init(|| self.source.is_public(value)) {
                found.push(Secret::new(met.range(), "known value"));
            }
        }
        found
    }
}

/// A value counts line by line, since what shows it may number or indent its lines.
fn secrets_in<'a>(name: &str, value: &'a str) -> Vec<&'a str> {
    let mut secrets = Vec::new();
    if name::is_of_secret_variable(name) {
        secrets.extend(value.lines().map(str::trim));
    }
    if value.contains("://") && value.contains('@') {
        let login = regex!(r"://[^/:@]*:([^/]+)@").captures(value);
        secrets.extend(login.map(|login| login.extract::<1>().1[0]));
    }
    secrets.retain(|secret| could_be_secret(secret));
    secrets
}

fn could_be_secret(value: &str) -> bool {
    let is_number = value
        .chars()
        .all(|c| c.is_ascii_digit() || ".-+".contains(c));
    let is_edge_of_key = value.starts_with("-----");
    value.chars().count() >= SHORTEST
        && !is_number
        && !is_edge_of_key
        && !is_path(value)
        && !value::is_example(value)
}

/// Base64 has slashes too, and a passphrase may have dots.
fn is_path(value: &str) -> bool {
    if !value.contains(['/', '\\']) {
        let extensions = [".json", ".pem", ".key", ".p12", ".txt"];
        return extensions.iter().any(|end| value.ends_with(end));
    }
    let is_of_path = |c: char| c.is_alphanumeric() || r"/._-".contains(c);
    let is_of_words = value.chars().all(is_of_path) && !is_random(value, SHORTEST);
    !value.contains("://") && (is_of_words || value::is_path(value))
}

/// A value as it is, in a URL, and in JSON, which may itself be a string in JSON.
fn spellings(value: &str) -> BTreeSet<String> {
    let json = in_json(value);
    let by_writer = [
        // PHP, Python and Go each escape more than they must.
        json.replace('/', r"\/"),
        with_code_points(&json, |c| !c.is_ascii()),
        with_code_points(&json, |c| "<>&".contains(c)),
        json,
    ];
    let mut spellings = BTreeSet::from([value.to_owned(), in_url(value)]);
    for json in by_writer {
        // A tool's JSON stands in a message, the message in a trace, and that may be quoted again.
        spellings.extend(std::iter::successors(Some(json), |json| Some(in_json(json))).take(4));
    }
    spellings
}

fn in_json(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

fn with_code_points(text: &str, is_escaped: fn(char) -> bool) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if is_escaped(c) {
            let mut units = [0; 2];
            let units = c.encode_utf16(&mut units).iter();
            escaped.extend(units.map(|unit| format!(r"\u{unit:04x}")));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

fn in_url(text: &str) -> String {
    let encoded = text.bytes().map(|byte| {
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    });
    encoded.collect()
}
