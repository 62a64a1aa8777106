//! Which way an action takes: a pure table from the situation to ordered routes, or the reason that there is none.

mod macos;
mod wayland;
mod windows;
mod x11;

use deskhand_core::outcome::Route;
use deskhand_core::{Button, Code, Desktop, Facts, Platform, Result, Role, Toolkit, Window};

use crate::Takeover;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Gesture {
    /// A plain click on a button, link or the like.
    Press,
    /// Any other single click with the left or middle button.
    Click,
    /// A click with keys held.
    ModifiedClick,
    MultiClick,
    ContextClick,
    Hover,
    /// A button kept down.
    Hold,
    Drag,
    Wheel,
    Text,
    /// Keys without modifiers.
    Keys,
    Chord,
    /// Moving the keyboard focus within a window.
    Focus,
    /// Writing a value or a selection, or an element's named action.
    Edit,
}

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub desktop: &'a Desktop,
    pub gesture: Gesture,
    pub facts: &'a Facts,
    pub window: &'a Window,
    /// Of the element aimed at; `None` for a point or the whole window.
    pub role: Option<Role>,
    /// The system's own name for that role; empty without an element.
    pub native_role: &'a str,
    /// The element's action that `perform` names; else empty.
    pub action: &'a str,
    pub button: Button,
    /// The gesture is known to open a menu.
    pub opens_menu: bool,
    /// The routes by which the tool can express the gesture.
    pub offered: &'a [Route],
    pub policy: Takeover,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The route would lose the input, or disturb the person.
    Never,
    /// The route works, but any other that disturbs nobody is better.
    Last,
}

/// One row of the table. An empty list stands for all.
pub struct Rule {
    pub route: Route,
    pub toolkits: &'static [Toolkit],
    pub gestures: &'static [Gesture],
    pub when: fn(&Situation) -> bool,
    pub verdict: Verdict,
    pub why: &'static str,
}

impl Rule {
    pub const fn never(
        route: Route,
        toolkits: &'static [Toolkit],
        gestures: &'static [Gesture],
        why: &'static str,
    ) -> Self {
        Self { route, toolkits, gestures, when: |_| true, verdict: Verdict::Never, why }
    }

    pub const fn last(
        route: Route,
        toolkits: &'static [Toolkit],
        gestures: &'static [Gesture],
        why: &'static str,
    ) -> Self {
        Self { verdict: Verdict::Last, ..Self::never(route, toolkits, gestures, why) }
    }

    pub const fn when(self, when: fn(&Situation) -> bool) -> Self {
        Self { when, ..self }
    }

    fn applies(&self, route: Route, situation: &Situation) -> bool {
        self.route == route
            && (self.toolkits.is_empty() || self.toolkits.contains(&situation.facts.toolkit))
            && (self.gestures.is_empty() || self.gestures.contains(&situation.gesture))
            && (self.when)(situation)
    }
}

/// Dragging such a control moves a part of it, and never starts a drag and drop. A splitter counts as a slider.
pub fn tracks_the_pointer(role: Role) -> bool {
    matches!(role, Role::Slider | Role::Scrollbar | Role::Spinbutton)
}

/// They update a page, and its tree, only while they draw it.
pub const BROWSERS: &[Toolkit] = &[Toolkit::Chromium, Toolkit::Electron, Toolkit::Firefox, Toolkit::WebView2];

/// The next step where real input is refused.
pub const WITHOUT_TAKEOVER: &str = "use `set`, `perform` or `menu`, or leave this step to the person";

const EVERYWHERE: &[Rule] = &[
    Rule::never(Route::Semantic, BROWSERS, &[], "a minimized browser does not update its page")
        .when(|situation| situation.window.minimized),
    Rule::never(Route::Background, &[], &[], "this desktop has no background input")
        .when(|situation| !situation.desktop.capabilities.background_input),
    Rule::never(Route::Takeover, &[], &[], "this desktop gives no real input (`deskhand doctor` says why)")
        .when(|situation| !situation.desktop.capabilities.real_input),
    Rule::never(Route::Background, &[], &[Gesture::Drag], "drag and drop follows the real pointer")
        .when(|situation| situation.role.is_some_and(|role| role != Role::Canvas && !tracks_the_pointer(role))),
    Rule::last(Route::Semantic, BROWSERS, &[Gesture::Press], "a page's menu may pick the entry under the pointer")
        .when(|situation| situation.role == Some(Role::MenuItem)),
    Rule::last(Route::Semantic, &[], &[Gesture::Wheel], "a scrollbar's unit is a guess"),
    Rule::last(Route::Semantic, &[], &[Gesture::Click], "selecting or focusing is only a part of what a click does"),
];

/// The routes to try, best first. There is at least one.
pub fn plan(situation: &Situation) -> Result<Plan> {
    let platform = match situation.desktop.platform {
        Platform::X11 => x11::RULES,
        Platform::Wayland => wayland::RULES,
        Platform::Windows => windows::RULES,
        Platform::MacOs => macos::RULES,
    };
    if situation.desktop.platform == Platform::Windows
        && situation.facts.elevated != Some(false)
        && situation.window.pid != 0
    {
        let why = "this app runs as administrator, so Windows drops input to it";
        return Err(
            Code::PermissionDenied.because(format!("{why}; leave this step to the person, or run deskhand elevated"))
        );
    }
    let (mut ranked, mut why_not) = (Vec::new(), None);
    for &route in situation.offered {
        let rules = || EVERYWHERE.iter().chain(platform).filter(|rule| rule.applies(route, situation));
        if let Some(rule) = rules().find(|rule| rule.verdict == Verdict::Never) {
            why_not = Some(rule.why);
        } else if route != Route::Takeover {
            ranked.push((
                if rules().next().is_some() {
                    3
                } else if route == Route::Semantic {
                    0
                } else {
                    2
                },
                route,
            ));
        } else if situation.desktop.private {
            ranked.push((1, route));
        } else if situation.policy != Takeover::Never {
            ranked.push((4, route));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let plan = Plan { routes: ranked.into_iter().map(|(_, route)| route).collect(), why_not };
    if plan.routes.is_empty() { Err(plan.refusal(situation, None)) } else { Ok(plan) }
}

pub struct Plan {
    pub routes: Vec<Route>,
    /// Why a better route was left out.
    pub why_not: Option<&'static str>,
}

impl Plan {
    /// The error for when no route is left. `declined` is why the last one that was tried sent nothing.
    pub fn refusal(&self, situation: &Situation, declined: Option<&str>) -> deskhand_core::Error {
        let forbidden = situation.policy == Takeover::Never && !situation.desktop.private;
        if forbidden && situation.offered.contains(&Route::Takeover) {
            let why = self.why_not.or(declined).unwrap_or("it needs real input");
            return Code::BackgroundUnavailable.because(format!("{why}, and --takeover is never; {WITHOUT_TAKEOVER}"));
        }
        let why = declined.or(self.why_not).unwrap_or("that route cannot do this");
        Code::Unsupported.because(format!("{why}; try another element or tool"))
    }
}
