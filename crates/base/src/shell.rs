//! Runs a user's shell command, within a time limit.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::secret::{self, Strength};
use crate::text;
use crate::tree::{Limit, read_stream};

/// Why a command has no output.
pub enum Failure {
    /// It came to its own end.
    Finished(String),
    /// It never started, was stopped, or died of a signal.
    CutShort(String),
}

/// The command's stdout, or why there is none.
pub fn run(
    line: &str,
    folder: &Path,
    timeout: Duration,
    env: &[(&str, &Path)],
) -> Result<String, String> {
    let never = AtomicBool::new(false);
    run_until(line, folder, timeout, env, &never)
        .map_err(|(Failure::Finished(why) | Failure::CutShort(why))| why)
}

/// The same, but the command and all that it started also end once `interrupted` is set.
pub fn run_until(
    line: &str,
    folder: &Path,
    timeout: Duration,
    env: &[(&str, &Path)],
    interrupted: &AtomicBool,
) -> Result<String, Failure> {
    let mut command = in_shell(line);
    command.envs(env.iter().copied()).current_dir(folder);
    capture(command, timeout, interrupted)
        .unwrap_or_else(|cause| Err(Failure::CutShort(cause.to_string())))
}

/// The outer error is the system's, and the inner one the command's.
fn capture(
    mut command: Command,
    timeout: Duration,
    interrupted: &AtomicBool,
) -> io::Result<Result<String, Failure>> {
    // Files, since a process that the command leaves behind would keep a pipe open.
    let mut stdout = tempfile::tempfile()?;
    let mut stderr = tempfile::tempfile()?;
    command
        .stdin(Stdio::null())
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn()?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        let printed = stdout.metadata()?.len() + stderr.metadata()?.len();
        if printed > Limit::TEXT.bytes() {
            return Ok(Err(stop(&mut child, "it prints without end".to_owned())));
        }
        if started.elapsed() > timeout {
            let why = format!("it timed out after {timeout:?}");
            return Ok(Err(stop(&mut child, why)));
        }
        if interrupted.load(Ordering::Relaxed) {
            return Ok(Err(stop(&mut child, "it was interrupted".to_owned())));
        }
        std::thread::sleep(Duration::from_millis(5));
    };
    if status.success() {
        stdout.rewind()?;
        return Ok(read_text(&mut stdout).map_err(Failure::Finished));
    }
    stderr.rewind()?;
    let complaint = read_text(&mut stderr).unwrap_or_default();
    let complaint = text::shorten(
        &secret::mask(&secret::shown(&complaint), Strength::Eager),
        200,
    );
    let why = format!("it ended with {status}. {complaint}");
    if has_died(status) {
        return Ok(Err(stop(&mut child, why)));
    }
    Ok(Err(Failure::Finished(why)))
}

/// A shell exits with 128 plus the number of the signal that killed its command.
fn has_died(status: ExitStatus) -> bool {
    matches!(status.code(), None | Some(129..=143))
}

fn read_text(output: &mut File) -> Result<String, String> {
    read_stream(output, "its output", Limit::TEXT)
        .and_then(|bytes| Ok(text::decode(&bytes)?.into_owned()))
        .map_err(|error| error.message)
}

#[cfg(not(windows))]
fn in_shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

/// `Command::arg` would put a backslash before each quote, which `cmd` does not take for an escape.
#[cfg(windows)]
fn in_shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(&mut command, cmd_arguments(line));
    command
}

/// With `/S`, `cmd` drops the outer pair of quotes and leaves all others as they are. `/D` keeps
/// the output of the user's start-up commands out of the result.
#[cfg(any(windows, test))]
fn cmd_arguments(line: &str) -> String {
    format!("/D /S /C \"{line}\"")
}

fn stop(child: &mut Child, why: String) -> Failure {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::KILL,
    );
    let _ = child.kill();
    let _ = child.wait();
    Failure::CutShort(why)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cmd_gets_a_line_with_its_quotes_as_they_are() {
        assert_eq!(
            cmd_arguments(r#""C:\My Apps\python.exe" -c "print('a b')""#),
            r#"/D /S /C ""C:\My Apps\python.exe" -c "print('a b')"""#
        );
    }

    #[test]
    fn the_hosts_shell_hands_on_a_quoted_argument_whole() {
        let line = r#"git -c "a.b=two  words" config a.b"#;
        let printed = run(line, Path::new("."), Duration::from_secs(60), &[]);
        assert_eq!(printed.unwrap().trim_end(), "two  words");
    }
}
