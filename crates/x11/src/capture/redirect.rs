//! A covered window has no pixels until the server is told to keep them off screen, and its app has painted them.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use deskhand_core::{Deadline, Rect};
use parking_lot::{Condvar, Mutex};
use x11rb::NONE;
use x11rb::connection::Connection as _;
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};
use x11rb::protocol::damage::{ConnectionExt as _, DamageWrapper, ReportLevel};
use x11rb::protocol::shape::SK;
use x11rb::protocol::xfixes::{ConnectionExt as _, Region, RegionWrapper};
use x11rb::protocol::xproto::{ConnectionExt as _, PixmapWrapper, Rectangle, Window};

use crate::connection::Connection;
use crate::fault::{Result, unless_gone};
use crate::server::Server;
use crate::watch::Watch;
use crate::windows::outline;

/// How many windows stay redirected, so that their next screenshot waits for nothing.
const KEPT: usize = 8;
/// How long an app that answers is given to start painting.
const PAINT_PATIENCE: Duration = Duration::from_secs(3);
const GLANCE: Duration = Duration::from_millis(2);

/// A part of a child of the root, and the window whose app paints it.
#[derive(Clone, Copy)]
pub struct Layer {
    /// A frame or a popup.
    pub id: Window,
    pub window: Window,
    /// In desktop coordinates.
    pub area: Rect,
}

/// Where a layer's own pixels are.
pub enum Pixels<'a> {
    /// On the screen, for nothing hides it.
    Showing,
    /// In a pixmap that lies at `bounds`, kept for us or for a compositor; `fresh` if only since this call.
    Kept { pixmap: PixmapWrapper<&'a Connection>, bounds: Rect, fresh: bool },
    /// Nowhere: the screen may show other windows in its place.
    Missing,
}

#[derive(Default)]
pub struct Redirects {
    kept: Mutex<VecDeque<Window>>,
    /// A pixmap that is not painted yet has the pixels of whatever covered it, so a layer has one caller at a time.
    busy: Mutex<HashSet<Window>>,
    freed: Condvar,
}

impl Redirects {
    pub fn find<'a>(&self, watch: &'a Watch, layer: Layer, deadline: Deadline) -> Result<Pixels<'a>> {
        if !watch.server.has.composite {
            return Ok(Pixels::Missing);
        }
        self.freed.wait_while(&mut self.busy.lock(), |busy| !busy.insert(layer.id));
        let found = self.find_alone(watch, layer, deadline);
        self.busy.lock().remove(&layer.id);
        self.freed.notify_all();
        found
    }

    fn find_alone<'a>(&self, watch: &'a Watch, layer: Layer, deadline: Deadline) -> Result<Pixels<'a>> {
        let server = &watch.server;
        if let kept @ Pixels::Kept { .. } = kept(server, layer.id, false)? {
            return Ok(kept);
        }
        let hidden = hidden_part(server, layer)?;
        if size(server, hidden.region())? == 0 {
            return Ok(Pixels::Showing);
        }
        let painted = redirect(watch, layer, hidden.region(), deadline);
        let surplus = if matches!(painted, Ok(true)) { self.keep(layer.id) } else { Some(layer.id) };
        if let Some(surplus) = surplus {
            server.x.composite_unredirect_window(surplus, Redirect::AUTOMATIC)?;
            server.x.flush()?;
        }
        if painted? { kept(server, layer.id, true) } else { Ok(Pixels::Missing) }
    }

    /// Gives the layer that has to make room.
    fn keep(&self, layer: Window) -> Option<Window> {
        let mut kept = self.kept.lock();
        kept.retain(|old| *old != layer);
        kept.push_back(layer);
        if kept.len() > KEPT { kept.pop_front() } else { None }
    }
}

/// Whether all that the app paints lands somewhere. The server drops what is painted under another window.
pub fn has_pixels(server: &Server, layer: Layer) -> Result<bool> {
    Ok(server.has.composite
        && (matches!(kept(server, layer.id, false)?, Pixels::Kept { .. })
            || size(server, hidden_part(server, layer)?.region())? == 0))
}

fn kept(server: &Server, layer: Window, fresh: bool) -> Result<Pixels<'_>> {
    let id = server.x.generate_id()?;
    let named = server.x.composite_name_window_pixmap(layer, id)?;
    let geometry = server.x.get_geometry(layer)?;
    let Some(()) = unless_gone(named.check())? else { return Ok(Pixels::Missing) };
    Ok(Pixels::Kept { pixmap: PixmapWrapper::for_pixmap(&server.x, id), bounds: outline(&geometry.reply()?), fresh })
}

/// What of the layer is covered or off the screen, in its own coordinates.
fn hidden_part(server: &Server, layer: Layer) -> Result<RegionWrapper<&Connection>> {
    let x = &server.x;
    let origin = x.translate_coordinates(layer.id, server.root, 0, 0)?.reply()?;
    let area = layer.area.moved(-i32::from(origin.dst_x), -i32::from(origin.dst_y));
    let area = Rectangle { x: area.x as i16, y: area.y as i16, width: area.width as u16, height: area.height as u16 };
    let hidden = RegionWrapper::create_region(x, &[area])?;
    let shape = RegionWrapper::create_region_from_window(x, layer.id, SK::BOUNDING)?;
    let showing = RegionWrapper::for_region(x, x.generate_id()?);
    x.composite_create_region_from_border_clip(showing.region(), layer.id)?;
    x.xfixes_intersect_region(hidden.region(), shape.region(), hidden.region())?;
    x.xfixes_subtract_region(hidden.region(), showing.region(), hidden.region())?;
    Ok(hidden)
}

pub fn size(server: &Server, region: Region) -> Result<u64> {
    let parts = server.x.xfixes_fetch_region(region)?.reply()?.rectangles;
    Ok(parts.iter().map(|part| u64::from(part.width) * u64::from(part.height)).sum())
}

/// Redirects the layer, and tells whether its app has painted what was `unpainted`.
fn redirect(watch: &Watch, layer: Layer, unpainted: Region, deadline: Deadline) -> Result<bool> {
    let (server, x) = (&watch.server, &watch.server.x);
    let (whole, new) = (size(server, unpainted)?, RegionWrapper::create_region(x, &[])?);

    // The grab keeps the app's painting apart from the server's own, which fills in the background.
    let grab = server.grab()?;
    x.composite_redirect_window(layer.id, Redirect::AUTOMATIC)?;
    let damage = DamageWrapper::create(x, layer.id, ReportLevel::NON_EMPTY)?;
    x.damage_subtract(damage.damage(), NONE, NONE)?;
    drop(grab);

    let pings = watch.ping(layer.window, deadline)?;
    let patience = deadline.within(PAINT_PATIENCE);
    let mut before = None;
    loop {
        x.damage_subtract(damage.damage(), NONE, new.region())?;
        x.xfixes_subtract_region(unpainted, new.region(), unpainted)?;
        let left = size(server, unpainted)?;
        if left == 0 {
            // It may have cleared the area first, and be drawing on it still.
            return watch.catch_up(layer.window, deadline).map(|()| true);
        }
        if before == Some(left) || patience.passed() {
            return Ok(before == Some(left));
        }
        // Older toolkits paint only what differs from the background, and are done when they rest.
        if left < whole || !pings {
            before = Some(left);
            watch.await_rest(layer.window, deadline)?;
        } else {
            std::thread::sleep(GLANCE);
        }
    }
}
