//! What toolkits accept on macOS.

use deskhand_core::Button;
use deskhand_core::Toolkit::*;
use deskhand_core::outcome::Route::{Background, Semantic};

use super::Gesture::*;
use super::{Gesture, Rule, Situation, tracks_the_pointer};

const BUTTONS: &[Gesture] = &[Press, Click, ModifiedClick, MultiClick, ContextClick, Hold, Drag];
const MENU_TAKES_KEYS: &str = "an open menu takes the person's keyboard";

pub const RULES: &[Rule] = &[
    Rule::never(Background, &[], &[], "a minimized window takes no events")
        .when(|situation| situation.window.minimized),
    Rule::never(Background, &[], &[Text, Keys, Chord], "keys sent to this app might reach another of its windows")
        .when(|situation| situation.facts.has_app_focus != Some(true)),
    Rule::never(Background, &[], &[Drag, Hold], "this could start a drag and drop, which ends at the person's pointer")
        .when(|situation| situation.button == Button::Left && !situation.role.is_some_and(tracks_the_pointer)),
    Rule::never(Background, &[], &[Drag, Hold, MultiClick], "this opens a menu that follows the person's pointer")
        .when(opens_menu),
    Rule::never(Background, &[], BUTTONS, "an open menu follows the person's pointer")
        .when(|situation| situation.native_role == "AXMenuItem"),
    Rule::never(Background, &[], BUTTONS, MENU_TAKES_KEYS)
        .when(|situation| opens_menu(situation) && guarded(situation)),
    Rule::never(Background, &[], &[Text, Keys], MENU_TAKES_KEYS)
        .when(|situation| on_popup_button(situation) && guarded(situation)),
    Rule::never(Semantic, &[], BUTTONS, MENU_TAKES_KEYS).when(|situation| opens_menu(situation) && guarded(situation)),
    Rule::never(Semantic, &[], &[Edit], MENU_TAKES_KEYS).when(|situation| {
        let shows_menu = situation.action == "showmenu" || (situation.action == "press" && opens_menu(situation));
        shows_menu && guarded(situation)
    }),
    Rule::never(Semantic, &[], &[Edit], "opening an item can bring its app in front of the person's")
        .when(|situation| situation.action == "open" && guarded(situation)),
    Rule::never(Background, &[Electron], &[Wheel], "Electron drops wheel events sent to its windows"),
    Rule::never(Background, &[Tk], BUTTONS, "Tk takes every click to be at the person's pointer"),
    Rule::never(Background, &[Tk], &[Hover, Wheel], "Tk takes every event to be at the person's pointer"),
    Rule::never(Background, &[GameEngine], BUTTONS, "this app drops clicks sent to its window"),
    Rule::never(Background, &[GameEngine], &[Hover, Wheel], "this app drops pointer events sent to its window"),
    Rule::never(Background, &[ScreenSharing], &[Text, Chord, ModifiedClick], "a remote screen drops modifier keys"),
    Rule::never(Semantic, &[Terminal], &[Text], "a shell never sees text that is written to its terminal"),
];

/// The person has not allowed takeovers in advance.
fn guarded(situation: &Situation) -> bool {
    situation.policy != crate::Takeover::Auto
}

fn opens_menu(situation: &Situation) -> bool {
    situation.opens_menu || situation.button == Button::Right || on_popup_button(situation)
}

/// A click opens its menu, and so do Space and the arrow keys.
fn on_popup_button(situation: &Situation) -> bool {
    matches!(situation.native_role, "AXPopUpButton" | "AXMenuButton")
}

#[cfg(test)]
mod tests {
    use deskhand_core::outcome::Route::{self, Takeover};
    use deskhand_core::{Capabilities, Desktop, Facts, Platform, Role, Toolkit, Window};

    use super::*;
    use crate::Takeover::{Ask, Auto, Never};

