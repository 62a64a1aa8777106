//! Coordinate maths. Desktop coordinates are points, y down from the primary display's top left corner. AppKit and
//! bitmaps count y up, and captures are in pixels.

use deskhand_core::Rect;

/// Between desktop and AppKit coordinates, either way. `height` is that of the primary display.
pub fn flipped(rect: Rect, height: i32) -> Rect {
    Rect { y: height.saturating_sub(rect.bottom()), ..rect }
}

/// Which of `displays` shows the most of `window`; the first if none does.
pub fn home(window: Rect, displays: &[Rect]) -> Option<Rect> {
    let shared =
        |display: &&Rect| display.intersection(window).map_or(0, |part| i64::from(part.width) * i64::from(part.height));
    displays.iter().rev().max_by_key(shared).copied()
}

/// A bitmap that shows `area` at `scale` pixels a point.
#[derive(Clone, Copy, Debug)]
pub struct Canvas {
    pub area: Rect,
    pub scale: f64,
}

impl Canvas {
    /// In pixels.
    pub fn size(self) -> (usize, usize) {
        let whole = self.place(self.area);
        (whole.width.max(1) as usize, whole.height.max(1) as usize)
    }

    /// Where a part of the desktop is drawn: in pixels, y up.
    pub fn place(self, part: Rect) -> Rect {
        let part = flipped(part.moved(-self.area.x, -self.area.y), self.area.height);
        let pixels = |points| (f64::from(points) * self.scale).round() as i32;
        Rect::between(pixels(part.x), pixels(part.y), pixels(part.right()), pixels(part.bottom()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRIMARY: Rect = Rect::new(0, 0, 1440, 900);
    const LEFT: Rect = Rect::new(-1920, -180, 1920, 1080);

    #[test]
    fn appkit_counts_from_the_primary_displays_foot() {
        assert_eq!(flipped(LEFT, 900), Rect::new(-1920, 0, 1920, 1080));
        assert_eq!(flipped(Rect::new(0, 70, 1440, 805), 900), Rect::new(0, 25, 1440, 805));
    }

    #[test]
    fn displays_tile_a_retina_canvas() {
        let canvas = Canvas { area: PRIMARY.union(LEFT), scale: 2.0 };
        assert_eq!(canvas.size(), (6720, 2160));
        assert_eq!(canvas.place(LEFT), Rect::new(0, 0, 3840, 2160));
        assert_eq!(canvas.place(PRIMARY), Rect::new(3840, 0, 2880, 1800));
    }

    #[test]
    fn a_popup_that_hangs_below_lifts_its_window() {
        let (window, popup) = (Rect::new(100, 100, 400, 300), Rect::new(150, 380, 100, 70));
        let canvas = Canvas { area: window.union(popup), scale: 1.0 };
        assert_eq!((canvas.place(window).y, canvas.place(popup)), (50, Rect::new(50, 0, 100, 70)));
    }

    #[test]
    fn a_window_is_at_home_where_most_of_it_is() {
        assert_eq!(home(Rect::new(-300, 0, 400, 300), &[PRIMARY, LEFT]), Some(LEFT));
        assert_eq!(home(Rect::new(9000, 0, 400, 300), &[PRIMARY, LEFT]), Some(PRIMARY));
    }
}
