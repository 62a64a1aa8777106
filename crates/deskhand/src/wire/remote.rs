//! The calling side of one connection, as a driver.

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use deskhand_core::command::Command;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Answer, Code, Context, Deadline, Driver, Result, Sent};
use parking_lot::Mutex;
use serde_json::Value;

use super::{Body, Request, Response, write_line};

/// A cancellation is a flag, so it is looked at this often.
const CANCEL_CHECK: Duration = Duration::from_millis(20);

/// Who waits for which call; `None` once the connection is lost.
type Waiting = Mutex<Option<HashMap<Value, mpsc::Sender<Body<Outcome>>>>>;

/// Another deskhand process. A call is never sent twice: if the connection is lost, what came of it is unknown.
pub struct Remote {
    name: &'static str,
    writer: Mutex<Box<dyn Write + Send>>,
    waiting: Arc<Waiting>,
    calls: AtomicU64,
}

impl Remote {
    /// `name` is what errors call the other process.
    pub fn new(name: &'static str, reader: impl BufRead + Send + 'static, writer: impl Write + Send + 'static) -> Self {
        let waiting: Arc<Waiting> = Arc::new(Mutex::new(Some(HashMap::new())));
        let callers = waiting.clone();
        std::thread::spawn(move || {
            let responses = reader.lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
            for Response { id, body } in responses {
                callers.lock().as_ref().and_then(|callers| callers.get(&id)?.send(body).ok());
            }
            *callers.lock() = None;
        });
        Self { name, writer: Mutex::new(Box::new(writer)), waiting, calls: AtomicU64::new(1) }
    }

    pub fn is_connected(&self) -> bool {
        self.waiting.lock().is_some()
    }

    fn send(&self, request: Request) -> Option<()> {
        write_line(&mut *self.writer.lock(), &request).ok()
    }

    /// `None` if the connection is lost first.
    fn reply(&self, id: &Value, replies: mpsc::Receiver<Body<Outcome>>, context: &Context) -> Option<Result<Outcome>> {
        let mut cancelled = false;
        loop {
            match replies.recv_timeout(CANCEL_CHECK) {
                Ok(Body::Ok(outcome)) => return Some(Ok(outcome)),
                Ok(Body::Error(error)) => return Some(Err(error)),
                Ok(Body::Ask { question, seconds }) => {
                    let deadline = Deadline::after(Duration::try_from_secs_f64(seconds).unwrap_or_default());
                    let answer = context.ask.as_ref().map_or(Answer::NoUi, |ask| ask(&question, deadline));
                    self.send(Request { id: id.clone(), answer: Some(answer), ..Request::default() })?;
                }
                Err(RecvTimeoutError::Timeout) if !cancelled && context.cancel.is_cancelled() => {
                    cancelled = true;
                    self.send(Request { cancel: id.clone(), ..Request::default() })?;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
    }
}

impl Driver for Remote {
    fn execute(&self, command: &Command, context: &Context) -> Result<Outcome> {
        let lost =
            |when| Code::NoDesktop.because(format!("{} ended {when}; refs are lost, so observe again", self.name));
        let id = Value::from(self.calls.fetch_add(1, Ordering::Relaxed));
        let (sender, replies) = mpsc::channel();
        self.waiting.lock().as_mut().ok_or_else(|| lost("before the call"))?.insert(id.clone(), sender);
        let request = Request {
            id: id.clone(),
            tool: Some(command.name().to_owned()),
            args: command.arguments().into(),
            read_only: Some(context.read_only),
            ask: Some(context.ask.is_some()),
            ..Request::default()
        };
        let result = self.send(request).and_then(|()| self.reply(&id, replies, context));
        self.waiting.lock().as_mut().map(|waiting| waiting.remove(&id));
        let sent = if command.acts() { Sent::Maybe } else { Sent::No };
        result.unwrap_or_else(|| Err(lost("during the call").sent(sent)))
    }
}
