//! Pixels: cutting, shrinking, drawing on and encoding a captured image.

use deskhand_core::command::Format;
use deskhand_core::{Code, Error, Image, Rect, Result};
use fast_image_resize::images::{Image as Resized, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};

pub type Colour = [u8; 3];

fn failed(error: impl std::fmt::Display) -> Error {
    Code::Internal.because(format!("cannot make the image: {error}; try a smaller max_size"))
}

/// The pixels that show `area`, which is in desktop coordinates.
pub fn pixels_of(image: &Image, area: Rect) -> Option<Rect> {
    let local = area.intersection(image.area)?.moved(-image.area.x, -image.area.y);
    let across = |x: i32| f64::from(x) * f64::from(image.width) / f64::from(image.area.width);
    let down = |y: i32| f64::from(y) * f64::from(image.height) / f64::from(image.area.height);
    Some(Rect::between(
        across(local.x) as i32,
        down(local.y) as i32,
        across(local.right()).ceil() as i32,
        down(local.bottom()).ceil() as i32,
    ))
}

/// Where each row of a rectangle of pixels lies in `rgb`.
pub fn rows(image: &Image, pixels: Rect) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
    let inside = pixels.intersection(Rect::new(0, 0, image.width as i32, image.height as i32)).unwrap_or_default();
    let width = image.width as usize;
    let at = move |x: i32, y: i32| 3 * (y as usize * width + x as usize);
    (inside.y..inside.bottom()).map(move |y| at(inside.x, y)..at(inside.right(), y))
}

pub fn fill(image: &mut Image, pixels: Rect, colour: Colour) {
    for row in rows(image, pixels) {
        image.rgb[row].chunks_exact_mut(3).for_each(|pixel| pixel.copy_from_slice(&colour));
    }
}

pub fn crop(image: &Image, area: Rect) -> Option<Image> {
    let pixels = pixels_of(image, area)?;
    let rgb = rows(image, pixels).map(|row| &image.rgb[row]).collect::<Vec<_>>().concat();
    Some(Image {
        width: pixels.width as u32,
        height: pixels.height as u32,
        rgb,
        area: area.intersection(image.area)?,
        ..*image
    })
}

/// The image with its longest edge made `edge` pixels.
pub fn resize(image: Image, edge: u32) -> Result<Image> {
    let longest = image.width.max(image.height);
    if longest == edge {
        return Ok(image);
    }
    let scaled = |side: u32| ((f64::from(side) * f64::from(edge) / f64::from(longest)).round() as u32).max(1);
    let (width, height) = (scaled(image.width), scaled(image.height));
    let source = ImageRef::new(image.width, image.height, &image.rgb, PixelType::U8x3).map_err(failed)?;
    let mut resized = Resized::new(width, height, PixelType::U8x3);
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Hamming));
    Resizer::new().resize(&source, &mut resized, &options).map_err(failed)?;
    Ok(Image { width, height, rgb: resized.into_vec(), ..image })
}

/// Outlines `area`, which is in desktop coordinates, and writes `label` at its corner.
pub fn mark(image: &mut Image, area: Rect, label: &str) {
    const INK: Colour = [200, 0, 90];
    let Some(Rect { x, y, width, height }) = pixels_of(image, area) else { return };
    let edges = [(x, y, width, 1), (x, y + height - 1, width, 1), (x, y, 1, height), (x + width - 1, y, 1, height)];
    for (x, y, width, height) in edges {
        fill(image, Rect::new(x, y, width, height), INK);
    }
    let tag_width = 8 * label.len() as i32 + 2;
    let (x, y) = (x.min(image.width as i32 - tag_width).max(0), (y - 4).max(0));
    fill(image, Rect::new(x, y, tag_width, 10), INK);
    for (left, character) in (x + 1..).step_by(8).zip(label.bytes()) {
        for (top, bits) in (y + 1..).zip(font8x8::legacy::BASIC_LEGACY[usize::from(character & 0x7f)]) {
            for column in (0..8).filter(|column| bits >> column & 1 == 1) {
                fill(image, Rect::new(left + column, top, 1, 1), [255; 3]);
            }
        }
    }
}

/// A PNG is made in the quickest way and, if that takes more than `room` bytes, again in a tighter one.
pub fn encode(image: &Image, format: Format, room: usize) -> Result<Vec<u8>> {
    if format == Format::Png {
        let quick = png(image, png::Compression::Fastest)?;
        return if quick.len() <= room { Ok(quick) } else { png(image, png::Compression::Fast) };
    }
    let mut bytes = Vec::new();
    let (width, height) = (image.width.try_into().map_err(failed)?, image.height.try_into().map_err(failed)?);
    let encoder = jpeg_encoder::Encoder::new(&mut bytes, 80);
    encoder.encode(&image.rgb, width, height, jpeg_encoder::ColorType::Rgb).map_err(failed)?;
    Ok(bytes)
}

fn png(image: &Image, compression: png::Compression) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, image.width, image.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(compression);
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&image.rgb)).map_err(failed)?;
    Ok(bytes)
}
