//! Coordinates as Windows counts them.

use deskhand_core::{Point, Rect};

/// A desktop point on `SendInput`'s scale, where 65536 spans all monitors. It aims at the pixel's middle, so that
/// either way of rounding lands on it.
pub fn absolute(point: Point, monitors: Rect) -> Point {
    let scale = |at: i32, start: i32, size: i32| {
        (((i64::from(at) - i64::from(start)) * 65_536 + 32_768) / i64::from(size.max(1))).clamp(0, 65_535) as i32
    };
    Point::new(scale(point.x, monitors.x, monitors.width), scale(point.y, monitors.y, monitors.height))
}

/// Two signed 16-bit halves, as messages carry points and wheel turns.
pub fn packed(low: i32, high: i32) -> u32 {
    u32::from(low as u16) | u32::from(high as u16) << 16
}

/// The window rectangle that makes `wanted` the visible frame. `outer` is larger than `frame` by an invisible margin.
pub fn with_margin(wanted: Rect, frame: Rect, outer: Rect) -> Rect {
    let moved = wanted.moved(outer.x - frame.x, outer.y - frame.y);
    let (width, height) = (outer.width - frame.width, outer.height - frame.height);
    Rect::new(moved.x, moved.y, wanted.width.saturating_add(width), wanted.height.saturating_add(height))
}

/// Where `part` of an area that ends at `far` lies, once that area is stretched over `onto`.
pub fn stretched(part: Rect, far: Point, onto: Rect) -> Rect {
    let scale = |at: i32, from: i32, to: i32| (f64::from(at) * f64::from(to) / f64::from(from.max(1))) as i32;
    let (x, y) = (|at| scale(at, far.x, onto.width), |at| scale(at, far.y, onto.height));
    Rect::between(x(part.x), y(part.y), x(part.right()), y(part.bottom())).moved(onto.x, onto.y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pixel_of_monitors_left_of_the_primary_is_hit() {
        let monitors = Rect::new(-2560, -360, 4480, 1440);
        for x in monitors.x..monitors.right() {
            let sent = absolute(Point::new(x, 0), monitors);
            assert_eq!(Point::new(sent.x * 4480 / 65_536 - 2560, sent.y * 1440 / 65_536 - 360), Point::new(x, 0));
        }
        assert_eq!(absolute(Point::new(i32::MIN, i32::MAX), monitors), Point::new(0, 65_535));
    }

    #[test]
    fn negative_halves_stay_apart() {
        assert_eq!([packed(-1, 2), packed(0, -120)], [0x0002_FFFF, 0xFF88_0000]);
    }

    #[test]
    fn placing_allows_for_the_invisible_margin() {
        let (frame, outer) = (Rect::new(100, 100, 400, 300), Rect::new(93, 100, 414, 307));
        assert_eq!(with_margin(Rect::new(0, 0, 800, 600), frame, outer), Rect::new(-7, 0, 814, 607));
    }

    #[test]
    fn an_app_that_ignores_dpi_is_stretched() {
        let at_150_percent = stretched(Rect::new(0, 20, 100, 10), Point::new(100, 200), Rect::new(-500, 30, 150, 300));
        assert_eq!(at_150_percent, Rect::new(-500, 60, 150, 15));
    }
}
