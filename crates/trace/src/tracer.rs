//! The driver that records each step: for `--trace`, and for whoever watches with `deskhand view`.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use deskhand_core::command::{Command, Screenshot};
use deskhand_core::outcome::Outcome;
use deskhand_core::text::quote;
use deskhand_core::{Context, Desktop, Driver, Result};
use deskhand_engine::{Aimed, Session};
use parking_lot::Mutex;

use crate::camera::{Camera, Subject};
use crate::feed;
use crate::format::{Failure, Line, Picture, Step, Target, Window, area};
use crate::secrets::Secrets;
use crate::write::{self, Log};

/// A driver that may tell more of a step than its outcome does.
pub trait Traced: Driver {
    fn execute_aimed(&self, command: &Command, context: &Context) -> (Result<Outcome>, Aimed) {
        (self.execute(command, context), Aimed::default())
    }

    fn desktop(&self) -> Option<Desktop> {
        None
    }
}

impl Traced for Session {
    fn execute_aimed(&self, command: &Command, context: &Context) -> (Result<Outcome>, Aimed) {
        Session::execute_aimed(self, command, context)
    }

    fn desktop(&self) -> Option<Desktop> {
        Session::desktop(self)
    }
}

pub struct Tracer {
    camera: Option<Camera>,
    shared: Arc<Shared>,
}

struct Shared {
    session: Box<dyn Traced>,
    state: Mutex<State>,
    /// Has one more owner for each step in progress.
    running: Arc<()>,
}

#[derive(Default)]
struct State {
    count: u64,
    secrets: Secrets,
    trace: Option<Log>,
    feed: Option<Log>,
    /// The windows of the steps so far, the latest last.
    windows: Vec<String>,
}

impl Tracer {
    /// Without a folder it only tells viewers.
    pub fn new(session: Box<dyn Traced>, folder: Option<&Path>) -> Result<Self> {
        folder.map(write::check).transpose()?;
        let state = Mutex::new(State { trace: folder.map(Log::new), ..State::default() });
        let shared = Arc::new(Shared { session, state, running: Arc::default() });
        let camera = folder.map(|folder| {
            let (shared, folder) = (shared.clone(), folder.to_owned());
            let running = Arc::downgrade(&shared.running);
            Camera::new(move |subject| _ = shared.take_picture(&folder, subject), move || running.strong_count() == 1)
        });
        Ok(Self { camera, shared })
    }

    /// Records how each `run` of `scripts` ended. The steps inside it come through this tracer by themselves.
    pub fn around<D: Driver>(self: &Arc<Self>, scripts: D) -> impl Driver + use<D> {
        Runs(scripts, self.clone())
    }

    fn record(&self, command: &Command, execute: impl FnOnce() -> (Result<Outcome>, Aimed)) -> Result<Outcome> {
        let (began, clock) = (write::now(), Instant::now());
        let (result, aimed) = execute();
        let ms = clock.elapsed().as_micros() as f64 / 1000.0;
        let watched = self.shared.session.desktop().and_then(|desktop| feed::watched(&desktop));
        let state = &mut *self.shared.state.lock();
        state.secrets.learn(command, &result);
        if state.feed.as_ref().map(|log| &log.folder) != watched.as_ref() {
            state.feed = watched.as_deref().map(Log::new);
        }
        if state.trace.is_none() && state.feed.is_none() {
            return result;
        }
        state.count += 1;
        let mut step = Step { number: state.count, began, ms, ..describe(command, &result, &aimed) };
        state.secrets.remove_from(&mut step, command, &result);
        if let Some(camera) = &self.camera {
            subjects(command, &step, &mut state.windows).into_iter().for_each(|subject| camera.ask(subject));
        }
        let line = Line::Step(step.into());
        state.trace.iter_mut().chain(&mut state.feed).for_each(|log| log.append(&line));
        result
    }
}

impl Driver for Tracer {
    fn execute(&self, command: &Command, context: &Context) -> Result<Outcome> {
        let (session, _running) = (&self.shared.session, self.shared.running.clone());
        self.record(command, || match self.camera {
            Some(_) => session.execute_aimed(command, context),
            None => (session.execute(command, context), Aimed::default()),
        })
    }
}

struct Runs<D>(D, Arc<Tracer>);

