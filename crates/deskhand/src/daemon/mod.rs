//! The daemon behind the command line, which keeps refs and frames between calls. There is one for each user and
//! desktop. A caller starts it, and it ends when it is idle.

mod address;
mod numbering;
mod server;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use deskhand_core::{Code, Error, Result, limits};
#[cfg(windows)]
use deskhand_windows::detach;
use interprocess::TryClone;
use interprocess::local_socket::prelude::*;
use serde::{Deserialize, Serialize};

use self::address::Address;
use crate::options::Options;
use crate::terminal::say;
use crate::wire::{self, Remote};

/// How long a daemon may take to greet a caller, or to make way for the next daemon.
const PATIENCE: Duration = Duration::from_secs(10);

/// The first line of a connection. The daemon answers with a `Result<()>`, or hangs up if it is about to end.
#[derive(Default, Serialize, Deserialize)]
struct Hello {
    /// Any other than its own makes the daemon end.
    build: String,
    /// Callers of one name share refs, frames and leases.
    client: String,
    /// The caller's options, which hold for this connection alone.
    flags: Vec<String>,
}

/// Tells this program from any other build of it.
fn build() -> String {
    let file = std::env::current_exe().and_then(std::fs::metadata).ok();
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), file.map(|file| (file.len(), file.modified().ok())))
}

fn failed(error: impl std::fmt::Display) -> Error {
    Code::NoDesktop.because(format!("the deskhand daemon could not start: {error}"))
}

#[derive(clap::Args)]
pub struct Args {
    /// End this desktop's daemon now
    #[arg(long)]
    quit: bool,
}

/// `deskhand daemon`.
pub fn run(args: Args, options: &Options) -> Result<()> {
    let address = Address::of(options)?;
    if args.quit {
        greet(&address, &Hello::default())?;
        address.occupy()?;
    } else {
        server::run(address, options).inspect_err(|error| say(&error.message))?;
    }
    Ok(())
}

/// Connects to the desktop's daemon, starting it if there is none of this build.
pub fn connect(options: &Options) -> Result<Remote> {
    let address = Address::of(options)?;
    let client = std::env::var("DESKHAND_CLIENT").unwrap_or_default().trim().to_owned();
    let hello = Hello { build: build(), client, flags: options.flags() };
    if let Some(remote) = greet(&address, &hello)? {
        return Ok(remote);
    }
    // Of several callers at once, one starts it and the others find it running.
    let turn = address.lock_file("start")?;
    turn.lock().map_err(failed)?;
    if let Some(remote) = greet(&address, &hello)? {
        return Ok(remote);
    }
    start(options)?;
    greet(&address, &hello)?.ok_or_else(|| failed("it ended at once"))
}

/// `None` if no daemon will take the call. Nothing has been asked of it yet, so starting another is safe.
fn greet(address: &Address, hello: &Hello) -> Result<Option<Remote>> {
    let Ok(reader) = address.connect() else { return Ok(None) };
    let mut writer = reader.try_clone().map_err(failed)?;
    let began = std::time::Instant::now();
    // Named pipes have no timeouts.
    let _ = reader.set_recv_timeout(Some(PATIENCE));
    let mut reader = BufReader::new(reader);
    let line = wire::write_line(&mut writer, hello).ok().and_then(|()| wire::read_line(&mut reader, limits::REQUEST));
    let Some(answer) = line.and_then(|line| serde_json::from_slice::<Result<()>>(&line).ok()) else {
        return if began.elapsed() < PATIENCE { Ok(None) } else { Err(address.stuck()) };
    };
    let _ = reader.get_ref().set_recv_timeout(None);
    answer.map(|()| Some(Remote::new("the deskhand daemon", reader, writer)))
}

/// Returns once the daemon listens, which it says with an empty line.
fn start(options: &Options) -> Result<()> {
    let mut command = Command::new(std::env::current_exe().map_err(failed)?);
    command.arg("daemon").args(options.desktop.iter().map(|name| format!("--desktop={name}")));
    command.env("DESKHAND_HOME", std::path::absolute(deskhand_core::home::root()?).map_err(failed)?);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    detach(&mut command);
    let mut said = String::new();
    if let Some(output) = command.spawn().map_err(failed)?.stdout {
        BufReader::new(output).read_line(&mut said).map_err(failed)?;
    }
    if said.trim().is_empty() { Ok(()) } else { Err(Code::NoDesktop.because(said.trim())) }
}

/// Keeps the caller's Ctrl-C, and the end of its terminal, from the daemon.
#[cfg(unix)]
fn detach(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: setsid is one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}
