//! Finds a prompt inside a data or source file. Nothing is ever run.

#[cfg(feature = "code")]
mod branches;
#[cfg(feature = "code")]
mod code;
mod data;
#[cfg(feature = "code")]
mod javascript;
#[cfg(feature = "code")]
mod literal;
#[cfg(feature = "code")]
mod modules;
mod outcome;
#[cfg(feature = "code")]
mod passage;
#[cfg(feature = "code")]
mod program;
mod prose;
#[cfg(feature = "code")]
mod python;
#[cfg(feature = "code")]
mod select;
#[cfg(feature = "code")]
mod syntax;
#[cfg(feature = "code")]
mod tokens;
#[cfg(feature = "code")]
mod unparsed;
#[cfg(feature = "code")]
mod uses;

pub use data::{strings as data_strings, values as data_values, yaml};
pub use outcome::{CAPTURE, Extracted};

use super::Lines;
use super::files::Files;
pub(super) use super::files::extension;
use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::RepoPath;

const DATA: [&str; 4] = ["yaml", "yml", "json", "toml"];
const CODE: [&str; 9] = ["py", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"];
const OTHER_CODE: [&str; 21] = [
    "go", "rs", "java", "kt", "scala", "cs", "swift", "c", "cpp", "rb", "php", "sh", "cc", "ex",
    "exs", "dart", "lua", "zig", "hs", "clj", "ml",
];

/// Whether a prompt in this file needs a name.
pub fn holds_strings(file: &str) -> bool {
    DATA.iter()
        .chain(&CODE)
        .any(|known| *known == extension(file))
}

/// A string as far as its own file tells it.
pub(crate) fn string(text: &str, file: &str, name: Option<&str>) -> Result<Lines> {
    Ok(read(text, file, name, None)?.lines)
}

/// With `place`, the files around this one and its path among them, imports are followed.
pub fn read(
    text: &str,
    file: &str,
    name: Option<&str>,
    place: Option<(&Files, &RepoPath)>,
) -> Result<Extracted> {
    let extension = extension(file);
    if DATA.contains(&extension.as_str()) {
        return data::string(text, file, &extension, name).map(Extracted::from);
    }
    if !is_code(file) {
        return Err(unreadable_language(file));
    }
    #[cfg(feature = "code")]
    return program::string(text, file, name, place);
    #[cfg(not(feature = "code"))]
    {
        let _ = place;
        Err(reads_no_code())
    }
}

/// The prose of a data or source file as it is written. With `place`, it also finds the files that
/// prose is imported from.
pub(crate) fn written(
    text: &str,
    file: &str,
    name: Option<&str>,
    place: Option<(&Files, &RepoPath)>,
) -> Result<Extracted> {
    let extension = extension(file);
    if DATA.contains(&extension.as_str()) {
        return data::prose(text, file, &extension, name).map(Extracted::from);
    }
    if !is_source(file) {
        return Err(unreadable_language(file));
    }
    #[cfg(feature = "code")]
    if is_code(file) {
        program::prose(text, file, name, place)
    } else {
        unparsed::prose(text, file, name).map(Extracted::from)
    }
    #[cfg(not(feature = "code"))]
    {
        let _ = place;
        Err(reads_no_code())
    }
}

#[cfg(not(feature = "code"))]
fn reads_no_code() -> Error {
    Error::new("this build of hcl reads no source code").hint("build it with the feature `code`")
}

pub(crate) fn unreadable_language(file: &str) -> Error {
    let extension = extension(file);
    Error::new(format!(
        "hcl cannot read a prompt out of a `.{extension}` file"
    ))
    .hint(CAPTURE)
}

/// Whether a file is JSON, with or without comments, YAML or TOML.
pub fn is_data(file: &str) -> bool {
    let extension = extension(file);
    DATA.contains(&extension.as_str()) || extension == "jsonc"
}

pub fn is_code(file: &str) -> bool {
    CODE.contains(&extension(file).as_str())
}

/// Whether a file is a program, in a language that `hcl` can parse or in another.
pub fn is_source(file: &str) -> bool {
    is_code(file) || OTHER_CODE.contains(&extension(file).as_str())
}

/// The constants of a source file that look like prompts by name and length, each with its text.
pub fn likely_prompts<'t>(text: &'t str, file: &str) -> Vec<(&'t str, Lines)> {
    const FEWEST_WORDS: usize = 6;
    const MOST_TRIED: usize = 20;
    let constants = text::regex!(
        r"(?m-u)^(?:export )?(?:const )?([A-Za-z_]*(?:PROMPT|INSTRUCTIONS|SYSTEM_MESSAGE|[sS]ystem_?[pP]rompt)[A-Z0-9_]*)(?:: *\w+)? *="
    );
    if !is_code(file) {
        return Vec::new();
    }
    let names = constants
        .captures_iter(text)
        .map(|found| found.extract::<1>().1[0]);
    let strings = names
        .take(MOST_TRIED)
        .filter_map(|name| Some((name, string(text, file, Some(name)).ok()?)));
    strings
        .filter(|(_, string)| string.text().split_whitespace().count() >= FEWEST_WORDS)
        .collect()
}
