//! Runs a user's shell command, within a time limit.

use std::io::{self, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::secret::{self, Strength};
use crate::text;
use crate::tree::{Limit, read_stream};

/// The command's stdout, or why there is none.
pub fn run(
    line: &str,
    folder: &Path,
    timeout: Duration,
    env: &[(&str, &Path)],
) -> Result<String, String> {
    let outcome = || -> io::Result<Result<String, String>> {
        // Files, since a process that the command leaves behind would keep a pipe open.
        let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let (shell, flag) = if cfg!(windows) {
            ("cmd", "/C")
        } else {
            ("sh", "-c")
        };
        let mut command = Command::new(shell);
        command
            .args([flag, line])
            .envs(env.iter().copied())
            .current_dir(folder)
            .stdin(Stdio::null())
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let (mut child, started) = (command.spawn()?, Instant::now());
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            let floods = stdout.metadata()?.len() + stderr.metadata()?.len() > Limit::TEXT.bytes();
            if floods || started.elapsed() > timeout {
                stop(&mut child);
                return Ok(Err(if floods {
                    "it prints without end".to_owned()
                } else {
                    format!("it timed out after {timeout:?}")
                }));
            }
            std::thread::sleep(Duration::from_millis(5));
        };
        let output = if status.success() {
            &mut stdout
        } else {
            &mut stderr
        };
        output.rewind()?;
        let text = read_stream(output, "its output", Limit::TEXT)
            .and_then(|bytes| Ok(text::decode(&bytes)?.into_owned()))
            .map_err(|error| error.message);
        Ok(if status.success() {
            text
        } else {
            Err(format!(
                "it ended with {status}. {}",
                text::shorten(
                    &secret::mask(&text.unwrap_or_default(), Strength::Eager),
                    200
                )
            ))
        })
    };
    outcome().unwrap_or_else(|cause| Err(cause.to_string()))
}

fn stop(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    );
    let _ = child.kill();
    let _ = child.wait();
}
