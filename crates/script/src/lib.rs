//! The `run` command: JavaScript in an embedded QuickJS, whose only way out is the driver's other commands.

mod record;
mod run;
mod sandbox;

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use deskhand_core::command::Command;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Context, Deadline, Driver, Result};
use deskhand_dialects::{Dialect, Name};
use parking_lot::Mutex;

use crate::run::Run;
use crate::sandbox::Job;

/// How often a running script's deadline and cancellation are looked at.
const TICK: Duration = Duration::from_millis(10);
/// How long a halted script may take to end before its sandbox is given up.
const GRACE: Duration = Duration::from_secs(2);

/// A driver that runs scripts and passes every other command on. One serves one client, whose variables it keeps.
pub struct Scripted {
    inner: Arc<dyn Driver>,
    app_api: Arc<dyn Dialect>,
    sandbox: Mutex<Option<Sender<Job>>>,
}

impl Scripted {
    pub fn new(inner: Arc<dyn Driver>) -> Self {
        Self { inner, app_api: Name::AppApi.dialect().into(), sandbox: Mutex::new(None) }
    }

    /// Hands the script to the sandbox's thread, and watches over it from this one.
    fn supervise(&self, run: &Arc<Run>) -> Result<Outcome> {
        let mut slot = loop {
            match (self.sandbox.try_lock_for(TICK), run.halted()) {
                (_, Some(halt)) => return Err(halt.code.because(format!("{}, before its first line", halt.message))),
                (Some(slot), None) => break slot,
                (None, None) => {}
            }
        };
        let sandbox = slot.take().map_or_else(sandbox::start, Ok)?;
        let (done, ending) = mpsc::channel();
        // A sandbox that has died drops the job, which shows below.
        let _ = sandbox.send(Job { run: run.clone(), done });
        let mut patience = None;
        let failure = loop {
            match ending.recv_timeout(TICK) {
                Ok(ending) => {
                    *slot = Some(sandbox);
                    return run.record.lock().reply(ending);
                }
                Err(RecvTimeoutError::Disconnected) => break Code::Internal.because("the script engine failed"),
                Err(RecvTimeoutError::Timeout) => run.cancel_late_step(),
            }
            // Some of QuickJS's built-in functions never look at its interrupt flag.
            if let Some(halt) = run.halted()
                && patience.get_or_insert_with(|| Deadline::after(GRACE)).passed()
            {
                break halt;
            }
        };
        let mut record = run.record.lock();
        record.forgot = true;
        record.reply(Err(failure.into()))
    }
}

impl Driver for Scripted {
    fn execute(&self, command: &Command, context: &Context) -> Result<Outcome> {
        match command {
            Command::Run(script) => {
                self.supervise(&Arc::new(Run::new(script, self.inner.clone(), self.app_api.clone(), context)))
            }
            _ => self.inner.execute(command, context),
        }
    }
}
