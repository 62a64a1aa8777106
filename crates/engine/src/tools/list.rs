//! `list`: windows, apps and displays.

use deskhand_core::command::{List, Listing};
use deskhand_core::outcome::{AppInfo, DisplayInfo, Outcome};
use deskhand_core::{App, Code, Result, Window, limits};

use crate::call::{Call, seconds, soon};
use crate::policy::app_names;
use crate::view::text::{best_named, brief, fold, word};
use crate::windows::is_of_app;

pub fn run(call: &Call, list: &List) -> Result<Outcome> {
    let query = fold(list.query.as_deref().unwrap_or_default());
    let wanted = |names: &[&str]| names.iter().any(|name| fold(name).contains(&query));
    let mut outcome = Outcome::default();
    let (kind, lines): (_, Vec<String>) = match list.what.unwrap_or(Listing::Windows) {
        Listing::Windows => {
            let mut windows = filtered(call, list)?;
            windows.retain(|window| wanted(&[&window.app, call.title(window)]));
            outcome.windows = windows.iter().map(|window| call.info(window)).collect();
            outcome.window = outcome.windows.first().filter(|_| list.one == Some(true)).cloned();
            let line = |window: &Window| call.heading(window, None) + if window.focused { " (focused)" } else { "" };
            ("window", windows.iter().map(line).collect())
        }
        Listing::Apps => {
            outcome.apps = apps(call)?;
            outcome.apps.retain(|app| wanted(&[&app.name, &app.title, &app.id]));
            let line = |app: &AppInfo| {
                let title =
                    if fold(&app.title) == fold(&app.name) { String::new() } else { format!(" {}", brief(&app.title)) };
                format!("app {}{title}{}", word(&app.name), if app.pids.is_empty() { "" } else { " (running)" })
            };
            ("app", outcome.apps.iter().map(line).collect())
        }
        Listing::Displays => {
            let displays = call.backend.windows.displays(soon())?.into_iter().zip(1..);
            let infos = displays.map(|(it, number)| DisplayInfo {
                id: format!("d{number}"),
                name: it.name,
                bounds: it.bounds,
                scale: it.scale,
                primary: it.primary,
            });
            outcome.displays = infos.filter(|display| wanted(&[&display.id, &display.name])).collect();
            let line = |DisplayInfo { id, name, bounds: area, scale, primary }: &DisplayInfo| {
                let primary = if *primary { " (primary)" } else { "" };
                format!(
                    "display {id} {} {}x{} at {},{} scale={scale}{primary}",
                    brief(name),
                    area.width,
                    area.height,
                    area.x,
                    area.y
                )
            };
            ("display", outcome.displays.iter().map(line).collect())
        }
    };
    let mut room = limits::REPLY;
    let shown =
        lines.iter().take_while(|line| room.checked_sub(line.len() + 1).map(|left| room = left).is_some()).count();
    outcome.text = match (shown, &list.query) {
        (0, Some(query)) => format!("no {kind} has {}; list again without a query", brief(query)),
        (0, None) => format!("no {kind}s; start an app with `open`"),
        _ if shown < lines.len() => {
            format!("{}\n… {} more; narrow it with `query`", lines[..shown].join("\n"), lines.len() - shown)
        }
        _ => lines.join("\n"),
    };
    Ok(outcome)
}

/// The windows that pass the filters for programs.
fn filtered(call: &Call, list: &List) -> Result<Vec<Window>> {
    let one = list.one == Some(true);
    let look = || {
        let mut windows = call.windows()?;
        windows.retain(|window| list.id.as_ref().is_none_or(|id| call.info(window).id == fold(id)));
        if let Some(app) = &list.app {
            let by_own_name: Vec<_> = windows.iter().filter(|window| is_of_app(window, app)).collect();
            let found = if by_own_name.is_empty() {
                best_named(app, &windows, |window| vec![&window.app, &window.class])
            } else {
                by_own_name
            };
            windows = found.into_iter().cloned().collect();
        }
        if let Some(title) = &list.title {
            windows = best_named(title, &windows, |window| vec![call.title(window)]).into_iter().cloned().collect();
        }
        Ok(Some(windows).filter(|windows| !windows.is_empty()))
    };
    let found = call.poll(None, seconds(list.timeout, 0.0), look)?.unwrap_or_default();
    match found.len() {
        0 if one => Err(call.among(Code::NotFound, "no window passes that filter; these are open", &call.windows()?)),
        2.. if one => {
            Err(call.among(Code::Ambiguous, "several windows pass that filter; use an id or a title", &found))
        }
        _ => Ok(found),
    }
}

pub fn belongs(window: &Window, app: &App) -> bool {
    app_names(app).iter().any(|name| fold(name) == fold(&window.app) || fold(name) == fold(&window.class))
}

pub fn app_info(app: &App, windows: &[Window]) -> AppInfo {
    let own: Vec<_> = windows.iter().filter(|window| belongs(window, app)).collect();
    let mut pids: Vec<_> = own.iter().map(|window| window.pid).collect();
    pids.sort_unstable();
    pids.dedup();
    let short =
        || crate::policy::forms(if app.id.contains(['!', '\\', '/']) { &app.name } else { &app.id }).swap_remove(1);
    AppInfo {
        id: app.id.clone(),
        name: own.first().map_or_else(short, |window| window.app.clone()),
        title: app.name.clone(),
        path: app.path.clone(),
        active: own.iter().any(|window| window.focused),
        pids,
    }
}

/// Running apps first, also those that no launcher shows.
fn apps(call: &Call) -> Result<Vec<AppInfo>> {
    let (windows, mut apps) = (call.windows()?, call.backend.host.apps(soon())?);
    for window in &windows {
        if !apps.iter().any(|app| belongs(window, app)) {
            apps.push(App { id: window.class.clone(), name: window.app.clone(), ..App::default() });
        }
    }
    let mut infos: Vec<_> = apps.iter().map(|app| app_info(app, &windows)).collect();
    infos.sort_by_key(|app| (app.pids.is_empty(), fold(&app.name)));
    Ok(infos)
}
