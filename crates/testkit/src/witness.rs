//! Starts the witness apps, and reads their record of what they received. `fixtures/witness.py` lists their controls.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek};
use std::process::Command;
use std::sync::Mutex;

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::{Desktop, Process, XWindow, poll};

/// The canvas is one flat colour that nothing else has, so [`crate::Image::find`] finds it.
pub const CANVAS_COLOUR: [u8; 3] = [0x01, 0xc8, 0x7b];
pub const CANVAS_SIZE: [u32; 2] = [300, 160];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Toolkit {
    Gtk3,
    Gtk4,
    Qt5,
    Qt6,
    Chromium,
    Firefox,
    Tk,
    Xterm,
}

impl Toolkit {
    pub const ALL: [Self; 8] =
        [Self::Gtk3, Self::Gtk4, Self::Qt5, Self::Qt6, Self::Chromium, Self::Firefox, Self::Tk, Self::Xterm];

    /// `gtk3`.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The command that runs its witness, which writes its record to standard output.
    pub fn command_line(self) -> [String; 4] {
        let script = match self {
            Self::Qt5 | Self::Qt6 => "qt".into(),
            Self::Chromium | Self::Firefox => "web".into(),
            _ => self.name(),
        };
        // The distribution's Python is the one with the toolkits.
        let script = format!("{}/fixtures/{script}_app.py", env!("CARGO_MANIFEST_DIR"));
        ["/usr/bin/python3".into(), "-B".into(), script, self.name()]
    }
}

pub struct Fixture<'a> {
    desktop: &'a Desktop,
    command: Command,
    title: String,
}

impl<'a> Fixture<'a> {
    pub(crate) fn new(desktop: &'a Desktop, toolkit: Toolkit) -> Self {
        let [python, arguments @ ..] = toolkit.command_line();
        let mut command = desktop.command(python);
        command.args(arguments);
        Self { desktop, command, title: format!("Witness {}", toolkit.name()) }
    }

    /// Another script in `fixtures`. What it shares with the witnesses takes it for GTK 3.
    pub fn script(desktop: &'a Desktop, script: &str) -> Self {
        let mut command = desktop.command("/usr/bin/python3");
        command.args(["-B", &format!("{}/fixtures/{script}", env!("CARGO_MANIFEST_DIR")), "gtk3"]);
        Self { desktop, command, title: script.into() }
    }

    pub fn title(self, title: &str) -> Self {
        Self { title: title.to_owned(), ..self }
    }

    /// Of the table. Default: 100.
    pub fn rows(self, rows: usize) -> Self {
        self.arg(&format!("--rows={rows}"))
    }

    /// `--animate`, `--echo`, `--app=NAME`, `--page=FILE` or a browser's own flag.
    pub fn arg(mut self, argument: &str) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn without(mut self, variable: &str) -> Self {
        self.command.env_remove(variable);
        self
    }

    /// Returns once its window is on the screen and drawn.
    #[track_caller]
    pub fn start(mut self) -> Witness {
        let [record, errors] = [(); 2].map(|()| NamedTempFile::new_in(self.desktop.home.path()).unwrap());
        self.command.args(["--title", &self.title]).stdout(record.reopen().unwrap()).stderr(errors.reopen().unwrap());
        let mut process = Process::spawn(&mut self.command);
        let record = Record(Mutex::new((BufReader::new(record.into_file()), Vec::new())));
        poll(|| {
            let words = format!("{} to start: {}", self.title, fs::read_to_string(&errors).unwrap_or_default());
            assert!(process.0.try_wait().unwrap().is_none(), "could not get {words}\nrun `cargo xtask setup`");
            record.values("Ready").pop().ok_or(words)
        });
        Witness { window: self.desktop.window(&self.title), title: self.title, record, _process: process }
    }
}

struct Record(Mutex<(BufReader<File>, Vec<Value>)>);

impl Record {
    fn read<T>(&self, look: impl FnOnce(&mut Vec<Value>) -> T) -> T {
        let (file, entries) = &mut *self.0.lock().unwrap();
        let mut line = Vec::new();
        while file.read_until(b'\n', &mut line).unwrap() > 0 && line.ends_with(b"\n") {
            entries.push(serde_json::from_slice(&std::mem::take(&mut line)).unwrap());
        }
        // A line that is still being written.
        Seek::seek_relative(file, -(line.len() as i64)).unwrap();
        look(entries)
    }

    fn values(&self, name: &str) -> Vec<Value> {
        self.read(|entries| entries.iter().filter(|entry| entry[0] == name).map(|entry| entry[1].clone()).collect())
    }
}

/// A running witness app. It ends when dropped.
pub struct Witness {
    /// Names it as a tool's `window`.
    pub title: String,
    /// As it was at the start. Its `pid` is the one to freeze or kill.
    pub window: XWindow,
    record: Record,
    _process: Process,
}

impl Witness {
    /// Every `[name, value]` so far.
    pub fn record(&self) -> Vec<Value> {
        self.record.read(|entries| entries.clone())
    }

    /// Forgets the record so far.
    pub fn clear(&self) {
        self.record.read(Vec::clear);
    }

    /// Forgets all but the last value under this name.
    pub(crate) fn keep_last(&self, name: &str) {
        self.record
            .read(|entries| *entries = entries.iter().rfind(|entry| entry[0] == name).into_iter().cloned().collect());
    }

    /// Every value recorded under this name.
    pub fn values(&self, name: &str) -> Vec<Value> {
        self.record.values(name)
    }

    /// The last one, or null.
    pub fn value(&self, name: &str) -> Value {
        let last = |entries: &mut Vec<Value>| Some(entries.iter().rfind(|entry| entry[0] == name)?[1].clone());
        self.record.read(last).unwrap_or_default()
    }

    /// Waits until the last value under this name is `expected`.
    #[track_caller]
    pub fn expect(&self, name: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        poll(|| match self.value(name) {
            seen if seen == expected => Ok(()),
            seen => Err(format!("{name} = {:.900} in {}; it is {seen}", expected.to_string(), self.title)),
        });
    }

    /// Waits for the canvas to get an event of this kind (`press`, `release`, `motion`, `hover`, `wheel`), and gives
    /// all of them.
    #[track_caller]
    pub fn canvas(&self, kind: &str) -> Vec<Value> {
        crate::eventually(&format!("a {kind} on the canvas of {}", self.title), || {
            let events: Vec<_> = self.values("Canvas").into_iter().filter(|event| event["event"] == kind).collect();
            (!events.is_empty()).then_some(events)
        })
    }
}
