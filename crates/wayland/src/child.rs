//! Copies of this program that outlive it: the clipboard's keeper, and the guard of what is held down.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, ChildStdout, Command, ExitCode, Stdio};

use deskhand_core::{Code, Result};
use serde::{Deserialize, Serialize};

use crate::clipboard::keeper::{self, Order};
use crate::{Address, guard};

/// The first argument with which the binary must call [`child_main`].
pub const CHILD_MODE: &str = "__wayland-child";

/// The first line of a child's input.
#[derive(Serialize, Deserialize)]
pub enum Job {
    Keep(Order),
    Guard,
}

pub fn start(address: &Address, job: Job) -> Result<(ChildStdin, ChildStdout)> {
    let spawn = || {
        // Not the binary's path, which an upgrade may have replaced since this process started.
        let mut command = Command::new("/proc/self/exe");
        command.arg0("deskhand").arg(CHILD_MODE).current_dir("/");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("they are piped");
        std::thread::spawn(move || child.wait());
        input.write_all((serde_json::to_string(&(address, job))? + "\n").as_bytes())?;
        io::Result::Ok((input, output))
    };
    spawn().map_err(|error| Code::Internal.because(format!("cannot start a helper process: {error}")))
}

pub fn child_main() -> ExitCode {
    // Clients kill the whole process group of their server.
    let _ = rustix::process::setsid();
    let first = io::stdin().lines().next().and_then(|line| serde_json::from_str(&line.ok()?).ok());
    let done = match first {
        Some((address, Job::Keep(order))) => keeper::keep(&address, order).is_ok(),
        Some((address, Job::Guard)) => guard::watch(&address).is_ok(),
        None => false,
    };
    ExitCode::from(u8::from(!done))
}
