//! Screenshots through `org.kde.KWin.ScreenShot2`.

use std::collections::HashMap;
use std::os::fd::AsFd;
use std::sync::Arc;

use deskhand_core::{Deadline, Image, Rect, Result};
use zbus::{Fd, OwnedVariant};

use crate::bus::{Bus, Object, Options};
use crate::capture::{Camera, Pixel, blank, compose, failed};
use crate::clipboard::read_all;
use crate::link::Link;
use crate::shell::Surface;

const NAME: &str = "org.kde.KWin.ScreenShot2";
const CAMERA: Object = Object(NAME, "/org/kde/KWin/ScreenShot2", NAME);

type Results = HashMap<String, OwnedVariant>;

pub struct Screenshots(Bus);

impl Screenshots {
    pub fn new(bus: &Bus, link: &Arc<Link>, deadline: Deadline) -> Option<Self> {
        // The same desktop entry unlocks both.
        let allowed = link.offers("org_kde_kwin_fake_input");
        (allowed && bus.process(NAME, deadline).is_some()).then(|| Self(bus.clone()))
    }
}

fn shoot(call: impl FnOnce(Options, Fd) -> Result<Results>, area: Rect, deadline: Deadline) -> Result<Image> {
    let (reader, writer) = std::io::pipe().map_err(failed)?;
    let _ = rustix::pipe::fcntl_setpipe_size(&reader, 1 << 20);
    let options = Options::from([("native-resolution", true.into()), ("include-shadow", false.into())]);
    let results = call(options, writer.as_fd().into())?;
    drop(writer);
    let number = |name| results.get(name).and_then(|value| u32::try_from(value).ok()).ok_or_else(|| failed(name));
    // Numbers of `QImage::Format`.
    let pixel = match number("format")? {
        4..=6 => Pixel::BGRX,
        16..=18 => Pixel::RGBX,
        other => return Err(failed(format!("its pixel format is {other}"))),
    };
    let (mut image, stride) = (blank(number("width")?, number("height")?, area, true)?, number("stride")? as usize);
    let size = stride * image.height as usize;
    let rows = read_all(reader.into(), size, deadline).ok().filter(|rows| rows.len() == size);
    pixel.convert(&rows.ok_or_else(|| failed("it was cut short"))?, stride, image.width as usize, &mut image.rgb);
    Ok(image)
}

impl Camera for Screenshots {
    fn screen(&self, area: Rect, deadline: Deadline) -> Result<Image> {
        let (x, y, width, height) = (area.x, area.y, area.width as u32, area.height as u32);
        shoot(
            |options, pipe| self.0.call(CAMERA, "CaptureArea", &(x, y, width, height, options, pipe), deadline),
            area,
            deadline,
        )
    }

    fn sees_covered(&self) -> bool {
        true
    }

    fn surface(&self, surface: &Surface, deadline: Deadline) -> Result<Option<Image>> {
        // Out of sight, an app no longer draws.
        if !surface.shown {
            return Ok(None);
        }
        let call = |options: Options, pipe: Fd| {
            self.0.call(CAMERA, "CaptureWindow", &(&surface.handle, options, pipe), deadline)
        };
        let image = shoot(call, surface.bounds, deadline)?;
        // KWin 5 includes the shadow that an app draws itself. Scales are multiples of a twentieth.
        let fits = |area: &Rect| {
            let scale = (20.0 * f64::from(image.width) / f64::from(area.width)).round() / 20.0;
            let near = |pixels: u32, units: i32| (f64::from(pixels) - scale * f64::from(units)).abs() <= scale;
            near(image.width, area.width) && near(image.height, area.height)
        };
        let Some(area) = [Some(surface.bounds), surface.buffer].into_iter().flatten().find(fits) else {
            return Ok(None);
        };
        compose(vec![Image { area, from_screen: false, ..image }], surface.bounds).map(Some)
    }
}
