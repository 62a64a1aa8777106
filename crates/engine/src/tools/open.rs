//! `open`: an app, a file or a URL.

use std::path::Path;
use std::time::{Duration, Instant};

use deskhand_core::command::Open;
use deskhand_core::outcome::Outcome;
use deskhand_core::{App, Code, Launch, Node, Result, Role, Toolkit, Window, WindowAction};

use super::list::{app_info, belongs};
use super::observe;
use crate::call::{Call, millis, soon};
use crate::policy::{app_names, forms};
use crate::view::text::{best_named, brief, fold, nearest, word};
use crate::windows::{blocker, by_key, is_of_app};

const LONGEST_START: Duration = Duration::from_secs(40);
/// How long a running app gets to show a file in a window that it already has.
const HAND_OVER: Duration = Duration::from_secs(5);

pub fn run(call: &Call, open: &Open) -> Result<Outcome> {
    let (host, before) = (&call.backend.host, call.windows()?);
    let mut path = open.path.as_deref().map(resolve).transpose()?;
    if let Some(path) = path.as_ref().filter(|_| open.reveal == Some(true)) {
        let folder = Path::new(path).parent().unwrap_or(Path::new(path));
        call.policy.check_app(&host.default_app(&folder.to_string_lossy(), soon())?)?;
        host.reveal(path, soon())?;
        return Ok(format!("asked the file manager to show {}", brief(path)).into());
    }
    let app = match (&open.app, &path) {
        (Some(name), _) => match (installed(call, name, &before), resolve(name)) {
            (Err(_), Ok(named)) if path.is_none() => host.default_app(path.insert(named), soon())?,
            (app, _) => app?,
        },
        (None, Some(path)) => host.default_app(path, soon())?,
        (None, None) => return Err(Code::InvalidArgument.because("give an `app`, a `path` or both")),
    };
    call.policy.check_app(&app)?;
    let activate = open.activate == Some(true);
    let _turn = if activate { call.right_of_way(&format!("bring {} to the front", word(&app.name)))? } else { None };
    let running = before.iter().find(|window| belongs(window, &app));
    let (window, did) = match running.filter(|_| path.is_none()) {
        Some(window) => (blocker(&before, window).unwrap_or(window).clone(), "already open:"),
        None => {
            running.map(|window| call.lease_app(window)).transpose()?;
            let launch =
                Launch { app: &app, path: path.as_deref(), activate: activate || call.backend.desktop.private };
            let pid = host.launch(&launch, soon())?;
            call.note_sent();
            match new_window(call, &app, pid, &before)? {
                Some(window) => (window, "opened"),
                None => {
                    let text = format!("started {}, but it has shown no window yet; `wait` for one", word(&app.name));
                    return Ok(Outcome { apps: vec![app_info(&app, &before)], ..text.into() });
                }
            }
        }
    };
    call.policy.check_window(&window)?;
    if activate {
        call.backend.windows.perform(&window, WindowAction::Raise, soon())?;
    }
    let hand_back = || {
        call.windows().inspect(|now| {
            if !activate {
                call.hand_focus_back(&before, now, &window)
            }
        })
    };
    hand_back()?;
    let toolkit = call.backend.tree.facts(&window, soon()).toolkit;
    let has_page = path.is_some()
        && matches!(toolkit, Toolkit::Chromium | Toolkit::Firefox | Toolkit::LibreOffice)
        && !window.modal;
    let loaded = |tree: &Node| {
        !has_page
            || tree.walk().any(|node| {
                node.role == Role::Document && !node.children.is_empty() && !node.name.contains("about:blank")
            })
    };
    let patience = match toolkit {
        Toolkit::Tk | Toolkit::Terminal => 0,
        Toolkit::Unknown => 1500,
        _ => 10_000,
    };
    let tree = call.steady_tree(&window, millis(patience), loaded)?;
    let now = hand_back()?;
    // A splash screen or a first dialog may have given way to another window.
    let own = || now.iter().find(|other| other.pid == window.pid);
    let front = by_key(&now, (&window).into()).or_else(own).map(|found| blocker(&now, found).unwrap_or(found));
    let front = front.ok_or_else(|| {
        Code::LaunchFailed.because(format!("{} showed a window and closed it again; see `list`", word(&app.name)))
    })?;
    call.policy.check_window(front)?;
    let tree = if front.id == window.id { tree } else { call.steady_tree(front, millis(patience), |_| true)? };
    call.memory().observe(front);
    let outcome = observe::whole(call, front, tree, None)?;
    Ok(Outcome { text: format!("{did} {}", outcome.text), apps: vec![app_info(&app, &now)], ..outcome })
}

