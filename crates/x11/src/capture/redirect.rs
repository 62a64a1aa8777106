//! A covered window has no pixels until the server is told to keep them off screen, and its app has painted them.

use std::collections::VecDeque;
use std::time::Duration;

use deskhand_core::{Deadline, Rect};
use parking_lot::Mutex;
use x11rb::NONE;
use x11rb::connection::Connection as _;
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};
use x11rb::protocol::damage::{ConnectionExt as _, DamageWrapper, ReportLevel};
use x11rb::protocol::xfixes::{ConnectionExt as _, RegionWrapper};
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

/// The off-screen pixels of a child of the root, and their place, if we or a compositor have redirected it.
pub fn pixmap(server: &Server, layer: Window) -> Result<Option<(PixmapWrapper<&Connection>, Rect)>> {
    if !server.has.composite {
        return Ok(None);
    }
    let id = server.x.generate_id()?;
    let named = server.x.composite_name_window_pixmap(layer, id)?;
    let geometry = server.x.get_geometry(layer)?;
    let Some(()) = unless_gone(named.check())? else { return Ok(None) };
    Ok(Some((PixmapWrapper::for_pixmap(&server.x, id), outline(&geometry.reply()?))))
}

/// The parts of `area` that are off the screen or under something that lies on `layer`.
pub fn hidden_parts(server: &Server, layer: Window, area: Rect) -> Result<Vec<Rect>> {
    let mut passed = false;
    let above = server.children(|child| {
        passed |= child == layer;
        passed && child != layer
    })?;
    let screen = server.screen()?;
    let outside = [
        Rect::between(area.x, area.y, 0, area.bottom()),
        Rect::between(area.x, area.y, area.right(), 0),
        Rect::between(screen.right(), area.y, area.right(), area.bottom()),
        Rect::between(area.x, screen.bottom(), area.right(), area.bottom()),
    ];
    Ok(above.iter().map(|child| child.bounds).chain(outside).filter_map(|part| part.intersection(area)).collect())
}

#[derive(Default)]
pub struct Redirects(Mutex<VecDeque<Window>>);

impl Redirects {
    /// Redirects `layer`, and waits until the app of `window` has painted the parts that were `hidden`.
    pub fn add(&self, watch: &Watch, window: Window, layer: Window, hidden: &[Rect], deadline: Deadline) -> Result<()> {
        let painted = redirect(watch, window, layer, hidden, deadline);
        let mut kept = self.0.lock();
        kept.retain(|old| *old != layer);
        kept.push_back(layer);
        // Pixels that were never painted would pass for the window's own next time.
        let surplus =
            if painted.is_err() { kept.pop_back() } else { (kept.len() > KEPT).then(|| kept.pop_front()).flatten() };
        if let Some(surplus) = surplus {
            watch.server.x.composite_unredirect_window(surplus, Redirect::AUTOMATIC)?;
            watch.server.x.flush()?;
        }
        painted
    }
}

fn redirect(watch: &Watch, window: Window, layer: Window, hidden: &[Rect], deadline: Deadline) -> Result<()> {
    let x = &watch.server.x;
    let place = x.translate_coordinates(layer, watch.server.root, 0, 0)?.reply()?;
    let local = |part: &Rect| {
        let Rect { x, y, width, height } = part.moved(-i32::from(place.dst_x), -i32::from(place.dst_y));
        Rectangle { x: x as i16, y: y as i16, width: width as u16, height: height as u16 }
    };
    let unpainted = RegionWrapper::create_region(x, &hidden.iter().map(local).collect::<Vec<_>>())?;
    let fresh = RegionWrapper::create_region(x, &[])?;
    let left = || Ok(x.xfixes_fetch_region(unpainted.region())?.reply()?.rectangles) as Result<Vec<Rectangle>>;
    let size =
        |parts: Vec<Rectangle>| parts.iter().map(|part| u64::from(part.width) * u64::from(part.height)).sum::<u64>();
    let whole = size(left()?);

    // The grab keeps the app's painting apart from the server's own, which fills in the background.
    let grab = watch.server.grab()?;
    x.composite_redirect_window(layer, Redirect::AUTOMATIC)?;
    let damage = DamageWrapper::create(x, layer, ReportLevel::NON_EMPTY)?;
    x.damage_subtract(damage.damage(), NONE, NONE)?;
    drop(grab);

    let pings = watch.ping(window, deadline)?;
    let patience = deadline.min(Deadline::after(PAINT_PATIENCE));
    let mut before = None;
    loop {
        x.damage_subtract(damage.damage(), NONE, fresh.region())?;
        x.xfixes_subtract_region(unpainted.region(), fresh.region(), unpainted.region())?;
        let now = size(left()?);
        if now == 0 {
            // It may have cleared the area first, and be drawing on it still.
            return watch.catch_up(window, deadline);
        }
        if before == Some(now) || patience.passed() {
            return Ok(());
        }
        // Some toolkits paint only what differs from the background, and are done when they rest.
        if now < whole || !pings {
            before = Some(now);
            watch.await_rest(window, deadline)?;
        } else {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}
