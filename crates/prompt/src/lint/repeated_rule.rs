use std::collections::{HashMap, HashSet};

use hcl_base::diagnostic::{Diagnostic, Rule, Severity};
use hcl_base::text::{regex, shorten};

use super::Document;
use super::document::PromptLine;

pub const RULE: Rule = Rule {
    name: "repeated-rule",
    default: Severity::Warning,
    fires_when: "The same instruction stands in two places, in the same words or their common synonyms. \
        Both stand in one section, or one of them holds everywhere: at the top, or under a heading such as \"Rules\".",
    reason: "One copy gets updated and the other does not, and then the model has two rules.",
    example: "\"Never run a query before you have read the schema\" under both Rules and Workflow.",
    fix: "keep it in one place",
};

const FEWEST_WORDS: usize = 4;
/// A shorter sentence leans on the one before it, as "Use the other one instead" does.
const FEWEST_TO_STAND_ALONE: usize = 8;

struct Sentence<'a> {
    line: &'a PromptLine<'a>,
    /// The heading, the lead-in of a list or the branch of a template that says when it applies.
    scope: Option<&'a PromptLine<'a>>,
    text: String,
    words: Vec<String>,
}

impl Sentence<'_> {
    /// Two sections may each need the same rule, for subjects of their own.
    fn overlaps(&self, other: &Self) -> bool {
        let (Some(own), Some(other)) = (self.scope, other.scope) else {
            return true;
        };
        let general = regex!(
            r"(?i)^\W*(?:(?:core|general|global|key|important|critical|hard)[ _])?(?:rules|guidelines|principles|constraints|instructions)\W*$"
        );
        let is_general = |scope: &PromptLine| scope.heading.is_some_and(|it| general.is_match(it));
        let are_parallel = own.text == other.text;
        std::ptr::eq(own, other) || (!are_parallel && (is_general(own) || is_general(other)))
    }
}

pub fn check(document: &Document) -> Vec<Diagnostic> {
    let sentences = instructions(document);
    let mut firsts = HashMap::new();
    let mut reported = HashSet::new();
    let mut last = None;
    let mut found = Vec::new();
    for (index, sentence) in sentences.iter().enumerate() {
        let first = *firsts.entry(&sentence.words).or_insert(index);
        if first == index || !sentence.overlaps(&sentences[first]) {
            continue;
        }
        // A repeated passage is one problem, and so is a third copy.
        let continues = last == Some((first.wrapping_sub(1), index - 1));
        last = Some((first, index));
        if reported.insert(first) && !continues {
            let at = sentences[first].line.origin;
            let place = if at.file == sentence.line.origin.file {
                format!("line {}", at.line)
            } else {
                format!("{}:{}", at.file, at.line)
            };
            let message = format!("\"{}\" repeats {place}", shorten(&sentence.text, 70));
            found.push(sentence.line.report(&RULE, message));
        }
    }
    found
}

fn instructions<'a>(document: &'a Document) -> Vec<Sentence<'a>> {
    let opens_scope = |line: &PromptLine| {
        line.heading.is_some()
            || regex!(r":\W*$|^\s*\{[%{]-?\s*#?(?:if|el)").is_match(&line.instruction)
    };
    let is_wrapped = |above: &PromptLine, line: &PromptLine| {
        let starts_block = regex!(r"^\s*(?:[-*•<|{]|[0-9]+[.)]|[A-Z]|$)").is_match(line.text);
        !starts_block
            && line.heading.is_none()
            && !above.instruction.is_empty()
            && !opens_scope(above)
    };
    let mut sentences = Vec::new();
    let mut scope = None;
    for block in document.lines.chunk_by(is_wrapped) {
        if let Some(opener) = block.last().filter(|line| opens_scope(line)) {
            // The title of the whole prompt limits nothing.
            let is_title =
                std::ptr::eq(opener, &document.lines[0]) && opener.text.starts_with("# ");
            scope = (!is_title).then_some(opener);
            continue;
        }
        for (position, (line, text)) in split(block).into_iter().enumerate() {
            let words = super::paraphrase::words(&text);
            let fewest = if position == 0 {
                FEWEST_WORDS
            } else {
                FEWEST_TO_STAND_ALONE
            };
            if words.len() >= fewest && is_directive(&text) {
                let text = text.trim_start_matches(['-', '*', ' ']);
                let text = text.trim_end_matches([' ', '.']).to_owned();
                sentences.push(Sentence {
                    line,
                    scope,
                    text,
                    words,
                });
            }
        }
    }
    sentences
}

/// The sentences of a paragraph or an item, each with the line on which it starts.
fn split<'a>(block: &'a [PromptLine<'a>]) -> Vec<(&'a PromptLine<'a>, String)> {
    let mut sentences: Vec<(_, String)> = Vec::new();
    let is_prose = |line: &&PromptLine| {
        !line.instruction.is_empty() && !line.text.trim_start().starts_with('|')
    };
    for line in block.iter().filter(is_prose) {
        let text = regex!(r"^\s*[0-9]+[.)]").replace(line.text, "");
        for piece in text.split_inclusive(". ").map(str::trim) {
            match sentences.last_mut() {
                Some((_, open)) if !open.ends_with(['.', '!']) => open.extend([" ", piece]),
                _ => sentences.push((line, piece.to_owned())),
            }
        }
    }
    sentences
}

fn is_directive(sentence: &str) -> bool {
    let directive = regex!(
        r"(?i-u)\b(?:must|never|always|should|do not|don't|only|avoid|make sure|ensure)\b|^[-* ]*(?:use|keep|limit|ask|check|call|run|read|write|prefer|confirm|respond|answer|reply|cite|verify|include)\b"
    );
    directive.is_match(sentence)
}
