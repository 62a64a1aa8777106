//! Which window or display a command means.

use deskhand_core::outcome::WindowInfo;
use deskhand_core::{Code, Error, Rect, Result, Window};

use crate::call::{Call, soon};
use crate::policy::forms;
use crate::refs::{WindowKey, numbered};
use crate::view::text::{brief, fold, word};

const LISTED: usize = 12;

/// What a command without a window means.
#[derive(Clone, Copy, PartialEq)]
pub enum Unnamed {
    Focused,
    ObservedElseFocused,
    /// Input never goes to whichever window happens to hold the person's focus.
    Observed,
}

pub fn by_key(windows: &[Window], key: WindowKey) -> Option<&Window> {
    windows.iter().find(|window| key == (*window).into())
}

/// The modal dialog that takes the input meant for `window`: the innermost, where one opened another.
pub fn blocker<'a>(windows: &'a [Window], window: &Window) -> Option<&'a Window> {
    let blocks = |dialog: &Window, blocked: &Window| {
        let by_process =
            dialog.pid != 0 && dialog.pid == blocked.pid && !blocked.modal && blocked.owner != Some(dialog.id);
        dialog.modal && dialog.id != blocked.id && dialog.owner.map_or(by_process, |owner| owner == blocked.id)
    };
    let next = |blocked: &Window| windows.iter().find(|dialog| blocks(dialog, blocked));
    std::iter::successors(next(window), |dialog| next(dialog)).take(windows.len()).last()
}

/// The window with room for its title bar and borders.
pub fn framed(window: &Window) -> Rect {
    let bounds = window.bounds;
    Rect::between(bounds.x - 8, bounds.y - 48, bounds.right() + 8, bounds.bottom() + 8)
}

/// Whether `name` is one of the app's own names.
pub fn is_of_app(window: &Window, name: &str) -> bool {
    let name = fold(name);
    [&window.app, &window.class].into_iter().any(|own| forms(own).contains(&name))
}

