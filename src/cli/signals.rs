//! The signals other than Ctrl-C. They only set a flag, which the watchdog acts on.

use std::sync::atomic::{AtomicUsize, Ordering};

const SIGINT: usize = 2;
const SIGTERM: usize = 15;

/// The number of the signal that asked the process to end, or 0.
static TERMINATED_BY: AtomicUsize = AtomicUsize::new(0);

/// Whether the process has been asked to end. Unlike Ctrl-C, that also ends the REPL.
pub fn is_terminated() -> bool {
    TERMINATED_BY.load(Ordering::Relaxed) != 0
}

/// Has the effect of SIGTERM, on any system.
pub fn terminate() {
    TERMINATED_BY.store(SIGTERM, Ordering::Relaxed);
}

/// The exit status after Ctrl-C or another signal: 128 and the number of the signal.
pub fn interrupted_status() -> u8 {
    128 + if is_terminated() { TERMINATED_BY.load(Ordering::Relaxed) } else { SIGINT } as u8
}

/// Installs the handlers for SIGTERM, SIGHUP and SIGXFSZ.
#[cfg(unix)]
pub fn listen() -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGTERM, SIGXFSZ};
    use signal_hook::flag;
    // With any handler, a write past `ulimit -f` fails as on a full disk, and does not kill the process.
    flag::register(SIGXFSZ, std::sync::Arc::<std::sync::atomic::AtomicBool>::default())?;
    for signal in [SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP)) {
        flag::register_usize(signal, &TERMINATED_BY, signal as usize)?;
    }
    Ok(())
}

#[cfg(not(unix))]
pub fn listen() -> std::io::Result<()> {
    Ok(())
}

/// Whether the process was started with SIGHUP ignored, which a handler would undo. Where the system does not tell, it
/// is assumed whenever no output goes to a terminal, because `nohup` redirects all that does.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    use std::io::{IsTerminal, stderr, stdout};
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    match ignored {
        Some(mask) => mask & (1 << (signal_hook::consts::SIGHUP - 1)) != 0,
        None => !stdout().is_terminal() && !stderr().is_terminal(),
    }
}
