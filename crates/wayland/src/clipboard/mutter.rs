//! GNOME's clipboard, through a remote desktop session that is never started, and so can neither see nor type.

use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::sync::mpsc::Sender;
use std::time::Duration;

use deskhand_core::{Deadline, Result};
use futures_util::{FutureExt, StreamExt};
use zbus::{Message, MessageStream, OwnedObjectPath, OwnedVariant, Variant};

use super::Selection;
use super::keeper::News;
use crate::bus::{Bus, Object, Options, follow, is};
use crate::link::late;

pub const SERVICE: &str = "org.gnome.Mutter.RemoteDesktop";

#[derive(Clone)]
struct Session(Bus, OwnedObjectPath);

impl Session {
    fn object(&self) -> Object<'_> {
        Object(SERVICE, self.1.as_str(), "org.gnome.Mutter.RemoteDesktop.Session")
    }

    fn news(&self, signal: &Message) -> Option<News> {
        if !is(signal, "SelectionTransfer") {
            let ours = owner(signal).get("session-is-owner").and_then(|ours| bool::try_from(ours).ok());
            return (ours != Some(true)).then_some(News::Replaced);
        }
        let soon = || Deadline::after(Duration::from_secs(10));
        let (kind, serial): (String, u32) = signal.body().deserialize().ok()?;
        let pipe: zbus::OwnedFd = self.0.call(self.object(), "SelectionWrite", &serial, soon()).ok()?;
        let session = self.clone();
        let done = move || drop(session.0.call::<()>(session.object(), "SelectionWriteDone", &(serial, true), soon()));
        Some(News::Fetch(kind, pipe.into(), Box::new(done)))
    }
}

fn owner(signal: &Message) -> HashMap<String, OwnedVariant> {
    signal.body().deserialize().unwrap_or_default()
}

/// Mutter wraps the list in a tuple.
fn strings(value: &Variant) -> Vec<String> {
    match value {
        Variant::Str(text) => vec![text.to_string()],
        Variant::Array(items) => items.iter().flat_map(strings).collect(),
        Variant::Structure(tuple) => tuple.fields().iter().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

pub struct Mutter {
    session: Session,
    kinds: Vec<String>,
    /// Until the first offer follows them.
    signals: Option<MessageStream>,
}

impl Mutter {
    pub fn open(bus: &Bus, deadline: Deadline) -> Result<Self> {
        let service = Object(SERVICE, "/org/gnome/Mutter/RemoteDesktop", SERVICE);
        let session = Session(bus.clone(), bus.call(service, "CreateSession", &(), deadline)?);
        let mut signals = bus.signals(session.object(), deadline)?;
        bus.call::<()>(session.object(), "EnableClipboard", &(Options::new(),), deadline)?;
        // The present owner, if there is one, is announced before the reply.
        let announced = signals.next().now_or_never().flatten().and_then(|signal| signal.ok());
        let kinds = announced.and_then(|signal| owner(&signal).get("mime-types").map(|kinds| strings(kinds)));
        Ok(Self { session, kinds: kinds.unwrap_or_default(), signals: Some(signals) })
    }
}

impl Selection for Mutter {
    fn kinds(&self) -> Vec<String> {
        self.kinds.clone()
    }

    fn receive(&self, kind: &str, deadline: Deadline) -> Result<OwnedFd> {
        let read = || self.session.0.call::<zbus::OwnedFd>(self.session.object(), "SelectionRead", &kind, deadline);
        // Mutter takes one read at a time, and counts the last one as over a little after its pipe has ended.
        let is_taken = |pipe: &Result<_>| !pipe.as_ref().is_err_and(|error| error.message.contains("LimitsExceeded"));
        deadline.poll(Duration::from_millis(2), || Some(read()).filter(is_taken)).ok_or_else(late)?.map(Into::into)
    }

    fn offer(&mut self, kinds: &[&str], news: &Sender<News>, deadline: Deadline) -> Result<()> {
        if let Some(signals) = self.signals.take() {
            let (session, news) = (self.session.clone(), news.clone());
            follow(signals, move |signal| {
                signal.map_or(Some(News::Replaced), |signal| session.news(&signal)).map(|heard| news.send(heard));
            });
        }
        let options = Options::from([("mime-types", kinds.iter().map(ToString::to_string).collect::<Vec<_>>().into())]);
        self.session.0.call(self.session.object(), "SetSelection", &(options,), deadline)
    }
}
