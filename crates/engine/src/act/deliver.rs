//! Takes a gesture along the first route that can carry it.

use std::time::Duration;

use deskhand_core::outcome::Route;
use deskhand_core::{Button, Code, Error, Node, Result, Role, Semantic, Sent, States, Stroke};

use super::Step;
use super::hand::Hand;
use crate::call::{millis, soon};
use crate::routes::{BROWSERS, Gesture, Situation, plan};

/// A page's icon may load another picture when the pointer arrives, and has no size until it has.
const PICTURE_SWAP: Duration = millis(120);

type ByHand<'w> = &'w dyn Fn(&mut Hand) -> Result<()>;

/// The ways in which a tool can express a gesture. A way that answers `UNSUPPORTED` has sent nothing.
pub struct Ways<'w> {
    pub gesture: Gesture,
    pub node: Option<&'w Node>,
    pub action: &'w str,
    pub button: Button,
    pub opens_menu: bool,
    pub semantic: Option<&'w dyn Fn() -> Result<()>>,
    pub by_hand: Option<ByHand<'w>>,
}

impl<'w> Ways<'w> {
    pub fn new(gesture: Gesture, node: Option<&'w Node>) -> Self {
        let role = node.map(|node| node.role);
        let opens_menu = gesture == Gesture::ContextClick || matches!(role, Some(Role::Menu | Role::Combobox));
        Self { gesture, node, action: "", button: Button::Left, opens_menu, semantic: None, by_hand: None }
    }

    pub fn semantic(self, possible: bool, way: &'w dyn Fn() -> Result<()>) -> Self {
        Self { semantic: possible.then_some(way), ..self }
    }

    pub fn by_hand(self, way: ByHand<'w>) -> Self {
        Self { by_hand: Some(way), ..self }
    }
}

impl Step<'_> {
    pub fn act(&self, node: &Node, action: Semantic) -> Result<()> {
        self.call.check()?;
        self.call.backend.tree.act(&self.window, &node.id, &action, soon())?;
        self.call.note_sent();
        Ok(())
    }

    fn situation<'s>(&'s self, ways: &Ways<'s>, offered: &'s [Route]) -> Situation<'s> {
        Situation {
            desktop: &self.call.backend.desktop,
            gesture: ways.gesture,
            facts: &self.facts,
            window: &self.window,
            role: ways.node.map(|node| node.role),
            native_role: ways.node.map_or("", |node| &node.native_role),
            action: ways.action,
            button: ways.button,
            opens_menu: ways.opens_menu,
            offered,
            policy: self.call.policy.takeover,
        }
    }

    /// Whether the table lets a gesture take this route.
    pub fn permits(&self, route: Route, gesture: Gesture, node: &Node) -> bool {
        plan(&self.situation(&Ways::new(gesture, Some(node)), &[route])).is_ok()
    }

    pub fn deliver(&self, ways: Ways) -> Result<()> {
        let real = self.on_display || self.delivery.takeover == Some(true) && ways.by_hand.is_some();
        let forced = self.delivery.route.or(real.then_some(Route::Takeover));
        let ways_in = [
            (Route::Semantic, ways.semantic.is_some()),
            (Route::Background, ways.by_hand.is_some()),
            (Route::Takeover, ways.by_hand.is_some()),
        ];
        let offered =
            ways_in.into_iter().filter(|(route, possible)| *possible && forced.is_none_or(|forced| forced == *route));
        let offered: Vec<_> = offered.map(|(route, _)| route).collect();
        let ways = Ways { opens_menu: ways.opens_menu || self.pixel_opens_menu(&ways)?, ..ways };
        let situation = self.situation(&ways, &offered);
        let (plan, mut why_not) = (plan(&situation)?, None);
        for &route in &plan.routes {
            let (sends, caret) = (self.call.sends(), self.call.memory().caret.take());
            let result = match (route, ways.semantic, ways.by_hand) {
                (Route::Semantic, Some(way), _) => way(),
                (_, _, way) => way.map_or(Ok(()), |way| self.with_hand(route, way)),
            };
            let declined = |error: &Error| {
                error.code == Code::Unsupported || error.code == Code::BackgroundUnavailable && route != Route::Takeover
            };
            match result {
                Err(error) if declined(&error) && error.sent == Sent::No && self.call.sends() == sends => {
                    (why_not, self.call.memory().caret) = (Some(error.message), caret);
                }
                result => {
                    self.route.set(Some(self.route.get().map_or(route, |earlier| earlier.max(route))));
                    return result;
                }
            }
        }
        Err(plan.refusal(&situation, why_not.as_deref()))
    }

    /// The channel stays open for the rest of the step, so that a menu that it opened does too.
    fn with_hand(&self, route: Route, way: ByHand) -> Result<()> {
        let call = self.call;
        if self.hand.borrow().as_ref().is_some_and(|hand| hand.route != route) {
            self.let_go()?;
        }
        let mut hand = match (self.hand.take(), route) {
            (Some(hand), _) => hand,
            (None, Route::Takeover) => call.take_over((!self.on_display).then_some(&self.window))?,
            (None, _) => Hand::new(call, route, call.backend.input.background(&self.window, soon())?, None),
        };
        way(&mut hand)?;
        self.hand.replace(Some(hand));
        Ok(())
    }

    pub fn let_go(&self) -> Result<()> {
        self.hand.take().map_or(Ok(()), Hand::finish)
    }

    /// Waits until the app has handled the input so far.
    pub fn sync(&self) -> Result<bool> {
        match self.call.backend.windows.sync(&self.window, soon()) {
            Err(error) if !matches!(error.code, Code::AppNotResponding | Code::NoDesktop) => Ok(false),
            result => result,
        }
    }

    /// A plain click on an element.
    pub fn press(&self, found: &crate::locate::Found, opens_menu: bool) -> Result<()> {
        let node = &found.node;
        let gesture = if node.role.is_pressed() { Gesture::Press } else { Gesture::Click };
        let chosen = matches!(node.role, Role::Row | Role::Item | Role::Option | Role::Tab | Role::Cell);
        let semantic = || match node.role {
            role if role.holds_text() => {
                self.point_caret(node);
                Ok(())
            }
            _ if chosen => self.act(node, Semantic::Choose),
            _ => self.act(node, Semantic::Perform("press".into())),
        };
        // A page's field that takes no keys is clicked to open a picker.
        let picks = node.role.holds_text() && node.is(States::READONLY) && BROWSERS.contains(&self.facts.toolkit);
        let possible = (chosen || node.role.is_control() || node.offers("press")) && !picks;
        let ways = Ways::new(gesture, Some(node));
        let by_hand = |hand: &mut Hand| {
            let spot = self.spot(found)?;
            if node.role == Role::Image && BROWSERS.contains(&self.facts.toolkit) {
                hand.send(Stroke::Move(spot.center()))?;
                hand.pause(PICTURE_SWAP)?;
            }
            hand.tap(spot)
        };
        self.deliver(
            Ways { opens_menu: opens_menu || ways.opens_menu, ..ways }.semantic(possible, &semantic).by_hand(&by_hand),
        )
    }
}
