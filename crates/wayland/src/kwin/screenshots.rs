//! Screenshots through `org.kde.KWin.ScreenShot2`.

use std::collections::HashMap;
use std::os::fd::AsFd;

use deskhand_core::{Deadline, Image, Rect, Result, Window, WindowId};
use zbus::{Fd, OwnedVariant};

use crate::bus::{Bus, Object, Options};
use crate::capture::{Camera, Pixel, compose, failed};
use crate::clipboard::read_all;
use crate::link::Link;
use crate::shell::{Listing, Shell, Surface};

const NAME: &str = "org.kde.KWin.ScreenShot2";
const CAMERA: Object = Object(NAME, "/org/kde/KWin/ScreenShot2", NAME);

type Results = HashMap<String, OwnedVariant>;

pub struct Screenshots {
    bus: Bus,
    under_x11: Listing,
}

/// Scales are multiples of a twentieth.
fn scale(pixels: f64, units: i32) -> f64 {
    (20.0 * pixels / f64::from(units)).round() / 20.0
}

impl Screenshots {
    pub fn new(bus: &Bus, link: &Link, under_x11: &Listing, deadline: Deadline) -> Option<Self> {
        // The same desktop entry unlocks both.
        let allowed = link.offers("org_kde_kwin_fake_input");
        (allowed && bus.process(NAME, deadline).is_some())
            .then(|| Self { bus: bus.clone(), under_x11: under_x11.clone() })
    }

    /// KWin 5 tells only where the frame of an X window is, and leaves that frame out of its picture.
    fn within_frame(&self, surface: &Surface, deadline: Deadline) -> Option<Rect> {
        let in_units = |window: Window| {
            let scale = scale(window.bounds.width.into(), surface.bounds.width);
            let Rect { x, y, width, height } = window.bounds;
            let [x, y, width, height] = [x, y, width, height].map(|pixels| (f64::from(pixels) / scale).round() as i32);
            Rect::new(x, y, width, height)
        };
        let windows = surface.x11.then(|| (self.under_x11)(deadline))?.into_iter();
        let mut areas = windows.filter(|window| window.title == surface.title).map(in_units);
        areas.find(|area| area.intersection(surface.bounds) == Some(*area))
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
    let (mut image, stride) =
        (Image::blank(number("width")?, number("height")?, area, true)?, number("stride")? as usize);
    let size = stride * image.height as usize;
    let rows = read_all(reader.into(), size, deadline).ok().filter(|rows| rows.len() == size);
    pixel.convert(&rows.ok_or_else(|| failed("it was cut short"))?, stride, image.width as usize, &mut image.rgb);
    Ok(image)
}

impl Camera for Screenshots {
    fn screen(&self, area: Rect, deadline: Deadline) -> Result<Image> {
        let (x, y, width, height) = (area.x, area.y, area.width as u32, area.height as u32);
        shoot(
            |options, pipe| self.bus.call(CAMERA, "CaptureArea", &(x, y, width, height, options, pipe), deadline),
            area,
            deadline,
        )
    }

    fn sees_covered(&self) -> bool {
        true
    }

    /// KWin holds on to an app's buffers until it paints them, which for a covered window only a picture makes it do.
    fn keep_drawing(&self, shell: &dyn Shell, window: WindowId, deadline: Deadline) -> bool {
        let Ok(scene) = shell.scene(deadline) else { return false };
        let covered = scene.find(window).ok().filter(|surface| scene.cover(surface, surface.bounds).is_some());
        covered.is_some_and(|surface| surface.shown && self.surface(surface, deadline).is_ok())
    }

    fn surface(&self, surface: &Surface, deadline: Deadline) -> Result<Option<Image>> {
        // Out of sight, an app no longer draws.
        if !surface.shown {
            return Ok(None);
        }
        let call = |options: Options, pipe: Fd| {
            self.bus.call(CAMERA, "CaptureWindow", &(&surface.handle, options, pipe), deadline)
        };
        let image = shoot(call, surface.bounds, deadline)?;
        // KWin 5 includes the shadow that an app draws itself.
        let fits = |area: &Rect| {
            let scale = scale(image.width.into(), area.width);
            let near = |pixels: u32, units: i32| (f64::from(pixels) - scale * f64::from(units)).abs() <= scale;
            near(image.width, area.width) && near(image.height, area.height)
        };
        let told = [Some(surface.bounds), surface.buffer].into_iter().flatten().find(fits);
        let Some(area) = told.or_else(|| self.within_frame(surface, deadline).filter(fits)) else { return Ok(None) };
        compose(vec![Image { area, from_screen: false, ..image }], surface.bounds).map(Some)
    }
}
