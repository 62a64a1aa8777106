//! Finds out what the compositor offers, and puts the backend together from it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use deskhand_core::{Capabilities, Capture, Check, Clipboard, Code, Deadline, Events, Input, Result, Tree, Windows};
use serde::{Deserialize, Serialize};

use crate::activity::Activity;
use crate::bus::Bus;
use crate::capture::{Camera, Screenshots};
use crate::clipboard::{self, Board};
use crate::device::Device;
use crate::gnome::Extension;
use crate::guard::Guarded;
use crate::helper::Helper;
use crate::input::RealInput;
use crate::link::{Link, late};
use crate::shell::{Listing, Shell};
use crate::windows::WindowList;
use crate::wlroots::{devices::Virtual, pointer, screencopy::Screencopy, sway::Sway, toplevels::Toplevels};
use crate::{kwin, portal};

/// How to reach one Wayland desktop.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Address {
    pub socket: PathBuf,
    /// The session bus.
    pub bus: Option<String>,
    pub sway: Option<PathBuf>,
}

pub(crate) struct Session {
    pub address: Address,
    pub link: Arc<Link>,
    pub bus: Option<Bus>,
}

impl Session {
    pub fn connect(address: &Address, ended: impl FnOnce() + Send + 'static, deadline: Deadline) -> Result<Self> {
        let bus = address.bus.as_ref().and_then(|bus| Bus::connect(bus, deadline).ok());
        let closing = bus.clone();
        let ended = move || {
            closing.inspect(Bus::close);
            ended();
        };
        Ok(Self { address: address.clone(), link: Link::connect(&address.socket, ended, deadline)?, bus })
    }

    /// The bus, if this compositor runs the service. A nested compositor shares its bus with the one outside.
    pub fn serving(&self, service: &str, deadline: Deadline) -> Option<&Bus> {
        self.bus.as_ref().filter(|bus| bus.process(service, deadline) == Some(self.link.pid))
    }

    pub fn helper(&self, deadline: Deadline) -> Option<Helper> {
        let gnome = self.serving("org.gnome.Shell", deadline).map(|_| Helper::Gnome);
        gnome.or_else(|| self.serving(kwin::SERVICE, deadline).map(|_| Helper::Kde))
    }

    /// Devices that need no more than the compositor's socket, and that it may leave pressed when their client dies.
    pub fn plain_devices(&self, deadline: Deadline) -> Found<dyn Device> {
        let wlroots = Virtual::new(&self.link, deadline).map(|devices| ("virtual devices", Arc::new(devices) as _));
        wlroots.or_else(|| Some(("KWin's fake input", Arc::new(kwin::FakeInput::new(self)?) as _)))
    }
}

/// A mechanism, and its name for `doctor`.
type Found<T> = Option<(&'static str, Arc<T>)>;

fn name<T: ?Sized>(found: &Found<T>) -> Option<&'static str> {
    found.as_ref().map(|(name, _)| *name)
}

struct Mechanisms {
    /// Knows where windows are.
    shell: Found<dyn Shell>,
    camera: Found<dyn Camera>,
    device: Found<dyn Device>,
}

impl Mechanisms {
    fn find(session: &Session, under_x11: &Listing, events: &Arc<Events>, deadline: Deadline) -> Self {
        let Session { address, link, bus } = session;
        if let Some(extension) = Extension::connect(&address.socket, events) {
            let (name, extension) = ("deskhand's GNOME extension", Arc::new(extension.follow_keymap(link, deadline)));
            let (shell, camera) = (Some((name, extension.clone() as _)), Some((name, extension.clone() as _)));
            return Self { shell, camera, device: Some((name, extension)) };
        }
        let kwin = session.serving(kwin::SERVICE, deadline);
        let sway = || Some(("sway's socket", Arc::new(Sway::connect(address.sway.as_deref(), link, events)?) as _));
        let script = || Some(("a KWin script", Arc::new(kwin::Script::load(kwin?, events, deadline).ok()?) as _));
        let screencopy = || Some(("wlr-screencopy", Arc::new(Screencopy::new(link)?) as _));
        let effect =
            || Some(("KWin's screenshots", Arc::new(kwin::Screenshots::new(kwin?, link, under_x11, deadline)?) as _));
        let asked = || Some((portal::NAME, Arc::new(portal::Screenshots::new(bus.as_ref()?, link, deadline)?) as _));
        let remote = || Some((portal::NAME, Arc::new(portal::RemoteDesktop::new(bus.as_ref()?, deadline)?) as _));
        let guarded = |(name, device)| (name, Arc::new(Guarded::new(device, address)) as _);
        Self {
            shell: sway().or_else(script),
            camera: screencopy().or_else(effect).or_else(asked),
            device: session.plain_devices(deadline).map(guarded).or_else(remote),
        }
    }

