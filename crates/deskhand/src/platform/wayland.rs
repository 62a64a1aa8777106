//! Assembles the Wayland backend, and installs what GNOME and KDE need for it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use deskhand_atspi::Atspi;
use deskhand_core::{Backend, Capabilities, Code, Deadline, Desktop, Events, Platform, Result, Window};
use deskhand_desktop::Environment;
use deskhand_freedesktop::Freedesktop;
use deskhand_wayland::helper::Helper;
use deskhand_wayland::{Address, Wayland};
use deskhand_x11::X11;

use super::linux::{ACCESSIBILITY_START, Place};

/// `None` on X11. A Wayland desktop also has a `DISPLAY`, which shows only some of its windows and none of its screen.
pub fn address(environment: &Environment) -> Option<Address> {
    let usual = format!("/run/user/{}", rustix::process::getuid().as_raw());
    Some(Address {
        socket: Path::new(environment.get("XDG_RUNTIME_DIR").unwrap_or(&usual))
            .join(environment.get("WAYLAND_DISPLAY")?),
        bus: environment.get("DBUS_SESSION_BUS_ADDRESS").map(str::to_owned),
        sway: environment.get("SWAYSOCK").map(PathBuf::from),
    })
}

/// On a connection that does not last, since XWayland may come and go with its apps.
fn x11_windows(environment: &Environment, deadline: Deadline) -> Option<Vec<Window>> {
    let (display, authority) = (environment.get("DISPLAY")?, environment.get("XAUTHORITY").map(Path::new));
    X11::connect(display, authority, &Arc::default()).ok()?.windows.list(deadline).ok()
}

pub(super) fn assemble(address: &Address, place: Place, events: &Arc<Events>) -> Result<Backend> {
    let Place { environment, private, notice } = place;
    let tree = Arc::new(Atspi::new(address.bus.as_deref(), environment.get("AT_SPI_BUS_ADDRESS"), events));
    let listing = tree.clone();
    let (accessible, variables) = (Arc::new(move |deadline| listing.windows(deadline)), environment.clone());
    let under_x11 = Arc::new(move |deadline| x11_windows(&variables, deadline).unwrap_or_default());
    let wayland = Wayland::connect(address, tree.clone(), accessible, under_x11, events)?;
    let accessibility = tree.check(Deadline::after(ACCESSIBILITY_START)).ok;
    let capabilities = Capabilities { accessibility, ..wayland.capabilities };
    let (id, profiles) = (address.socket.display().to_string(), environment.private_folder().filter(|_| private));
    Ok(Backend {
        desktop: Desktop { platform: Platform::Wayland, id, private, capabilities, notice },
        windows: wayland.windows,
        tree,
        input: wayland.input,
        capture: wayland.capture,
        clipboard: wayland.clipboard,
        host: Arc::new(Freedesktop::new(environment.0, profiles)),
    })
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    Gnome,
    Kde,
}

#[derive(clap::Args)]
pub struct HelperArgs {
    /// On Wayland, install the GNOME extension or the KDE declaration that lets deskhand see and operate windows
    #[arg(long, value_name = "DESKTOP", ignore_case = true, conflicts_with = "remove_helper")]
    install_helper: Option<Option<Kind>>,
    /// Remove it again
    #[arg(long, value_name = "DESKTOP", ignore_case = true)]
    remove_helper: Option<Option<Kind>>,
}

impl HelperArgs {
    /// What was done, if anything was asked for.
    pub fn run(&self) -> Result<Option<String>> {
        let Some(kind) = self.install_helper.or(self.remove_helper) else { return Ok(None) };
        let environment = deskhand_desktop::find().map(|found| found.environment).unwrap_or_default();
        let helper = match kind {
            Some(Kind::Gnome) => Some(Helper::Gnome),
            Some(Kind::Kde) => Some(Helper::Kde),
            None => address(&environment).as_ref().map(Helper::of).transpose()?.flatten(),
        };
        let helper = helper.ok_or_else(|| {
            Code::Unsupported.because(
                "only GNOME and KDE on Wayland take a helper; for one that is not running, add `gnome` or `kde`",
            )
        })?;
        let launcher = |program: &str| {
            let mut command = Command::new(program);
            environment.apply(&mut command);
            command
        };
        if self.install_helper.is_some() { helper.install(&launcher) } else { helper.remove(&launcher) }.map(Some)
    }
}
