//! Pixels as Windows hands them over.

use deskhand_core::{Image, Rect};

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn painting_crops_and_honours_the_pitch() {
        let bitmap = Bitmap { area: Rect::new(-1, -1, 2, 2), pitch: 12, bytes: (0..24).collect() };
        let mut image = Image::over(Rect::new(0, -1, 2, 2), false).unwrap();
        bitmap.paint(Rect::new(-5, 0, 10, 10), &mut image);
        assert_eq!(image.rgb, [0, 0, 0, 0, 0, 0, 18, 17, 16, 0, 0, 0]);
    }
}