impl<D: Driver> Driver for Runs<D> {
    fn execute(&self, command: &Command, context: &Context) -> Result<Outcome> {
        match command {
            Command::Run(_) => self.1.record(command, || (self.0.execute(command, context), Aimed::default())),
            _ => self.0.execute(command, context),
        }
    }
}

fn describe(command: &Command, result: &Result<Outcome>, aimed: &Aimed) -> Step {
    let outcome = result.as_ref().ok();
    let window = aimed.window.as_ref().or(outcome.and_then(|outcome| outcome.window.as_ref()));
    let target =
        |(selector, bounds): &(String, Option<_>)| Target { selector: selector.clone(), bounds: bounds.map(area) };
    let mut targets: Vec<_> = aimed.targets.iter().map(target).collect();
    if let Some(found) = outcome.and_then(|outcome| outcome.target.as_ref()).filter(|_| targets.is_empty()) {
        let name = if found.name.is_empty() { String::new() } else { format!(" {}", quote(&found.name)) };
        targets.push(Target { selector: format!("{}{name}", found.role), bounds: None });
    }
    Step {
        tool: command.name().into(),
        args: command.arguments(),
        window: window.map(Window::from),
        on_display: aimed.on_display,
        targets,
        points: aimed.points.iter().map(|point| [point.x, point.y]).collect(),
        route: outcome.and_then(|outcome| Some(outcome.route?.to_string())),
        changed: outcome.and_then(|outcome| outcome.changed),
        text: result.as_ref().map_or_else(|error| error.message.clone(), |outcome| outcome.text.clone()),
        error: result.as_ref().err().map(|error| Failure {
            code: error.code.to_string(),
            sent: error.sent.to_string(),
            retry: error.retry.to_string(),
        }),
        ..Step::default()
    }
}

/// What shows a step's effect. The display is taken only for a client that works on it, as it shows the person's apps.
fn subjects(command: &Command, step: &Step, windows: &mut Vec<String>) -> Vec<Subject> {
    let named = |start: &'static str| {
        let ids = step.text.lines().filter_map(move |line| line.strip_prefix(start)?.split(' ').next());
        ids.map(str::to_owned)
    };
    let own = step.window.iter().map(|window| window.id.clone());
    let mut shown: Vec<_> = own.chain(named("opened window ")).collect();
    windows.retain(|id| !shown.contains(id));
    windows.extend(shown.clone());
    for closed in named("closed window ") {
        windows.retain(|id| *id != closed);
        shown.retain(|id| *id != closed);
    }
    let display = step.args.get("display").and_then(|name| name.as_str()).unwrap_or("active");
    match command {
        Command::Control(_) | Command::Clipboard(_) | Command::Pointer(_) => Vec::new(),
        Command::List(_) if step.window.is_none() => Vec::new(),
        Command::Screenshot(_) if step.window.is_none() && step.error.is_none() => {
            vec![Subject::Display(display.into())]
        }
        _ if step.on_display => vec![Subject::Display(display.into())],
        _ if shown.is_empty() => match step.args.get("window").and_then(|name| name.as_str()) {
            Some(name) if step.error.is_some() => vec![Subject::Window(name.into())],
            _ => windows.last().cloned().map(Subject::Window).into_iter().collect(),
        },
        _ => shown.into_iter().map(Subject::Window).collect(),
    }
}

impl Shared {
    /// A window that has closed, or that the policy denies, gives none.
    fn take_picture(&self, folder: &Path, subject: &Subject) -> Option<()> {
        let peek = Screenshot { peek: Some(true), ..Screenshot::default() };
        let shot = match subject.clone() {
            Subject::Window(id) => Screenshot { window: Some(id), ..peek },
            Subject::Display(id) => Screenshot { display: Some(id), ..peek },
        };
        let after = self.state.lock().count;
        let outcome = self.session.execute(&shot.into(), &Context::default()).ok()?;
        let image = outcome.image?;
        let bytes = BASE64_STANDARD.decode(image.data).ok()?;
        let file = write::keep_picture(folder, &bytes, &image.format.to_string()).ok()?;
        let state = &mut *self.state.lock();
        let window = outcome.window.as_ref().map(Window::from);
        let window = window.map(|window| Window { title: state.secrets.masked(window.title), ..window });
        let line = Line::Picture(Picture { after, file, window, area: area(image.area) });
        state.trace.iter_mut().for_each(|log| log.append(&line));
        Some(())
    }
}
