//! Gets keys to the element that they are meant for.

use deskhand_core::outcome::Route;
use deskhand_core::{Code, Node, Result, Role, Semantic, States};

use super::Step;
use super::hand::Hand;
use crate::call::{Absent, millis, soon};
use crate::locate::{Found, by_id, focused};
use crate::routes::Gesture;

impl Step<'_> {
    /// The element that keys are for: the target, or the one last written to without being focused.
    pub fn keyed(&self) -> Option<Found> {
        let pending = || {
            let tree = self.before.as_ref().filter(|_| !self.on_display)?;
            Some(Found::within(tree, by_id(tree, self.caret.as_ref()?)?))
        };
        self.target.clone().or_else(pending)
    }

    /// The element that keys will reach, if that can be told.
    pub fn receiver(&self) -> Option<Node> {
        self.keyed().map(|found| found.node).or_else(|| focused(self.before.as_ref()?).cloned())
    }

    /// Whether keys may reach a password field. `roams` says that they can move the focus on.
    pub fn may_be_secret(&self, roams: bool) -> bool {
        match self.receiver() {
            Some(node) if node.is(States::SECRET) || node.role == Role::Terminal => true,
            Some(_) if !roams => false,
            _ => self.before.as_ref().is_none_or(|tree| tree.walk().any(|node| node.is(States::SECRET))),
        }
    }

    /// Makes later keys go to `node`. Focusing can disturb the person, so it waits until keys come.
    pub fn point_caret(&self, node: &Node) {
        self.call.memory().caret = Some(((&self.window).into(), node.id.clone()));
    }

    fn has_focus(&self, node: &Node) -> Result<bool> {
        let read = deskhand_core::Read {
            root: Some(node.id.clone()),
            depth: 3,
            max_nodes: 200,
            max_text: 0,
            ..Default::default()
        };
        Ok(self.call.read(&self.window, &read)?.walk().any(|node| node.is(States::FOCUSED)))
    }

    /// Gives an element the focus within its window, and leaves its selection as it was.
    pub fn focus(&self, hand: &mut Hand, found: &Found) -> Result<()> {
        let (node, tree) = (&found.node, &self.call.backend.tree);
        self.sync()?;
        if self.has_focus(node)? {
            return Ok(());
        }
        let selection = node.role.holds_text().then(|| tree.selection(&self.window, &node.id, soon()).ok()).flatten();
        let semantic = hand.route == Route::Takeover || self.permits(Route::Semantic, Gesture::Focus, node);
        // A focus is no input, so another route may follow it.
        let asked = semantic
            && tree.act(&self.window, &node.id, &Semantic::Focus, soon()).absent_if(&[Code::Unsupported])?.is_some();
        let taken = |patience| {
            Ok(self
                .call
                .poll(Some(self.window.pid), millis(patience), || Ok(self.has_focus(node)?.then_some(())))?
                .is_some())
        };
        let harmless = node.role.holds_text()
            || matches!(node.role, Role::Cell | Role::Row | Role::Item | Role::Paragraph | Role::Text | Role::Canvas);
        let by_request: Result<bool> = if asked { taken(if harmless { 500 } else { 1500 }) } else { Ok(false) };
        if !by_request? {
            if !harmless || !self.permits(hand.route, Gesture::Click, node) {
                let element = self.call.mention_node(&self.window, node);
                return Err(Code::Unsupported.because(format!("{element} does not take the keyboard focus")));
            }
            hand.tap(self.spot(found)?)?;
            self.sync()?;
            // Rows and cells often leave the focus with their container.
            if node.role.holds_text() && !taken(1500)? {
                return Err(self.refuse(
                    node,
                    "did not take the focus when clicked, so no key was sent; observe what is in the way",
                ));
            }
        }
        if let Some(selection) =
            selection.filter(|was| tree.selection(&self.window, &node.id, soon()).ok().as_ref() != Some(was))
        {
            tree.act(&self.window, &node.id, &Semantic::SelectText(selection), soon())
                .absent_if(&[Code::Unsupported])?;
        }
        Ok(())
    }

    /// Readies the hand for keys.
    pub fn focus_keyed(&self, hand: &mut Hand) -> Result<()> {
        self.keyed().map_or(Ok(()), |found| self.focus(hand, &found))
    }
}
