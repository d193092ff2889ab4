//! Puts body, persona and dynamic text together.

use std::path::Path;
use std::time::Duration;

use hcl_base::error::Result;
use hcl_base::text;
use hcl_base::tree::{Limit, RepoPath, read_file};
use serde::Serialize;
use serde_json::{Value, json};

use super::files::Files;
use super::provenance::Provenance;
use super::section::{self, Section};
use super::source::{Body, SourceOnDisk};
use super::tool::Tool;
use super::{Lines, Size};

const FALLBACK: &str = "You are a helpful assistant.";

/// Collects a prompt's parts. Nothing here fails, since an agent must always boot: what went wrong
/// is in [`Prompt::notes`].
#[derive(Debug, Clone, Default)]
pub struct Builder {
    body: Body,
    persona: Lines,
    dynamic: Vec<Lines>,
    fallback: Option<String>,
}

/// An assembled prompt.
#[derive(Debug, Clone)]
pub struct Prompt {
    #[doc(hidden)]
    pub lines: Lines,
    /// The lines without the tools.
    #[doc(hidden)]
    pub system: Lines,
    #[doc(hidden)]
    pub tools: Vec<Tool>,
    cached: String,
    uncached: String,
    #[doc(hidden)]
    pub parts: Vec<Segment>,
    pub(super) provenance: Provenance,
}

#[derive(Debug, Clone, Serialize)]
#[doc(hidden)]
pub struct Segment {
    pub kind: &'static str,
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub cached: bool,
    #[serde(flatten)]
    pub size: Size,
}

impl Builder {
    #[doc(hidden)]
    pub fn of(body: Body) -> Self {
        Self {
            body,
            ..Self::default()
        }
    }

    /// Sets the body's text. Sections follow it.
    pub fn body(mut self, text: &str) -> Self {
        self.body.lines = Lines::of(text, "body", 1).trim();
        self
    }

    /// Reads the body from `FILE`, `FILE#NAME` or a folder of sections, with its includes.
    pub fn source(mut self, source: &str) -> Self {
        let read = |place: SourceOnDisk| {
            Files {
                tree: &place.tree,
                prefix: place.tree.top(),
            }
            .read(&place.source)
        };
        match SourceOnDisk::find(Path::new("."), source, None).and_then(read) {
            Ok(mut body) => {
                body.sections.append(&mut self.body.sections);
                body.provenance
                    .notes
                    .append(&mut self.body.provenance.notes);
                Self { body, ..self }
            }
            Err(error) => self.note(error.to_string()),
        }
    }

    pub fn section(mut self, section: Section) -> Self {
        self.body.sections.push(section);
        self
    }

    /// Switches the sections that have this tag on or off.
    pub fn switch(mut self, tag: &str, enabled: bool) -> Self {
        match self.try_switch(tag, enabled) {
            Ok(()) => self,
            Err(error) => self.note(error.to_string()),
        }
    }

    #[doc(hidden)]
    pub fn try_switch(&mut self, tag: &str, enabled: bool) -> Result<()> {
        let mut left: Vec<_> = self.body.sections.iter_mut().collect();
        let mut tags = Vec::new();
        while let Some(Section {
            tag: own,
            enabled: state,
            subsections,
            ..
        }) = left.pop()
        {
            if own == tag {
                *state = enabled;
            }
            tags.push(own.as_str());
            left.extend(subsections);
        }
        if tags.contains(&tag) {
            Ok(())
        } else {
            Err(text::unknown("section", tag, &tags))
        }
    }

    /// The persona follows the body, and is never cached.
    pub fn persona(self, text: &str) -> Self {
        Self {
            persona: Lines::of(text, "persona", 1).trim(),
            ..self
        }
    }

    pub fn persona_file(self, path: &Path) -> Self {
        match read(path) {
            Ok(persona) => Self { persona, ..self },
            Err(error) => self.note(format!("no persona: {}", error.message)),
        }
    }

