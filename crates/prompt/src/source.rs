//! Where a prompt's body comes from: a file, a string inside one, or a folder of sections.

use std::path::{Path, PathBuf};

use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::{FileKind, Listed, RepoPath, WorkTree};
use serde_yaml::Value;

use super::capture::{Capture, is_capture_file};
use super::files::Files;
use super::provenance::Provenance;
use super::tool::Tool;
use super::{Lines, Priority, Section, extract, import, include};

/// `FILE` or `FILE#NAME`.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    pub path: RepoPath,
    pub name: Option<String>,
}

impl Source {
    /// The file, and the name in it.
    pub fn split(written: &str) -> (&str, Option<&str>) {
        let parts = written
            .match_indices('#')
            .map(|(at, _)| (&written[..at], &written[at + 1..]))
            .find(|(file, _)| has_names(file));
        parts.map_or((written, None), |(file, name)| (file, Some(name)))
    }
}

fn has_names(file: &str) -> bool {
    extract::holds_strings(file) || extract::is_source(file) || is_capture_file(file)
}

#[derive(Debug, Clone, Default)]
pub struct Body {
    pub(super) lines: Lines,
    pub(super) sections: Vec<Section>,
    pub(super) tools: Vec<Tool>,
    pub(super) provenance: Provenance,
    /// The file or folder itself is not there.
    pub is_missing: bool,
}

impl Body {
    pub fn has_sections(&self) -> bool {
        !self.sections.is_empty()
    }

    pub fn into_files(self) -> Vec<RepoPath> {
        self.provenance.files
    }

    /// A capture is final: nothing in it is included or filled in.
    fn with_capture(mut self, capture: Capture) -> Self {
        self.lines = capture.system;
        self.tools = capture.tools;
        self.provenance.is_captured = true;
        for unknown in capture.unknown {
            self.provenance.lacks(unknown);
        }
        self
    }
}

