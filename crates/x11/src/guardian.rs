//! Processes that outlive this one: one undoes what input left behind, others keep the clipboard.

use std::os::fd::{AsFd as _, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt as _;
use std::process::{Command, ExitCode, Stdio};

use crate::connection::Address;
use crate::fault::Result;
use crate::server::Server;
use crate::{clipboard, input};

/// The first argument of a process that is to run [`guardian_main`].
pub const GUARDIAN_MODE: &str = "__x11-guardian";
pub const INPUT: &str = "input";
pub const CLIPBOARD: &str = "clipboard";

/// Starts a guardian. It learns of our end, however that comes, by the end of this stream.
pub fn start(address: &Address, duty: &str) -> Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    // This path holds also after the program's file was replaced by an upgrade.
    let mut command = Command::new("/proc/self/exe");
    command.arg0("deskhand").args([GUARDIAN_MODE, duty, &address.display]);
    command.args(address.xauthority.as_deref().map(std::path::absolute).transpose()?);
    // In a group of its own, a signal to ours does not end it too.
    command.process_group(0).current_dir("/");
    let mut child = command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    std::thread::Builder::new().name("x11-guardian".into()).spawn(move || child.wait())?;
    Ok(ours)
}

pub fn guardian_main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(2);
    let mut word = || arguments.next().and_then(|word| word.into_string().ok());
    let (Some(duty), Some(display)) = (word(), word()) else { return ExitCode::FAILURE };
    let address = Address { display, xauthority: arguments.next().map(Into::into) };
    if serve(&duty, address).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn serve(duty: &str, address: Address) -> Result<()> {
    let parent = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    if duty == CLIPBOARD {
        clipboard::keep(&Server::connect(address)?, &parent)
    } else {
        input::stand_by(address, &parent)
    }
}
