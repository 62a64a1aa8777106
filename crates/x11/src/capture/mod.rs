//! Screenshots of the screen and of windows.

mod pixels;
mod redirect;

use std::sync::Arc;

use deskhand_core::{Capture, Code, Deadline, Image, Rect, Window};
use parking_lot::Mutex;
use x11rb::protocol::xproto;

use self::pixels::{Reader, Source};
use self::redirect::Redirects;
use crate::fault::{Result, refuse};
use crate::watch::Watch;
use crate::windows::xid;

/// Pixels of one image; three 8K monitors have fewer.
const PIXEL_LIMIT: i64 = 1 << 27;

pub struct XCapture {
    watch: Arc<Watch>,
    reader: Mutex<Reader>,
    redirects: Redirects,
}

impl Capture for XCapture {
    fn window(&self, window: &Window, deadline: Deadline) -> deskhand_core::Result<Image> {
        Ok(self.window_with_popups(window, deadline)?)
    }

    fn keep_drawing(&self, window: &Window, deadline: Deadline) -> bool {
        self.uncover(window, deadline).unwrap_or(false)
    }

    fn screen(&self, area: Rect, _deadline: Deadline) -> deskhand_core::Result<Image> {
        let mut image = blank(area)?;
        self.paint_screen(&mut image, area)?;
        Ok(Image { from_screen: true, ..image })
    }
}

impl XCapture {
    pub fn new(watch: Arc<Watch>) -> Self {
        Self { watch, reader: Mutex::default(), redirects: Redirects::default() }
    }

    /// The server tells a redirected window that nothing covers it.
    fn uncover(&self, window: &Window, deadline: Deadline) -> Result<bool> {
        let (server, id) = (&self.watch.server, xid(window));
        let Some(frame) = server.lineage(id)?.pop().filter(|_| server.has.composite) else { return Ok(false) };
        if redirect::pixmap(server, frame)?.is_some() || !server.is_shown(id)? {
            return Ok(false);
        }
        let hidden = redirect::hidden_parts(server, frame, window.bounds)?;
        if !hidden.is_empty() {
            self.redirects.add(&self.watch, id, frame, &hidden, deadline)?;
        }
        Ok(!hidden.is_empty())
    }

    fn window_with_popups(&self, window: &Window, deadline: Deadline) -> Result<Image> {
        let (server, id) = (&self.watch.server, xid(window));
        let shown = server.is_shown(id)?;
        let Some(frame) = server.lineage(id)?.pop().filter(|_| shown) else {
            let advice =
                "the window is minimized or on another workspace, so it has no pixels; `perform` restore first";
            return refuse(Code::NotActionable, advice);
        };
        let popups = server.popups(id)?;
        let mut image = blank(popups.iter().fold(window.bounds, |area, popup| area.union(popup.bounds)))?;
        self.paint(&mut image, id, frame, window.bounds, false, deadline)?;
        for popup in popups {
            match self.paint(&mut image, id, popup.id, popup.bounds, true, deadline) {
                Err(_) if !server.is_shown(popup.id).unwrap_or(false) => {}
                painted => painted?,
            }
        }
        Ok(image)
    }

    /// Paints `area` of `layer`, a child of the root that `window`'s app draws in.
    fn paint(
        &self,
        image: &mut Image,
        window: xproto::Window,
        layer: xproto::Window,
        area: Rect,
        blend: bool,
        deadline: Deadline,
    ) -> Result<()> {
        let server = &self.watch.server;
        let mut pixmap = redirect::pixmap(server, layer)?;
        if pixmap.is_none() {
            let hidden = redirect::hidden_parts(server, layer, area)?;
            if hidden.is_empty() || !server.has.composite {
                image.from_screen |= !hidden.is_empty();
                return self.paint_screen(image, area);
            }
            self.redirects.add(&self.watch, window, layer, &hidden, deadline)?;
            pixmap = redirect::pixmap(server, layer)?;
        }
        let Some((pixmap, bounds)) = pixmap else {
            return refuse(Code::NotFound, "the window has just closed or been hidden; `list` shows what is open");
        };
        self.reader.lock().paint(server, image, Source { drawable: pixmap.pixmap(), bounds, blend }, area)
    }

    fn paint_screen(&self, image: &mut Image, area: Rect) -> Result<()> {
        let server = &self.watch.server;
        let source = Source { drawable: server.root, bounds: server.screen()?, blend: false };
        self.reader.lock().paint(server, image, source, area)
    }
}

fn blank(area: Rect) -> Result<Image> {
    let pixels = i64::from(area.width) * i64::from(area.height);
    if area.is_empty() || pixels > PIXEL_LIMIT {
        let Rect { width, height, .. } = area;
        return refuse(Code::Unsupported, format!("cannot capture {width}x{height} pixels; resize the window"));
    }
    let (width, height) = (area.width as u32, area.height as u32);
    Ok(Image { width, height, rgb: vec![0; pixels as usize * 3], area, from_screen: false })
}
