//! Screenshots of the screen and of windows.

mod paints;
mod pixels;
mod redirect;

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::{Capture, Code, Deadline, Image, Rect, Window};
use parking_lot::Mutex;

use self::paints::Paints;
use self::pixels::{Reader, Source};
use self::redirect::{Layer, Pixels, Redirects};
use crate::fault::{Fault, Result, refuse};
use crate::watch::Watch;
use crate::windows::xid;

/// Toolkits paint the effect of an action at the next beat of a 60 Hz clock, and browsers one later.
const NEXT_FRAME: Duration = Duration::from_millis(35);

pub struct XCapture {
    watch: Arc<Watch>,
    reader: Mutex<Reader>,
    redirects: Redirects,
    paints: Paints,
}

impl Capture for XCapture {
    fn window(&self, window: &Window, deadline: Deadline) -> deskhand_core::Result<Image> {
        Ok(self.window_with_popups(window, deadline)?)
    }

    fn keep_drawing(&self, window: &Window, deadline: Deadline) -> bool {
        self.uncover(window, deadline).unwrap_or(false)
    }

    fn last_paint(&self, window: &Window, _deadline: Deadline) -> Option<Instant> {
        let (server, frame) = (&self.watch.server, self.frame(window).ok()?);
        redirect::has_pixels(server, frame).ok()?.then(|| self.paints.last(server, frame.window).ok())?
    }

    fn screen(&self, area: Rect, _deadline: Deadline) -> deskhand_core::Result<Image> {
        let mut image = Image::over(area, true)?;
        self.paint_screen(&mut image, area)?;
        Ok(image)
    }
}

impl XCapture {
    pub fn new(watch: Arc<Watch>) -> Self {
        Self { watch, reader: Mutex::default(), redirects: Redirects::default(), paints: Paints::default() }
    }

    /// The server tells a redirected window that nothing covers it.
    fn uncover(&self, window: &Window, deadline: Deadline) -> Result<bool> {
        let pixels = self.redirects.find(&self.watch, self.frame(window)?, deadline)?;
        Ok(matches!(pixels, Pixels::Kept { fresh: true, .. }))
    }

    fn frame(&self, window: &Window) -> Result<Layer> {
        let (server, id) = (&self.watch.server, xid(window));
        let shown = server.is_shown(id)?;
        match server.lineage(id)?.pop() {
            Some(frame) if shown => Ok(Layer { id: frame, window: id, area: window.bounds }),
            _ => refuse(
                Code::NotActionable,
                "the window is minimized or on another workspace, so it has no pixels; `perform` restore first",
            ),
        }
    }

    fn window_with_popups(&self, window: &Window, deadline: Deadline) -> Result<Image> {
        let (server, frame) = (&self.watch.server, self.frame(window)?);
        let action = self.watch.heard().last_action.filter(|(acted_on, _)| *acted_on == frame.window);
        std::thread::sleep(action.map_or(Duration::ZERO, |(_, when)| NEXT_FRAME.saturating_sub(when.elapsed())));
        let popups = server.popups(frame.window)?;
        let area = popups.iter().fold(window.bounds, |area, popup| area.union(popup.bounds));
        let mut image = Image::over(area, false).map_err(Fault)?;
        self.paint(&mut image, frame, false, deadline)?;
        for popup in popups {
            match self.paint(&mut image, Layer { id: popup.id, area: popup.bounds, ..frame }, true, deadline) {
                Err(_) if !server.is_shown(popup.id).unwrap_or(false) => {}
                painted => painted?,
            }
        }
        Ok(image)
    }

    fn paint(&self, image: &mut Image, layer: Layer, blend: bool, deadline: Deadline) -> Result<()> {
        match self.redirects.find(&self.watch, layer, deadline)? {
            Pixels::Kept { pixmap, bounds, .. } => {
                let source = Source { drawable: pixmap.pixmap(), bounds, blend };
                self.reader.lock().paint(&self.watch.server, image, source, layer.area)
            }
            Pixels::Showing => self.paint_screen(image, layer.area),
            Pixels::Missing => {
                image.from_screen = true;
                self.paint_screen(image, layer.area)
            }
        }
    }

    fn paint_screen(&self, image: &mut Image, area: Rect) -> Result<()> {
        let server = &self.watch.server;
        let source = Source { drawable: server.root, bounds: server.screen()?, blend: false };
        self.reader.lock().paint(server, image, source, area)
    }
}
