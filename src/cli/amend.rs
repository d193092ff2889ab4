use hcl_base::error::{Error, Result};

use super::editor;
use super::exit::Exit;
use super::receipt::Receipt;
use super::terminal::Terminal;
use super::values::OutputArgs;
use crate::filing::{self, EditedCopy, Given};
use crate::request::input::Reach;
use crate::workspace::{Workspace, World};

/// Update an entry that is not frozen yet, so that it matches the change
#[derive(clap::Args)]
#[command(after_help = AMEND_HELP)]
pub struct Args {
    /// An entry's id, or a short form that only it has, such as 0314-01
    id: String,
    /// First open the entry in $VISUAL or $EDITOR
    #[arg(long, conflicts_with = "dry_run")]
    edit: bool,
    #[command(flatten)]
    given: Given,
    #[command(flatten)]
    output: OutputArgs,
}

const AMEND_HELP: &str = "\
It takes the files and the quoted prompt lines from git again. A flag replaces its section or \
field, and what you edited by hand stays. Under freeze = \"merge\" this declares a \
revision of a committed entry. For a frozen entry, use `hcl new --corrects ID`.

Examples:
  hcl amend 0314-01
  hcl amend 0314-01 --result \"38/40 → 39/40; nothing regressed\"";

impl Args {
    pub fn run(mut self, world: &World, terminal: &Terminal) -> Result<Exit> {
        let workspace = &Workspace::open(world)?;
        self.given.expand_flags(world);
        let inputs = self.given.read(workspace, Reach::Anywhere)?;
        let report = Receipt {
            terminal,
            workspace,
            output: &self.output,
        };
        if self.edit {
            let copy =
                EditedCopy::make(workspace, &self.id).map_err(|error| report.refusal(error))?;
            edit_copy(workspace, &copy)?;
            // Another entry may answer to a short id by now.
            self.id = copy.id.to_string();
        }
        let filed = filing::amend(workspace, &self.id, &self.given, inputs)
            .map_err(|error| report.refusal(self.with_way_on(error)))?;
        report.findings(&filed);
        report.files(&filed.view);
        report.links(&filed);
        report.unlogged(&filed);
        report.result(&filed, self.given.dry_run)
    }

    fn with_way_on(&self, error: Error) -> Error {
        if error.broken.is_empty() {
            return error;
        }
        if !self.edit {
            return error.hint("none of your flags was kept, so give them all again");
        }
        let id = &self.id;
        Error {
            message: format!("your edit is saved in {id}, which breaks these rules"),
            ..error.hint(format!("mend it with `hcl amend {id} --edit`"))
        }
    }
}

/// What the author saved counts even if the editor then fails.
fn edit_copy(workspace: &Workspace, copy: &EditedCopy) -> Result<()> {
    let edited = editor::edit(&workspace.world, &workspace.tree.absolute(&copy.path));
    copy.put_back(workspace)?;
    edited.map_err(|error| {
        let id = &copy.id;
        error.hint(format!(
            "set $EDITOR, or edit the file and run `hcl amend {id}`"
        ))
    })
}
