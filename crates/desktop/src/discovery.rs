//! Finds the user's desktop, also for a process whose parent passed it only `PATH` and `HOME`.

use std::collections::BTreeMap;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use crate::Environment;
use crate::processes::Process;

/// Programs that make an X server a desktop, for sessions that no login manager started. Names are cut at 15 bytes.
const WINDOW_MANAGERS: &str = "awesome bspwm cinnamon compiz dwm enlightenment fluxbox fvwm gnome-shell herbstluftwm i3 \
    icewm jwm kwin_x11 marco metacity mutter openbox plasmashell qtile swaybar swaybg twm waybar xfwm4 xmonad";

pub struct Found {
    pub environment: Environment,
    /// The program that led to it, where this process's own variables did not.
    pub through: Option<String>,
}

/// The desktop that this process's variables name, alive or not. Else that of the programs that started it, else the
/// user's login session.
pub fn find() -> Option<Found> {
    let own =
        std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let own = Environment::of(own);
    if displays(&own) != (None, None) {
        return Some(Found { environment: completed(own), through: None });
    }
    let (process, environment) = of_ancestors().or_else(of_login_session)?;
    Some(Found { environment, through: Some(format!("{} (process {})", process.name, process.pid)) })
}

fn displays(environment: &Environment) -> (Option<&str>, Option<&str>) {
    (environment.get("DISPLAY"), environment.get("WAYLAND_DISPLAY"))
}

/// Some clients pass the display on, but not its cookie or its bus. Other programs on that display know them.
fn completed(mut own: Environment) -> Environment {
    const NEEDED: [&str; 3] = ["DBUS_SESSION_BUS_ADDRESS", "XAUTHORITY", "XDG_RUNTIME_DIR"];
    if own.get(NEEDED[0]).is_some() {
        return own;
    }
    let shares_display = |other: &Environment| match displays(&own) {
        (None, wayland) => displays(other).1 == wayland,
        (x11, _) => displays(other).0 == x11,
    };
    let mut others = Process::all().map(|process| Environment::of(process.variables().into_iter()));
    let neighbour = others.find(|other| shares_display(other) && other.get(NEEDED[0]).is_some()).unwrap_or_default();
    for (name, value) in neighbour.0.into_iter().filter(|(name, _)| NEEDED.contains(&name.as_str())) {
        own.0.entry(name).or_insert(value);
    }
    own
}

/// A process's desktop, if it has one and shares our home: under `sudo` or in a sandbox, one user id is several users.
fn desktop_of(process: Process) -> Option<(Process, Environment)> {
    let variables = process.variables();
    let home = PathBuf::from(&variables.iter().find(|(name, _)| name == "HOME")?.1);
    let environment = Environment::of(variables.into_iter());
    (Some(home) == std::env::home_dir() && displays(&environment) != (None, None)).then_some((process, environment))
}

fn of_ancestors() -> Option<(Process, Environment)> {
    let parent = Process::read(std::os::unix::process::parent_id().cast_signed());
    let mut desktops = std::iter::successors(parent, |process| Process::read(process.parent)).filter_map(desktop_of);
    // `ssh -X` gives a display with a host's name, which has no socket to try.
    desktops.find(|(_, environment)| {
        is_alive(environment) || environment.get("DISPLAY").is_some_and(|display| !display.starts_with(':'))
    })
}

/// Of several desktops, the one that a login manager started, and then the one with the most programs.
fn of_login_session() -> Option<(Process, Environment)> {
    let mut desktops = BTreeMap::<_, Vec<_>>::new();
    for (process, environment) in Process::all().filter_map(desktop_of) {
        if environment.private_folder().is_none() {
            let (x11, wayland) = displays(&environment);
            desktops.entry(format!("{x11:?} {wayland:?}")).or_default().push((process, environment));
        }
    }
    let evidence = |(process, environment): &(Process, Environment)| {
        let logged_in = matches!(environment.get("XDG_SESSION_TYPE"), Some("x11" | "wayland"))
            || environment.get("XDG_CURRENT_DESKTOP").is_some();
        (logged_in, WINDOW_MANAGERS.split(' ').any(|name| name == process.name))
    };
    let candidates = desktops.into_values().filter_map(|programs| {
        let count = programs.len();
        let best = programs.into_iter().max_by_key(|program| (evidence(program), program.1.0.len()))?;
        (evidence(&best) != (false, false) && is_alive(&best.1)).then_some((count, best))
    });
    candidates.max_by_key(|(count, best)| (evidence(best).0, *count)).map(|(_, best)| best)
}

/// Whether its display server answers, and is this user's or the system's.
fn is_alive(environment: &Environment) -> bool {
    let (x11, wayland) = displays(environment);
    let x11 = x11.and_then(|display| display.strip_prefix(':')?.split('.').next());
    let x11 = x11.map(|number| PathBuf::from(format!("/tmp/.X11-unix/X{number}")));
    let wayland = wayland.map(|name| Path::new(environment.get("XDG_RUNTIME_DIR").unwrap_or("/")).join(name));
    let owner =
        wayland.or(x11).and_then(|path| rustix::net::sockopt::socket_peercred(UnixStream::connect(path).ok()?).ok());
    owner.is_some_and(|owner| owner.uid.is_root() || owner.uid == rustix::process::geteuid())
}
