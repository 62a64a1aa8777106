//! Open menus that no walk reaches: Qt's context menus, and those that GTK 3 hangs on a button. Only the event that
//! says that they are showing, or have the focus, gives them away.

use deskhand_core::{Role, Toolkit};
use parking_lot::Mutex;

use crate::link::{Link, all};
use crate::vocabulary::State;
use crate::wire::Object;

/// Far more than come into view with a menu.
const SUSPECTS: usize = 256;

#[derive(Default)]
pub struct Menus {
    /// What came into view since the last look, and the menus that were open then. Oldest first.
    suspects: Mutex<Vec<Object>>,
    /// What last said that it has the focus, unless something has come into view or left it since.
    focused: Mutex<Option<Object>>,
    /// The window whose commands were last given to its menu bar.
    claimed: Mutex<Option<Object>>,
}

impl Menus {
    pub fn is_first_claim(&self, window: &Object) -> bool {
        self.claimed.lock().replace(window.clone()).as_ref() != Some(window)
    }

    /// An event says that a state has changed.
    pub fn hear(&self, object: Object, state: &str, on: bool) {
        if matches!(state, "showing" | "focused") {
            *self.focused.lock() = (on && state == "focused").then(|| object.clone());
            on.then(|| self.suspect(object));
        }
    }

    pub fn has_focus(&self, object: &Object) -> bool {
        self.focused.lock().as_ref() == Some(object)
    }

    pub fn suspect(&self, object: Object) {
        let mut suspects = self.suspects.lock();
        if suspects.len() == SUSPECTS {
            suspects.remove(0);
        }
        if !suspects.contains(&object) {
            suspects.push(object);
        }
    }

    pub async fn open(&self, link: &Link, toolkit: Toolkit) -> Vec<Object> {
        if !matches!(toolkit, Toolkit::Gtk3 | Toolkit::Qt | Toolkit::LibreOffice) {
            return Vec::new();
        }
        let mut suspects = self.suspects.lock().clone();
        let is_open = async |object: &Object| {
            link.role(object).await.ok().filter(|native| native.role() == Role::Menu)?;
            let (state, parent) = (link.state(object), link.parent(object));
            // An entry of a menu bar or of another menu has this role too.
            let parent = match parent.await.ok().filter(Object::exists) {
                Some(parent) => link.role(&parent).await.ok()?.role(),
                None => Role::Group,
            };
            let reachable = matches!(parent, Role::Menu | Role::MenuBar | Role::Combobox);
            (state.await.ok()?.contains(State::SHOWING) && !reachable).then_some(())
        };
        let mut open = all(suspects.iter().map(is_open)).await.into_iter();
        let cleared: Vec<Object> = suspects.extract_if(.., |_| open.next().flatten().is_none()).collect();
        if !link.expired() {
            self.suspects.lock().retain(|suspect| !cleared.contains(suspect));
        }
        suspects
    }
}
