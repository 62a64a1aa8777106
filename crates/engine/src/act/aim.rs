//! Where on the desktop an element can be hit.

use deskhand_core::{Code, Node, Platform, Point, Read, Rect, Result, Role, States};

use super::{Step, Ways};
use crate::Takeover;
use crate::call::{Absent, NO_TREE};
use crate::locate::Found;
use crate::routes::Gesture;
use crate::view::trim::{cells, label};

pub fn clips(role: Role) -> bool {
    matches!(role, Role::ScrollArea | Role::Document | Role::Table | Role::Tree | Role::List)
}

impl Step<'_> {
    /// The part of an element that shows, in desktop coordinates.
    pub fn area_of(&self, found: &Found) -> Result<Rect> {
        let bounds = |id| Ok(self.call.details(&self.window, id, 0)?.bounds.filter(|area| !area.is_empty()));
        let unknown = |why: &str| {
            Code::Unsupported.because(format!("{} {why}", self.call.mention_node(&self.window, &found.node)))
        };
        if self.window.unplaced {
            return Err(unknown("is in a window whose place this desktop does not tell"));
        }
        // An app does not learn where a Wayland compositor has put its popup. A page draws its menus itself.
        let within = |wanted| found.ancestors.iter().any(|(_, role)| *role == wanted);
        let floats = within(Role::Menu) || within(Role::Combobox) && found.node.role == Role::Option;
        if floats && !within(Role::Document) && self.call.backend.desktop.platform == Platform::Wayland {
            return Err(unknown("is in a popup whose place this desktop does not tell"));
        }
        let own: Result<Option<Rect>> = bounds(&found.node.id);
        let mut area =
            own?.filter(|_| !found.node.is(States::OFFSCREEN)).ok_or_else(|| unknown("has no place on the screen"))?;
        // A popup reaches beyond whatever it hangs from.
        let is_popup = |role: &Role| matches!(role, Role::Menu | Role::Combobox);
        let in_popup = found.ancestors.iter().any(|(_, role)| is_popup(role))
            || matches!(found.node.role, Role::MenuItem | Role::Option);
        let above = found.ancestors.iter().rev().take_while(|(_, role)| !is_popup(role));
        let window = Rect { x: 0, y: 0, ..self.window.bounds };
        let mut limits: Vec<_> =
            above.filter(|(_, role)| clips(*role)).map(|(id, _)| bounds(id)).collect::<Result<_>>()?;
        limits.push((!in_popup && area.intersection(window).is_some()).then_some(window));
        for limit in limits.into_iter().flatten() {
            area = area.intersection(limit).ok_or_else(|| unknown("is scrolled out of view"))?;
        }
        let area = area.moved(self.window.bounds.x, self.window.bounds.y);
        self.aimed.set(self.aimed.get().or(Some(area)));
        Ok(area)
    }

    /// What lies at the step's first pixel, with bounds, and that pixel within the window.
    pub fn tree_at_pixel(&self) -> Result<Option<(Node, Point)>> {
        let Some(point) = self.points.first().filter(|_| self.before.is_some()) else { return Ok(None) };
        let point = Point::new(point.x - self.window.bounds.x, point.y - self.window.bounds.y);
        let tree = self.call.read(&self.window, &Read { details: true, at: Some(point), ..Read::default() });
        Ok(tree.absent_if(NO_TREE)?.map(|tree| (tree, point)))
    }

    /// Where a click means the element itself.
    pub fn spot(&self, found: &Found) -> Result<Rect> {
        // The middle of a row may be a button in it.
        let plain = |cell: &&Node| {
            !label(cell).is_empty() && !cell.walk().any(|node| node.role.is_control() || node.is(States::OFFSCREEN))
        };
        // A table's own cells are its headers, which sort it.
        let cell = cells(&found.node)
            .find(plain)
            .filter(|_| !clips(found.node.role))
            .map(|cell| Found { node: cell.clone(), ancestors: found.ancestors.clone() });
        self.area_of(cell.as_ref().unwrap_or(found))
    }

    /// Whether a button goes down on a popup or menu button that is aimed at by pixel. Only macOS's routes ask.
    pub(super) fn pixel_opens_menu(&self, ways: &Ways) -> Result<bool> {
        let matters = match ways.gesture {
            Gesture::Click | Gesture::ModifiedClick => self.call.policy.takeover != Takeover::Auto,
            gesture => matches!(gesture, Gesture::MultiClick | Gesture::Hold | Gesture::Drag),
        };
        let asked = matters && ways.node.is_none() && self.call.backend.desktop.platform == Platform::MacOs;
        let Some((point, tree)) = self.points.first().zip(self.before.as_ref()).filter(|_| asked) else {
            return Ok(false);
        };
        let Rect { x, y, .. } = self.window.bounds;
        for node in tree.walk().filter(|node| matches!(node.role, Role::Menu | Role::Combobox)) {
            let read = self.call.details(&self.window, &node.id, 0).absent_if(NO_TREE)?;
            if read.and_then(|node| node.bounds).is_some_and(|area| area.moved(x, y).contains(*point)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The step's pixel or target. Without either, input to a display stays where the pointer is.
    pub fn point(&self) -> Result<Option<Point>> {
        match (self.points.first(), &self.target) {
            (Some(_), _) if self.window.unplaced && !self.on_display => Err(Code::Unsupported
                .because("this desktop does not tell where the window is, so its pixels cannot be hit")),
            (Some(point), _) => Ok(Some(*point)),
            (None, found) => found.as_ref().map(|found| Ok(self.spot(found)?.center())).transpose(),
        }
    }
}
