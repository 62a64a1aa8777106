//! Screenshots through ScreenCaptureKit.

use deskhand_core::{Capture, Code, Deadline, Image, Rect, Result, Window};
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::{AnyClass, NSObjectProtocol};
use objc2::{AnyThread, sel};
use objc2_core_graphics::{
    CGBitmapContextCreate, CGColorSpace, CGContext, CGImage, CGImageAlphaInfo, kCGColorSpaceSRGB,
};
use objc2_foundation::NSArray;
use objc2_screen_capture_kit::{SCContentFilter, SCScreenshotManager, SCShareableContent, SCStreamConfiguration};

use super::completion::completion;
use super::focus::Spot;
use super::{Mac, permissions, server, windows};
use crate::grants::Grant;
use crate::screens::Canvas;
use crate::surfaces;

/// From macOS 14 on.
pub fn supported() -> bool {
    AnyClass::get(c"SCScreenshotManager").is_some()
}

fn captured<T>(outcome: Option<std::result::Result<T, String>>) -> Result<T> {
    let late =
        || Code::Timeout.because("macOS gave no screenshot in time; see whether it is asking the user for leave");
    outcome
        .ok_or_else(late)?
        .map_err(|why| Code::Unsupported.because(format!("macOS gave no screenshot ({why}); run `deskhand doctor`")))
}

fn content(on_screen_only: bool, deadline: Deadline) -> Result<Retained<SCShareableContent>> {
    permissions::require(Grant::ScreenRecording)?;
    if !supported() {
        return Err(Code::Unsupported.because("screenshots need macOS 14 or later; use `observe`"));
    }
    // SAFETY: the block has the declared type, and is copied by the callee.
    captured(completion(deadline, |done| unsafe {
        SCShareableContent::getShareableContentExcludingDesktopWindows_onScreenWindowsOnly_completionHandler(
            true,
            on_screen_only,
            done,
        );
    }))
}

/// At the finest scale of the displays that `area` touches.
fn canvas(area: Rect) -> Canvas {
    let touched = windows::screens().into_iter().filter(|(display, _)| display.bounds.intersection(area).is_some());
    Canvas { area, scale: touched.map(|(display, _)| display.scale).fold(1.0, f64::max) }
}

/// `part` is what the picture shows, in desktop coordinates. `source` is that part within a display.
fn shoot(
    filter: &SCContentFilter,
    part: Canvas,
    source: Option<Rect>,
    deadline: Deadline,
) -> Result<(Rect, Retained<CGImage>)> {
    let (width, height) = part.size();
    // SAFETY: the setters take plain values and exist on macOS 14, but for the one that is tested for. The colour
    // space's name is a constant, so it outlives the configuration, which does not retain it.
    let image = completion(deadline, |done| unsafe {
        let configuration = SCStreamConfiguration::new();
        configuration.setWidth(width);
        configuration.setHeight(height);
        configuration.setScalesToFit(true);
        configuration.setShowsCursor(false);
        configuration.setColorSpaceName(kCGColorSpaceSRGB);
        configuration.setIgnoreShadowsSingleWindow(true);
        configuration.setIgnoreGlobalClipSingleWindow(true);
        match source {
            Some(source) => configuration.setSourceRect(server::cg_rect(source)),
            // They would be squeezed into the window's size; we draw them ourselves.
            None if configuration.respondsToSelector(sel!(setIncludeChildWindows:)) => {
                configuration.setIncludeChildWindows(false)
            }
            None => {}
        }
        SCScreenshotManager::captureImageWithFilter_configuration_completionHandler(filter, &configuration, Some(done));
    });
    Ok((part.area, captured(image)?))
}

/// Draws the pictures in order over black.
fn compose(canvas: Canvas, pictures: &[(Rect, Retained<CGImage>)], from_screen: bool) -> Result<Image> {
    let (width, height) = canvas.size();
    let mut rgbx = vec![0_u8; width * height * 4];
    // SAFETY: the buffer has the stated size and outlives the context; the colour space's name is a constant.
    let context = unsafe {
        let (space, layout) = (CGColorSpace::with_name(Some(kCGColorSpaceSRGB)), CGImageAlphaInfo::NoneSkipLast.0);
        CGBitmapContextCreate(rgbx.as_mut_ptr().cast(), width, height, 8, width * 4, space.as_deref(), layout)
    };
    let context = context.ok_or_else(|| Code::Internal.because("macOS made no bitmap; ask for a smaller area"))?;
    for (area, picture) in pictures {
        CGContext::draw_image(Some(&context), server::cg_rect(canvas.place(*area)), Some(picture));
    }
    drop(context);
    let rgb = rgbx.as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    Ok(Image { width: width as u32, height: height as u32, rgb, area: canvas.area, from_screen })
}

impl Capture for Mac {
    fn window(&self, window: &Window, deadline: Deadline) -> Result<Image> {
        autoreleasepool(|_| {
            let (id, all) = (Spot::of(window).window, server::surfaces());
            let gone = || Code::NotFound.because("the window is gone; list the windows");
            let family = surfaces::family(&all, id);
            let canvas = canvas(family.iter().map(|member| member.bounds).reduce(Rect::union).ok_or_else(gone)?);
            let content = content(family.iter().all(|member| member.on_screen), deadline)?;
            let mut pictures = Vec::new();
            for member in family.iter().rev() {
                // SAFETY: these read properties of live objects, and make a filter of one of them.
                let filter = unsafe {
                    let shareable = content.windows().iter().find(|shareable| shareable.windowID() == member.id);
                    shareable
                        .map(|one| SCContentFilter::initWithDesktopIndependentWindow(SCContentFilter::alloc(), &one))
                };
                match filter.map(|filter| shoot(&filter, Canvas { area: member.bounds, ..canvas }, None, deadline)) {
                    Some(Ok(picture)) => pictures.push(picture),
                    Some(Err(error)) if member.id == id || server::shown().iter().any(|one| one.id == member.id) => {
                        return Err(error);
                    }
                    None if member.id == id => return Err(gone()),
                    // A popup that has just closed.
                    _ => {}
                }
            }
            compose(canvas, &pictures, false)
        })
    }

    fn screen(&self, area: Rect, deadline: Deadline) -> Result<Image> {
        autoreleasepool(|_| {
            let (content, canvas, mut pictures) = (content(true, deadline)?, canvas(area), Vec::new());
            // SAFETY: it reads a property of a live object.
            for display in unsafe { content.displays() } {
                // SAFETY: it reads a property of a live display, and makes a filter of it.
                let (frame, filter) = unsafe {
                    let filter = SCContentFilter::initWithDisplay_excludingWindows(
                        SCContentFilter::alloc(),
                        &display,
                        &NSArray::new(),
                    );
                    (server::rect(display.frame()), filter)
                };
                if let Some(part) = frame.intersection(area) {
                    pictures.push(shoot(
                        &filter,
                        Canvas { area: part, ..canvas },
                        Some(part.moved(-frame.x, -frame.y)),
                        deadline,
                    )?);
                }
            }
            if pictures.is_empty() {
                return Err(Code::NoDesktop.because("no display that is awake shows that area; list the displays"));
            }
            compose(canvas, &pictures, true)
        })
    }
}
