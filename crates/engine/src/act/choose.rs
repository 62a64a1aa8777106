//! Chooses one entry of an open menu or dropdown: by a click, a press or the arrow keys.

use std::collections::HashSet;

use deskhand_core::{Code, Error, Node, Read, Rect, Result, Role, Semantic, States, Toolkit};

use super::entries::entries;
use super::hand::Hand;
use super::{Step, Ways};
use crate::call::{Absent, millis, soon};
use crate::locate::Found;
use crate::routes::Gesture;

/// A menu with fewer entries than this never scrolls.
const FIT_ON_ANY_SCREEN: usize = 16;

impl Step<'_> {
    /// Whether a click would miss this entry of an open menu. GTK 3 has all entries of a menu that scrolls showing, also
    /// those under its arrows and beyond its ends. GTK 4 tells no entry's place, and arrow keys change its radio buttons.
    fn is_out_of_reach(&self, found: &Found) -> Result<bool> {
        let Some((menu, _)) = found.ancestors.iter().rfind(|(_, role)| *role == Role::Menu) else { return Ok(false) };
        if found.node.is(States::OFFSCREEN) || self.facts.toolkit == Toolkit::Gtk4 {
            return Ok(true);
        }
        let count = |menu: &Node| entries(menu).len();
        let read = Read { root: Some(menu.clone()), depth: 1, max_text: 1, ..Read::default() };
        if !matches!(self.facts.toolkit, Toolkit::Gtk3 | Toolkit::LibreOffice)
            || count(&self.call.read(&self.window, &read)?) < FIT_ON_ANY_SCREEN
        {
            return Ok(false);
        }
        let menu = self.call.details(&self.window, menu, 1)?;
        let screens = self.call.backend.windows.displays(soon())?;
        let Rect { x, y, .. } = self.window.bounds;
        let on_screen = |area: Rect| {
            screens.iter().any(|screen| screen.bounds.intersection(area).is_some_and(|part| part.height == area.height))
        };
        Ok(entries(&menu).iter().filter_map(|entry| entry.bounds).any(|area| !on_screen(area.moved(x, y))))
    }

    /// In an open menu a click is best, as an accessible press may leave the menu open.
    pub(super) fn choose(&self, found: &Found, opens_menu: bool) -> Result<()> {
        let node = &found.node;
        let semantic = || {
            self.act(
                node,
                if node.role.is_pressed() || node.role == Role::Menu {
                    Semantic::Perform("press".into())
                } else {
                    Semantic::Choose
                },
            )
        };
        let by_hand = |hand: &mut Hand| {
            let unreachable = self.is_out_of_reach(found)?;
            if unreachable && semantic().absent_if(&[Code::Unsupported])?.is_some() {
                return Ok(());
            }
            match self.spot(found).absent_if(&[Code::Unsupported])?.filter(|_| !unreachable) {
                Some(spot) => hand.tap(spot),
                None if self.choose_by_keys(hand, found)? => Ok(()),
                None => {
                    let entry = self.call.mention_node(&self.window, node);
                    Err(Code::Unsupported.because(format!("neither a click nor the arrow keys reach {entry}")))
                }
            }
        };
        let by_clicks = self.hand.borrow().is_some();
        let gesture = if by_clicks || node.is(States::SELECTABLE) { Gesture::Click } else { Gesture::Press };
        self.deliver(Ways { opens_menu, ..Ways::new(gesture, Some(node)) }.semantic(true, &semantic).by_hand(&by_hand))
    }

    /// Goes through a menu one entry at a time, as arrow keys skip some.
    fn walk_menu_to(&self, hand: &mut Hand, found: &Found) -> Result<bool> {
        let Some((menu, _)) = found.ancestors.iter().rfind(|(_, role)| *role == Role::Menu) else { return Ok(false) };
        let current = || {
            let menu = self.call.details(&self.window, menu, 12)?;
            let current = entries(&menu).into_iter().find(|entry| entry.is(States::FOCUSED | States::SELECTED));
            Ok::<_, Error>(current.map(|entry| entry.id.clone()))
        };
        let (mut at, mut passed) = (current()?, HashSet::new());
        while at.as_ref() != Some(&found.node.id) {
            hand.press("Down")?;
            let moved = || Ok(current()?.filter(|now| Some(now) != at.as_ref()));
            at = self.call.poll(Some(self.window.pid), millis(2000), moved)?;
            if !at.clone().is_some_and(|entry| passed.insert(entry)) {
                return Ok(false);
            }
        }
        hand.press("Return").map(|()| true)
    }

    /// For a dropdown whose options have no known place. Return is pressed only once the right one has the focus.
    fn choose_by_keys(&self, hand: &mut Hand, found: &Found) -> Result<bool> {
        let Some((list, _)) = found.ancestors.last().filter(|_| found.node.role == Role::Option) else {
            return self.walk_menu_to(hand, found);
        };
        let distance = || {
            let all = Read { root: Some(list.clone()), hidden: true, depth: 2, ..Read::default() };
            let options = self.call.read(&self.window, &all)?.children;
            let focused = options.iter().position(|option| option.is(States::FOCUSED));
            let wanted = options.iter().position(|option| option.id == found.node.id);
            Ok::<_, Error>(focused.zip(wanted).map(|(from, to)| to as isize - from as isize))
        };
        let Some(steps) = self.call.poll(Some(self.window.pid), millis(1000), distance)? else { return Ok(false) };
        (0..steps.abs()).try_for_each(|_| hand.press(if steps > 0 { "Down" } else { "Up" }))?;
        let arrived =
            self.call.poll(Some(self.window.pid), millis(2000), || Ok(distance()?.filter(|steps| *steps == 0)))?;
        arrived.map_or(Ok(false), |_| hand.press("Return").map(|()| true))
    }
}
