//! Screenshots through `wlr-screencopy`.

use std::fs::File;
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use deskhand_core::{Deadline, Image, Rect, Result};
use parking_lot::Mutex;
use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::WEnum;
use wayland_client::protocol::wl_output::Transform;
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{Event, Flags};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;

use crate::capture::{Camera, Pixel, compose, failed};
use crate::link::{Link, ignore, inbox};
use crate::outputs::{Output, outputs};

pub struct Screencopy {
    link: Arc<Link>,
    manager: ZwlrScreencopyManagerV1,
    shm: WlShm,
    /// Kept between screenshots: getting fresh pages takes longer than the copy.
    memory: Mutex<File>,
}

fn pixel(format: Format) -> Result<Pixel> {
    Ok(match format {
        Format::Xrgb8888 | Format::Argb8888 => Pixel::BGRX,
        Format::Xbgr8888 | Format::Abgr8888 => Pixel::RGBX,
        Format::Xrgb2101010 | Format::Argb2101010 => Pixel(4, [22, 12, 2]),
        Format::Xbgr2101010 | Format::Abgr2101010 => Pixel(4, [2, 12, 22]),
        Format::Bgr888 => Pixel::RGB,
        Format::Rgb888 => Pixel(3, [16, 8, 0]),
        other => return Err(failed(format!("the display's pixel format is {other:?}"))),
    })
}

/// Turns a display's own pixels into what the person sees.
fn upright(image: Image, transform: Transform, inverted: bool) -> Image {
    if transform == Transform::Normal && !inverted {
        return image;
    }
    let (turns, mirrored) = (transform as u32 % 4, transform as u32 >= 4);
    let (width, height) = if turns % 2 == 0 { (image.width, image.height) } else { (image.height, image.width) };
    let pixels = image.rgb.as_chunks::<3>().0;
    let source = |x: u32, y: u32| {
        let x = if mirrored { width - 1 - x } else { x };
        let (left, up) = (width - 1 - x, height - 1 - y);
        let (x, y) = [(x, y), (y, left), (left, up), (up, x)][turns as usize];
        pixels[(if inverted { image.height - 1 - y } else { y } * image.width + x) as usize]
    };
    let rgb = (0..height).flat_map(|y| (0..width).flat_map(move |x| source(x, y))).collect();
    Image { width, height, rgb, area: image.area, from_screen: true }
}

impl Screencopy {
    pub fn new(link: &Arc<Link>) -> Option<Self> {
        let memory = Mutex::new(memfd_create("deskhand-screenshot", MemfdFlags::CLOEXEC).ok()?.into());
        Some(Self { link: link.clone(), manager: link.bind(1, ignore())?, shm: link.bind(1, ignore())?, memory })
    }

    fn copy(&self, output: &Output, area: Rect, deadline: Deadline) -> Result<Image> {
        let (link, memory, (handler, events)) = (&self.link, self.memory.lock(), inbox());
        // wlroots before 0.17 cuts the wrong region from a turned display.
        let area = if output.transform == Transform::Normal { area } else { output.display.bounds };
        let Rect { x, y, width, height } = area.moved(-output.display.bounds.x, -output.display.bounds.y);
        let frame = match area == output.display.bounds {
            true => self.manager.capture_output(0, &output.proxy, &link.queue, handler),
            false => self.manager.capture_output_region(0, &output.proxy, x, y, width, height, &link.queue, handler),
        };
        let mut buffer = None;
        let mut fill = || {
            let Event::Buffer { format: WEnum::Value(format), width, height, stride } = link.next(&events, deadline)?
            else {
                return Err(failed("the display is off"));
            };
            let (pixel, mut image, size) = (pixel(format)?, Image::blank(width, height, area, true)?, stride * height);
            if memory.metadata().map_err(failed)?.len() < size.into() {
                memory.set_len(size.into()).map_err(failed)?;
            }
            let pool = self.shm.create_pool(memory.as_fd(), size as i32, &link.queue, ignore());
            let (width, height, stride) = (width as i32, height as i32, stride as i32);
            frame.copy(buffer.insert(pool.create_buffer(0, width, height, stride, format, &link.queue, ignore())));
            pool.destroy();
            let mut inverted = false;
            loop {
                match link.next(&events, deadline)? {
                    Event::Flags { flags } => inverted = flags == WEnum::Value(Flags::YInvert),
                    Event::Ready { .. } => break,
                    _ => return Err(failed("the display is off")),
                }
            }
            // A few rows at a time stay in the processor's cache.
            const ROWS: usize = 16;
            let (width, stride) = (width as usize, stride as usize);
            let mut rows = vec![0; stride * ROWS];
            for (index, rgb) in image.rgb.chunks_mut(width * 3 * ROWS).enumerate() {
                let rows = &mut rows[..rgb.len() / (width * 3) * stride];
                memory.read_exact_at(rows, (index * ROWS * stride) as u64).map_err(failed)?;
                pixel.convert(rows, stride, width, rgb);
            }
            Ok(upright(image, output.transform, inverted))
        };
        let image = fill();
        frame.destroy();
        buffer.inspect(|buffer| buffer.destroy());
        image
    }
}

impl Camera for Screencopy {
    fn screen(&self, area: Rect, deadline: Deadline) -> Result<Image> {
        let outputs = outputs(&self.link, deadline)?;
        let part = |output: &Output| Some(self.copy(output, output.display.bounds.intersection(area)?, deadline));
        compose(outputs.iter().filter_map(part).collect::<Result<_>>()?, area)
    }
}
