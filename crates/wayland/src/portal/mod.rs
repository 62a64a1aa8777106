//! The XDG desktop portal, for compositors that offer nothing more direct. Its dialogs are the person's to answer.

mod ei;
mod remote;
mod screenshots;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use deskhand_core::{Code, Deadline, Error, Result, Retry};
use futures_util::StreamExt;
pub use remote::RemoteDesktop;
pub use screenshots::Screenshots;
use zbus::{OwnedObjectPath, OwnedVariant};

use crate::bus::{Bus, Object, Options, wait};
use crate::link::lost;

pub const NAME: &str = "the desktop portal";

const fn portal(interface: &str) -> Object<'_> {
    Object("org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop", interface)
}

type Results = HashMap<String, OwnedVariant>;

fn text(results: &Results, name: &str) -> Option<String> {
    <&str>::try_from(results.get(name)?).ok().map(str::to_owned)
}

fn token() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    format!("deskhand{}", COUNT.fetch_add(1, Ordering::Relaxed))
}

/// Makes a request, and waits for as long as the person takes.
fn request(bus: &Bus, call: impl FnOnce(Options, Deadline) -> Result<OwnedObjectPath>) -> Result<Results> {
    let (token, deadline) = (token(), Deadline::after(Duration::from_secs(24 * 3600)));
    let path = format!("{}/request/{}/{token}", portal("").1, bus.name().replace(':', "").replace('.', "_"));
    let mut responses = bus.signals(Object(portal("").0, &path, "org.freedesktop.portal.Request"), deadline)?;
    call(Options::from([("handle_token", token.into())]), deadline)?;
    let response =
        wait(deadline, async { responses.next().await.transpose() })?.ok_or_else(|| lost("its bus ended"))?;
    match response.body().deserialize::<(u32, Results)>().map_err(lost)? {
        (0, results) => Ok(results),
        _ => Err(Code::PermissionDenied.because(
            "the person or their desktop declined deskhand's request; act on elements, or ask them to run `deskhand \
             doctor`",
        )),
    }
}

/// Work that may wait for a dialog, and so goes on past the deadline of the call that began it.
struct Asking<T>(Receiver<Result<T>>);

impl<T: Send + 'static> Asking<T> {
    fn begin(work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        std::thread::spawn(move || drop(sender.send(work())));
        Self(receiver)
    }

    /// The outer error means that it is not over yet.
    fn outcome(&self, deadline: Deadline) -> Result<Result<T>> {
        match self.0.recv_timeout(deadline.left()) {
            Ok(outcome) => Ok(outcome),
            Err(RecvTimeoutError::Disconnected) => Ok(Err(lost("the portal did not answer"))),
            Err(RecvTimeoutError::Timeout) => Err(Error {
                retry: Retry::Retry,
                ..Code::PermissionDenied
                    .because("the desktop is asking the person to allow this; try again once they have answered")
            }),
        }
    }
}
