//! Lets AI agents read and operate desktop apps while the person keeps working.

#[cfg(target_os = "linux")]
mod desktops;
mod options;
mod platform;

use std::process::ExitCode;

use clap::{FromArgMatches, Subcommand};
use deskhand_core::{Result, home};
use deskhand_engine::StopSwitch;

use crate::options::Options;

/// What the binary does besides the tools, which come from the catalog.
#[derive(Subcommand)]
enum Job {
    /// Start, list and stop private desktops that nobody else is looking at
    #[cfg(target_os = "linux")]
    Desktop(desktops::Args),
    /// Stop every client's input at once, until `deskhand resume`
    Stop,
    /// Let clients act again after a stop
    Resume,
}

impl Job {
    fn run(self, options: &Options) -> Result<ExitCode> {
        match self {
            #[cfg(target_os = "linux")]
            Job::Desktop(args) => desktops::run(args, options)?,
            Job::Stop => {
                StopSwitch::new(&home::root()?).stop()?;
                println!("stopped: no client can act until you run `deskhand resume`");
            }
            Job::Resume => {
                let was_stopped = StopSwitch::new(&home::root()?).resume()?;
                println!("{}", if was_stopped { "resumed" } else { "nothing was stopped" });
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn dispatch() -> Result<ExitCode> {
    let matches = Options::offer(Job::augment_subcommands(clap::Command::new("deskhand"))).get_matches();
    let options = Options::read(&matches)?;
    Job::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).run(&options)
}

fn main() -> ExitCode {
    platform::run(|| {
        dispatch().unwrap_or_else(|error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        })
    })
}
