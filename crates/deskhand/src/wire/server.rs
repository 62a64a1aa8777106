//! The serving side of one connection. Each call has a thread, so that calls overlap.

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::sync::{Arc, mpsc};

use deskhand_core::{Answer, Ask, Cancel, Code, Context, Deadline, Driver, Result, limits};
use deskhand_dialects::{Desk, Dialect, Name};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use strum::VariantNames;

use super::{Body, Request, Response, read_line, write_line};
use crate::shutdown::Running;

const OVERLAPPING_CALLS: usize = 256;

struct Connection<W> {
    writer: Mutex<W>,
    calls: Mutex<HashMap<Value, Call>>,
}

struct Call {
    cancel: Cancel,
    /// Where the answer to its open question goes.
    answer: Option<mpsc::Sender<Answer>>,
}

/// Answers requests until `reader` ends. Returns what cancels the calls that are still running then.
pub fn serve(
    mut reader: impl BufRead,
    writer: impl Write + Send + 'static,
    driver: Arc<dyn Driver>,
    dialect: Option<Name>,
) -> Vec<Cancel> {
    let connection = Arc::new(Connection { writer: Mutex::new(writer), calls: Mutex::default() });
    let mut dialects = HashMap::<Name, Arc<dyn Dialect>>::new();
    while let Some(line) = read_line(&mut reader, limits::REQUEST) {
        let request = match serde_json::from_slice::<Request>(&line) {
            _ if line.trim_ascii().is_empty() => continue,
            Ok(request) if line.len() <= limits::REQUEST => request,
            _ => {
                let rule = format!("a request is one JSON object on a line of at most {} MiB", limits::REQUEST >> 20);
                connection.refuse(leading_id(&line), &rule);
                continue;
            }
        };
        let Ok(name) = request.dialect.as_deref().map(str::parse).transpose() else {
            connection.refuse(request.id, &format!("`dialect` must be one of {}", Name::VARIANTS.join(", ")));
            continue;
        };
        let Some((tool, context)) = connection.admit(&request) else { continue };
        let dialect =
            name.or(dialect).map(|name| dialects.entry(name).or_insert_with(|| name.dialect().into()).clone());
        let (connection, driver, running) = (connection.clone(), driver.clone(), Running::begin(&context.cancel));
        std::thread::spawn(move || {
            let (desk, Request { id, args, .. }) = (Desk { driver: &*driver, context: &context }, request);
            match dialect {
                None => connection.finish(id, running.run(|| desk.run(&tool, args))),
                Some(dialect) => connection.finish(id, running.run(|| Ok(dialect.call(desk, &tool, args)))),
            }
        });
    }
    std::mem::take(&mut *connection.calls.lock()).into_values().map(|call| call.cancel).collect()
}

/// The id of a request that cannot be read as a whole, if it comes first.
fn leading_id(line: &[u8]) -> Value {
    let head = line.split(|byte| *byte == b',').next().unwrap_or_default();
    serde_json::from_slice::<Request>(&[head, b"}"].concat()).unwrap_or_default().id
}

impl<W: Write + Send + 'static> Connection<W> {
    /// A client that is gone is noticed by the reader.
    fn send<T: Serialize>(&self, id: Value, body: Body<T>) {
        let _ = write_line(&mut *self.writer.lock(), &Response { id, body });
    }

    fn finish<T: Serialize>(&self, id: Value, result: Result<T>) {
        self.calls.lock().remove(&id);
        self.send(id, result.map_or_else(Body::Error, Body::Ok));
    }

    fn refuse(&self, id: Value, why: &str) {
        self.send(id, Body::<()>::Error(Code::InvalidArgument.because(why)));
    }

    /// Deals with anything but a new call, whose tool and context it returns.
    fn admit(self: &Arc<Self>, request: &Request) -> Option<(String, Context)> {
        let mut calls = self.calls.lock();
        if !request.cancel.is_null() {
            let call = calls.get_mut(&request.cancel)?;
            call.cancel.cancel();
            call.answer = None;
            return None;
        }
        if let Some(answer) = request.answer {
            calls.get_mut(&request.id)?.answer.take()?.send(answer).ok()?;
            return None;
        }
        let fault = match &request.tool {
            None => "a request needs `tool`".to_owned(),
            Some(_) if calls.contains_key(&request.id) => "a running call has this `id`; use a new one".to_owned(),
            Some(_) if calls.len() >= OVERLAPPING_CALLS => format!("at most {OVERLAPPING_CALLS} calls may run at once"),
            Some(tool) => {
                let cancel = Cancel::default();
                calls.insert(request.id.clone(), Call { cancel: cancel.clone(), answer: None });
                let ask = (request.ask == Some(true)).then(|| self.clone().asker(request.id.clone()));
                return Some((tool.clone(), Context { cancel, ask, read_only: request.read_only == Some(true) }));
            }
        };
        drop(calls);
        self.refuse(request.id.clone(), &fault);
        None
    }

    fn asker(self: Arc<Self>, id: Value) -> Ask {
        Arc::new(move |question: &str, deadline: Deadline| {
            let (sender, answer) = mpsc::channel();
            let Some(()) = self.calls.lock().get_mut(&id).map(|call| call.answer = Some(sender)) else {
                return Answer::Unanswered;
            };
            let seconds = deadline.left().as_secs_f64();
            self.send(id.clone(), Body::<()>::Ask { question: question.to_owned(), seconds });
            answer.recv_timeout(deadline.left()).unwrap_or(Answer::Unanswered)
        })
    }
}
