//! Qt has one element for a command, however many menus offer it, and that belongs to the menu that was asked about first.
//! In the others it has that menu's state and place. Once that menu is destroyed, the command has no element for good.

use std::collections::HashMap;

use deskhand_core::{Rect, Role, Toolkit, limits};

use super::{Place, Sighting, Walk};
use crate::link::all;
use crate::protocol::existing;
use crate::vocabulary::State;
use crate::wire::Object;

/// Between the points at which an open menu is asked what it shows. An entry is at least twice as high.
const STEP: i32 = 8;
/// Points that cover the tallest screen.
const POINTS: usize = 512;
/// Levels below a menu bar that are claimed: an entry and its menu count as two.
const LEVELS: usize = 10;

impl Walk<'_> {
    pub(super) fn is_open_qt_menu(&self, sighting: &Sighting, place: Place) -> bool {
        self.is(Toolkit::Qt)
            && !place.in_page
            && sighting.native.role() == Role::Menu
            && sighting.state.contains(State::SHOWING)
    }

    /// Notes where an open menu shows the entries that belong to others. False if some entry has no element.
    pub(super) async fn find_borrowed(&self, menu: &Object) -> bool {
        let (link, coordinates) = (self.link, self.frame.coordinates);
        let (entries, area) = (link.children(menu), link.extents(menu, coordinates));
        let (entries, area) = (entries.await.unwrap_or_default(), area.await.unwrap_or_default());
        let is_unseen =
            async |entry: &Object| link.state(entry).await.is_ok_and(|state| !state.contains(State::SHOWING));
        let unseen =
            entries.iter().filter(|entry| entry.exists()).map(async |entry| is_unseen(entry).await.then_some(entry));
        let unseen: Vec<_> = all(unseen).await.into_iter().flatten().collect();
        let heights = (area.y.saturating_add(STEP / 2)..area.bottom()).step_by(STEP as usize).take(POINTS);
        let hits = heights.filter(|_| !unseen.is_empty()).map(async |y| {
            let hit = existing(link.object_at(menu, area.x.saturating_add(2 * STEP), y, coordinates).await);
            Some((hit.filter(|hit| unseen.contains(&hit))?, Rect::new(area.x, y - STEP / 2, area.width, STEP)))
        });
        let mut found = HashMap::<Object, Rect>::new();
        for (entry, strip) in all(hits).await.into_iter().flatten() {
            found.entry(entry).and_modify(|place| *place = place.union(strip)).or_insert(strip);
        }
        if !found.is_empty() {
            // So that a read of one entry looks here too.
            self.app.menus.suspect(menu.clone());
        }
        self.borrowed.borrow_mut().extend(found);
        entries.iter().all(Object::exists)
    }

    /// For a read of one element, which may lie in any open menu.
    pub(super) async fn find_all_borrowed(&self) {
        let popups = self.frame.popups.iter().filter(|_| self.is(Toolkit::Qt));
        all(popups.map(async |popup| self.has_role(popup, Role::Menu).await && self.find_borrowed(popup).await)).await;
    }

    async fn has_role(&self, object: &Object, role: Role) -> bool {
        self.link.role(object).await.is_ok_and(|native| native.role() == role)
    }

    /// Gives the window's commands to its menu bar, which lasts, before a passing menu is asked about them.
    pub(super) async fn claim_commands(&self) {
        let (link, top) = (self.link, &self.frame.top.object);
        let is_due = self.is(Toolkit::Qt) && !self.frame.popups.is_empty() && self.app.menus.is_first_claim(top);
        // A table can be a window too, and would create all its cells.
        if !(is_due && self.has_role(top, Role::Window).await) {
            return;
        }
        let parts = link.children(top).await.unwrap_or_default().into_iter().filter(Object::exists);
        let bars = parts.map(async |part| self.has_role(&part, Role::MenuBar).await.then_some(part));
        let mut level: Vec<_> = all(bars).await.into_iter().flatten().collect();
        for _ in 0..LEVELS {
            let below = all(level.iter().map(|parent| link.children(parent))).await;
            level = below.into_iter().flatten().flatten().filter(Object::exists).take(limits::ITEMS).collect();
        }
    }
}
