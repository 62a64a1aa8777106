//! Turns an app's events into change signals, for as long as somebody keeps asking.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::{Arc, Weak};
use std::time::Duration;

use deskhand_core::{Deadline, Events};
use parking_lot::Mutex;

use crate::bus::{App, Bus};

use crate::protocol::REGISTRY;
use crate::socket::Socket;
use crate::wire::{Arg, Header, Object, Reader};

/// How long a watch outlasts the last request for it. Closing its connection also stops the apps from sending.
const LAPSE: Duration = Duration::from_secs(30);
/// An app that is still sending this long after the last request is not listened to any longer.
const BUSY_LAPSE: Duration = Duration::from_secs(5);
/// The least time between two signals, which bounds what a storm costs.
const PAUSE: Duration = Duration::from_millis(1);

/// When each app's watch lapses. A watch that has ended has dropped its entry's value.
#[derive(Default)]
pub struct Watches(Mutex<HashMap<Object, Weak<Mutex<Deadline>>>>);

impl Watches {
    pub fn extend(&self, app: &Object) -> bool {
        let Some(until) = self.0.lock().get(app).and_then(Weak::upgrade) else { return false };
        let mut until = until.lock();
        let running = !until.passed();
        if running {
            *until = Deadline::after(LAPSE);
        }
        running
    }

    pub fn start(&self, bus: &Bus, app: &Arc<App>, pid: u32, events: &Arc<Events>, deadline: Deadline) {
        let Ok(link) = bus.reopen(deadline) else { return };
        let registry = Object::new(REGISTRY, "/org/a11y/atspi/registry");
        link.run(async {
            link.ask_bus::<()>("AddMatch", &[Arg::Str(&format!("type='signal',sender='{}'", app.root.owner))]);
            // Each kind costs every app a broadcast. What happens to a window or a document shows in this kind too.
            let _ = link.call::<()>(&registry, REGISTRY, "RegisterEvent", &[Arg::Str("object:")]).await;
            // The registry's news reaches the app before this does. Qt then asks the registry for the whole list.
            let _ = link.role(&app.root).await;
        });
        let until = Arc::new(Mutex::new(Deadline::after(LAPSE)));
        let mut watches = self.0.lock();
        watches.retain(|_, until| until.strong_count() > 0);
        watches.insert(app.root.clone(), Arc::downgrade(&until));
        let (socket, app, events) = (link.into_bus(), app.clone(), events.clone());
        std::thread::spawn(move || listen(socket, &app, &until, || events.tree_changed(pid)));
    }
}

/// The bus sends this connection only the app's events, and each of them means a change.
fn listen(mut socket: Socket, app: &App, until: &Mutex<Deadline>, changed: impl Fn()) {
    loop {
        let deadline = *until.lock();
        if deadline.passed() {
            return;
        }
        let note = |header: &Header, body: &[u8]| {
            let mut body = Reader::new(body, header.big_endian);
            if let Some((state, on)) = body.read::<(String, i32)>().filter(|_| header.member == "StateChanged") {
                let object = Object { owner: app.root.owner.clone(), path: header.path.as_str().into() };
                app.menus.hear(object, &state, on == 1);
            }
        };
        match socket.signals(deadline, note) {
            Ok(()) => changed(),
            Err(error) if error.kind() == ErrorKind::TimedOut => continue,
            Err(_) => return changed(),
        }
        {
            let mut until = until.lock();
            if until.left() < LAPSE - BUSY_LAPSE {
                *until = Deadline::after(Duration::ZERO);
            }
        }
        std::thread::sleep(PAUSE);
    }
}
