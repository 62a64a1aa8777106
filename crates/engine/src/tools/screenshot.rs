//! `screenshot`, and `pointer`, which answers in a screenshot's pixels.

use base64::prelude::{BASE64_STANDARD, Engine};
use deskhand_core::command::{Format, Pointer, Screenshot};
use deskhand_core::outcome::{Outcome, Picture};
use deskhand_core::{Code, Image, Read, Rect, Result, Role, Window};

use crate::call::{Absent, Call, NO_TREE, soon};
use crate::frames::{Frame, Source};
use crate::picture;
use crate::view::trim::trim;
use crate::windows::{Unnamed, by_key};

/// Model APIs refuse larger images.
const DEFAULT_EDGE: u32 = 2000;
const DEFAULT_BYTES: usize = 740_000;
const ZOOM_EDGE: u32 = 1024;

pub fn run(call: &Call, shot: &Screenshot) -> Result<Outcome> {
    let windows = call.windows()?;
    let (observed, on_display) = {
        let memory = call.memory();
        (memory.observed, memory.frames.on_display)
    };
    let zoomed =
        observed.and_then(|key| by_key(&windows, key)).filter(|_| shot.region.is_some() && on_display.is_none());
    let bounds = match (&shot.window, &shot.display) {
        (Some(_), Some(_)) => return Err(Code::InvalidArgument.because("give either `window` or `display`, not both")),
        (Some(name), None) => {
            return of_window(call, &windows, &call.window(&windows, Some(name), Unnamed::Focused)?, shot);
        }
        (None, None) if zoomed.is_some() => {
            return of_window(call, &windows, &call.window(&windows, None, Unnamed::Observed)?, shot);
        }
        (None, None) => {
            on_display.filter(|_| shot.region.is_some()).map_or_else(|| call.display(&windows, "active"), Ok)?
        }
        (None, Some(name)) => call.display(&windows, name)?,
    };
    let capture = || Ok(Image { from_screen: true, ..call.backend.capture.screen(bounds, soon())? });
    let (image, masked) = call.masked(&windows, capture)?;
    let frame = shot.region.and_then(|_| call.memory().frames.latest(Source::Display(bounds)));
    let focused = windows.iter().find(|window| window.focused);
    let marked = focused.filter(|window| call.policy.allows(window));
    let mut outcome = finish(call, image, (Source::Display(bounds), bounds), frame, marked, shot)?;
    outcome.text =
        format!("screenshot of the display {}{}", outcome.text, if masked { " (denied apps are masked)" } else { "" });
    if shot.peek != Some(true) {
        let frames = &mut call.memory().frames;
        (frames.on_display, frames.display_focus) = (Some(bounds), focused.map(Into::into));
    }
    Ok(outcome)
}

pub fn of_window(call: &Call, windows: &[Window], window: &Window, shot: &Screenshot) -> Result<Outcome> {
    let (image, _) = call.masked(windows, || call.backend.capture.window(window, soon()))?;
    let in_front = || windows.iter().take_while(|other| other.id != window.id).filter(|other| !other.minimized);
    let covered = image.from_screen
        && in_front().any(|other| other.unplaced || other.bounds.intersection(window.bounds).is_some());
    let frame = shot.region.and_then(|_| call.memory().frames.latest(Source::Window(window.into())));
    let frame = frame.map(|frame| frame.following(window)).transpose()?;
    let mut outcome = finish(call, image, (Source::Window(window.into()), window.bounds), frame, Some(window), shot)?;
    let note = if covered { " (cut from the screen: windows that lie on top may show in it)" } else { "" };
    outcome.text = format!("screenshot of {} {}{note}", call.mention(window), outcome.text);
    if shot.peek != Some(true) {
        call.memory().observe(window);
    }
    Ok(Outcome { window: Some(call.info(window)), ..outcome })
}

