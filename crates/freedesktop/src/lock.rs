//! Whether the screen is locked. Desktops tell it in one of three ways: a screen saver service, logind, or not at all.

use std::fs::{DirEntry, File};
use std::io::{ErrorKind, Read};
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
/// How long a look through all processes and services holds.
const SCAN_AGE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Lock {
    session: Mutex<Option<Connection>>,
    system: Mutex<Option<Connection>>,
    scan: Mutex<Option<(Deadline, Scan)>>,
}

#[derive(Clone)]
struct Scan {
    /// Only those that run are asked: a call would start the others.
    savers: Vec<&'static str>,
    locker_runs: bool,
}

fn ask<T: Default>(
    kept: &Mutex<Option<Connection>>,
    address: Option<String>,
    question: impl AsyncFn(&Connection) -> zbus::Result<T>,
) -> T {
    let open = kept.lock().clone().filter(|bus| !bus.is_closed());
    let answer = within(Deadline::after(PATIENCE), async {
        let bus = match open {
            Some(bus) => bus,
            None => connect(address).await?,
        };
        *kept.lock() = Some(bus.clone());
        question(&bus).await
    });
    answer.unwrap_or_default()
}

async fn running_savers(bus: &Connection) -> zbus::Result<Vec<&'static str>> {
    let daemon = Some("org.freedesktop.DBus");
    let names: Vec<String> =
        bus.call_method(daemon, "/org/freedesktop/DBus", daemon, "ListNames", &()).await?.body().deserialize()?;
    Ok(SAVERS.into_iter().filter(|saver| names.iter().any(|name| name == saver)).collect())
}

async fn saver_is_active(bus: &Connection, savers: &[&str]) -> zbus::Result<bool> {
    for &saver in savers {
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
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let processes = entries.filter(|entry| entry.file_name().as_encoded_bytes()[0].is_ascii_digit());
    let is_own = |process: &DirEntry| process.metadata().is_ok_and(|folder| folder.uid() == user);
    // This costs under half as much as a look at the name. The kernel's threads are root's too, but have no program.
    let may_be_one = |process: &DirEntry| match user {
        0 => !process.path().join("exe").read_link().is_err_and(|error| error.kind() == ErrorKind::NotFound),
        _ => is_own(process),
    };
    processes.filter(may_be_one).any(|process| {
        let mut name = [0; 16];
        // Not `fs::read`, which takes twice the system calls.
        let named = File::open(process.path().join("comm")).and_then(|mut file| file.read(&mut name));
        let here = |variables: Vec<u8>| variables.split(|byte| *byte == 0).any(|entry| entry == display.as_bytes());
        let is_private = |error: std::io::Error| error.kind() == ErrorKind::PermissionDenied;
        named.is_ok_and(|length| LOCKERS.iter().any(|locker| locker.as_bytes() == name[..length].trim_ascii()))
            && is_own(&process)
            && std::fs::read(process.path().join("environ")).map_or_else(is_private, here)
    })
}

impl Lock {
    pub fn is_locked(&self, host: &Freedesktop) -> bool {
        let by_logind = |session: String| {
            let address =
                host.variable("DBUS_SYSTEM_BUS_ADDRESS").or(Some("unix:path=/run/dbus/system_bus_socket".into()));
            ask(&self.system, address, async |bus| session_is_locked(bus, &session).await)
        };
        let (Scan { savers, locker_runs }, session) = (self.scan(host), host.variable("DBUS_SESSION_BUS_ADDRESS"));
        locker_runs
            || !savers.is_empty() && ask(&self.session, session, async |bus| saver_is_active(bus, &savers).await)
            || host.variable("XDG_SESSION_ID").is_some_and(by_logind)
    }

    fn scan(&self, host: &Freedesktop) -> Scan {
        let mut scan = self.scan.lock();
        scan.take_if(|(until, _)| until.passed());
        let display =
            || ["WAYLAND_DISPLAY", "DISPLAY"].iter().find_map(|name| Some(format!("{name}={}", host.variable(name)?)));
        let look = || Scan {
            savers: ask(&self.session, host.variable("DBUS_SESSION_BUS_ADDRESS"), running_savers),
            locker_runs: display().is_some_and(|display| locker_runs(&display)),
        };
        scan.get_or_insert_with(|| (Deadline::after(SCAN_AGE), look())).1.clone()
    }
}
