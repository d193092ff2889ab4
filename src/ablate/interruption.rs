//! Ctrl-C does not reach a run, which has a process group of its own. So `hcl` must live on to end
//! it.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use hcl_base::error::{Error, Result};

/// From now on, a signal to end the program only sets this flag.
pub fn watch() -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    let mut signals = signal_hook::consts::TERM_SIGNALS.to_vec();
    // Under `nohup` there is no terminal, and a hang-up must stay ignored.
    if std::io::stderr().is_terminal() {
        #[cfg(unix)]
        signals.push(signal_hook::consts::SIGHUP);
    }
    for signal in signals {
        signal_hook::flag::register(signal, Arc::clone(&flag))
            .map_err(|cause| Error::io("catch", "Ctrl-C", &cause))?;
    }
    Ok(flag)
}