    /// For a command that must not go on without it. Its lines are shown as those of `name`.
    #[doc(hidden)]
    pub fn try_persona_file(self, path: &Path, name: &str) -> Result<Self> {
        let persona = read_as(path, name)?;
        Ok(Self { persona, ..self })
    }

    /// Takes the persona from what a shell command prints, when it is run in `folder`.
    pub fn persona_command(self, command: &str, folder: &Path, timeout: Duration) -> Self {
        match hcl_base::shell::run(command, folder, timeout, &[]) {
            Ok(text) => self.persona(&text),
            Err(why) => self.note(format!("no persona from the command: {}", why.trim_end())),
        }
    }

    /// Adds text that changes between calls. It comes last, and is never cached.
    pub fn dynamic(mut self, text: &str) -> Self {
        self.dynamic.push(Lines::of(text, "dynamic", 1).trim());
        self
    }

    pub fn dynamic_file(mut self, path: &Path) -> Self {
        match read(path) {
            Ok(lines) => self.dynamic.push(lines),
            Err(error) => return self.note(error.message),
        }
        self
    }

    /// What stands in when there is neither a body nor a persona.
    pub fn fallback(self, text: &str) -> Self {
        Self {
            fallback: Some(text.to_owned()),
            ..self
        }
    }

    fn note(mut self, note: String) -> Self {
        self.body.provenance.notes.push(note);
        self
    }

    pub fn build(self) -> Prompt {
        let Self {
            body:
                Body {
                    mut lines,
                    sections,
                    tools,
                    mut provenance,
                    ..
                },
            persona,
            dynamic,
            fallback,
        } = self;
        let wrapped = |with_dynamic| wrapped(&sections, with_dynamic);
        let mut kind = "body";
        if lines.is_blank() && wrapped(true).is_blank() && persona.is_blank() && tools.is_empty() {
            provenance.notes.push(
                "there is neither a body nor a persona, so the fallback stands in".to_owned(),
            );
            kind = "fallback";
            lines = Lines::of(fallback.as_deref().unwrap_or(FALLBACK), "fallback", 1);
        }
        let mut parts = Vec::from_iter(by_file(kind, &lines, true));
        section_parts(&sections, true, &mut parts);
        parts.extend(by_file("persona", &persona, false));
        for lines in &dynamic {
            parts.extend(by_file("dynamic", lines, false));
        }

        let body = |with_dynamic| Lines::join([lines.clone(), wrapped(with_dynamic)], &[""]);
        let dynamic = Lines::join(dynamic, &[""]);
        let system = Lines::join([body(true), persona.clone()], &["", "---", ""]);
        let system = Lines::join([system, dynamic.clone()], &[""]);
        let defined = Lines::join(tools.iter().map(Tool::lines), &[""]);
        parts.extend(tools.iter().flat_map(tool_parts));
        let uncached = [persona, section::render_dynamic(&sections), dynamic];
        Prompt {
            cached: body(false).text(),
            uncached: Lines::join(uncached, &[""]).text(),
            lines: Lines::join([system.clone(), defined], &[""]),
            system,
            tools,
            parts,
            provenance,
        }
    }
}

impl Body {
    /// The lines of a prompt with nothing but this body, and the files that it depends on.
    pub fn into_lines(self) -> (Lines, Vec<RepoPath>) {
        let parts = [self.lines, wrapped(&self.sections, true)].into_iter();
        let tools = self.tools.iter().map(Tool::lines);
        (
            Lines::join(parts.chain(tools), &[""]),
            self.provenance.files,
        )
    }
}

fn wrapped(sections: &[Section], with_dynamic: bool) -> Lines {
    section::render(sections, with_dynamic)
        .between(&["<system_prompt>", ""], &["", "</system_prompt>"])
}

fn read(path: &Path) -> Result<Lines> {
    let name = path.strip_prefix(".").unwrap_or(path).display().to_string();
    read_as(path, &name)
}

