//! Child processes that undo what we hold when their input ends, which also happens when we are killed.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use deskhand_core::{Code, Result};

use super::{clipboard, input, job};

pub const KEYS: &str = "--guard-keys";
pub const CLIPBOARD: &str = "--guard-clipboard";

/// Does a guard's work and exits, if this process was started as one. `main` must call it first.
pub fn serve_if_asked() {
    let mut lines = io::stdin().lines().map_while(io::Result::ok);
    match std::env::args_os().nth(1).as_ref().and_then(|role| role.to_str()) {
        Some(KEYS) => input::release_after(lines),
        Some(CLIPBOARD) => clipboard::lend(&mut lines),
        _ => return,
    }
    std::process::exit(0);
}

pub struct Guard(Child);

impl Guard {
    pub fn start(role: &str) -> Result<Self> {
        let child = std::env::current_exe().map(Command::new).and_then(|mut command| {
            job::detach(command.arg(role).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()));
            command.spawn()
        });
        child
            .map(Self)
            .map_err(|error| Code::Internal.because(format!("cannot start deskhand's clean-up process: {error}")))
    }

    /// False if the guard has gone.
    pub fn tell(&mut self, line: &str) -> bool {
        self.0.stdin.as_mut().is_some_and(|input| input.write_all(format!("{line}\n").as_bytes()).is_ok())
    }

    pub fn hear(&mut self) -> Option<String> {
        BufReader::new(self.0.stdout.as_mut()?).lines().next()?.ok()
    }
}

impl Drop for Guard {
    /// Waiting closes its input first.
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}