    /// The routes of a gesture that could take any, after `change` to a plain situation.
    fn routes(toolkit: Toolkit, gesture: Gesture, change: impl FnOnce(&mut Situation)) -> Vec<Route> {
        let capabilities = Capabilities { background_input: true, real_input: true, ..Capabilities::default() };
        let desktop =
            Desktop { platform: Platform::MacOs, id: String::new(), private: false, capabilities, notice: None };
        let mut situation = Situation {
            desktop: &desktop,
            gesture,
            facts: &Facts { toolkit, has_app_focus: Some(true), ..Facts::default() },
            window: &Window::default(),
            role: None,
            native_role: "",
            action: "",
            button: Button::Left,
            opens_menu: false,
            offered: &[Semantic, Background, Takeover],
            policy: Auto,
        };
        change(&mut situation);
        crate::routes::plan(&situation).map_or_else(|_| Vec::new(), |plan| plan.routes)
    }

    fn in_background(toolkit: Toolkit, gesture: Gesture, change: impl FnOnce(&mut Situation)) -> bool {
        routes(toolkit, gesture, change).contains(&Background)
    }

    #[test]
    fn only_drags_that_cannot_become_a_drop_stay_in_the_background() {
        for gesture in [Drag, Hold] {
            let from = |role, button| in_background(AppKit, gesture, |it| (it.role, it.button) = (role, button));
            assert!(
                [Role::Slider, Role::Scrollbar, Role::Spinbutton].iter().all(|role| from(Some(*role), Button::Left))
            );
            assert!(from(None, Button::Middle));
            assert!(!from(Some(Role::Row), Button::Left) && !from(None, Button::Left));
            assert!(!from(Some(Role::Slider), Button::Right));
        }
    }

    #[test]
    fn a_menu_opens_only_where_a_takeover_could() {
        let popup =
            |gesture, policy| routes(AppKit, gesture, |it| (it.native_role, it.policy) = ("AXPopUpButton", policy));
        assert_eq!(popup(Press, Auto), [Semantic, Background, Takeover]);
        assert_eq!(popup(Press, Ask), [Takeover]);
        assert_eq!(popup(Press, Never), []);
        assert!(!popup(MultiClick, Auto).contains(&Background));
        assert!(popup(Keys, Auto).contains(&Background) && !popup(Keys, Never).contains(&Background));
        assert!(popup(Hover, Never).contains(&Background));
        assert_eq!(routes(AppKit, ContextClick, |it| (it.button, it.policy) = (Button::Right, Never)), []);
        for (action, allowed) in [("open", false), ("showmenu", false), ("increment", true)] {
            assert_eq!(
                routes(AppKit, Edit, |it| (it.action, it.policy) = (action, Never)).contains(&Semantic),
                allowed
            );
        }
    }

    #[test]
    fn a_command_of_the_menu_bar_needs_no_takeover() {
        assert_eq!(routes(AppKit, Press, |it| (it.native_role, it.policy) = ("AXMenuItem", Never)), [Semantic]);
    }

    #[test]
    fn keys_need_proof_of_the_window_that_they_reach() {
        const UNKNOWN: &Facts = &Facts { toolkit: AppKit, elevated: None, has_app_focus: None };
        for gesture in [Text, Keys, Chord] {
            assert!(in_background(AppKit, gesture, |_| ()));
            assert!(!in_background(AppKit, gesture, |it| it.facts = UNKNOWN));
        }
    }

    #[test]
    fn a_toolkit_loses_only_what_it_drops() {
        let cases =
            [(Electron, Wheel, Click), (Tk, Click, Keys), (GameEngine, Hover, Keys), (ScreenSharing, Chord, Keys)];
        for (toolkit, dropped, taken) in cases {
            assert!(!in_background(toolkit, dropped, |_| ()) && in_background(toolkit, taken, |_| ()), "{toolkit}");
        }
        assert_eq!(routes(Terminal, Text, |_| ()), [Background, Takeover]);
    }
}
