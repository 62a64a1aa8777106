//! Ties the pixels of screenshots to the desktop.

use std::collections::VecDeque;

use deskhand_core::{Code, Point, Rect, Result, Window};

use crate::refs::{WindowKey, numbered};
use crate::view::text::brief;

const KEPT: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Window(WindowKey),
    /// The bounds of a display, or of all of them.
    Display(Rect),
}

#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub source: Source,
    /// Where the window or display was.
    pub bounds: Rect,
    /// What the image showed, in desktop coordinates of that time.
    pub area: Rect,
    pub width: u32,
    pub height: u32,
    /// A zoom is used only when it is named.
    pub zoom: bool,
}

impl Frame {
    /// The frame for where its window is now.
    pub fn following(self, window: &Window) -> Result<Frame> {
        let (then, now) = (self.bounds, window.bounds);
        if (then.width, then.height) != (now.width, now.height) {
            return Err(Code::StaleFrame.because("the window has changed size since that screenshot; take a new one"));
        }
        Ok(Frame { bounds: now, area: self.area.moved(now.x - then.x, now.y - then.y), ..self })
    }

    fn scale(self) -> (f64, f64) {
        (f64::from(self.area.width) / f64::from(self.width), f64::from(self.area.height) / f64::from(self.height))
    }

    /// The desktop point under the middle of a pixel.
    pub fn to_desktop(self, [x, y]: [f64; 2]) -> Result<Point> {
        if !(0.0..self.width.into()).contains(&x) || !(0.0..self.height.into()).contains(&y) {
            let size = format!("{}x{}", self.width, self.height);
            return Err(
                Code::InvalidArgument.because(format!("{x},{y} is outside the {size} screenshot; use its pixels"))
            );
        }
        let (across, down) = self.scale();
        Ok(Point::new(
            self.area.x + ((x.floor() + 0.5) * across) as i32,
            self.area.y + ((y.floor() + 0.5) * down) as i32,
        ))
    }

    pub fn to_pixel(self, point: Point) -> Point {
        let (across, down) = self.scale();
        let pixel =
            |at: i32, origin: i32, scale: f64| ((f64::from(at) - f64::from(origin) + 0.5) / scale).floor() as i32;
        Point::new(pixel(point.x, self.area.x, across), pixel(point.y, self.area.y, down))
    }

    /// The part of the desktop under `[x, y, width, height]` of the image.
    pub fn region(self, [x, y, width, height]: [f64; 4]) -> Result<Rect> {
        let (across, down) = self.scale();
        let (left, top) = ((x * across).floor() as i32, (y * down).floor() as i32);
        let local = Rect::between(left, top, ((x + width) * across).ceil() as i32, ((y + height) * down).ceil() as i32);
        local
            .moved(self.area.x, self.area.y)
            .intersection(self.area)
            .filter(|_| width > 0.0 && height > 0.0)
            .ok_or_else(|| {
                let size = format!("{}x{}", self.width, self.height);
                Code::InvalidArgument
                    .because(format!("`region` must be [x, y, width, height] within the {size} screenshot"))
            })
    }
}

#[derive(Default)]
pub struct Frames {
    kept: VecDeque<(u64, Frame)>,
    pub last: u64,
    /// The display that this client looked at, if it has not looked at a window since.
    pub on_display: Option<Rect>,
    /// The window that had the focus then. Keys for the display go nowhere else.
    pub display_focus: Option<WindowKey>,
}

impl Frames {
    pub fn after(last: u64) -> Self {
        Self { last, ..Self::default() }
    }

    pub fn add(&mut self, frame: Frame) -> u64 {
        if self.kept.len() == KEPT {
            self.kept.pop_front();
        }
        self.last += 1;
        self.kept.push_back((self.last, frame));
        self.last
    }

    pub fn named(&self, name: &str) -> Result<Frame> {
        let found = self.kept.iter().find(|(number, _)| Some(*number) == numbered(name, 'f'));
        found.map(|(_, frame)| *frame).ok_or_else(|| {
            Code::StaleFrame
                .because(format!("{} is not one of the last {KEPT} screenshots; take a new one", brief(name)))
        })
    }

    pub fn latest(&self, source: Source) -> Option<Frame> {
        self.kept.iter().rev().map(|(_, frame)| *frame).find(|frame| frame.source == source && !frame.zoom)
    }

    /// The display of the latest display screenshot.
    pub fn latest_display(&self) -> Option<Rect> {
        self.kept
            .iter()
            .rev()
            .find(|(_, frame)| matches!(frame.source, Source::Display(_)))
            .map(|(_, frame)| frame.bounds)
    }

    pub fn forget(&mut self) {
        *self = Self::after(self.last);
    }
}