impl Call<'_> {
    pub fn windows(&self) -> Result<Vec<Window>> {
        self.backend.windows.list(soon()).inspect(|windows| drop(self.listed.replace(Some(windows.clone()))))
    }

    /// A denied window's title is its content, so it is left out.
    pub fn info(&self, window: &Window) -> WindowInfo {
        WindowInfo {
            id: format!("w{}", self.memory().refs.window(window)),
            app: window.app.clone(),
            class: window.class.clone(),
            title: self.title(window).to_owned(),
            pid: window.pid,
            bounds: window.bounds,
            focused: window.focused,
            minimized: window.minimized,
            modal: window.modal,
        }
    }

    pub fn title<'w>(&self, window: &'w Window) -> &'w str {
        if self.policy.allows(window) { &window.title } else { "" }
    }

    /// `window w3 "Save As"`.
    pub fn mention(&self, window: &Window) -> String {
        format!("window w{} {}", self.memory().refs.window(window), brief(self.title(window)))
    }

    /// `window w3 "Save As" app=mousepad state=s7 (modal)`.
    pub fn heading(&self, window: &Window, state: Option<u64>) -> String {
        let state = state.map(|number| format!(" state=s{number}")).unwrap_or_default();
        let flags = [
            (window.modal, " (modal)"),
            (window.minimized, " (minimized)"),
            (!self.policy.allows(window), " (denied)"),
        ];
        let flags: String = flags.iter().filter(|(set, _)| *set).map(|(_, flag)| *flag).collect();
        format!("{} app={}{state}{flags}", self.mention(window), word(&window.app))
    }

    pub fn among<'w>(&self, code: Code, message: &str, windows: impl IntoIterator<Item = &'w Window>) -> Error {
        let lines: Vec<_> = windows.into_iter().map(|window| self.heading(window, None)).collect();
        code.because(match lines.len() {
            0 => format!("{message}: none is open; start an app with `open`"),
            1..=LISTED => format!("{message}:\n{}", lines.join("\n")),
            count => format!("{message}:\n{}\n… {} more; see `list`", lines[..LISTED].join("\n"), count - LISTED),
        })
    }

    /// The window that a command names or, without a name, means. The policy allows it.
    pub fn window(&self, windows: &[Window], name: Option<&str>, unnamed: Unnamed) -> Result<Window> {
        let observed = self.memory().observed.filter(|_| unnamed != Unnamed::Focused);
        let none = |message: &str| self.among(Code::NotFound, &format!("{message}; name a `window`"), windows);
        let window = match (name, observed.map(|key| by_key(windows, key))) {
            (Some(name), _) => self.named(windows, name)?,
            (None, Some(Some(window))) => window,
            (None, Some(None)) => return Err(none("the window last observed has closed")),
            (None, None) if unnamed == Unnamed::Observed => return Err(none("no window has been observed yet")),
            (None, None) => {
                let front = || windows.iter().find(|window| !window.minimized);
                windows
                    .iter()
                    .find(|window| window.focused)
                    .or_else(front)
                    .ok_or_else(|| none("no window is showing"))?
            }
        };
        self.policy.check_window(window)?;
        Ok(window.clone())
    }

    pub fn named<'w>(&self, windows: &'w [Window], name: &str) -> Result<&'w Window> {
        let missing =
            || self.among(Code::NotFound, &format!("no window is {}; name one of these", brief(name)), windows);
        if let Some(number) = numbered(name, 'w') {
            let found = windows.iter().find(|window| self.memory().refs.window(window) == number);
            return found.ok_or_else(missing);
        }
        let folded = fold(name);
        // Each way to be meant, and whether it names an app.
        type Fits<'f> = &'f dyn Fn(&Window) -> bool;
        let tiers: [(Fits, bool); 5] = [
            (&|window| window.app == name.trim(), true),
            (&|window| fold(self.title(window)) == folded, false),
            (&|window| is_of_app(window, name), true),
            (&|window| fold(self.title(window)).contains(&folded), false),
            (&|window| fold(&window.app).contains(&folded), true),
        ];
        for (fits, names_app) in tiers {
            let mut found: Vec<_> = windows.iter().filter(|window| fits(window)).collect();
            found.sort_by_key(|window| window.minimized);
            match found[..] {
                [] => {}
                [front, ..] if names_app && found.iter().all(|window| window.app == front.app) => {
                    return Ok(blocker(windows, front).unwrap_or(front));
                }
                [only] => return Ok(only),
                _ => {
                    return Err(self.among(
                        Code::Ambiguous,
                        &format!("{} fits several windows; use an id", brief(name)),
                        found,
                    ));
                }
            }
        }
        Err(missing())
    }

    /// The bounds of the display called `d1`, `active`, `all` or by its own name.
    pub fn display(&self, windows: &[Window], name: &str) -> Result<Rect> {
        let displays = self.backend.windows.displays(soon())?;
        let focus = windows.iter().find(|window| window.focused).map(|window| window.bounds.center());
        let primary = displays.iter().find(|display| display.primary).or(displays.first());
        let index = numbered(name, 'd').or(name.trim().parse().ok()).and_then(|number| number.checked_sub(1));
        let found = match fold(name).as_str() {
            "all" => displays.iter().map(|display| display.bounds).reduce(Rect::union),
            "primary" | "main" => primary.map(|display| display.bounds),
            "active" => {
                let active = displays.iter().find(|display| focus.is_some_and(|point| display.bounds.contains(point)));
                active.or(primary).map(|display| display.bounds)
            }
            name => {
                let named = || displays.iter().find(|display| fold(&display.name) == name);
                index.and_then(|index| displays.get(index as usize)).or_else(named).map(|display| display.bounds)
            }
        };
        let known = if displays.len() > 1 { format!("d1 to d{}", displays.len()) } else { "d1".into() };
        found
            .ok_or_else(|| Code::NotFound.because(format!("no display is {}; use active, all or {known}", brief(name))))
    }
}
