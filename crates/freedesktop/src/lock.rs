//! Whether the screen is locked. Desktops tell it in one of three ways: a screen saver service, logind, or not at all.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use deskhand_core::Deadline;
use parking_lot::Mutex;
use zbus::{Connection, OwnedVariant};

use crate::Freedesktop;
use crate::services::{connect, within};

const SAVERS: [&str; 5] = [
    "org.gnome.ScreenSaver",
    "org.freedesktop.ScreenSaver",
    "org.xfce.ScreenSaver",
    "org.mate.ScreenSaver",
    "org.cinnamon.ScreenSaver",
];
/// Programs that run only while the screen is locked, and tell nobody.
const LOCKERS: [&str; 8] = ["swaylock", "hyprlock", "waylock", "gtklock", "i3lock", "slock", "xsecurelock", "xtrlock"];
const PATIENCE: Duration = Duration::from_millis(500);
/// How long a look through all processes holds.
const SCAN_AGE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Lock {
    session: Mutex<Option<Connection>>,
    system: Mutex<Option<Connection>>,
    scan: Mutex<Option<(Deadline, bool)>>,
}

fn ask(
    kept: &Mutex<Option<Connection>>,
    address: Option<String>,
    question: impl AsyncFn(&Connection) -> zbus::Result<bool>,
) -> bool {
    let open = kept.lock().clone().filter(|bus| !bus.is_closed());
    let answer = within(Deadline::after(PATIENCE), async {
        let bus = match open {
            Some(bus) => bus,
            None => connect(address).await?,
        };
        *kept.lock() = Some(bus.clone());
        question(&bus).await
    });
    answer.unwrap_or(false)
}

/// Only those that run are asked: a call would start the others.
async fn saver_is_active(bus: &Connection) -> zbus::Result<bool> {
    let daemon = Some("org.freedesktop.DBus");
    let names: Vec<String> =
        bus.call_method(daemon, "/org/freedesktop/DBus", daemon, "ListNames", &()).await?.body().deserialize()?;
    for saver in SAVERS.into_iter().filter(|saver| names.iter().any(|name| name == saver)) {
        let path = format!("/{}", saver.replace('.', "/"));
        let reply = bus.call_method(Some(saver), path.as_str(), Some(saver), "GetActive", &()).await;
        if reply.and_then(|reply| reply.body().deserialize()).unwrap_or(false) {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn session_is_locked(bus: &Connection, session: &str) -> zbus::Result<bool> {
    // systemd escapes a leading digit in an object's path.
    let escape = if session.starts_with(|first: char| first.is_ascii_digit()) { "_3" } else { "" };
    let path = format!("/org/freedesktop/login1/session/{escape}{session}");
    let (logind, properties) = (Some("org.freedesktop.login1"), Some("org.freedesktop.DBus.Properties"));
    let hint = ("org.freedesktop.login1.Session", "LockedHint");
    let hint: OwnedVariant =
        bus.call_method(logind, path.as_str(), properties, "Get", &hint).await?.body().deserialize()?;
    Ok(bool::try_from(hint).unwrap_or(false))
}

/// Whether one of this user's lockers covers the desktop that has this variable.
fn locker_runs(display: &str) -> bool {
    let user = rustix::process::getuid().as_raw();
    std::fs::read_dir("/proc").into_iter().flatten().flatten().any(|process| {
        let read = |file| std::fs::read(process.path().join(file));
        let here = |variables: Vec<u8>| variables.split(|byte| *byte == 0).any(|entry| entry == display.as_bytes());
        read("comm").is_ok_and(|name| LOCKERS.iter().any(|locker| locker.as_bytes() == name.trim_ascii()))
            && process.metadata().is_ok_and(|folder| folder.uid() == user)
            && read("environ").map_or(true, here)
    })
}

impl Lock {
    pub fn is_locked(&self, host: &Freedesktop) -> bool {
        let by_logind = |session: String| {
            let address =
                host.variable("DBUS_SYSTEM_BUS_ADDRESS").or(Some("unix:path=/run/dbus/system_bus_socket".into()));
            ask(&self.system, address, async |bus| session_is_locked(bus, &session).await)
        };
        ask(&self.session, host.variable("DBUS_SESSION_BUS_ADDRESS"), saver_is_active)
            || host.variable("XDG_SESSION_ID").is_some_and(by_logind)
            || self.by_locker(host)
    }

    fn by_locker(&self, host: &Freedesktop) -> bool {
        let mut scan = self.scan.lock();
        scan.take_if(|(until, _)| until.passed());
        let display =
            || ["WAYLAND_DISPLAY", "DISPLAY"].iter().find_map(|name| Some(format!("{name}={}", host.variable(name)?)));
        scan.get_or_insert_with(|| (Deadline::after(SCAN_AGE), display().is_some_and(|display| locker_runs(&display))))
            .1
    }
}