/// Zooms, sizes, marks and encodes an image, and files its frame. `latest` is the frame that a region refers to.
fn finish(
    call: &Call,
    mut image: Image,
    (source, bounds): (Source, Rect),
    latest: Option<Frame>,
    marked: Option<&Window>,
    shot: &Screenshot,
) -> Result<Outcome> {
    let frame_of = |image: &Image| Frame {
        source,
        bounds,
        area: image.area,
        width: image.width,
        height: image.height,
        zoom: shot.region.is_some(),
    };
    let mut edge = image.width.max(image.height);
    if let Some(region) = shot.region {
        let area = latest.unwrap_or(frame_of(&image)).region(region)?;
        image = picture::crop(&image, area)
            .ok_or_else(|| Code::StaleFrame.because("that region no longer shows; take a new screenshot"))?;
        let native = image.width.max(image.height);
        edge = shot.max_size.filter(|edge| *edge <= 2 * DEFAULT_EDGE).unwrap_or(native.max(ZOOM_EDGE.min(4 * native)));
    }
    let (mut edge, mut format) = (edge.min(shot.max_size.unwrap_or(DEFAULT_EDGE)), shot.format.unwrap_or(Format::Png));
    image = picture::resize(image, edge)?;
    let mut legend = String::new();
    if let Some(window) = marked.filter(|_| shot.marks == Some(true)) {
        legend = draw_marks(call, window, &mut image)?;
    }
    let room = if shot.max_size.is_none() { DEFAULT_BYTES } else { usize::MAX };
    let mut bytes = picture::encode(&image, format, room)?;
    while bytes.len() > room {
        if shot.format.is_none() && format == Format::Png {
            format = Format::Jpeg;
        } else {
            edge = (f64::from(edge) * (DEFAULT_BYTES as f64 / bytes.len() as f64).sqrt().min(0.9)) as u32;
            image = picture::resize(image, edge)?;
        }
        bytes = picture::encode(&image, format, room)?;
    }
    let Image { width, height, area, .. } = image;
    let frame = if shot.peek == Some(true) {
        String::new()
    } else {
        format!("f{}", call.memory().frames.add(frame_of(&image)))
    };
    let scale = (100.0 * f64::from(width) / f64::from(area.width)).round() / 100.0;
    let zoom = if shot.region.is_some() { " (a zoom: x and y mean these pixels only with this `frame`)" } else { "" };
    let text = format!("{width}x{height} scale={scale} frame={frame}{zoom}{legend}");
    Ok(Outcome {
        image: Some(Picture { data: BASE64_STANDARD.encode(bytes), format, width, height, frame, area }),
        ..text.into()
    })
}

fn draw_marks(call: &Call, window: &Window, image: &mut Image) -> Result<String> {
    let Some(tree) = call.read(window, &Read { details: true, ..Read::default() }).absent_if(NO_TREE)? else {
        return Ok(" (no marks: the window has no tree)".into());
    };
    let tree = trim(&tree);
    for (_, _, item) in tree
        .walk()
        .filter(|(_, _, item)| item.node.role.is_control() || matches!(item.node.role, Role::Row | Role::Item))
    {
        if let Some(area) = item.node.bounds {
            let number = call.memory().refs.number(window.into(), item.node, &item.label);
            picture::mark(image, area.moved(window.bounds.x, window.bounds.y), &format!("e{number}"));
        }
    }
    Ok(String::new())
}

pub fn pointer(call: &Call, pointer: &Pointer) -> Result<Outcome> {
    let latest = call.memory().frames.latest_display();
    let bounds = match (pointer.display.as_deref(), latest) {
        (None | Some("active"), Some(bounds)) => bounds,
        (name, _) => call.display(&call.windows()?, name.unwrap_or("active"))?,
    };
    let (source, at) = (Source::Display(bounds), call.backend.windows.pointer(soon())?);
    let unscaled =
        Frame { source, bounds, area: bounds, width: bounds.width as u32, height: bounds.height as u32, zoom: false };
    let point = call.memory().frames.latest(source).unwrap_or(unscaled).to_pixel(at);
    Ok(Outcome { point: Some(point), ..format!("the pointer is at {},{}", point.x, point.y).into() })
}
