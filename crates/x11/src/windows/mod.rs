//! Windows and displays.

mod actions;
mod list;
mod popups;

use std::sync::Arc;
use std::time::Instant;

use deskhand_core::{Deadline, Display, Point, Rect, Window, WindowAction, Windows};
use parking_lot::Mutex;
use x11rb::protocol::randr::ConnectionExt as _;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, GetGeometryReply};

use self::list::Roll;
use crate::fault::{Result, unless_gone};
use crate::server::{Server, decode};
use crate::watch::Watch;

pub struct XWindows {
    watch: Arc<Watch>,
    /// What the last list was made from.
    last: Mutex<Option<Roll>>,
}

impl XWindows {
    pub fn new(watch: Arc<Watch>) -> Self {
        Self { watch, last: Mutex::default() }
    }
}

impl Windows for XWindows {
    fn list(&self, _deadline: Deadline) -> deskhand_core::Result<Vec<Window>> {
        let last = self.last.lock().clone();
        if last.is_some() {
            // Whoever looks twice may be waiting for a change.
            self.watch.listen();
        }
        let (windows, roll) = self.watch.server.windows(&last.unwrap_or_default())?;
        *self.last.lock() = Some(roll);
        Ok(windows)
    }

    fn popups(&self, window: &Window, _deadline: Deadline) -> deskhand_core::Result<Vec<Rect>> {
        Ok(self.watch.server.popups(xid(window))?.into_iter().map(|popup| popup.bounds).collect())
    }

    fn displays(&self, _deadline: Deadline) -> deskhand_core::Result<Vec<Display>> {
        Ok(self.watch.server.displays()?)
    }

    fn perform(&self, window: &Window, action: WindowAction, deadline: Deadline) -> deskhand_core::Result<()> {
        self.watch.server.perform(xid(window), action)?;
        Ok(self.watch.pass_manager(deadline)?)
    }

    fn sync(&self, window: &Window, deadline: Deadline) -> deskhand_core::Result<bool> {
        let answered = self.watch.ping(xid(window), deadline)?;
        self.watch.heard().last_action = answered.then(|| (xid(window), Instant::now()));
        self.watch.pass_manager(deadline)?;
        Ok(answered)
    }

    fn pointer(&self, _deadline: Deadline) -> deskhand_core::Result<Point> {
        Ok(self.watch.server.pointer()?)
    }
}

pub fn xid(window: &Window) -> u32 {
    window.id.0 as u32
}

/// With its border, in its parent's coordinates.
pub fn outline(geometry: &GetGeometryReply) -> Rect {
    let [width, height] =
        [geometry.width, geometry.height].map(|side| i32::from(side) + 2 * i32::from(geometry.border_width));
    Rect::new(geometry.x.into(), geometry.y.into(), width, height)
}

impl Server {
    pub fn pointer(&self) -> Result<Point> {
        let pointer = self.x.query_pointer(self.root)?.reply()?;
        Ok(Point::new(pointer.root_x.into(), pointer.root_y.into()))
    }

    pub fn screen(&self) -> Result<Rect> {
        Ok(outline(&self.x.get_geometry(self.root)?.reply()?))
    }

    fn displays(&self) -> Result<Vec<Display>> {
        let resources = self.property(self.root, AtomEnum::RESOURCE_MANAGER)?;
        let monitors = match self.has.randr {
            true => unless_gone(self.x.randr_get_monitors(self.root, true)?.reply())?,
            false => None,
        };
        let dpi = resources.text()?.lines().find_map(|line| line.strip_prefix("Xft.dpi:")?.trim().parse::<f64>().ok());
        let scale = dpi.filter(|dpi| dpi.is_normal() && *dpi > 0.0).map_or(1.0, |dpi| dpi / 96.0);
        let mut displays = Vec::new();
        for monitor in monitors.map(|reply| reply.monitors).unwrap_or_default() {
            let name = decode(self.x.get_atom_name(monitor.name)?.reply()?.name);
            let bounds = Rect::new(monitor.x.into(), monitor.y.into(), monitor.width.into(), monitor.height.into());
            displays.push(Display { name, bounds, scale, primary: monitor.primary });
        }
        if displays.is_empty() {
            displays.push(Display { name: "screen".into(), bounds: self.screen()?, scale, primary: true });
        }
        displays.sort_by_key(|display| !display.primary);
        displays[0].primary = true;
        Ok(displays)
    }
}
