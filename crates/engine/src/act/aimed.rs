//! Where a step was aimed, in terms that outlast its refs and its window's place.

use deskhand_core::outcome::WindowInfo;
use deskhand_core::text::quote;
use deskhand_core::{Node, Point, Rect};

use super::Step;
use super::surface::is_real;
use crate::locate::{Found, path};
use crate::selector::Selector;
use crate::view::trim::label;

/// Filled as far as the step got, also when it fails.
#[derive(Clone, Debug, Default)]
pub struct Aimed {
    /// As it was before the step.
    pub window: Option<WindowInfo>,
    pub on_display: bool,
    /// A selector without refs, and window-local bounds: of the target, then of a drag's end.
    pub targets: Vec<(String, Option<Rect>)>,
    /// In desktop coordinates.
    pub points: Vec<Point>,
}

impl Step<'_> {
    pub(super) fn note_window(&self) {
        if let Some(mut aimed) = self.call.aimed.map(|aimed| aimed.borrow_mut()) {
            aimed.window = is_real(&self.window).then(|| self.call.info(&self.window));
            (aimed.on_display, aimed.points) = (self.on_display, self.points.clone());
        }
    }

    /// `given` is the target as the client wrote it.
    pub fn note_target(&self, given: &str, found: &Found) {
        let Some(aimed) = self.call.aimed else { return };
        let has_ref = Selector::parse(given).is_ok_and(|selector| selector.start.is_some());
        let selector = match &self.before {
            Some(tree) if has_ref => selector_of(tree, &found.node),
            _ => given.to_owned(),
        };
        let bounds = found.node.bounds.or_else(|| self.call.details(&self.window, &found.node.id, 0).ok()?.bounds);
        aimed.borrow_mut().targets.push((selector, bounds));
    }
}

/// Role and name; where others have the same, below a named ancestor, or else by its number among them.
fn selector_of(tree: &Node, node: &Node) -> String {
    let part = |node: &Node| match label(node) {
        name if name.is_empty() => node.role.to_string(),
        name => format!("{} {}", node.role, quote(&name)),
    };
    let matches = |text: &str| Selector::parse(text).map(|selector| selector.matches(tree)).unwrap_or_default();
    let own = part(node);
    let alike = matches(&own);
    let Some(index) = alike.iter().position(|other| other.id == node.id).filter(|_| alike.len() > 1) else {
        return own;
    };
    let above = path(tree, &|other| other.id == node.id).unwrap_or_default();
    let named = above.into_iter().skip(1).rev().skip(1).filter(|above| !label(above).is_empty());
    let mut below = named.take(3).map(|above| format!("{} > {own}", part(above)));
    below
        .find(|text| matches!(matches(text)[..], [only] if only.id == node.id))
        .unwrap_or(format!("{own} #{}", index + 1))
}
