//! An in-memory element that logs what it is asked.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use deskhand_core::{Deadline, Point};
use parking_lot::Mutex;

use crate::ax::{Element, Fault, Name, Reply, Value};

#[derive(Clone, Debug, Default)]
pub struct Fake(pub Arc<Mutex<State>>);

#[derive(Debug, Default)]
pub struct State {
    pub attributes: HashMap<Name, Value<Fake>>,
    pub settable: Vec<Name>,
    pub actions: Vec<String>,
    pub fault: Option<Fault>,
    /// What performing an action answers, and the fault that the element has from then on.
    pub after_action: (Option<Fault>, Option<Fault>),
    /// One entry a round trip.
    pub log: Vec<String>,
}

pub fn soon() -> Deadline {
    Deadline::after(Duration::from_secs(60))
}

pub fn fake(role: &str, title: &str) -> Fake {
    Fake::default().text("AXRole", role).text("AXTitle", title).at(110, 110, 50, 20)
}

impl Fake {
    pub fn with(self, name: Name, value: Value<Fake>) -> Self {
        self.0.lock().attributes.insert(name, value);
        self
    }

    pub fn text(self, name: Name, text: &str) -> Self {
        self.with(name, Value::Text(text.into()))
    }

    pub fn at(self, x: i32, y: i32, width: i32, height: i32) -> Self {
        self.with("AXPosition", Value::Point(Point::new(x, y))).with("AXSize", Value::Size(width, height))
    }

    pub fn holding(self, children: &[Fake]) -> Self {
        self.with("AXChildren", Value::Elements(children.to_vec()))
    }

    pub fn tweak(self, change: impl FnOnce(&mut State)) -> Self {
        change(&mut self.0.lock());
        self
    }

    pub fn get(&self, name: Name) -> Value<Fake> {
        self.0.lock().attributes.get(name).cloned().unwrap_or_default()
    }

    pub fn log(&self) -> Vec<String> {
        self.0.lock().log.clone()
    }

    fn ask(&self, request: String) -> Reply<()> {
        let mut state = self.0.lock();
        state.log.push(request);
        state.fault.map_or(Ok(()), Err)
    }

    fn list(&self, name: Name) -> Reply<Vec<Fake>> {
        self.ask(format!("list {name}"))?;
        if let Value::Elements(elements) = self.get(name) { Ok(elements) } else { Err(Fault::Refused(-25205)) }
    }
}

impl PartialEq for Fake {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Fake {}

impl Hash for Fake {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl Element for Fake {
    fn values(&self, names: &[Name], _: Deadline) -> Reply<Vec<Value<Self>>> {
        self.ask(names.join(" ")).map(|()| names.iter().map(|name| self.get(name)).collect())
    }

    fn count(&self, name: Name, _: Deadline) -> Reply<usize> {
        Ok(self.list(name)?.len())
    }

    fn slice(&self, name: Name, range: Range<usize>, _: Deadline) -> Reply<Vec<Self>> {
        Ok(self.list(name)?[range].to_vec())
    }

    fn text_start(&self, units: usize, _: Deadline) -> Reply<Value<Self>> {
        self.ask("start".into())?;
        Ok(if let Value::Text(text) = self.get("AXValue") { Value::Text(text[..units].into()) } else { Value::Missing })
    }

    fn actions(&self, _: Deadline) -> Reply<Vec<String>> {
        self.ask("actions".into()).map(|()| self.0.lock().actions.clone())
    }

    fn settable(&self, name: Name, _: Deadline) -> Reply<bool> {
        self.ask("settable".into()).map(|()| self.0.lock().settable.contains(&name))
    }

    fn set(&self, name: Name, value: Value<Self>, _: Deadline) -> Reply<()> {
        self.ask(format!("set {name}")).map(|()| drop(self.clone().with(name, value)))
    }

    fn perform(&self, action: &str, _: Deadline) -> Reply<()> {
        self.ask(format!("perform {action}"))?;
        let mut state = self.0.lock();
        state.fault = state.after_action.1;
        state.after_action.0.map_or(Ok(()), Err)
    }
}
