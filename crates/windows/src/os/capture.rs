//! Screenshots: a window draws itself, else the compositor gives its pixels, else they are cut from the screen.

use std::time::Duration;

use deskhand_core::{Capture, Code, Deadline, Image, Rect, Result, Window};
use windows::Win32::Graphics::Gdi::*;
use windows::Win32::Storage::Xps::{PRINT_WINDOW_FLAGS, PrintWindow};
use windows::Win32::UI::HiDpi::{GetDpiForMonitor, GetDpiForWindow, MDT_EFFECTIVE_DPI};
use windows::Win32::UI::WindowsAndMessaging::{PW_RENDERFULLCONTENT, WS_MINIMIZE};
use windows_core::Owned;

use super::hwnd::Hwnd;
use super::{Session, compositor, list, worker};
use crate::bitmap::Bitmap;

/// What `draw` puts on a device context the size of `area`.
fn drawn(area: Rect, draw: impl FnOnce(HDC) -> bool) -> Option<Bitmap> {
    let header = BITMAPINFOHEADER {
        biSize: size_of::<BITMAPINFOHEADER>() as u32,
        biWidth: area.width,
        biHeight: -area.height,
        biPlanes: 1,
        biBitCount: 32,
        ..Default::default()
    };
    let (info, mut bits) = (BITMAPINFO { bmiHeader: header, ..Default::default() }, std::ptr::null_mut());
    // SAFETY: `bits` holds width * height * 4 bytes for as long as `section` lives, and drawing is flushed first.
    unsafe {
        let section = Owned::new(CreateDIBSection(None, &info, DIB_RGB_COLORS, &mut bits, None, 0).ok()?);
        let context = CreateCompatibleDC(None);
        SelectObject(context, (*section).into());
        let done = draw(context);
        let _ = (GdiFlush(), DeleteDC(context));
        let pitch = area.width as usize * 4;
        done.then(|| Bitmap {
            area,
            pitch,
            bytes: std::slice::from_raw_parts(bits.cast(), pitch * area.height as usize).to_vec(),
        })
    }
}

fn own_pixels(window: Hwnd, deadline: Deadline) -> Option<Bitmap> {
    let (mut dpi, mut vertical) = (0, 0);
    // SAFETY: the numbers outlive the call.
    let stretched = unsafe {
        let monitor = MonitorFromWindow(window.raw(), MONITOR_DEFAULTTONEAREST);
        GetDpiForMonitor(monitor, MDT_EFFECTIVE_DPI, &mut dpi, &mut vertical).is_ok()
            && dpi != GetDpiForWindow(window.raw())
    };
    let print = move |context| {
        // SAFETY: the context is valid during the call.
        unsafe { PrintWindow(window.raw(), context, PRINT_WINDOW_FLAGS(PW_RENDERFULLCONTENT)) }.as_bool()
    };
    let printed = || {
        worker::read(window, deadline.within(Duration::from_secs(1)), move || Ok(drawn(window.outer(), print))).ok()?
    };
    // An app that is not DPI aware prints itself smaller than it shows, and XAML prints black.
    (!stretched)
        .then(printed)
        .flatten()
        .filter(|bitmap| !bitmap.is_black())
        .or_else(|| compositor::capture(window, deadline))
}

fn from_screen(area: Rect) -> Result<Bitmap> {
    // SAFETY: the screen's context is released after the copy.
    let copy = |context| unsafe {
        let screen = GetDC(None);
        let copied = BitBlt(context, 0, 0, area.width, area.height, Some(screen), area.x, area.y, SRCCOPY | CAPTUREBLT);
        ReleaseDC(None, screen);
        copied.is_ok()
    };
    let unseen =
        "Windows gives no picture of the screen, as when a remote session is minimized; show it, and try again";
    drawn(area, copy).ok_or_else(|| Code::ScreenLocked.because(unseen))
}

impl Capture for Session {
    fn window(&self, window: &Window, deadline: Deadline) -> Result<Image> {
        let window = Hwnd::of(window)?;
        if window.has(WS_MINIMIZE) {
            return Err(Code::NotActionable.because("a minimized window has no pixels; perform restore on it first"));
        }
        let parts = [window].into_iter().chain(list::popups(window).into_iter().rev());
        let parts: Vec<(Hwnd, Rect)> = parts.map(|part| (part, part.frame())).collect();
        let mut image = Image::over(parts.iter().fold(parts[0].1, |all, (_, frame)| all.union(*frame)), false)?;
        for (part, frame) in parts {
            let own = own_pixels(part, deadline);
            image.from_screen |= own.is_none();
            own.map_or_else(|| from_screen(frame), Ok)?.paint(frame, &mut image);
        }
        Ok(image)
    }

    fn screen(&self, area: Rect, _: Deadline) -> Result<Image> {
        let mut image = Image::over(area, true)?;
        from_screen(area)?.paint(area, &mut image);
        Ok(image)
    }
}