fn read_as(path: &Path, name: &str) -> Result<Lines> {
    let bytes = read_file(path, name, Limit::TEXT)?;
    let text = text::decode(&bytes).map_err(|error| error.within(name))?;
    Ok(Lines::of(&text, name, 1).trim())
}

fn by_file(kind: &'static str, lines: &Lines, cached: bool) -> impl Iterator<Item = Segment> {
    let runs = lines
        .0
        .chunk_by(|a, b| a.1.file == b.1.file)
        .map(|run| Lines(run.to_vec()))
        .filter(|run| !run.is_blank());
    runs.map(move |run| Segment {
        kind,
        source: run.0[0].1.file.to_string(),
        title: None,
        cached,
        size: Size::of(&run.text()),
    })
}

fn tool_parts(tool: &Tool) -> Vec<Segment> {
    let named = |part| Segment {
        title: Some(tool.name.clone()),
        ..part
    };
    by_file("tool", &tool.lines(), true).map(named).collect()
}

fn section_parts(sections: &[Section], cached: bool, parts: &mut Vec<Segment>) {
    for section in section::in_order(sections) {
        let cached = cached && !section.dynamic;
        let title = section.title.as_ref().unwrap_or(&section.tag);
        parts.extend(
            by_file("section", &section.lines, cached).map(|part| Segment {
                title: Some(title.clone()),
                ..part
            }),
        );
        section_parts(&section.subsections, cached, parts);
    }
}

impl Prompt {
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// All of it, as one text.
    pub fn text(&self) -> String {
        self.lines.text()
    }

    /// The static text. Its bytes never depend on the persona or on anything dynamic.
    pub fn cached(&self) -> &str {
        &self.cached
    }

    /// The `system` array of Anthropic's API: the static text with a cache breakpoint, then the
    /// rest.
    pub fn anthropic(&self) -> Value {
        let first =
            json!({"type": "text", "text": self.cached, "cache_control": {"type": "ephemeral"}});
        [first, json!({"type": "text", "text": self.uncached})]
            .into_iter()
            .filter(|block| block["text"] != "")
            .collect()
    }

    /// What could not be read, and what stood in for it.
    pub fn notes(&self) -> &[String] {
        &self.provenance.notes
    }

    /// The same prompt, with some of its rules taken out.
    #[doc(hidden)]
    pub fn without<'a>(&self, rules: impl Iterator<Item = &'a super::rules::Rule>) -> Self {
        let mut prompt = self.clone();
        let mut is_cut = vec![false; self.lines.0.len()];
        let is_blank = |at: usize| {
            self.lines
                .0
                .get(at)
                .is_none_or(|(line, _)| line.trim().is_empty())
        };
        for rule in rules {
            // A paragraph takes one of the blank lines around it along.
            let is_paragraph =
                is_blank(rule.lines.start.wrapping_sub(1)) && is_blank(rule.lines.end);
            let end = (rule.lines.end + usize::from(is_paragraph)).min(is_cut.len());
            is_cut[rule.lines.start..end].fill(true);
            for part in [&mut prompt.cached, &mut prompt.uncached] {
                *part = part.replacen(&rule.text, "", 1);
            }
        }
        let kept = self
            .lines
            .0
            .iter()
            .zip(is_cut)
            .filter(|(_, is_cut)| !is_cut);
        prompt.lines = Lines(kept.map(|(line, _)| line.clone()).collect()).trim_end();
        prompt
    }

    /// The notes that name a part of it which is not known.
    #[doc(hidden)]
    pub fn unknown(&self) -> &[String] {
        &self.provenance.unknown
    }

    #[doc(hidden)]
    pub fn is_captured(&self) -> bool {
        self.provenance.is_captured
    }

    #[doc(hidden)]
    pub fn files(&self) -> &[RepoPath] {
        &self.provenance.files
    }
}