    /// The lines of `deskhand doctor`.
    fn checks(&self, session: &Session, clipboard: Option<&str>, deadline: Deadline) -> Vec<Check> {
        let line = |name: &str, ok, detail| Check { name: name.into(), ok, detail };
        let helper = session.helper(deadline).filter(|helper| match helper {
            Helper::Gnome => self.shell.is_none(),
            Helper::Kde => !session.link.offers("org_kde_kwin_fake_input"),
        });
        let mend = helper.map_or("`--desktop private` has them".into(), Helper::advice);
        let check = |name, mechanism: Option<&str>, without: &str| match mechanism {
            Some(portal::NAME) => line(name, true, format!("through {}, which asks the person once", portal::NAME)),
            Some(mechanism) => line(name, true, format!("through {mechanism}")),
            None => line(name, false, format!("{without}; {mend}")),
        };
        let pid = session.link.pid;
        let program = std::fs::read_to_string(format!("/proc/{pid}/comm")).unwrap_or("unknown".into());
        vec![
            line("compositor", true, format!("{} (process {pid})", program.trim())),
            check("window places", name(&self.shell), "unknown, so windows take no screenshots or pixel input"),
            check("screenshots", name(&self.camera), "none are offered"),
            check("keys and clicks", name(&self.device), "none are taken"),
            check("copy and paste", clipboard, "only for the focused app"),
        ]
    }
}

/// The parts of a backend that are particular to Wayland.
pub struct Wayland {
    /// All but `accessibility`.
    pub capabilities: Capabilities,
    pub windows: Arc<dyn Windows>,
    pub input: Arc<dyn Input>,
    pub capture: Arc<dyn Capture>,
    pub clipboard: Arc<dyn Clipboard>,
}

fn needed<T: ?Sized>(found: Found<T>, what: &str) -> Result<Arc<T>> {
    let advice = format!("this compositor gives deskhand no {what}; `deskhand doctor` tells how to add that");
    found.map(|(_, mechanism)| mechanism).ok_or(Code::Unsupported.because(advice))
}

impl Wayland {
    /// `accessible` lists the windows that have a tree, and `under_x11` those of XWayland.
    pub fn connect(
        address: &Address,
        tree: Arc<dyn Tree>,
        accessible: Listing,
        under_x11: Listing,
        events: &Arc<Events>,
    ) -> Result<Self> {
        let (deadline, signal) = (Deadline::after(Duration::from_secs(10)), events.clone());
        let session = Session::connect(address, move || signal.windows_changed(), deadline)?;
        let (found, clipboard) =
            (Mechanisms::find(&session, &under_x11, events, deadline), clipboard::mechanism(&session, deadline));
        // Silence is no sign that a mechanism is missing.
        if deadline.passed() {
            return Err(late());
        }
        let checks = found.checks(&session, clipboard, deadline);
        let Mechanisms { shell, camera, device } = found;
        let (placed, link) = (shell.is_some(), &session.link);
        let shell = shell.map_or_else(|| Arc::new(Toplevels::new(link, accessible, events)) as _, |(_, shell)| shell);
        let activity = Activity::new(link, session.serving("org.gnome.Shell", deadline).cloned());
        let capabilities = Capabilities {
            capture: camera.is_some(),
            covered_capture: placed && camera.as_ref().is_some_and(|(_, camera)| camera.sees_covered()),
            real_input: device.is_some(),
            pointer_position: pointer::can_find(link)
                || placed && shell.scene(deadline).is_ok_and(|scene| scene.pointer.is_some()),
            window_actions: placed || Toplevels::is_offered(link),
            workspaces: placed,
            clipboard: clipboard.is_some(),
            escape: device.as_ref().is_some_and(|(_, device)| device.listen_for_escape(false, deadline)),
            ..Capabilities::default()
        };
        let (device, camera, events) = (needed(device, "input"), needed(camera, "screenshots"), events.clone());
        Ok(Self {
            capabilities,
            windows: Arc::new(WindowList::new(link.clone(), shell.clone(), tree.clone(), checks)),
            clipboard: Arc::new(Board { address: address.clone(), activity: activity.clone() }),
            capture: Arc::new(Screenshots { shell: shell.clone(), camera }),
            input: Arc::new(RealInput {
                last: Arc::default(),
                link: link.clone(),
                shell,
                device,
                activity,
                events,
                tree,
                under_x11,
            }),
        })
    }
}
