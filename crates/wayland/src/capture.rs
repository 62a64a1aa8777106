//! Screenshots: a window's own pixels where the compositor gives them, else a cut of the screen.

use std::sync::Arc;

use deskhand_core::{Capture, Code, Deadline, Error, Image, Rect, Result, Window, WindowId};

use crate::shell::{Shell, Surface};

pub trait Camera: Send + Sync {
    fn screen(&self, area: Rect, deadline: Deadline) -> Result<Image>;

    fn sees_covered(&self) -> bool {
        false
    }

    /// See [`Capture::keep_drawing`].
    fn keep_drawing(&self, _shell: &dyn Shell, _window: WindowId, _deadline: Deadline) -> bool {
        false
    }

    /// Its own pixels. `None` where the compositor only shows the screen.
    fn surface(&self, _surface: &Surface, _deadline: Deadline) -> Result<Option<Image>> {
        Ok(None)
    }
}

pub struct Screenshots {
    pub shell: Arc<dyn Shell>,
    /// Or why there is none.
    pub camera: Result<Arc<dyn Camera>>,
}

impl Capture for Screenshots {
    fn window(&self, window: &Window, deadline: Deadline) -> Result<Image> {
        let (camera, scene) = (self.camera.clone()?, self.shell.scene(deadline)?);
        let surface = scene.find(window.id)?;
        if surface.unplaced {
            let advice = "this compositor does not tell where the window is; take a screenshot of the display";
            return Err(Code::Unsupported.because(advice));
        }
        let mut layers: Vec<&Surface> = scene.popups(surface).chain([surface]).collect();
        layers.reverse();
        let area = layers.iter().fold(surface.bounds, |area, layer| area.union(layer.bounds));
        let own: Result<Option<Vec<Image>>> = layers.iter().map(|layer| camera.surface(layer, deadline)).collect();
        if let Some(own) = own? {
            return compose(own, area);
        }
        if !surface.shown {
            return Err(Code::NotActionable.because(
                "the window is on no display, and this compositor only captures those; `observe` reads it as it is, \
                 and `perform` raise shows it",
            ));
        }
        camera.screen(area, deadline)
    }

    fn screen(&self, area: Rect, deadline: Deadline) -> Result<Image> {
        self.camera.clone()?.screen(area, deadline)
    }

    fn keep_drawing(&self, window: &Window, deadline: Deadline) -> bool {
        self.camera.as_ref().is_ok_and(|camera| camera.keep_drawing(&*self.shell, window.id, deadline))
    }
}

pub fn failed(cause: impl std::fmt::Display) -> Error {
    Code::Unsupported.because(format!("the screenshot failed ({cause}); `deskhand doctor` tells what works"))
}

/// The bytes of a pixel, and the lowest of the eight bits that count of its red, green and blue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pixel(pub usize, pub [u32; 3]);

impl Pixel {
    pub const BGRX: Self = Self(4, [16, 8, 0]);
    pub const RGBX: Self = Self(4, [0, 8, 16]);
    pub const RGB: Self = Self(3, [0, 8, 16]);

    /// Converts rows that start `stride` bytes apart.
    pub fn convert(self, rows: &[u8], stride: usize, width: usize, rgb: &mut [u8]) {
        let Self(size, [red, green, blue]) = self;
        for (from, to) in rows.chunks(stride).zip(rgb.chunks_exact_mut(width * 3)) {
            if self == Self::BGRX {
                deskhand_core::bgrx_to_rgb(&from[..width * 4], to);
                continue;
            }
            let to = to.as_chunks_mut::<3>().0.iter_mut();
            let split = |word: u32| [(word >> red) as u8, (word >> green) as u8, (word >> blue) as u8];
            match size {
                4 => to.zip(from.as_chunks().0).for_each(|(to, from)| *to = split(u32::from_le_bytes(*from))),
                _ => to
                    .zip(from.as_chunks().0)
                    .for_each(|(to, &[a, b, c])| *to = split(u32::from_le_bytes([a, b, c, 0]))),
            }
        }
    }
}

pub fn decode(png: &[u8], area: Rect, from_screen: bool) -> Result<Image> {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
    decoder.set_transformations(png::Transformations::normalize_to_color8() | png::Transformations::ALPHA);
    let mut reader = decoder.read_info().map_err(failed)?;
    let mut image = Image::blank(reader.info().width, reader.info().height, area, from_screen)?;
    let mut rgba = vec![0; image.rgb.len() / 3 * 4];
    let frame = reader.next_frame(&mut rgba).map_err(failed)?;
    Pixel::RGBX.convert(&rgba, frame.line_size, image.width as usize, &mut image.rgb);
    Ok(image)
}

/// What `parts` show of `area`, later ones on top, as finely as the finest of them. The rest is black.
pub fn compose(mut parts: Vec<Image>, area: Rect) -> Result<Image> {
    if let [only] = &parts[..]
        && only.area == area
    {
        return Ok(parts.remove(0));
    }
    let density = |pixels: u32, units: i32| f64::from(pixels) / f64::from(units);
    let scale = parts.iter().map(|part| density(part.width, part.area.width)).fold(1.0, f64::max);
    let pixels = |units: i32| (f64::from(units) * scale).round() as usize;
    let from_screen = parts.iter().all(|part| part.from_screen);
    let mut image = Image::blank(pixels(area.width) as u32, pixels(area.height) as u32, area, from_screen)?;
    for part in &parts {
        let Some(shared) = part.area.intersection(area).map(|shared| shared.moved(-area.x, -area.y)) else { continue };
        let source = |pixel: usize, offset: i32, count: u32, units: i32| {
            let unit = (pixel as f64 + 0.5) / scale + f64::from(offset);
            ((unit * density(count, units)) as usize).min(count as usize - 1)
        };
        let columns = pixels(shared.x)..pixels(shared.right());
        let columns: Vec<_> =
            columns.map(|x| (x, source(x, area.x - part.area.x, part.width, part.area.width))).collect();
        for y in pixels(shared.y)..pixels(shared.bottom()) {
            let row = source(y, area.y - part.area.y, part.height, part.area.height);
            let from = &part.rgb.as_chunks::<3>().0[row * part.width as usize..];
            let to = &mut image.rgb.as_chunks_mut::<3>().0[y * image.width as usize..];
            columns.iter().for_each(|&(x, column)| to[x] = from[column]);
        }
    }
    Ok(image)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn displays_of_two_scales_meet_at_the_finer_one() {
        let part = |shades: &[u8], width, area| Image {
            width,
            height: shades.len() as u32 / width,
            rgb: shades.iter().flat_map(|shade| [*shade; 3]).collect(),
            area,
            from_screen: true,
        };
        let parts = vec![part(&[9, 1], 2, Rect::new(-2, 0, 2, 1)), part(&[2, 3, 4, 5], 2, Rect::new(0, 0, 1, 1))];
        let image = compose(parts, Rect::new(-1, 0, 3, 1)).unwrap();
        let shades: Vec<u8> = image.rgb.iter().copied().step_by(3).collect();
        assert_eq!(shades, [1, 1, 2, 3, 0, 0, 1, 1, 4, 5, 0, 0]);
    }
}
