//! Apps as the tree dialects see them: a process with windows, known by a name, an id or its pid.

use deskhand_core::Result;
use deskhand_core::outcome::WindowInfo;
use serde_json::{Value, json};

use crate::Desk;

/// Front to back.
pub(crate) fn windows(desk: Desk) -> Result<Vec<WindowInfo>> {
    Ok(desk.run("list", json!({}))?.windows)
}

/// One `{pid, name, bundle_id, active}` for each process with a window.
pub(crate) fn running(desk: Desk) -> Result<Value> {
    let (windows, mut seen) = (windows(desk)?, std::collections::HashSet::new());
    let app = |window: &WindowInfo| {
        let active = windows.iter().any(|other| other.pid == window.pid && other.focused);
        json!({"pid": window.pid, "name": window.app, "bundle_id": window.class, "active": active})
    };
    Ok(windows.iter().filter(|window| seen.insert((window.pid, &window.app))).map(app).collect())
}

/// The windows of the apps that go by this name or id, to the system or in its launcher.
pub(crate) fn windows_named(desk: Desk, name: &str) -> Result<Vec<WindowInfo>> {
    let is_name = |known: &String| known.to_lowercase() == name.trim().to_lowercase();
    let (named, others): (Vec<_>, Vec<_>) =
        windows(desk)?.into_iter().partition(|window| is_name(&window.app) || is_name(&window.class));
    if !named.is_empty() {
        return Ok(named);
    }
    let mut apps = desk.run("list", json!({"what": "apps"}))?.apps;
    apps.retain(|app| [&app.id, &app.name, &app.title].into_iter().any(is_name));
    Ok(others.into_iter().filter(|window| apps.iter().any(|app| app.pids.contains(&window.pid))).collect())
}

/// The window of an app that takes its input.
pub(crate) fn main_window(windows: &[WindowInfo]) -> Option<&WindowInfo> {
    let shown = || windows.iter().find(|window| !window.minimized);
    windows.iter().find(|window| window.modal).or_else(shown).or(windows.first())
}

/// The window that takes the input of `window`'s app now. With `prefer` that is `window`, unless it is blocked or gone.
pub(crate) fn successor(desk: Desk, window: &WindowInfo, prefer: bool) -> Result<Option<WindowInfo>> {
    let mut windows = windows(desk)?;
    windows.retain(|other| (other.pid, &other.app) == (window.pid, &window.app));
    windows.sort_by_key(|other| prefer && other.id != window.id);
    Ok(main_window(&windows).cloned())
}

/// 3 for `w3`.
pub(crate) fn number(window: &WindowInfo) -> u64 {
    window.id.trim_start_matches('w').parse().unwrap_or_default()
}

/// `[x, y, width, height]`.
pub(crate) fn bounds(window: &WindowInfo) -> [i32; 4] {
    let bounds = window.bounds;
    [bounds.x, bounds.y, bounds.width, bounds.height]
}
