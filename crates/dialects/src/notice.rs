//! The engine says some things once, such as that the desktop is a private one, in words that a dialect drops.

use deskhand_core::command::Command;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Context, Driver, Result};
use parking_lot::Mutex;
use serde_json::Value;

use crate::{Desk, Dialect, Reply, Tool};

/// A dialect whose next reply carries any notice that its commands met.
#[derive(Default)]
pub(crate) struct Noticing<D> {
    dialect: D,
    notice: Mutex<Option<String>>,
}

struct Listener<'a>(&'a dyn Driver, &'a Mutex<Option<String>>);

impl Driver for Listener<'_> {
    fn execute(&self, command: &Command, context: &Context) -> Result<Outcome> {
        let mut outcome = self.0.execute(command, context)?;
        if let Some(notice) = outcome.notice.take() {
            *self.1.lock() = Some(notice);
        }
        Ok(outcome)
    }
}

impl<D> Noticing<D> {
    fn listening<T>(&self, desk: Desk, work: impl FnOnce(Desk) -> T) -> T {
        work(Desk { driver: &Listener(desk.driver, &self.notice), ..desk })
    }
}

impl<D: Dialect> Dialect for Noticing<D> {
    fn instructions(&self) -> &'static str {
        self.dialect.instructions()
    }

    fn tools(&self, desk: Option<Desk>) -> Vec<Tool> {
        match desk {
            Some(desk) => self.listening(desk, |desk| self.dialect.tools(Some(desk))),
            None => self.dialect.tools(None),
        }
    }

    fn call(&self, desk: Desk, tool: &str, arguments: Value) -> Reply {
        let reply = self.listening(desk, |desk| self.dialect.call(desk, tool, arguments));
        Reply { notice: self.notice.lock().take(), ..reply }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Name;

    struct Greeter(Mutex<Option<String>>);

    impl Driver for Greeter {
        fn execute(&self, _: &Command, _: &Context) -> Result<Outcome> {
            Ok(Outcome { notice: self.0.lock().take(), ..Outcome::default() })
        }
    }

    #[test]
    fn a_notice_is_passed_on_once_and_leaves_the_payload_alone() {
        let (dialect, greeter) = (Name::AppApi.dialect(), Greeter(Mutex::new(Some("private".into()))));
        let call = || dialect.call(Desk { driver: &greeter, context: &Context::default() }, "list_apps", Value::Null);
        let (first, second) = (call(), call());
        assert_eq!((first.notice.as_deref(), second.notice), (Some("private"), None));
        assert_eq!(first.content, Reply::text("[]").content);
    }
}
