//! Chooses a Linux desktop and assembles its backend.

use std::process::ExitCode;
use std::sync::Arc;

use deskhand_core::{Backend, Code, Events, Result};
use deskhand_desktop::{Environment, Lifetime, Private, Size};
use deskhand_engine::Connect;
use parking_lot::Mutex;

pub fn run(main: fn() -> ExitCode) -> ExitCode {
    match std::env::args_os().nth(1).as_ref().and_then(|mode| mode.to_str()) {
        Some(deskhand_desktop::SUPERVISOR_MODE) => deskhand_desktop::supervisor_main(),
        Some(deskhand_x11::GUARDIAN_MODE) => deskhand_x11::guardian_main(),
        _ => main(),
    }
}

pub fn connector(desktop: Option<&str>) -> Connect {
    let choice = Mutex::new(match desktop {
        None => Choice::Undecided,
        Some(name) if name.eq_ignore_ascii_case("private") => Choice::Private(None),
        Some(name) => Choice::Named(name.to_owned()),
    });
    Box::new(move |events| assemble(choice.lock().place()?, events))
}

/// Once made it holds, so that a lost desktop is never replaced by one of another kind.
enum Choice {
    Undecided,
    Own,
    Named(String),
    Private(Option<Private>),
}

struct Place {
    environment: Environment,
    private: bool,
    notice: Option<String>,
}

impl Choice {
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

fn assemble(place: Place, _events: &Arc<Events>) -> Result<Backend> {
    let Place { environment, private, notice } = place;
    Err(Code::Unsupported.because(format!("no backend for {:?} {private} {notice:?}", environment.get("DISPLAY"))))
}
