//! Reads the files that a request names.

use hcl_base::error::{Error, Result};
use hcl_base::text;
use hcl_base::tree::{Limit, Tree, read_file, read_stream};

use crate::workspace::{Workspace, World};

const STDIN: &str = "-";

/// What Inspect keeps beside its logs.
const MANIFESTS: [&str; 3] = ["logs.json", "listing.json", "eval-set.json"];

const EXTENSIONS: [&str; 7] = ["xml", "json", "jsonl", "ndjson", "csv", "tsv", "eval"];

/// Which files a request may name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The command line: any file, and stdin for `-`.
    Anywhere,
    /// MCP: only the files of the work tree, since the agent may be allowed no others.
    #[cfg_attr(not(feature = "mcp"), allow(dead_code))]
    Repository,
}

/// A text file that the user named, already read.
pub struct Input {
    pub name: String,
    pub text: String,
}

/// A file that the user named, already read.
pub struct InputFile {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A file of results, or the files of a folder.
pub struct ResultFiles {
    pub name: String,
    pub files: Vec<InputFile>,
}

/// A trace as the user named it.
pub enum Cited {
    File(InputFile),
    /// A stored trace, a URL, or an id in an outside store.
    Name(String),
}

impl Reach {
    fn read(self, workspace: &Workspace, name: &str, limit: Limit) -> Result<Vec<u8>> {
        match self {
            Self::Anywhere => read(&workspace.world, name, limit),
            Self::Repository => read_inside(workspace, name, limit),
        }
    }

    pub fn source(self, workspace: &Workspace, name: &str) -> Result<InputFile> {
        Ok(InputFile {
            name: name.to_owned(),
            bytes: self.read(workspace, name, Limit::EVIDENCE)?,
        })
    }

    /// Refuses a file or folder that is out of reach.
    pub fn admit(self, workspace: &Workspace, name: &str) -> Result<()> {
        if self == Self::Anywhere {
            return Ok(());
        }
        let inside = |name: &str| {
            workspace
                .locate(name)
                .filter(|_| name != STDIN)
                .ok_or_else(|| outside(name))
        };
        workspace.tree.confine(&inside(name)?)?;
        for file in files_under(&workspace.world, name, |_| true)? {
            workspace.tree.confine(&inside(&file)?)?;
        }
        Ok(())
    }

    /// A file of eval results, or a folder of them.
    pub fn runs(self, workspace: &Workspace, name: &str) -> Result<ResultFiles> {
        self.admit(workspace, name)?;
        side(&workspace.world, name, |name| self.source(workspace, name))
    }

    pub fn input(self, workspace: &Workspace, name: &str, limit: Limit) -> Result<Input> {
        let bytes = self.read(workspace, name, limit)?;
        Ok(Input {
            name: name.to_owned(),
            text: decode(name, &bytes)?,
        })
    }

    /// A file to add, if `name` is one outside `traces/`. Anything else is cited by its name.
    pub fn cited(self, workspace: &Workspace, name: &str) -> Result<Cited> {
        let path = workspace.locate(name);
        let traces = workspace.layout.traces();
        let is_stored = path
            .as_ref()
            .is_some_and(|path| path.strip(&traces).is_some());
        let is_file = match (self, &path) {
            (Self::Anywhere, _) if name == STDIN => true,
            _ if is_stored => false,
            (Self::Anywhere, _) => workspace.world.folder.join(name).is_file(),
            (Self::Repository, Some(path)) => !name.contains("://") && workspace.tree.exists(path),
            // Reading it gives the refusal, which does not tell whether the file exists.
            (Self::Repository, None) => true,
        };
        if is_file {
            self.source(workspace, name).map(Cited::File)
        } else {
            Ok(Cited::Name(name.to_owned()))
        }
    }
}

/// A file that the user named, or stdin for `-`.
pub fn read(world: &World, name: &str, limit: Limit) -> Result<Vec<u8>> {
    match name {
        STDIN => read_stream(std::io::stdin().lock(), "stdin", limit),
        _ => read_file(&world.folder.join(name), name, limit),
    }
}

pub fn read_text(world: &World, name: &str, limit: Limit) -> Result<String> {
    decode(name, &read(world, name, limit)?)
}

pub fn source(world: &World, name: &str) -> Result<InputFile> {
    Ok(InputFile {
        name: name.to_owned(),
        bytes: read(world, name, Limit::EVIDENCE)?,
    })
}

pub fn runs(world: &World, name: &str) -> Result<ResultFiles> {
    side(world, name, |name| source(world, name))
}

fn side(
    world: &World,
    name: &str,
    read: impl Fn(&str) -> Result<InputFile>,
) -> Result<ResultFiles> {
    let names = files_under(world, name, may_be_run)?;
    Ok(ResultFiles {
        name: name.to_owned(),
        files: names.iter().map(|name| read(name)).collect::<Result<_>>()?,
    })
}

/// Whether a file in a folder of runs may be one.
fn may_be_run(name: &str) -> bool {
    let extension = name
        .rsplit_once('.')
        .map(|(_, extension)| extension.to_lowercase());
    !MANIFESTS.contains(&name)
        && extension.is_some_and(|extension| EXTENSIONS.contains(&extension.as_str()))
}

/// The wanted files in a folder and its subfolders, in order and without hidden ones. Any other
/// name stands for itself.
pub fn files_under(world: &World, name: &str, is_wanted: fn(&str) -> bool) -> Result<Vec<String>> {
    let folder = world.folder.join(name);
    if name == STDIN || !folder.is_dir() {
        return Ok(vec![name.to_owned()]);
    }
    let unreadable = |cause| Error::io("read", name, &cause);
    let mut items = Vec::new();
    for item in std::fs::read_dir(folder).map_err(unreadable)? {
        let item = item.map_err(unreadable)?;
        let own = item.file_name().to_string_lossy().into_owned();
        items.push((own, item.file_type().map_err(unreadable)?.is_dir()));
    }
    items.sort();
    let mut files = Vec::new();
    for (own, is_folder) in items.iter().filter(|(own, _)| !own.starts_with('.')) {
        let path = format!("{}/{own}", name.trim_end_matches('/'));
        if *is_folder {
            files.extend(files_under(world, &path, is_wanted)?);
        } else if is_wanted(own) {
            files.push(path);
        }
    }
    Ok(files)
}

fn read_inside(workspace: &Workspace, name: &str, limit: Limit) -> Result<Vec<u8>> {
    let path = workspace.locate(name).ok_or_else(|| outside(name))?;
    workspace
        .tree
        .read(&path, limit)?
        .ok_or_else(|| outside(name))
}

fn outside(name: &str) -> Error {
    Error::new(format!("{name} is no file inside the repository"))
        .hint("copy it there, or use the `hcl` command")
}

/// A NUL is refused because git shows no diff of an entry that holds one.
fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let text = text::decode(bytes).map_err(|error| error.within(name))?;
    if let Some(at) = text.find('\0') {
        let line = text::line_at(&text, at);
        return Err(Error::new(format!("line {line} holds a NUL byte"))
            .hint("remove it, or save the file as UTF-8")
            .within(name));
    }
    Ok(text.into_owned())
}
