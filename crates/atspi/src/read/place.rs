//! Where an element lies, and what follows from that: its role, and whether it is in view.

use deskhand_core::{Rect, Role, Toolkit, limits};

use super::Walk;
use super::gtk4::Layer;
use crate::frame::scaled;
use crate::link::{Call, all, maybe};
use crate::protocol::{Handle, Part};
use crate::socket::{Answer, Fault};
use crate::vocabulary::{Native, State};
use crate::wire::Object;

/// Parents that are remembered before all are forgotten.
const PARENTS: usize = 2048;

/// What an element's ancestors mean for it.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub depth: usize,
    /// The area outside which it is out of view, in the app's coordinates. Popups have none.
    pub clip: Option<Rect>,
    /// It lies in a scrolled area, where not every toolkit marks what is out of view.
    pub scrolled: bool,
    pub offscreen: bool,
    /// Read it even if it is out of view.
    pub wanted: bool,
    pub crowded: bool,
    pub overflow: u8,
    pub parent: Role,
    pub in_page: bool,
    /// See [`Frame::page_zoom`].
    pub zoom: Option<f64>,
    pub in_combo: bool,
    /// Its parent is a combo box that says it is closed. Firefox has its list showing all the same.
    pub closed: bool,
    /// Its parent lists its children in another order than they are seen in.
    pub unordered: bool,
    /// GTK 4: it may be one of several layers of which only one shows.
    pub layer: Layer,
    /// Its role need not be asked for.
    pub is_cell: bool,
    /// It lies in a popup of GTK 4, which reports it as if the popup covered the widget that opened it.
    pub misplaced: bool,
    pub drop: i32,
    pub in_sheet: bool,
}

/// What is known of an element before its content is read.
pub struct Sighting {
    pub object: Object,
    pub native: Native,
    pub role: Role,
    pub state: State,
    pub extents: Option<Rect>,
    pub zoom: Option<f64>,
    pub showing: bool,
    /// How far below its extents it is drawn.
    pub drop: i32,
    pub misplaced: bool,
}

