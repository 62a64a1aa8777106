//! One call of `run`: its bounds, and the way from a script's step to the driver.

use std::sync::Arc;
use std::time::Duration;

use deskhand_core::command::{self, Command};
use deskhand_core::outcome::Outcome;
use deskhand_core::{Cancel, Code, Context, Deadline, Driver, Error, Result};
use deskhand_dialects::{Desk, Dialect};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::record::Record;

const DEFAULT_SECONDS: f64 = 30.0;
/// How long a script may go on, to report, once a step has met the stop switch.
const AFTER_STOP: Duration = Duration::from_millis(250);

pub struct Run {
    pub code: String,
    pub record: Mutex<Record>,
    driver: Arc<dyn Driver>,
    app_api: Arc<dyn Dialect>,
    context: Context,
    /// When the script must end, and the reason that is then given.
    end: Mutex<(Deadline, Error)>,
    /// The step in progress, with the deadline of the `computer.run` around it.
    step: Mutex<(Cancel, Option<Deadline>)>,
}

/// A step as the JavaScript layer sends it.
#[derive(Deserialize)]
struct Request {
    tool: String,
    args: Value,
    /// Present for the tools of `agent.computerUse`.
    dialect: Option<String>,
    read_only: bool,
    milliseconds: Option<u32>,
    line: Option<usize>,
}

impl Run {
    pub fn new(script: &command::Run, driver: Arc<dyn Driver>, app_api: Arc<dyn Dialect>, context: &Context) -> Self {
        let seconds = script.timeout.filter(|seconds| *seconds > 0.0).unwrap_or(DEFAULT_SECONDS);
        let late = format!("the script did not end within {seconds} s; raise `timeout` or do less in one call");
        Self {
            code: script.code.clone(),
            record: Mutex::default(),
            driver,
            app_api,
            context: Context { read_only: context.read_only || script.read_only == Some(true), ..context.clone() },
            end: Mutex::new((Deadline::after(Duration::from_secs_f64(seconds)), Code::Timeout.because(late))),
            step: Mutex::default(),
        }
    }

    /// Why the script must not go on.
    pub fn halted(&self) -> Option<Error> {
        if self.context.cancel.is_cancelled() {
            return Some(Code::ControlStopped.because("the script was cancelled"));
        }
        let (deadline, reason) = &*self.end.lock();
        deadline.passed().then(|| reason.clone())
    }

    pub fn cancel_late_step(&self) {
        let (cancel, deadline) = self.step.lock().clone();
        if self.halted().is_some() || deadline.is_some_and(Deadline::passed) {
            cancel.cancel();
        }
    }

    /// Answers a request in JSON, in the form that `deskhand serve` does.
    pub fn answer(&self, request: &str) -> String {
        let request = serde_json::from_str(request)
            .map_err(|error| Code::InvalidArgument.because(format!("a step's arguments are not plain data: {error}")));
        match request.and_then(|request| self.perform(request)) {
            Ok(reply) => json!({"ok": reply}),
            Err(error) => json!({"error": error}),
        }
        .to_string()
    }

    fn perform(&self, request: Request) -> Result<Value> {
        self.halted().map_or(Ok(()), Err)?;
        let read_only = self.context.read_only || request.read_only;
        let context = Context { cancel: Cancel::default(), read_only, ask: self.context.ask.clone() };
        let deadline = request.milliseconds.map(|left| Deadline::after(Duration::from_millis(left.into())));
        *self.step.lock() = (context.cancel.clone(), deadline);
        self.record.lock().line = request.line;
        let desk = Desk { driver: self, context: &context };
        Ok(match request.dialect {
            Some(_) => json!(self.app_api.call(desk, &request.tool, request.args)),
            None => json!(desk.run(&request.tool, request.args)?),
        })
    }
}

impl Driver for Run {
    fn execute(&self, command: &Command, context: &Context) -> Result<Outcome> {
        self.record.lock().begin(command);
        let result = self.driver.execute(command, context);
        self.record.lock().end(command, &result);
        if let Err(error) = &result
            && error.code == Code::ControlStopped
            && !context.cancel.is_cancelled()
        {
            let mut end = self.end.lock();
            *end = (end.0.min(Deadline::after(AFTER_STOP)), error.clone());
        }
        result
    }
}
