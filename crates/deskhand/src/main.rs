//! Lets AI agents read and operate desktop apps while the person keeps working.

#![deny(clippy::print_stdout, reason = "it panics when the reader has gone; use `say`")]

mod cli;
mod daemon;
mod demo;
#[cfg(target_os = "linux")]
mod desktops;
mod doctor;
mod mcp;
mod options;
mod platform;
mod self_test;
mod setup;
mod shutdown;
mod terminal;
mod token;
mod traces;
#[cfg(target_os = "linux")]
mod view;
mod wire;
mod wsl;

use std::process::ExitCode;

use clap::{FromArgMatches, Subcommand};
use deskhand_core::{Result, catalog, home};
use deskhand_engine::StopSwitch;

use crate::options::Options;
use crate::terminal::{printable, say};

/// What the binary does besides the tools, which come from the catalog.
#[derive(Subcommand)]
enum Job {
    /// Serve the tools to an MCP client
    Mcp(mcp::Args),
    /// Serve commands to a program, as JSON lines on stdin and stdout
    Serve(wire::Args),
    /// Keep refs between calls of the tools. It starts by itself when it is needed
    Daemon(daemon::Args),
    /// Start, list and stop private desktops that nobody else is looking at
    #[cfg(target_os = "linux")]
    Desktop(desktops::Args),
    /// Watch a real task in Mousepad on a private desktop, step by step
    Demo,
    /// Show what works here, what does not, and what mends it
    Doctor(doctor::Args),
    /// Open a run that --trace recorded, or save it as a page or a script
    Trace(traces::Args),
    /// Watch a private desktop and its agent in the browser, and step in
    #[cfg(target_os = "linux")]
    View(view::Args),
    /// Register the server, with the options given here, in an MCP client's settings
    Setup(setup::Args),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Print the guide for models, as a SKILL.md
    Skill,
    /// Stop every client's input at once, until `deskhand resume`
    Stop,
    /// Let clients act again after a stop
    Resume,
}

impl Job {
    fn run(self, options: &Options) -> Result<ExitCode> {
        match self {
            Job::Mcp(args) => mcp::run(args, options)?,
            Job::Serve(args) => wire::run(args, options)?,
            Job::Daemon(args) => daemon::run(args, options)?,
            #[cfg(target_os = "linux")]
            Job::Desktop(args) => desktops::run(args, options)?,
            Job::Demo => demo::run(options)?,
            Job::Doctor(args) => return doctor::run(args, options),
            Job::Trace(args) => traces::run(args, options)?,
            #[cfg(target_os = "linux")]
            Job::View(args) => view::run(args, options)?,
            Job::Setup(args) => setup::run(args, options)?,
            Job::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut program(), "deskhand", &mut script);
                say(String::from_utf8_lossy(&script).trim_end());
            }
            Job::Skill => say(include_str!("../../../skills/deskhand/SKILL.md").trim_end().replace('\r', "")),
            Job::Stop => {
                StopSwitch::new(&home::root()?).stop()?;
                wsl::switch("stop")?;
                say("stopped: no client can act until you run `deskhand resume`");
            }
            Job::Resume => {
                let was_stopped = StopSwitch::new(&home::root()?).resume()?;
                wsl::switch("resume")?;
                say(if was_stopped { "resumed" } else { "nothing was stopped" });
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn program() -> clap::Command {
    let program = Job::augment_subcommands(clap::Command::new("deskhand"))
        .subcommands(catalog::tools().map(cli::subcommand))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .long_about(None)
        .version(env!("CARGO_PKG_VERSION"))
        .subcommand_required(true)
        .arg_required_else_help(true);
    Options::offer(program)
}

fn dispatch() -> Result<ExitCode> {
    let matches = program().get_matches();
    let options = Options::read(&matches)?;
    match catalog::tools().find_map(|spec| Some(spec).zip(matches.subcommand().filter(|(name, _)| *name == spec.name)))
    {
        Some((spec, (_, flags))) => cli::run(spec, flags, &options),
        None => Job::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).run(&options),
    }
}

fn main() -> ExitCode {
    platform::run(|| {
        let ended = dispatch();
        deskhand_trace::finish();
        ended.unwrap_or_else(|error| {
            eprintln!("{}", printable(&error.to_string()));
            ExitCode::FAILURE
        })
    })
}
