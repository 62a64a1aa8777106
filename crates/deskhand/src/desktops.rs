//! `deskhand desktop`: named private desktops.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use deskhand_core::{Code, Result};
use deskhand_desktop::{Lifetime, Named, Private, Size};
use serde_json::json;

use crate::options::Options;
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Start a desktop, unless one of that name runs
    Start {
        /// Default: the one that --desktop names, else `default`
        name: Option<String>,
        /// Of the screen, in pixels
        #[arg(long, default_value_t)]
        size: Size,
        /// Stay running, and end the desktop when standard input closes or this process ends
        #[arg(long)]
        attached: bool,
    },
    /// List the running desktops
    List,
    /// End a desktop and every program on it
    Stop { name: Option<String> },
    /// Print a desktop's variables, for eval "$(deskhand desktop env NAME)"
    Env { name: Option<String> },
    /// Run a program on a desktop: deskhand desktop run NAME -- mousepad notes.txt
    Run {
        name: String,
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        program: Vec<OsString>,
    },
}

pub fn run(args: Args, options: &Options) -> Result<()> {
    let chosen = |name: Option<String>| name.or(options.desktop.clone()).unwrap_or("default".into());
    let report = |data: serde_json::Value, text: String| say(if args.json { data.to_string() } else { text });
    match args.action {
        Action::Start { name, size, attached } => {
            let lifetime = if attached { Lifetime::Owned } else { Lifetime::UntilStopped };
            let started = Private::start(Some(&chosen(name)), size, lifetime)?;
            let desktop = &started.desktop;
            if attached && !started.is_new() {
                let name = &desktop.name;
                return Err(Code::InvalidArgument.because(format!("desktop {name} already runs; choose another name")));
            }
            let state = if started.is_new() { "started" } else { "already running:" };
            report(json!(desktop), format!("{state} {}; drive it with --desktop {}", describe(desktop), desktop.name));
            if attached {
                let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
            }
        }
        Action::List => {
            let desktops = deskhand_desktop::list()?;
            let lines = desktops.iter().map(describe).reduce(|lines, line| format!("{lines}\n{line}"));
            report(
                json!(desktops),
                lines.unwrap_or("no desktop runs; start one with `deskhand desktop start NAME`".into()),
            );
        }
        Action::Stop { name } => {
            let name = chosen(name);
            deskhand_desktop::stop(&name)?;
            report(json!({ "stopped": name }), format!("stopped {name}"));
        }
        Action::Env { name } => {
            let variables = variables(&chosen(name))?;
            let lines = variables.0.iter().map(|(name, value)| match value.is_empty() {
                true => format!("unset {name}"),
                false => format!("export {name}='{}'", value.replace('\'', r"'\''")),
            });
            report(json!(variables), lines.collect::<Vec<_>>().join("\n"));
        }
        Action::Run { name, program } => {
            let error = variables(&name)?.apply(&mut Command::new(&program[0])).args(&program[1..]).exec();
            return Err(Code::LaunchFailed.because(format!("cannot run {:?}: {error}", program[0])));
        }
    }
    Ok(())
}

/// With these, deskhand itself drives that desktop too.
fn variables(name: &str) -> Result<deskhand_desktop::Environment> {
    let mut desktop = deskhand_desktop::named(name)?;
    desktop.variables.0.insert("DESKHAND_DESKTOP".into(), desktop.name);
    Ok(desktop.variables)
}

fn describe(desktop: &Named) -> String {
    format!("{} on display {} ({})", desktop.name, desktop.variables.0["DISPLAY"], desktop.size)
}
