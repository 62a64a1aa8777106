//! The tools as subcommands. Each is one call to the daemon.

mod flags;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::*;
use clap::ArgMatches;
use deskhand_core::catalog::Spec;
use deskhand_core::command::Command;
use deskhand_core::outcome::Picture;
use deskhand_core::{Ask, Code, Context, Driver, Result, Sent, home};
use serde_json::json;

pub use flags::subcommand;

use crate::daemon;
use crate::options::Options;
use crate::terminal::{prompt, say};

/// How long a screenshot stays in the private folder.
const KEEP_SCREENSHOTS: Duration = Duration::from_secs(24 * 60 * 60);

pub fn run(spec: &Spec, matches: &ArgMatches, options: &Options) -> Result<ExitCode> {
    let as_json = matches.get_flag("json");
    let (text, exit) = match call(spec, matches, options, as_json) {
        Ok(text) => (text, ExitCode::SUCCESS),
        Err(error) if as_json => (json!({"error": error}).to_string(), ExitCode::FAILURE),
        Err(error) => return Err(error),
    };
    say(text);
    Ok(exit)
}

fn call(spec: &Spec, matches: &ArgMatches, options: &Options, as_json: bool) -> Result<String> {
    let command = Command::parse(spec.name, flags::arguments(spec, matches)?.into())?;
    let at_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    let context = Context { ask: at_terminal.then(|| Arc::new(prompt) as Ask), ..Context::default() };
    let mut outcome = daemon::connect(options)?.execute(&command, &context)?;
    let out = matches.try_get_one::<String>("out").ok().flatten();
    let saved = outcome.image.as_mut().map(|picture| save(picture, out)).transpose();
    let saved = saved.map_err(|error| error.sent(if spec.name == "run" { Sent::Maybe } else { Sent::No }))?;
    if !as_json {
        return Ok(outcome.text + &saved.map(|path| format!("\nsaved {}", path.display())).unwrap_or_default());
    }
    let mut outcome = json!(outcome);
    if let Some(image) = outcome.get_mut("image").and_then(|image| image.as_object_mut()) {
        image.shift_remove("data");
        image.insert("path".into(), saved.unwrap_or_default().to_string_lossy().into());
    }
    Ok(outcome.to_string())
}

fn save(picture: &mut Picture, out: Option<&String>) -> Result<PathBuf> {
    let path = match out {
        Some(path) => path.into(),
        None => screenshots()?.join(format!("{}-{}.{}", std::process::id(), picture.frame, picture.format)),
    };
    let bytes = BASE64_STANDARD.decode(std::mem::take(&mut picture.data)).map_err(crate::shutdown::internal)?;
    std::fs::write(&path, bytes).and_then(|()| std::path::absolute(&path)).map_err(|error| {
        Code::InvalidArgument.because(format!("cannot write {}: {error}; choose another --out", path.display()))
    })
}

/// The private folder, rid of its old files.
fn screenshots() -> Result<PathBuf> {
    let folder = home::folder("screenshots")?;
    for file in folder.read_dir().into_iter().flatten().flatten() {
        let age = file.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        if age > Some(KEEP_SCREENSHOTS) {
            let _ = std::fs::remove_file(file.path());
        }
    }
    Ok(folder)
}
