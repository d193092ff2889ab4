//! The user's editor.

use std::path::Path;
use std::process::Command;

use crate::error::{Error, Result};
use crate::ops::World;

/// Opens a file in it, and waits.
pub fn edit(world: &World, file: &Path) -> Result<()> {
    let default = if cfg!(windows) { "notepad" } else { "vi" };
    let editor = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| world.env.get(*name));
    let editor = editor.map_or(default, String::as_str);
    // A path may hold spaces.
    let words = if Path::new(editor).is_file() {
        vec![editor.to_owned()]
    } else {
        shlex::split(editor).unwrap_or_default()
    };
    let Some((program, args)) = words.split_first() else {
        return Err(Error::new(format!("`{editor}` is not a command")));
    };
    match Command::new(program).args(args).arg(file).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(Error::new(format!("the editor stopped with {status}"))),
        Err(cause) => Err(Error::new(format!("cannot start `{editor}`: {cause}"))),
    }
}
