//! `Helper`, a run of ffmpeg or ffprobe that only reads. It ends when it is dropped, and at the latest with simrun.

use crate::base::locked::Locked;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, LazyLock, Weak};

static HELPERS: LazyLock<Locked<Vec<Weak<Locked<Child>>>>> = LazyLock::new(Locked::default);

/// Names a file for ffmpeg. The prefix keeps the name from being read as an option or a protocol.
pub(super) fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

/// Says why a program did not start, as the end of a sentence about it.
pub(super) fn why_not_started(error: &io::Error) -> String {
    if error.kind() == io::ErrorKind::NotFound {
        "is not on the PATH".into()
    } else {
        format!("cannot be started ({error})")
    }
}

/// Ctrl-C goes to the whole process group, and is meant only for simrun.
pub(super) fn spawn_in_own_group(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
    }
    command.spawn()
}

pub(super) struct Helper(Arc<Locked<Child>>);

impl Helper {
    pub fn spawn(command: &mut Command) -> io::Result<(Self, ChildStdout, ChildStderr)> {
        let mut helpers = HELPERS.lock();
        let mut child = spawn_in_own_group(command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
        let pipes = child.stdout.take().zip(child.stderr.take());
        let helper = Self(Arc::new(child.into()));
        helpers.retain(|known| known.strong_count() > 0);
        helpers.push(Arc::downgrade(&helper.0));
        pipes.map(|(output, log)| (helper, output, log)).ok_or(io::ErrorKind::BrokenPipe.into())
    }

    /// Call this only once it has closed its output.
    pub fn wait(&self) -> io::Result<ExitStatus> {
        self.0.lock().wait()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let mut child = self.0.lock();
        child.kill().and_then(|()| child.wait()).ok();
    }
}

/// Ends all helpers, for an exit that drops nothing.
pub fn end_helpers() {
    HELPERS.lock().iter().filter_map(Weak::upgrade).map(Helper).for_each(drop);
}