/// A URL as it is, and a file by its absolute path.
fn resolve(given: &str) -> Result<String> {
    let given = given.trim();
    let scheme = given.split_once(':').map_or("", |(scheme, _)| scheme);
    let is_scheme = |character: char| character.is_ascii_alphanumeric() || "+-.".contains(character);
    if scheme.len() > 1
        && scheme.starts_with(char::is_alphabetic)
        && scheme.chars().all(is_scheme)
        && !Path::new(given).exists()
    {
        return Ok(given.to_owned());
    }
    let at_home = given
        .strip_prefix("~/")
        .or((given == "~").then_some(""))
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    let path = std::path::absolute(at_home.unwrap_or(given.into())).ok().filter(|path| path.exists());
    let missing = || {
        Code::NotFound
            .because(format!("there is no file {}; give an absolute path, or a URL with its scheme", brief(given)))
    };
    Ok(path.ok_or_else(missing)?.to_string_lossy().into_owned())
}

fn installed(call: &Call, name: &str, windows: &[Window]) -> Result<App> {
    let (apps, wanted) = (call.backend.host.apps(soon())?, fold(name));
    let tiers: [&dyn Fn(&App) -> bool; 3] = [
        &|app| fold(&app.id) == wanted || fold(&app.name) == wanted,
        &|app| forms(&app.id)[..2].contains(&wanted),
        &|app| app_names(app).iter().any(|own| fold(own) == wanted),
    ];
    let running = || {
        let window = windows.iter().find(|window| is_of_app(window, name))?;
        Some(App { id: window.class.clone(), name: window.app.clone(), ..App::default() })
    };
    let exact = tiers.iter().find_map(|fits| apps.iter().find(|app| fits(app))).cloned();
    if let Some(app) = exact.or_else(|| call.backend.host.program(name.trim())).or_else(running) {
        return Ok(app);
    }
    let listed = |apps: Vec<&App>| apps.iter().take(12).map(|app| brief(&app.name)).collect::<Vec<_>>().join(", ");
    match &best_named(name, &apps, app_names)[..] {
        [only] => Ok((*only).clone()),
        [] => {
            let near = listed(nearest(name, apps.iter().map(|app| (app.name.clone(), app)), 5));
            Err(Code::NotFound.because(format!("no app is called {}; the nearest in `list` are {near}", brief(name))))
        }
        several => Err(Code::Ambiguous.because(format!(
            "{} fits several apps; choose from {}",
            brief(name),
            listed(several.to_vec())
        ))),
    }
}

fn new_window(call: &Call, app: &App, pid: Option<u32>, before: &[Window]) -> Result<Option<Window>> {
    let began = Instant::now();
    call.poll(None, LONGEST_START, || {
        let now = call.windows()?;
        let is_own = |window: &&Window| {
            Some(window.pid) == pid || belongs(window, app) || app_names(app).iter().any(|name| is_of_app(window, name))
        };
        let old = |window: &Window| by_key(before, window.into());
        let changed = now.iter().filter(is_own).find(|window| old(window).is_none_or(|old| old.title != window.title));
        if let Some(why) = pid.filter(|_| changed.is_none()).and_then(|pid| call.backend.host.launch_failure(pid)) {
            return Err(Code::LaunchFailed.because(format!("{} failed to start: {}", word(&app.name), brief(&why))));
        }
        // A launcher may start a program of another name, and a running app may keep its title.
        let of_new_app = now.iter().find(|window| !before.iter().any(|old| old.pid == window.pid));
        let late = now.iter().find(is_own).or(of_new_app).filter(|_| began.elapsed() > HAND_OVER);
        Ok(changed.or(late).cloned())
    })
}
