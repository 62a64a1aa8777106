//! Windows, input, capture and the clipboard on X11. `docs/x11.md` tells how each works.
#![cfg(target_os = "linux")]

mod atoms;
mod barrier;
mod capture;
mod clipboard;
mod connection;
mod fault;
mod guardian;
mod input;
mod server;
mod watch;
mod windows;

use std::path::Path;
use std::sync::Arc;

use deskhand_core::{Capabilities, Capture, Clipboard, Events, Input, Result, Windows};
pub use guardian::{GUARDIAN_MODE, guardian_main};

use crate::connection::Address;
use crate::server::Server;
use crate::watch::Watch;

/// The mechanisms of one X server.
pub struct X11 {
    pub windows: Arc<dyn Windows>,
    pub input: Arc<dyn Input>,
    pub capture: Arc<dyn Capture>,
    pub clipboard: Arc<dyn Clipboard>,
    /// All but `accessibility`, which is not X11's to tell.
    pub capabilities: Capabilities,
    /// The root window's `AT_SPI_BUS`.
    pub accessibility_bus: Option<String>,
}

impl X11 {
    /// The program must call [`guardian_main`] when its first argument is [`GUARDIAN_MODE`].
    pub fn connect(display: &str, xauthority: Option<&Path>, events: &Arc<Events>) -> Result<Self> {
        let address = Address { display: display.to_owned(), xauthority: xauthority.map(Path::to_owned) };
        let server = Arc::new(Server::connect(address)?);
        let watch = Arc::new(Watch::new(&server, events));
        let bus = server.property(server.root, server.atoms.AT_SPI_BUS)?;
        let (managed, bus) = (server.is_managed()?, bus.text()?);
        Ok(Self {
            capabilities: Capabilities {
                accessibility: false,
                capture: true,
                covered_capture: server.has.composite,
                background_input: true,
                real_input: server.has.xtest,
                pointer_position: true,
                window_actions: true,
                workspaces: managed,
                clipboard: true,
                escape: server.has.xtest,
            },
            accessibility_bus: Some(bus).filter(|bus| !bus.is_empty()),
            windows: Arc::new(windows::XWindows::new(watch.clone())),
            input: Arc::new(input::XInput::new(watch.clone())),
            capture: Arc::new(capture::XCapture::new(watch.clone())),
            clipboard: Arc::new(clipboard::XClipboard(watch)),
        })
    }
}
