//! An element's children by index, without making the app create more of them than are looked at.

use deskhand_core::{Role, Toolkit};

use super::{FEW, Place, Sighting, Walk};
use crate::link::{Link, all, maybe};
use crate::protocol::natural;
use crate::socket::{Answer, Fault};
use crate::vocabulary::{Native, State};
use crate::wire::Object;

/// A web table's caption, head, body and foot.
const TABLE_PARTS: usize = 4;

pub struct Children {
    pub count: usize,
    runs: Vec<Run>,
}

enum Run {
    Listed(Object),
    /// So many children of this object.
    Within(Object, usize),
}

impl Run {
    fn len(&self) -> usize {
        match self {
            Run::Listed(_) => 1,
            Run::Within(_, count) => *count,
        }
    }
}

impl Children {
    fn new(runs: Vec<Run>) -> Self {
        Self { count: runs.iter().map(Run::len).sum(), runs }
    }

    pub async fn get(&self, link: &Link, mut index: usize) -> Answer<Object> {
        for run in &self.runs {
            match run {
                _ if index >= run.len() => index -= run.len(),
                Run::Listed(child) => return Ok(child.clone()),
                Run::Within(parent, _) => return link.child(parent, index).await,
            }
        }
        Err(Fault::gone())
    }
}

impl Walk<'_> {
    /// Whether, if it has a name, what lies below it only repeats that.
    pub(super) fn name_says_all(&self, sighting: &Sighting, place: Place) -> bool {
        match sighting.role {
            Role::Cell => !place.in_page && self.on_gtk3(),
            // Without a name it is markup such as `<em>` or `<code>`, whose words lie below it.
            Role::Text => self.is(Toolkit::Chromium) && sighting.native == Native::STATIC,
            // Some have a menu below them, which is found as Qt's context menus are.
            Role::Button | Role::Checkbox
                if self.is(Toolkit::Qt) && place.parent == Role::Toolbar && !place.in_page =>
            {
                !self.read.hidden
            }
            // GTK 4's menu button, which holds the real button and the menu, is the one that takes no focus.
            Role::Button => self.is(Toolkit::Gtk4) && sighting.state.contains(State::FOCUSABLE) || place.in_page,
            Role::Checkbox | Role::Radio | Role::Switch | Role::Option => self.is(Toolkit::Gtk4) || place.in_page,
            _ => false,
        }
    }

    /// Whether nothing below it can add to what it says itself.
    pub(super) fn is_leaf(&self, sighting: &Sighting, place: Place) -> bool {
        match sighting.role {
            Role::Separator | Role::Scrollbar | Role::Progress | Role::Slider => true,
            Role::Text => !place.in_page,
            // GTK 3 gives these no children.
            Role::Button
            | Role::Checkbox
            | Role::Radio
            | Role::MenuItem
            | Role::Image
            | Role::Textarea
            | Role::Spinbutton
                if self.is(Toolkit::Gtk3) && !place.in_page =>
            {
                true
            }
            Role::Image => self.is(Toolkit::Gtk4),
            Role::Cell | Role::Header if self.is(Toolkit::Qt) && !place.in_page => true,
            // The entries of a closed menu are all hidden, and they can be hundreds.
            Role::Menu
                if matches!(place.parent, Role::MenuBar | Role::Menu)
                    && (self.on_gtk3() || sighting.native.role() == Role::MenuBar) =>
            {
                let open = sighting.state.intersects(State::SELECTED | State::EXPANDED | State::FOCUSED);
                !(open || place.in_page || place.wanted || self.read.hidden)
            }
            _ => sighting.native == Native::PASSWORD_TEXT,
        }
    }

    pub(super) async fn census(&self, sighting: &Sighting, inside: Place) -> Answer<Children> {
        let (link, object) = (self.link, &sighting.object);
        let listable = !sighting.state.contains(State::MANAGES_DESCENDANTS) && inside.depth <= self.read.depth;
        // A toolkit's boxes hold only widgets that exist already.
        let boxed = match sighting.role {
            _ if matches!(self.frame.toolkit, Toolkit::LibreOffice | Toolkit::Java | Toolkit::Unknown) => false,
            Role::List | Role::Table | Role::Tree | Role::Document => false,
            // Of a page's elements, these have few children.
            Role::Row | Role::Cell | Role::Link | Role::Heading | Role::Paragraph | Role::Item | Role::Text => true,
            _ => !inside.in_page,
        };
        if listable && boxed {
            let listed =
                if self.is(Toolkit::Gtk4) { link.gtk4_children(object).await? } else { link.children(object).await? };
            if listed.len() <= FEW {
                return Ok(Children::new(listed.into_iter().map(Run::Listed).collect()));
            }
        }
        let count = usize::try_from(link.child_count(object).await?).unwrap_or(0);
        let grouped = sighting.role == Role::Table && inside.in_page && count <= TABLE_PARTS;
        let worth_listing = listable && (2..=FEW).contains(&count) || grouped;
        let Some(listed) = maybe(worth_listing.then(|| link.children(object))).await else {
            return Ok(Children::new(vec![Run::Within(object.clone(), count)]));
        };
        // The rows of a table's head and body count as the table's own.
        let run = async |child: Object| {
            let is_group = grouped && link.role(&child).await.is_ok_and(|native| native.role() == Role::Group);
            let rows = if is_group { natural(link.child_count(&child).await) } else { None };
            match rows {
                Some(rows) => Run::Within(child, rows),
                None => Run::Listed(child),
            }
        };
        Ok(Children::new(all(listed.into_iter().map(run)).await))
    }
}