impl Files<'_> {
    pub fn read(&self, source: &Source) -> Result<Body> {
        let path = &self.real(&source.path);
        let file = self.name(path);
        let mut body = Body::default();
        if self.tree.kind(path)? == Some(FileKind::Folder) {
            body.provenance.files.push(source.path.clone());
            body.sections = self.sections(path, &mut body.provenance)?;
            return Ok(body);
        }
        let Some(text) = self.text(&source.path, &mut body.provenance)? else {
            self.refuse_name_in_text(path)?;
            body.provenance
                .notes
                .push(format!("there is no file {file}"));
            return Ok(Body {
                is_missing: true,
                ..body
            });
        };
        let name = source.name.as_deref();
        if let Some(capture) = captured(&text, &file, name).map_err(|error| error.within(&file))? {
            return Ok(body.with_capture(capture));
        }
        let is_evaluated = name.is_some() && extract::holds_strings(&file);
        if !is_evaluated {
            body.lines = self.written(&source.path, name, &mut body.provenance)?;
            if has_names(&file) && body.lines.is_blank() {
                // Its error lists the strings that can be named.
                if extract::holds_strings(&file) {
                    extract::string(&text, &file, None).map_err(|error| error.within(&file))?;
                }
                return Err(Error::new("it holds no prose")
                    .hint(extract::CAPTURE)
                    .within(&file));
            }
            if has_names(&file) {
                body.provenance.is_collection = true;
                body.provenance.notes.push(format!(
                    "{file}: this is its prose as it is written, which no one run need get in full"
                ));
            }
            return Ok(body);
        }
        let string = extract::read(&text, &file, name, Some((self, path)))
            .map_err(|error| error.within(&file))?;
        body.provenance.files.extend(string.files);
        for unknown in string.unknown {
            body.provenance.lacks(unknown);
        }
        let folder = source.path.parent().unwrap_or_default();
        body.lines = include::expand(string.lines, self, &folder, &mut body.provenance).trim();
        Ok(body)
    }

    /// A file's text as it is written, with what it includes and imports.
    pub(super) fn written(
        &self,
        path: &RepoPath,
        name: Option<&str>,
        provenance: &mut Provenance,
    ) -> Result<Lines> {
        let text = self.text(path, provenance)?.unwrap_or_default();
        let real = self.real(path);
        let file = self.name(&real);
        if !matches!(captured(&text, &file, name), Ok(None)) {
            return Ok(Lines::default());
        }
        let lines = if has_names(&file) {
            let prose = extract::written(&text, &file, name, Some((self, &real)))
                .map_err(|error| error.within(&file))?;
            provenance.files.extend(prose.files);
            prose.lines
        } else {
            import::expand(Lines::of(&text, &file, 1), self, path, provenance)
        };
        let folder = path.parent().unwrap_or_default();
        Ok(include::expand(lines, self, &folder, provenance).trim())
    }

    /// `FILE#NAME` is no missing file where FILE is there, in a language that `hcl` does not know.
    fn refuse_name_in_text(&self, path: &RepoPath) -> Result<()> {
        let Some((file, _)) = path.as_str().rsplit_once('#') else {
            return Ok(());
        };
        let path = RepoPath::top().child(file);
        if path.is_top() || !self.tree.exists(&path) {
            return Ok(());
        }
        Err(extract::unreadable_language(file).within(self.name(&path)))
    }

    /// A text from elsewhere, whose includes are relative to `folder`.
    pub fn of_text(&self, text: &str, name: &str, folder: &RepoPath) -> Result<Body> {
        let mut body = Body::default();
        if let Some(capture) = captured(text, name, None).map_err(|error| error.within(name))? {
            return Ok(body.with_capture(capture));
        }
        body.lines =
            include::expand(Lines::of(text, name, 1), self, folder, &mut body.provenance).trim();
        Ok(body)
    }

    fn sections(&self, folder: &RepoPath, provenance: &mut Provenance) -> Result<Vec<Section>> {
        let mut children = self.tree.list(folder)?;
        children.sort_by(|a, b| a.name.cmp(&b.name));
        let mut sections = Vec::new();
        for child in children
            .iter()
            .filter(|child| child.kind != FileKind::Folder && !child.name.starts_with('.'))
        {
            let Some((stem, _)) = child
                .name
                .rsplit_once('.')
                .filter(|(_, extension)| extension.eq_ignore_ascii_case("md"))
            else {
                continue;
            };
            let path = folder.child(&child.name);
            let text = self.text(&path, provenance)?.unwrap_or_default();
            let mut section = self
                .section(&path, stem, &text, provenance)
                .map_err(|error| error.within(self.name(&path)))?;
            if self.tree.kind(&folder.child(stem))? == Some(FileKind::Folder) {
                section.subsections = self.sections(&folder.child(stem), provenance)?;
            }
            sections.push(section);
        }
        for child in children
            .iter()
            .filter(|child| child.kind == FileKind::Folder)
        {
            let inside = folder.child(&child.name);
            let is_left_out = |file: &Listed| {
                file.name.ends_with(".md") && !provenance.files.contains(&inside.child(&file.name))
            };
            if !child.name.starts_with('.') && self.tree.list(&inside)?.iter().any(is_left_out) {
                let name = self.name(&inside);
                provenance
                    .notes
                    .push(format!("{name} has sections that are left out, since there is no {name}.md to hold them"));
            }
        }
        Ok(sections)
    }

    fn section(
        &self,
        path: &RepoPath,
        stem: &str,
        text: &str,
        provenance: &mut Provenance,
    ) -> Result<Section> {
        const KEYS: [&str; 5] = ["title", "tag", "priority", "enabled", "dynamic"];
        let (yaml, start) = hcl_base::markdown::frontmatter(text).unwrap_or_default();
        let settings = match extract::yaml(&("\n".to_owned() + &text[yaml]))? {
            Value::Mapping(settings) => settings,
            Value::Null => Default::default(),
            _ => {
                return Err(Error::new("its frontmatter is not a list of settings")
                    .hint("write one `key: value` a line"));
            }
        };
        let settings: Vec<_> = settings
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (word(key).to_lowercase(), word(value)))
            .collect();
        let setting = |key: &str| {
            settings
                .iter()
                .find(|(known, _)| known == key)
                .map(|(_, value)| value.as_str())
        };
        let switch = |key, default| match setting(key).map(str::to_lowercase).as_deref() {
            None => Ok(default),
            Some("true" | "yes" | "on") => Ok(true),
            Some("false" | "no" | "off") => Ok(false),
            Some(other) => Err(text::unknown(
                &format!("value for `{key}`,"),
                other,
                &["true", "false"],
            )),
        };
        for (key, _) in settings
            .iter()
            .filter(|(key, _)| !KEYS.contains(&key.as_str()))
        {
            provenance
                .notes
                .extend(text::nearest(key, KEYS).map(|near| {
                    format!(
                        "{}: `{key}` is no setting; did you mean `{near}`?",
                        self.name(path)
                    )
                }));
        }
        let lines = Lines::of(&text[start..], &self.name(path), text::line_at(text, start));
        let mut section = Section::of(
            setting("tag").unwrap_or(stem),
            include::expand(lines, self, &path.parent().unwrap_or_default(), provenance),
        );
        section.title = setting("title").map(str::to_owned);
        let priority = setting("priority").map_or(Ok(Priority::MEDIUM), Priority::parse)?;
        Ok(section
            .priority(priority)
            .enabled(switch("enabled", true)?)
            .dynamic(switch("dynamic", false)?))
    }
}

