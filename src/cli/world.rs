//! What enters from outside: the folder, the date and the environment.

use std::path::PathBuf;

use hcl_base::error::Result;

use crate::git::Env;
use crate::workspace::World;

pub fn world(folder: PathBuf, env: Env) -> Result<World> {
    let today = match env.get("HCL_TODAY") {
        Some(date) => hcl_base::date::parse(date).map_err(|error| error.within("HCL_TODAY"))?,
        None => chrono::Local::now().date_naive(),
    };
    let world = World { folder, today, env };
    world.hide_secrets();
    Ok(world)
}

/// An empty variable counts as unset: CI systems define many that way.
pub fn environment() -> Env {
    let mut env = Env::new();
    for (name, value) in std::env::vars_os() {
        if let (Ok(name), Ok(value)) = (name.into_string(), value.into_string())
            && !value.is_empty()
        {
            env.insert(name, value);
        }
    }
    env
}
