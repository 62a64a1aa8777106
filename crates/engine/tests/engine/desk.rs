//! A desktop with an editor behind the person's mail, and clients of it.

use std::sync::Arc;

use deskhand_core::command::Command;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Context, Driver, Error, Node, NodeId, Rect, Role, Sent, States, Toolkit, Window, WindowId};
use deskhand_engine::{Engine, Policy, Session};
use parking_lot::MutexGuard;
use serde_json::Value;

use crate::fake::{Fake, World};

/// An element whose key is its first name.
pub fn node(role: Role, name: &str) -> Node {
    Node {
        name: name.into(),
        bounds: Some(Rect::new(10, 20, 100, 30)),
        ..Node::new(NodeId::new(name.to_owned()), role)
    }
}

pub fn with(role: Role, name: &str, states: States, value: Option<&str>) -> Node {
    Node { states, value: value.map(Into::into), ..node(role, name) }
}

pub fn holding(parent: Node, children: Vec<Node>) -> Node {
    Node { children, ..parent }
}

pub fn unnamed(role: Role, key: &str) -> Node {
    Node { name: String::new(), ..node(role, key) }
}

pub fn window(id: u64, app: &str, title: &str, children: Vec<Node>) -> (Window, Node) {
    let pid = app.bytes().map(u32::from).sum();
    let window = Window {
        id: WindowId(id),
        pid,
        app: app.into(),
        title: title.into(),
        bounds: Rect::new(100, 100, 400, 300),
        ..Window::default()
    };
    (window, holding(node(Role::Window, title), children))
}

pub fn dialog() -> (Window, Node) {
    let (window, tree) = window(9, "editor", "Question", vec![node(Role::Button, "OK")]);
    (Window { owner: Some(WindowId(1)), modal: true, ..window }, tree)
}

fn editor() -> Vec<Node> {
    let closed = |role, name| with(role, name, States::OFFSCREEN, None);
    let row = |name: &str| {
        holding(
            unnamed(Role::Row, &format!("row {name}")),
            vec![
                node(Role::Cell, name),
                Node { name: "Remove".into(), ..node(Role::Button, &format!("remove {name}")) },
            ],
        )
    };
    let file = vec![
        closed(Role::MenuItem, "Save As…"),
        with(Role::MenuItem, "Print", States::OFFSCREEN | States::DISABLED, None),
    ];
    vec![
        holding(unnamed(Role::MenuBar, "bar"), vec![holding(node(Role::Menu, "File"), file)]),
        holding(
            unnamed(Role::Group, "wrapper"),
            vec![
                Node { name: "Name:".into(), ..node(Role::Text, "label") },
                with(Role::Textfield, "Name", States::EDITABLE, Some("")),
            ],
        ),
        with(Role::Textfield, "Password", States::EDITABLE | States::SECRET, Some("hunter2")),
        with(Role::Textarea, "Notes", States::EDITABLE, Some("one two one")),
        with(Role::Slider, "Volume", States::NUMERIC, Some("20")),
        node(Role::Checkbox, "Wrap"),
        holding(node(Role::Button, "Save"), vec![Node { name: "Save".into(), ..node(Role::Text, "caption") }]),
        with(Role::Button, "Undo", States::DISABLED, None),
        holding(node(Role::Table, "Files"), vec![row("a.txt"), row("b.txt")]),
        node(Role::Text, "Ready"),
    ]
}

pub struct Desk {
    fake: Fake,
    pub home: tempfile::TempDir,
    engine: Arc<Engine>,
}

impl Desk {
    pub fn new() -> Self {
        let (mail, inbox) = window(2, "mail", "Inbox", vec![node(Role::Button, "Send")]);
        let mail = (Window { focused: true, bounds: Rect::new(600, 100, 300, 300), ..mail }, inbox);
        let (fake, home) = (Fake::default(), tempfile::tempdir().unwrap());
        *fake.0.lock() = World {
            windows: vec![mail, window(1, "editor", "notes.txt", editor())],
            toolkit: Toolkit::Gtk3,
            ..World::default()
        };
        let backend = fake.clone();
        Self { engine: Engine::new(home.path().into(), Box::new(move |_| Ok(backend.backend()))), fake, home }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.fake.0.lock()
    }

    pub fn on(&self, start: &str, reaction: impl FnMut(&mut World) + Send + 'static) {
        self.world().reactions.push((start.into(), Box::new(reaction)));
    }

    /// What has reached the apps since the last look.
    pub fn log(&self) -> Vec<String> {
        std::mem::take(&mut self.world().log)
    }

    pub fn client(&self, policy: Policy) -> Client {
        Client { session: self.engine.session("tester", policy), context: Context::default() }
    }

    /// A client that has observed the editor.
    pub fn agent(&self) -> Client {
        let client = self.client(Policy::default());
        client.text("observe", serde_json::json!({"window": "editor"}));
        client
    }
}

pub struct Client {
    session: Session,
    pub context: Context,
}

impl Client {
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Outcome, Error> {
        self.session.execute(&Command::parse(tool, arguments)?, &self.context)
    }

    #[track_caller]
    pub fn text(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).unwrap().text
    }

    /// The message of a call that is refused with nothing sent.
    #[track_caller]
    pub fn refused(&self, tool: &str, arguments: Value, code: Code) -> String {
        let error = self.call(tool, arguments.clone()).expect_err(&format!("{tool} {arguments}"));
        assert_eq!((error.code, error.sent), (code, Sent::No), "{tool} {arguments}: {error}");
        error.message
    }
}
