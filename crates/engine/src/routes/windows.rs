//! What toolkits accept on Windows.

use deskhand_core::Toolkit::*;
use deskhand_core::outcome::Route::*;
use deskhand_core::{Role, Toolkit};

use super::Gesture::*;
use super::{Gesture, Rule, Situation};
use crate::Takeover as Policy;

const POINTER: &[Gesture] = &[Press, Click, MultiClick, ContextClick, Hold, Drag];
/// Their accessible actions can bring the window to the front.
const ACTIVATING: &[Toolkit] = &[Chromium, Electron, WebView2, Uwp, WinUi, Xaml, Wpf, WinForms];

/// A takeover waits for a pause in the person's typing, which such an action does not. It is left for what real input
/// cannot express, where takeovers are allowed anyway.
fn would_disturb(situation: &Situation) -> bool {
    !situation.window.focused && (situation.policy != Policy::Auto || situation.offered.contains(&Takeover))
}

pub const RULES: &[Rule] = &[
    Rule::never(Semantic, ACTIVATING, &[], "this app's accessible actions take the person's focus").when(would_disturb),
    Rule::never(Background, &[], &[Chord, ModifiedClick], "apps do not see posted modifier keys"),
    Rule::never(Background, &[], &[Hover], "a hover ends at once without the real pointer"),
    Rule::never(Background, &[], &[Drag], "a posted drag would drop where the real pointer is")
        .when(|situation| situation.role != Some(Role::Slider)),
    Rule::never(Background, &[], POINTER, "menus and dropdowns follow the real pointer")
        .when(|situation| matches!(situation.role, Some(Role::Menu | Role::MenuItem | Role::Option))),
    Rule::never(Background, &[], POINTER, "a minimized window has nothing to point at")
        .when(|situation| situation.window.minimized),
    Rule::never(Background, &[Chromium, Electron, WinUi, Uwp, Wpf, Tk], &[], "this toolkit ignores posted input"),
    Rule::never(
        Background,
        &[Unknown, Java, Firefox, GameEngine, ScreenSharing],
        &[],
        "this app is not known to accept posted input",
    ),
    Rule::never(Background, &[Terminal], &[], "terminals ignore posted input"),
    Rule::never(Background, &[Xaml], &[], "XAML controls ignore posted input"),
    Rule::never(Background, &[WebView2], &[Drag, Wheel], "a web view ignores posted drags and wheel turns"),
    Rule::never(Background, &[WinForms, Gtk3, Gtk4], POINTER, "this toolkit ignores posted clicks"),
    Rule::never(Background, &[LibreOffice], &[Keys], "LibreOffice ignores posted keys"),
    Rule::last(Background, &[], &[Click], "a posted click makes a control take the focus")
        .when(|situation| situation.role.is_some_and(|role| role.holds_text() || role == Role::Item)),
];

#[cfg(test)]
mod tests {
    use deskhand_core::outcome::Route;
    use deskhand_core::{Capabilities, Code, Desktop, Facts, Platform, Window};
    use strum::VariantArray;

    use super::*;

    const ALL: &[Route] = &[Semantic, Background, Takeover];

    /// The first route of an ordinary situation, once `change` has had its say.
    fn first(
        toolkit: Toolkit,
        gesture: Gesture,
        change: impl Fn(&mut Situation, &mut Window, &mut Facts),
    ) -> Result<Route, Code> {
        let capabilities = Capabilities { background_input: true, real_input: true, ..Capabilities::default() };
        let desktop =
            Desktop { platform: Platform::Windows, id: String::new(), private: false, capabilities, notice: None };
        let (plain, none) = (Window::default(), Facts::default());
        let (mut window, mut facts) =
            (Window { pid: 4, ..plain.clone() }, Facts { toolkit, elevated: Some(false), ..none.clone() });
        let mut situation = Situation {
            desktop: &desktop,
            gesture,
            facts: &none,
            window: &plain,
            role: None,
            native_role: "",
            action: "",
            button: Default::default(),
            opens_menu: false,
            offered: &ALL[1..],
            policy: Policy::Auto,
        };
        change(&mut situation, &mut window, &mut facts);
        let plan = super::super::plan(&Situation { window: &window, facts: &facts, ..situation });
        plan.map(|plan| plan.routes[0]).map_err(|error| error.code)
    }

    #[test]
    fn input_is_posted_only_where_it_arrives() {
        let routes = |toolkit| {
            [Click, Text, Keys, Chord, Drag].map(|gesture| first(toolkit, gesture, |_, _, _| ()) == Ok(Background))
        };
        assert_eq!(routes(Win32), [true, true, true, false, false]);
        assert_eq!(routes(WinForms), [false, true, true, false, false]);
        assert_eq!(routes(LibreOffice), [true, true, false, false, false]);
        for toolkit in [Chromium, Uwp, WinUi, Xaml, Wpf, Tk, Terminal, Unknown] {
            assert_eq!(routes(toolkit), [false; 5], "{toolkit}");
        }
    }

    #[test]
    fn an_action_that_may_take_the_focus_counts_as_a_takeover() {
        let press = |toolkit, policy, focused, offered: &'static [Route]| {
            first(toolkit, Press, |situation, window, _| {
                (situation.policy, situation.offered, window.focused) = (policy, offered, focused)
            })
        };
        assert_eq!(press(Win32, Policy::Never, false, ALL), Ok(Semantic));
        assert_eq!(press(Wpf, Policy::Never, true, ALL), Ok(Semantic));
        assert_eq!(press(Wpf, Policy::Never, false, ALL), Err(Code::BackgroundUnavailable));
        assert_eq!(press(Wpf, Policy::Auto, false, ALL), Ok(Takeover));
        assert_eq!(press(Wpf, Policy::Auto, false, &[Semantic]), Ok(Semantic));
    }

    #[test]
    fn nothing_goes_to_an_app_that_is_or_may_be_elevated() {
        for (&gesture, elevated) in
            Gesture::VARIANTS.iter().flat_map(|gesture| [(gesture, Some(true)), (gesture, None)])
        {
            assert_eq!(first(Win32, gesture, |_, _, facts| facts.elevated = elevated), Err(Code::PermissionDenied));
        }
    }
}
