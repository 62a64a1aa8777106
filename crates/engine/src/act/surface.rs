//! Where input goes: to which window, directly or as a part of a display, and at which points.

use std::time::Duration;

use deskhand_core::{Code, Point, Result, Window};

use super::Request;
use crate::call::{Call, soon};
use crate::frames::{Frame, Source};
use crate::lease::Turn;
use crate::locate::Target;
use crate::view::text::word;
use crate::windows::{Unnamed, by_key, framed};

/// How long an app stays with a client that has stopped acting on it.
const LINGER: Duration = Duration::from_secs(10);

/// False for the stand-in of display input that meets no window.
pub fn is_real(window: &Window) -> bool {
    *window != Window::default()
}

impl Call<'_> {
    pub fn lease_app(&self, window: &Window) -> Result<Turn> {
        let name = if window.pid == 0 { format!("window{}", window.id.0) } else { window.pid.to_string() };
        self.lease(&name, &word(&window.app), LINGER, Duration::ZERO)
    }

    /// The window that real input at the first point meets or, without points, the focused one. Refused if the
    /// policy denies a window at any point, or allows only named apps and the input meets none.
    pub fn met<'w>(&self, windows: &'w [Window], points: &[Point]) -> Result<Option<&'w Window>> {
        let at = |point: &Point| {
            let showing = || windows.iter().filter(|window| !window.minimized);
            let denied =
                |window: &Window| !self.policy.allows(window) && (window.unplaced || framed(window).contains(*point));
            showing().find(|window| denied(window) || !window.unplaced && window.bounds.contains(*point))
        };
        let popups = if points.is_empty() { Vec::new() } else { self.denied_popups(windows)? };
        let on_popup = |point: &Point| popups.iter().find(|(_, area)| area.contains(*point)).map(|(owner, _)| *owner);
        let mut met: Vec<_> = points.iter().map(|point| on_popup(point).or_else(|| at(point))).collect();
        if points.is_empty() {
            met.push(windows.iter().find(|window| window.focused));
        }
        met.iter().flatten().try_for_each(|window| self.policy.check_window(window))?;
        if met.contains(&None) && !self.policy.allow.is_empty() {
            return Err(
                Code::NotAllowed.because("that input meets none of the apps that --allow names; name a `window`")
            );
        }
        Ok(met[0])
    }
}

fn frame(call: &Call, request: &Request) -> Result<Option<Frame>> {
    request.frame.filter(|_| !request.pixels.is_empty()).map(|name| call.memory().frames.named(name)).transpose()
}

/// All windows, the one that gets the input, and whether it does so as a part of a display.
pub fn surface(call: &Call, request: &Request, target: Option<&Target>) -> Result<(Vec<Window>, Window, bool)> {
    let (windows, name) = (call.windows()?, request.aim.window.as_deref());
    let source = frame(call, request)?.map(|frame| frame.source);
    let looked_at_display = name.is_none() && target.is_none() && call.memory().frames.on_display.is_some();
    let on_display = source
        .map_or(request.delivery.display.is_some() || looked_at_display, |source| matches!(source, Source::Display(_)));
    let window = match source {
        Some(Source::Window(key)) if name.is_none() => {
            let closed = || Code::StaleFrame.because("the window of that screenshot has closed; take a new one");
            by_key(&windows, key).ok_or_else(closed)?.clone()
        }
        _ if !on_display || name.is_some() || target.is_some() => {
            call.window_of(&windows, name, target, Unnamed::Observed)?
        }
        _ => {
            let mut points = points(call, request, &Window::default(), true)?;
            if points.is_empty() && request.pointer {
                points.extend(call.backend.windows.pointer(soon()));
            }
            let met = call.met(&windows, &points)?;
            if !request.pointer
                && request.delivery.display.is_none()
                && met.is_some_and(|window| call.memory().frames.display_focus != Some(window.into()))
            {
                return Err(Code::StaleFrame.because(
                    "the focus has moved since the display's screenshot; take a new one, or name a `window`",
                ));
            }
            met.cloned().unwrap_or_default()
        }
    };
    if is_real(&window) {
        call.policy.check_window(&window)?;
    }
    Ok((windows, window, on_display && name.is_none() && target.is_none()))
}

pub fn points(call: &Call, request: &Request, window: &Window, on_display: bool) -> Result<Vec<Point>> {
    if request.pixels.is_empty() {
        return Ok(Vec::new());
    }
    let source = match &request.delivery.display {
        _ if !on_display => Some(Source::Window(window.into())),
        Some(name) if name != "active" => Some(Source::Display(call.display(&call.windows()?, name)?)),
        _ => call.memory().frames.latest_display().map(Source::Display),
    };
    let frame = frame(call, request)?.or_else(|| call.memory().frames.latest(source?)).ok_or_else(|| {
        let what = if on_display { "the display".into() } else { call.mention(window) };
        Code::StaleFrame
            .because(format!("x and y are pixels of a screenshot, and there is none of {what}; take one first"))
    })?;
    let frame = match frame.source {
        Source::Display(bounds) if on_display => {
            let displays: Vec<_> =
                call.backend.windows.displays(soon())?.iter().map(|display| display.bounds).collect();
            if !displays.contains(&bounds) && displays.into_iter().reduce(|all, next| all.union(next)) != Some(bounds) {
                return Err(Code::StaleFrame.because("the displays have changed since that screenshot; take a new one"));
            }
            frame
        }
        _ if Some(frame.source) == source => frame.following(window)?,
        _ => {
            return Err(Code::StaleFrame
                .because(format!("that frame does not show {}; take a screenshot of it", call.mention(window))));
        }
    };
    request.pixels.iter().map(|pixel| frame.to_desktop(*pixel)).collect()
}
