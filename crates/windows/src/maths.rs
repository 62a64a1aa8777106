//! Coordinates, pixels and text offsets as Windows counts them.

use deskhand_core::{Image, Point, Rect};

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

/// Captured pixels: blue, green, red and one unused byte each.
pub struct Bitmap {
    /// In desktop coordinates.
    pub area: Rect,
    /// Bytes from one row to the next.
    pub pitch: usize,
    pub bytes: Vec<u8>,
}

impl Bitmap {
    pub fn is_black(&self) -> bool {
        self.bytes.chunks_exact(4).all(|pixel| pixel[..3] == [0; 3])
    }

    /// Draws the part of it that lies in `clip`.
    pub fn paint(&self, clip: Rect, image: &mut Image) {
        let Some(shared) = self.area.intersection(clip).and_then(|part| part.intersection(image.area)) else { return };
        for y in shared.y..shared.bottom() {
            let from = (y - self.area.y) as usize * self.pitch + (shared.x - self.area.x) as usize * 4;
            let to = ((y - image.area.y) as usize * image.width as usize + (shared.x - image.area.x) as usize) * 3;
            let row = self.bytes[from..].chunks_exact(4).take(shared.width as usize);
            for (pixel, rgb) in row.zip(image.rgb[to..].chunks_exact_mut(3)) {
                rgb.copy_from_slice(&[pixel[2], pixel[1], pixel[0]]);
            }
        }
    }
}

pub fn blank(area: Rect) -> Image {
    let (width, height) = (area.width.max(0) as u32, area.height.max(0) as u32);
    Image { width, height, rgb: vec![0; width as usize * height as usize * 3], area, from_screen: false }
}

/// A control's text with `\n` for each line end.
pub fn plain_lines(native: &str) -> String {
    native.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn native_lines(text: &str) -> String {
    plain_lines(text).replace('\n', "\r\n")
}

/// For each character of [`plain_lines`], and for its end, the UTF-16 offset in the control's own text.
pub fn unit_offsets(native: &str) -> impl Iterator<Item = usize> {
    let (mut offset, mut after_return) = (0, false);
    native.chars().chain(['\0']).filter_map(move |character| {
        let start = (!(after_return && character == '\n')).then_some(offset);
        (offset, after_return) = (offset + character.len_utf16(), character == '\r');
        start
    })
}

/// How long ago the person last gave input, from a system clock that counts our input too. Times are tick counts.
#[derive(Default)]
pub struct Idle {
    person: u32,
    ours: Option<u32>,
}

impl Idle {
    pub const fn new() -> Self {
        Self { person: 0, ours: None }
    }

    pub fn milliseconds(&mut self, last_input: u32, now: u32) -> u32 {
        if self.ours != Some(last_input) {
            self.person = last_input;
        }
        now.wrapping_sub(self.person)
    }

    pub fn we_sent(&mut self, last_input: u32) {
        self.ours = Some(last_input);
    }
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

    #[test]
    fn painting_crops_and_honours_the_pitch() {
        let bitmap = Bitmap { area: Rect::new(-1, -1, 2, 2), pitch: 12, bytes: (0..24).collect() };
        let mut image = blank(Rect::new(0, -1, 2, 2));
        bitmap.paint(Rect::new(-5, 0, 10, 10), &mut image);
        assert_eq!(image.rgb, [0, 0, 0, 0, 0, 0, 18, 17, 16, 0, 0, 0]);
    }

    #[test]
    fn offsets_count_a_line_end_and_a_surrogate_pair_as_one() {
        let native = "a🙂\r\nb";
        assert_eq!(unit_offsets(native).collect::<Vec<_>>(), [0, 1, 3, 5, 6]);
        assert_eq!(plain_lines(native).chars().count(), 4);
        assert_eq!(native_lines("a\nb\r\nc"), "a\r\nb\r\nc");
    }

    #[test]
    fn our_own_input_does_not_end_the_persons_pause() {
        let mut idle = Idle::new();
        assert_eq!(idle.milliseconds(u32::MAX - 99, 900), 1000);
        idle.we_sent(950);
        assert_eq!(idle.milliseconds(950, 1000), 1100);
        assert_eq!(idle.milliseconds(1200, 1300), 100);
    }
}
