//! When the person last used the keyboard or the pointer. Compositors count our input too, so it is taken out.

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::Deadline;
use parking_lot::Mutex;
use wayland_client::Proxy;
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notification_v1 as standard;
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notifier_v1::ExtIdleNotifierV1;
use wayland_protocols_plasma::idle::client::org_kde_kwin_idle::OrgKdeKwinIdle;
use wayland_protocols_plasma::idle::client::org_kde_kwin_idle_timeout as kde;

use crate::bus::{Bus, Object};
use crate::link::{Link, ignore, on};

/// The pause that the compositor is asked to report.
const PAUSE: Duration = Duration::from_millis(100);

/// The time since the system started, which is the same in every process.
pub fn clock() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::Monotonic).try_into().unwrap_or_default()
}

type Idle = Box<dyn Fn() -> Option<Duration> + Send + Sync>;

#[derive(Default)]
struct Times {
    person: Duration,
    ours: Duration,
    pressed: Duration,
}

pub struct Activity {
    idle: Option<Idle>,
    times: Mutex<Times>,
}

fn notified(link: &Link) -> Option<Idle> {
    let (state, seat, pause) = (Arc::new(Mutex::new((false, Instant::now()))), link.seat()?, PAUSE.as_millis() as u32);
    let shared = state.clone();
    let note = move |idle| *shared.lock() = (idle, Instant::now());
    if let Some(notifier) = link.bind::<ExtIdleNotifierV1, _>(2, ignore()) {
        let told = on(move |event| note(matches!(event, standard::Event::Idled)));
        match notifier.version() {
            1 => notifier.get_idle_notification(pause, &seat, &link.queue, told),
            _ => notifier.get_input_idle_notification(pause, &seat, &link.queue, told),
        };
    } else {
        let told = on(move |event| note(matches!(event, kde::Event::Idle)));
        link.bind::<OrgKdeKwinIdle, _>(1, ignore())?.get_idle_timeout(&seat, pause, &link.queue, told);
    }
    link.flush().ok()?;
    let started = Instant::now();
    Some(Box::new(move || match *state.lock() {
        // A pause that was on when we connected is of unknown length.
        (true, since) if since < started + 2 * PAUSE => Some(since.elapsed() + 4 * PAUSE),
        (true, since) => Some(since.elapsed() + PAUSE),
        // Nobody works this long without a pause: a video player holds the reports back.
        (false, since) => (since.elapsed() < Duration::from_secs(5)).then_some(Duration::ZERO),
    }))
}

fn mutter(bus: Bus) -> Idle {
    const NAME: &str = "org.gnome.Mutter.IdleMonitor";
    let monitor = Object(NAME, "/org/gnome/Mutter/IdleMonitor/Core", NAME);
    Box::new(move || bus.call(monitor, "GetIdletime", &(), Deadline::after(5 * PAUSE)).ok().map(Duration::from_millis))
}

impl Activity {
    pub fn new(link: &Link, gnome: Option<Bus>) -> Arc<Self> {
        Arc::new(Self { idle: notified(link).or(gnome.map(mutter)), times: Mutex::default() })
    }

    pub fn user_idle(&self) -> Option<Duration> {
        let last = self.idle.as_ref()?().map(|idle| clock().saturating_sub(idle))?;
        let mut times = self.times.lock();
        if last > times.ours + 2 * PAUSE {
            times.person = last;
        }
        Some(clock().saturating_sub(times.person))
    }

    /// Notes our own input, just before it is sent.
    pub fn note(&self, pressed: bool) {
        let mut times = self.times.lock();
        times.ours = clock();
        if pressed {
            times.pressed = times.ours;
        }
    }

    /// The time since our own last input.
    pub fn since_ours(&self) -> Duration {
        clock().saturating_sub(self.times.lock().ours)
    }

    /// When we last pressed a key or a button, by [`clock`].
    pub fn pressed(&self) -> Duration {
        self.times.lock().pressed
    }
}