impl Walk<'_> {
    /// Retraces the way down to an element, so that it reads the same alone as it does in its window. Also gives the
    /// parts of a page that it lies in.
    pub(super) async fn place_of(&self, root: &Handle, mut place: Place) -> Answer<(Place, Vec<Sighting>)> {
        let own = matches!(root.part, Part::RowAt(_) | Part::CellAt(..) | Part::HeaderAt(_));
        let ancestors: Vec<_> = self.lineage(&root.object).await?.into_iter().skip(usize::from(!own)).collect();
        if ancestors.last() != Some(&self.frame.top.object) {
            place.clip = None;
        }
        let probe = Place { scrolled: true, drop: self.is(Toolkit::LibreOffice).into(), ..Place::default() };
        let mut boxes = Vec::new();
        for sighting in all(ancestors.into_iter().rev().map(|object| self.sight(object, probe))).await {
            if let Ok(mut sighting) = sighting
                && sighting.native != Native::APPLICATION
            {
                if sighting.native != Native::TABLE || place.in_page {
                    sighting.role = self.role(sighting.native, sighting.state, place);
                }
                sighting.drop *= place.drop;
                sighting.misplaced = self.is_misplaced(sighting.role, place);
                // A page's containers can be out of view while their content is not.
                sighting.showing = place.in_page || self.shows(&sighting, place);
                let in_page = place.in_page;
                place = self.inside(&sighting, place);
                boxes.extend(in_page.then_some(sighting));
            }
        }
        Ok((Place { depth: 0, wanted: true, ..place }, boxes))
    }

    /// The object and its ancestors, up to the window.
    async fn lineage(&self, object: &Object) -> Answer<Vec<Object>> {
        let mut lineage = vec![object.clone()];
        while let Some(last) = lineage.last().filter(|last| **last != self.frame.top.object)
            && lineage.len() <= limits::TREE_DEPTH
        {
            self.ask_ahead(last);
            match self.link.parent(last).await {
                Ok(parent) if parent.exists() => lineage.push(parent),
                Err(fault) if lineage.len() == 1 => return Err(fault),
                _ => break,
            }
        }
        let mut parents = self.app.parents.lock();
        if parents.len() > PARENTS {
            parents.clear();
        }
        parents.extend(lineage.array_windows().map(|[child, parent]| (child.clone(), parent.clone())));
        Ok(lineage)
    }

    /// Asks at once about all that lay above an object before, which saves a wait for each level.
    fn ask_ahead(&self, object: &Object) {
        let parents = self.app.parents.lock();
        for object in std::iter::successors(Some(object), |child| parents.get(child)).take(limits::TREE_DEPTH) {
            self.link.parent(object);
            self.link.role(object);
            self.link.state(object);
            self.link.extents(object, self.frame.coordinates);
        }
    }

    pub(super) fn role(&self, native: Native, state: State, place: Place) -> Role {
        match native.role() {
            Role::Textfield if state.contains(State::MULTI_LINE) && native != Native::DATE_EDITOR => Role::Textarea,
            Role::MenuItem | Role::Item | Role::Cell if place.in_combo => Role::Option,
            Role::Menu if place.in_combo => Role::List,
            // As in Qt Quick, and in LibreOffice on Qt.
            Role::MenuBar if matches!(place.parent, Role::MenuBar | Role::Menu) => Role::Menu,
            Role::Item if place.parent == Role::Tree && self.is(Toolkit::Qt) => Role::Cell,
            Role::Cell if place.parent == Role::List => Role::Item,
            Role::Image if native == Native::ICON && state.contains(State::SELECTABLE) => Role::Item,
            Role::Group if native == Native::LAYERED_PANE && state.contains(State::FOCUSABLE) => Role::List,
            Role::Group if place.in_page && state.contains(State::EDITABLE | State::FOCUSABLE) => Role::Textarea,
            Role::Dialog if native == Native::FILE_CHOOSER && place.parent == Role::Group && place.depth > 0 => {
                Role::Group
            }
            Role::Window if place.depth > 0 && place.clip.is_some() => Role::Group,
            Role::Tree if self.is(Toolkit::Gtk4) => Role::Table,
            role => role,
        }
    }

    pub(super) fn shows(&self, sighting: &Sighting, place: Place) -> bool {
        let clipped = |extents: Rect| place.clip.is_some_and(|clip| clip.intersection(extents).is_none());
        let floats = matches!(sighting.role, Role::Menu | Role::Tooltip);
        // Qt may count an open menu as part of a closed one.
        if self.is_open_qt_menu(sighting, place) {
            true
        } else if place.offscreen {
            false
        } else if place.parent == Role::Combobox && sighting.role == Role::List && self.is(Toolkit::Qt) {
            // Qt 5 has a closed list showing.
            sighting.state.contains(State::SHOWING) && sighting.extents.is_some_and(|extents| !extents.is_empty())
        } else if place.closed && sighting.role == Role::List {
            false
        } else if self.is(Toolkit::Gtk4) {
            // GTK 4.8 marks nothing as showing. What has no extents at all is a page of a stack or a notebook.
            sighting.state.contains(State::VISIBLE)
                && sighting.extents.is_none_or(|extents| !extents.is_empty() && (floats || !clipped(extents)))
        } else {
            // Qt hides a docked panel behind another's tab by moving it out of the window.
            let moves = place.scrolled || self.is(Toolkit::Qt) && place.parent == Role::Window;
            let moved_away = |extents: Rect| moves && !floats && !extents.is_empty() && clipped(extents);
            sighting.state.contains(State::SHOWING) && !sighting.extents.is_some_and(moved_away)
        }
    }

    /// Where much is out of view, one question tells. What is wanted next is asked along with the role.
    pub(super) async fn is_worth_a_look(&self, object: &Object, place: Place) -> Answer<bool> {
        if place.wanted || self.read.hidden {
            self.ask_name(object);
            return Ok(true);
        }
        if place.in_page {
            return Ok(!place.crowded || self.link.state(object).await?.contains(State::SHOWING));
        }
        if !self.is(Toolkit::Qt) || place.scrolled || place.parent == Role::Menu || self.read.at.is_some() {
            return Ok(true);
        }
        let state = self.link.state(object).await?;
        if !state.contains(State::SHOWING) {
            return Ok(false);
        }
        self.ask_name(object);
        // A table would create all its cells, and what is read-only is mostly a label.
        let may_be_a_box = !state.intersects(State::MANAGES_DESCENDANTS | State::READ_ONLY);
        if may_be_a_box && !matches!(place.parent, Role::Toolbar | Role::Table | Role::Tree) {
            self.link.children(object);
        }
        Ok(true)
    }

    pub(super) async fn sight(&self, object: Object, place: Place) -> Answer<Sighting> {
        let native = if place.is_cell { Call::Known(Some(Native::TABLE_CELL)) } else { self.link.role(&object) };
        // GTK 4 is slow to answer, and lists no hidden widgets, so the state of a mere box or label is not asked for.
        let state = (!self.is(Toolkit::Gtk4) || place.depth == 0).then(|| self.link.state(&object));
        let measured = self.read.details
            || place.unordered
            || place.scrolled
            || place.parent == Role::Combobox
            || self.is(Toolkit::Gtk4);
        let extents = maybe(measured.then(|| self.link.extents(&object, self.frame.coordinates))).await;
        let native = native.await?;
        let state = match state {
            Some(state) => state.await?,
            None if matches!(
                native.role(),
                Role::Group | Role::Text | Role::Image | Role::ScrollArea | Role::Separator
            ) =>
            {
                State::VISIBLE
            }
            None => self.link.state(&object).await?,
        };
        if state.contains(State::DEFUNCT) {
            return Err(Fault::gone());
        }
        let role = match self.role(native, state, place) {
            Role::Table if self.is_icon_view(&object, place).await => Role::List,
            role => role,
        };

        let starts_page = native == Native::DOCUMENT_WEB && !place.in_page;
        let zoom = if starts_page { self.frame.page_zoom(self.link, &object).await } else { place.zoom };

        let drop =
            if self.read.details && place.drop != 0 && !self.is_gtk_widget(&object).await { place.drop } else { 0 };
        let misplaced = self.is_misplaced(role, place);
        let borrowed = self.borrowed.borrow().get(&object).copied();
        let extents = borrowed.or(extents);
        // Only an event tells that such an entry is highlighted.
        let state =
            if borrowed.is_some() && self.app.menus.has_focus(&object) { state | State::FOCUSED } else { state };
        let mut sighting = Sighting { object, native, role, state, extents, zoom, showing: false, drop, misplaced };
        sighting.showing = sighting.object == self.frame.top.object
            || borrowed.is_some()
            || self.shows(&sighting, place) && !self.is_buried(&sighting, place.layer).await;
        Ok(sighting)
    }

    /// The place of an element's children.
    pub(super) fn inside(&self, sighting: &Sighting, place: Place) -> Place {
        let Sighting { native, role, .. } = *sighting;
        let entered = sighting.zoom.filter(|_| !place.in_page).unwrap_or(1.0);
        let place = Place { clip: place.clip.map(|clip| scaled(clip, entered)), zoom: sighting.zoom, ..place };
        let in_page = place.in_page || native == Native::DOCUMENT_WEB;
        let clip = match (role, sighting.extents.filter(|extents| !extents.is_empty())) {
            (Role::Menu | Role::Combobox | Role::Tooltip, _) if !place.in_page => None,
            (_, Some(extents)) if self.clips(sighting) => {
                Some(place.clip.map_or(extents, |clip| clip.intersection(extents).unwrap_or_default()))
            }
            _ => place.clip,
        };
        Place {
            depth: place.depth + 1,
            clip,
            scrolled: clip.is_some() && !in_page && (place.scrolled || self.clips(sighting) && self.is(Toolkit::Qt)),
            offscreen: !sighting.showing && (place.offscreen || !in_page),
            wanted: place.wanted && !sighting.showing,
            parent: role,
            unordered: false,
            layer: Layer::None,
            is_cell: false,
            misplaced: sighting.misplaced,
            drop: self.drop_below(sighting),
            in_page,
            in_combo: place.in_combo || role == Role::Combobox,
            closed: in_page && role == Role::Combobox && !sighting.state.contains(State::EXPANDED),
            in_sheet: place.in_sheet || native == Native::DOCUMENT_SPREADSHEET,
            ..place
        }
    }

    /// Whether it, and all below it, lie beside [`deskhand_core::Read::at`].
    pub(super) fn misses_the_point(&self, sighting: &Sighting, place: Place) -> bool {
        let Some(point) = self.read.at.filter(|_| place.depth > 0) else { return false };
        // These hold what is drawn outside them.
        let overflows =
            matches!(sighting.role, Role::Tab | Role::MenuBar | Role::Menu | Role::MenuItem | Role::Combobox)
                || place.in_page && sighting.role == Role::Group;
        !overflows && self.blank(sighting, Part::Whole).bounds.is_some_and(|bounds| !bounds.contains(point))
    }

    pub(super) fn is_misplaced(&self, role: Role, place: Place) -> bool {
        place.misplaced || self.is(Toolkit::Gtk4) && (role == Role::Menu || role == Role::ScrollArea && place.in_combo)
    }

    pub(super) fn clips(&self, sighting: &Sighting) -> bool {
        matches!(sighting.role, Role::ScrollArea | Role::Document) || sighting.native == Native::VIEWPORT
    }
}