/// A key or a value of a section's frontmatter, as text.
fn word(value: &Value) -> String {
    if let Some(text) = value.as_str() {
        return text.to_owned();
    }
    let written = serde_yaml::to_string(value).unwrap_or_default();
    written.trim().to_owned()
}

/// The capture that a text is, or the part of it that has this name.
pub(super) fn captured(text: &str, file: &str, name: Option<&str>) -> Result<Option<Capture>> {
    let Some(name) = name else {
        let is_json = text::regex!(r#"^\s*(?:\[\s*)?\{\s*""#).is_match(text);
        let may_be = is_capture_file(file) || (is_json && !has_names(file));
        return if may_be {
            Capture::read(text, file)
        } else {
            Ok(None)
        };
    };
    if !is_capture_file(file) {
        return Ok(None);
    }
    let capture = Capture::read(text, file).ok().flatten().unwrap_or_default();
    let part = capture.parts().into_iter().find(|(own, _)| own == name);
    Ok(part.map(|(_, lines)| Capture {
        system: lines.clone(),
        ..Capture::default()
    }))
}

/// A prompt named by its path on disk. Its includes are held to its repository, or else to its own
/// folder.
pub struct SourceOnDisk {
    pub tree: WorkTree,
    pub source: Source,
}

impl SourceOnDisk {
    /// `top` is that of a repository which git's environment may have named, with no `.git` in it.
    pub fn find(folder: &Path, written: &str, top: Option<&Path>) -> Result<Self> {
        let (file, name) = if folder.join(written).exists() {
            (written, None)
        } else {
            Source::split(written)
        };
        let path = std::path::absolute(folder.join(file))
            .map_err(|cause| Error::io("find", file, &cause))?;
        let near = path
            .ancestors()
            .find(|folder| folder.is_dir())
            .unwrap_or(&path);
        let real: PathBuf = near
            .canonicalize()
            .map_err(|cause| Error::io("enter", near.display(), &cause))?;
        let is_top = |folder: &&Path| Some(*folder) == top || folder.join(".git").exists();
        let tree = WorkTree::new(real.ancestors().find(is_top).unwrap_or(&real).to_owned());
        let path = RepoPath::below(
            tree.top(),
            &real.join(path.strip_prefix(near).unwrap_or(&path)),
        );
        let path = path
            .ok_or_else(|| Error::new(format!("there is no file {file}")).hint("check the path"))?;
        Ok(Self {
            tree,
            source: Source {
                path,
                name: name.map(str::to_owned),
            },
        })
    }
}
