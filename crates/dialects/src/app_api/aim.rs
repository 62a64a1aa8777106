//! What a call is aimed at: an app, and an element or a pixel of it.

use deskhand_core::outcome::WindowInfo;
use deskhand_core::{Code, Sent, text};
use serde_json::{Value, json};

use super::Result;
use super::failure::Failure;
use super::state::Raster;
use super::tools::AppRef;
use crate::{Desk, apps, invalid};

/// A running app, or the one window of it that the call is bound to.
pub(super) struct App {
    windows: Vec<WindowInfo>,
    pub main: WindowInfo,
    pub bound: bool,
}

/// A target in deskhand's terms.
pub(super) enum Spot {
    Element(String),
    Pixel([f64; 2], Raster),
}

impl App {
    pub fn find(desk: Desk, app: &AppRef, launch: bool) -> Result<Self> {
        let name = app.name.as_deref().or(app.bundle_id.as_deref());
        let mut windows = match (app.pid, name, app.window_id) {
            (None, Some(name), _) => apps::windows_named(desk, name)?,
            (None, None, None) => {
                return Err(Failure::new("INVALID_APP", invalid("`app_ref` needs a name, a bundle_id or a pid")));
            }
            _ => apps::windows(desk)?,
        };
        windows.retain(|window| app.pid.is_none_or(|pid| pid == window.pid));
        if let Some(name) =
            name.filter(|_| launch && windows.is_empty() && app.pid.is_none() && app.window_id.is_none())
        {
            let opened = desk.run("open", json!({"app": name})).map_err(Failure::of_app)?.window;
            let started = || {
                Code::LaunchFailed
                    .because("the app started and has shown no window; see list_apps later")
                    .sent(Sent::Yes)
            };
            windows.push(opened.ok_or_else(started)?);
        }
        let main = match app.window_id {
            Some(id) if !windows.is_empty() => {
                windows.iter().find(|window| apps::number(window) == u64::from(id)).ok_or_else(|| {
                    Failure::new(
                        "STALE_STATE",
                        Code::NotFound.because(format!("the app has no window {id}; call list_windows")),
                    )
                })?
            }
            _ => apps::main_window(&windows).ok_or_else(|| {
                let app = name.map_or_else(|| "that process".to_owned(), |name| text::quote(text::head(name, 80)));
                Failure::of_app(Code::NotFound.because(format!("{app} has no window; list_apps shows what is running")))
            })?,
        }
        .clone();
        if let Some(other) = windows.iter().find(|other| app.window_id.is_none() && other.pid != main.pid) {
            let pids = format!("{} and {}", main.pid, other.pid);
            return Err(Failure::of_app(
                Code::Ambiguous.because(format!("processes {pids} go by that name; give a pid")),
            ));
        }
        windows.retain(|window| window.pid == main.pid);
        Ok(Self { windows, main, bound: app.window_id.is_some() })
    }

    pub fn has(&self, window: &WindowInfo) -> bool {
        if self.bound { window.id == self.main.id } else { window.pid == self.main.pid }
    }

    pub fn list_windows(&self) -> Value {
        let main = apps::main_window(&self.windows).map(|main| &main.id);
        let row = |(index, window): (usize, &WindowInfo)| {
            let (is_main, bounds) = (main == Some(&window.id), apps::bounds(window));
            json!({"window_id": apps::number(window), "title": window.title, "bounds": bounds, "main": is_main,
                "focused": is_main, "onscreen": true, "index": index})
        };
        self.windows.iter().enumerate().map(row).collect()
    }
}

impl Spot {
    pub fn aim(&self) -> Value {
        match self {
            Spot::Element(target) => json!({"target": target}),
            Spot::Pixel([x, y], raster) => json!({"x": x, "y": y, "frame": raster.frame}),
        }
    }

    /// Where it is in a screenshot of its window, which may have moved since.
    pub fn pixel(&self, desk: Desk, raster: &Raster) -> Result<[f64; 2]> {
        let target = match self {
            Spot::Pixel(at, own) if own.frame == raster.frame => return Ok(*at),
            Spot::Pixel(..) => return Err(invalid("both ends of a drag must be in the same screenshot").into()),
            Spot::Element(target) => desk.run("inspect", json!({"target": target}))?.target,
        };
        let window = apps::windows(desk)?.into_iter().find(|window| window.id == raster.window.id);
        let placed = window.zip(target).filter(|(window, target)| target.window == window.id);
        let (now, centre) =
            placed.and_then(|(window, target)| Some((window.bounds, target.bounds?.center()))).ok_or_else(|| {
                Code::NotActionable
                    .because("the element is not in that screenshot; drag between two elements or two pixels")
            })?;
        let area = raster.area.moved(now.x - raster.window.bounds.x, now.y - raster.window.bounds.y);
        let scaled = |offset: i32, pixels: u32, units: i32| f64::from(offset) * f64::from(pixels) / f64::from(units);
        Ok([
            scaled(centre.x - area.x, raster.size[0], area.width),
            scaled(centre.y - area.y, raster.size[1], area.height),
        ])
    }
}
