//! Chooses a Linux desktop and assembles its backend.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use deskhand_atspi::Atspi;
use deskhand_core::{Backend, Capabilities, Code, Deadline, Desktop, Events, Host, Platform, Result};
use deskhand_desktop::{Environment, Lifetime, Private, Size};
use deskhand_engine::Connect;
use deskhand_freedesktop::Freedesktop;
use deskhand_x11::X11;
use parking_lot::Mutex;

/// The session starts its accessibility bus when first asked for it.
pub(super) const ACCESSIBILITY_START: Duration = Duration::from_secs(3);

pub fn run(main: fn() -> ExitCode) -> ExitCode {
    match std::env::args_os().nth(1).as_ref().and_then(|mode| mode.to_str()) {
        Some(deskhand_desktop::SUPERVISOR_MODE) => deskhand_desktop::supervisor_main(),
        Some(deskhand_x11::GUARDIAN_MODE) => deskhand_x11::guardian_main(),
        Some(deskhand_wayland::CHILD_MODE) => deskhand_wayland::child_main(),
        _ => main(),
    }
}

pub fn connector(desktop: Option<&str>) -> Connect {
    let choice = Mutex::new(Choice::of(desktop));
    Box::new(move |events| assemble(choice.lock().place()?, events))
}

/// The program that shows the self-test's window. If a private desktop is started for it, `desktop` then names that,
/// and it lasts as long as the second result.
pub fn witness(desktop: &mut Option<String>) -> Result<(Command, impl Sized + use<>)> {
    // The system's Python, as only that has the system's GTK bindings.
    let (mut choice, mut python) = (Choice::of(desktop.as_deref()), Command::new("/usr/bin/python3"));
    choice.place()?.environment.apply(python.args(["-I", "-c", include_str!("../self_test/gtk_window.py")]));
    if let Choice::Private(Some(started)) = &choice {
        *desktop = Some(started.desktop.name.clone());
    }
    Ok((python, choice))
}

/// Once made it holds, so that a lost desktop is never replaced by one of another kind.
enum Choice {
    Undecided,
    Own,
    Named(String),
    Private(Option<Private>),
}

pub(super) struct Place {
    pub environment: Environment,
    pub private: bool,
    pub notice: Option<String>,
}

impl Choice {
    fn of(desktop: Option<&str>) -> Self {
        match desktop {
            None => Self::Undecided,
            Some(name) if name.eq_ignore_ascii_case(crate::wsl::WSLG) => Self::Undecided,
            Some(name) if name.eq_ignore_ascii_case("private") => Self::Private(None),
            Some(name) => Self::Named(name.to_owned()),
        }
    }

    fn place(&mut self) -> Result<Place> {
        let private = |environment, notice| Place { environment, private: true, notice };
        match self {
            Self::Named(name) => Ok(private(deskhand_desktop::named(name)?.variables, None)),
            Self::Private(started) => {
                if let Some(running) = started.as_ref().and_then(|old| deskhand_desktop::named(&old.desktop.name).ok())
                {
                    return Ok(private(running.variables, None));
                }
                let lost = started.take().map(|_| "the private desktop ended, so an empty one was started".into());
                let new = started.insert(Private::start(None, Size::default(), Lifetime::Owned)?);
                Ok(private(new.desktop.variables.clone(), lost))
            }
            Self::Own | Self::Undecided => match deskhand_desktop::find() {
                Some(found) => {
                    *self = Self::Own;
                    let private = found.through.is_some() && found.environment.private_folder().is_some();
                    let notice =
                        found.through.map(|program| format!("no DISPLAY was set: this is the desktop of {program}"));
                    Ok(Place { environment: found.environment, private, notice })
                }
                None if matches!(self, Self::Own) => {
                    Err(Code::NoDesktop.because("the user's desktop has ended; try again once they have logged in"))
                }
                None => {
                    let mut fallback = Self::Private(None);
                    let place = fallback.place()?;
                    *self = fallback;
                    let notice = "no desktop of the user's was found, so this is a private one that nobody sees; to \
                        drive another, set DISPLAY, XAUTHORITY and DBUS_SESSION_BUS_ADDRESS";
                    Ok(Place { notice: Some(notice.into()), ..place })
                }
            },
        }
    }
}

fn assemble(place: Place, events: &Arc<Events>) -> Result<Backend> {
    if let Some(address) = super::wayland::address(&place.environment) {
        return super::wayland::assemble(&address, place, events);
    }
    let Place { environment, private, notice } = place;
    let display = environment.get("DISPLAY");
    let display = display.ok_or_else(|| Code::NoDesktop.because("this desktop has no X display; set DISPLAY"))?;
    let profiles = environment.private_folder().filter(|_| private);
    let host = Arc::new(Freedesktop::new(environment.0.clone(), profiles));
    // The first look at the lock takes as long as all that follows here.
    let early = host.clone();
    std::thread::spawn(move || early.locked());
    let x11 = X11::connect(display, environment.get("XAUTHORITY").map(Path::new), events)?;
    let accessibility_bus = environment.get("AT_SPI_BUS_ADDRESS").or(x11.accessibility_bus.as_deref());
    let tree = Atspi::new(environment.get("DBUS_SESSION_BUS_ADDRESS"), accessibility_bus, events);
    let accessibility = tree.check(Deadline::after(ACCESSIBILITY_START));
    let capabilities = Capabilities { accessibility: accessibility.ok, ..x11.capabilities };
    let fault = Some(accessibility.detail).filter(|_| !accessibility.ok);
    let notice = notice.into_iter().chain(fault).reduce(|first, second| format!("{first}; {second}"));
    Ok(Backend {
        desktop: Desktop { platform: Platform::X11, id: display.to_owned(), private, capabilities, notice },
        windows: x11.windows,
        tree: Arc::new(tree),
        input: x11.input,
        capture: x11.capture,
        clipboard: x11.clipboard,
        host,
    })
}
