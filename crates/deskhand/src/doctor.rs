//! `deskhand doctor`: what works here, what does not, and what mends it.

use std::process::ExitCode;

use deskhand_core::command::Control;
use deskhand_core::outcome::Status;
use deskhand_core::{Capabilities, Check, Code, Context, Result};
use serde_json::json;

use crate::options::Options;
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    #[cfg(target_os = "linux")]
    #[command(flatten)]
    helper: crate::platform::wayland::HelperArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Try each action on a window of its own, and print a table for a bug report
    #[arg(long, conflicts_with = "json")]
    self_test: bool,
}

/// Fails only if agents cannot read and act here.
pub fn run(args: Args, options: &Options) -> Result<ExitCode> {
    if args.self_test {
        return crate::self_test::run(options);
    }
    #[cfg(target_os = "linux")]
    if let Some(done) = args.helper.run()? {
        say(done);
        return Ok(ExitCode::SUCCESS);
    }
    let (ready, mut checks) = match status(options) {
        Ok(status) => (is_ready(&status), describe(status)),
        Err(error) => (false, vec![Check::new("desktop", false, error.message)]),
    };
    checks.extend(private_desktops());
    if args.json {
        say(json!({"version": env!("CARGO_PKG_VERSION"), "ready": ready, "checks": checks}));
    } else {
        say(format!("deskhand {}", env!("CARGO_PKG_VERSION")));
        let width = checks.iter().map(|check| check.name.len()).max().unwrap_or(0);
        for Check { name, ok, detail } in &checks {
            say(format!("{}  {name:width$}  {detail}", if *ok { "ok" } else { "NO" }));
        }
        say(if ready {
            "Agents can read and act here."
        } else {
            "Agents cannot work here yet: see the lines marked NO."
        });
    }
    Ok(if ready { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn status(options: &Options) -> Result<Status> {
    let outcome = options.driver("doctor")?.execute(&Control::default().into(), &Context::default())?;
    outcome.status.ok_or_else(|| Code::Internal.because("the engine gave no status"))
}

fn is_ready(status: &Status) -> bool {
    let can = status.desktop.capabilities;
    (can.accessibility || can.capture && can.real_input) && !status.stopped && !status.locked
}

fn describe(status: Status) -> Vec<Check> {
    let desktop = status.desktop;
    let whose = if desktop.private { "private" } else { "yours" };
    let notice = desktop.notice.map(|notice| format!("; {notice}")).unwrap_or_default();
    let mut checks =
        vec![Check::new("desktop", true, format!("{} {} ({whose}){notice}", desktop.platform, desktop.id))];
    checks.extend(abilities(desktop.capabilities));
    checks.extend(status.checks);
    checks.extend(
        status.stopped.then(|| Check::new("stop switch", false, "all clients are stopped; run `deskhand resume`")),
    );
    checks.extend(status.locked.then(|| Check::new("screen", false, "it is locked; unlock it")));
    checks
}

fn abilities(can: Capabilities) -> impl Iterator<Item = Check> {
    let all = deskhand_engine::abilities(can);
    [("works", true), ("missing", false)].into_iter().filter_map(move |(name, ok)| {
        let words: Vec<_> = all.iter().filter(|(has, _)| *has == ok).map(|(_, words)| *words).collect();
        (!words.is_empty()).then(|| Check::new(name, ok, words.join(", ")))
    })
}

#[cfg(target_os = "linux")]
fn private_desktops() -> Option<Check> {
    use deskhand_desktop::{Lifetime, Private, Size};
    let began = std::time::Instant::now();
    Some(match Private::start(None, Size::default(), Lifetime::Owned) {
        Ok(_desktop) => {
            Check::new("private desktops", true, format!("one started in {} ms", began.elapsed().as_millis()))
        }
        Err(error) => Check::new("private desktops", false, error.message),
    })
}

#[cfg(not(target_os = "linux"))]
fn private_desktops() -> Option<Check> {
    None
}
