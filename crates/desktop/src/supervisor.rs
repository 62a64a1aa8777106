//! The process that owns a private desktop. It outlives a killed client, and ends everything on the desktop.

use std::collections::HashSet;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use deskhand_core::{Code, Result};
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, setsid, wait};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::private::Order;
use crate::processes::Process;
use crate::registry::Entry;
use crate::{Environment, Lifetime, Named, services};

/// The first argument with which the binary must call [`supervisor_main`].
pub const SUPERVISOR_MODE: &str = "__desktop-supervisor";

/// How long programs get to tidy up before they are killed.
const GRACE: Duration = Duration::from_secs(1);

pub fn supervisor_main() -> ExitCode {
    let Some(order) = std::env::args().nth(2).and_then(|order| serde_json::from_str(&order).ok()) else {
        return ExitCode::FAILURE;
    };
    match supervise(order) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            answer(Err(error));
            ExitCode::FAILURE
        }
    }
}

fn answer(desktop: Result<Named>) {
    let _ = writeln!(io::stdout(), "{}", serde_json::json!(desktop));
}

fn supervise(order: Order) -> Result<()> {
    let internal = |error: io::Error| Code::Internal.because(format!("cannot supervise a desktop: {error}"));
    // A session of its own, since clients kill the whole process group of their server.
    setsid().and_then(|_| set_child_subreaper(Some(getpid()))).map_err(|error| internal(error.into()))?;
    let _ = std::fs::write("/proc/self/comm", "deskhand");
    let mut signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGTERM]).map_err(internal)?;
    let pid = std::process::id();
    let name = order.name.unwrap_or_else(|| format!("private-{pid}"));
    let Some(mut entry) = Entry::claim(&name)? else {
        answer(crate::named(&name));
        return Ok(());
    };
    let desktop = Desktop(services::prepare()?);
    let vital = services::start(&desktop.0, order.size)?;
    let named = Named { name, pid, size: order.size, variables: desktop.0.clone() };
    entry.publish(&named).map_err(internal)?;
    answer(Ok(named));
    if order.lifetime == Lifetime::Owned {
        let handle = signals.handle();
        std::thread::spawn(move || {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            handle.close();
        });
    }
    signals.forever().find(|signal| *signal != SIGCHLD || reap().iter().any(|pid| vital.contains(&Some(*pid))));
    Ok(())
}

fn reap() -> Vec<Pid> {
    std::iter::from_fn(|| Some(wait(WaitOptions::NOHANG).ok()??.0)).collect()
}

/// Ends the desktop's programs and removes its files when dropped.
struct Desktop(Environment);

impl Drop for Desktop {
    fn drop(&mut self) {
        let Some(mark) = self.0.mark() else { return };
        let began = Instant::now();
        let mut asked = HashSet::new();
        // The bound is for a process that the kernel cannot kill.
        while began.elapsed() < 10 * GRACE {
            let programs: Vec<_> = Process::all().filter(|process| process.mark() == Some(mark)).collect();
            reap();
            if programs.is_empty() {
                break;
            }
            for pid in programs.into_iter().filter_map(|program| Pid::from_raw(program.pid)) {
                if asked.insert(pid) {
                    let _ = kill_process(pid, Signal::TERM).and_then(|()| kill_process(pid, Signal::CONT));
                } else if began.elapsed() > GRACE {
                    let _ = kill_process(pid, Signal::KILL);
                }
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        services::remove_files(&self.0);
    }
}
