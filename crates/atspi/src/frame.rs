//! Finds a window among an app's top-level objects, and relates the app's coordinates to the window's.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use deskhand_core::{Point, Rect, Role, Toolkit, Window, WindowId};

use futures_util::future::join;

use crate::bus::App;
use crate::link::{Link, all};
use crate::protocol::Coordinates;
use crate::socket::{Answer, Fault};
use crate::vocabulary::{Native, State};
use crate::wire::Object;

/// The most that a title bar or a shadow adds to one side of a window, in the app's units.
const TRIM: i32 = 64;
/// Levels below a window in which its content is sought, inside the shadow.
const SHADOW_DEPTH: usize = 4;

#[derive(Clone)]
pub struct TopLevel {
    pub object: Object,
    pub extents: Rect,
    name: String,
    native: Native,
    state: State,
    toolkit: Toolkit,
}

pub struct Frame {
    pub top: TopLevel,
    pub popups: Vec<Object>,
    /// The app's other windows.
    pub others: Vec<Object>,
    pub toolkit: Toolkit,
    pub coordinates: Coordinates,
    /// Of the window, in its own units.
    pub height: i32,
    /// Units of the window for each of the app's.
    scale: f64,
    /// The window's corner, in the app's scaled coordinates.
    origin: Point,
}

pub fn scaled(rect: Rect, scale: f64) -> Rect {
    let scaled = |value: i32| (f64::from(value) * scale).round() as i32;
    Rect::new(scaled(rect.x), scaled(rect.y), scaled(rect.width), scaled(rect.height))
}

/// Toolkits do not tell their scale, but it shows in the width. GTK has only whole ones, and counts its shadow in.
fn scale(toolkit: Toolkit, extents: Rect, bounds: Rect) -> f64 {
    let ratio = f64::from(bounds.width) / f64::from(extents.width.max(1));
    let steps = if matches!(toolkit, Toolkit::Qt | Toolkit::Chromium | Toolkit::Firefox) { 4.0 } else { 1.0 };
    ((ratio * steps).round() / steps).clamp(1.0, 4.0)
}

fn near(a: i32, b: i32, slack: i32) -> bool {
    a.abs_diff(b) <= slack.unsigned_abs()
}

/// Whether one is the other with a border around it.
fn nested(a: Rect, b: Rect, scale: f64) -> bool {
    let slack = (f64::from(TRIM) * scale) as i32;
    let around = |outer: Rect, inner: Rect| {
        let gaps =
            [(outer.x, inner.x), (outer.y, inner.y), (inner.right(), outer.right()), (inner.bottom(), outer.bottom())];
        gaps.iter().all(|(low, high)| (-2..=slack).contains(&high.saturating_sub(*low)))
    };
    around(a, b) || around(b, a)
}

/// GTK 4 has no screen coordinates, and Qt has no others.
pub fn coordinates(toolkit: Toolkit) -> Coordinates {
    if toolkit == Toolkit::Gtk4 { Coordinates::Window } else { Coordinates::Screen }
}

/// `likely` is probably one of them.
pub async fn top_levels(link: &Link, app: &App, likely: Option<&Object>) -> Answer<Vec<TopLevel>> {
    let toolkit = app.toolkit();
    let ask = |object: &Object| {
        (link.name(object), link.role(object), link.state(object), link.extents(object, coordinates(toolkit)))
    };
    likely.filter(|_| link.is_reading()).map(ask);
    let (listed, unlisted) = join(link.children(&app.root), app.menus.open(link, toolkit)).await;
    let tops = all(listed?.into_iter().filter(Object::exists).chain(unlisted).map(async |object| {
        let (name, native, state, extents) = ask(&object);
        let extents = extents.await.unwrap_or_default();
        Answer::Ok(TopLevel { name: name.await?, native: native.await?, state: state.await?, extents, object, toolkit })
    }));
    Ok(tops.await.into_iter().flatten().collect())
}

impl TopLevel {
    /// `None` for a popup, and for what is not on the screen.
    pub fn window(&self, pid: u32, app: &str) -> Option<Window> {
        (self.state.contains(State::SHOWING) && !self.is_popup()).then(|| Window {
            id: WindowId(BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.object)),
            pid,
            app: app.to_lowercase(),
            class: app.to_owned(),
            title: self.name.clone(),
            bounds: Rect { x: 0, y: 0, ..self.extents },
            unplaced: true,
            modal: self.state.contains(State::MODAL),
            focused: self.state.contains(State::ACTIVE),
            ..Window::default()
        })
    }

    fn is_popup(&self) -> bool {
        let unnamed = self.name.is_empty() && !self.state.contains(State::MODAL);
        match self.native.role() {
            Role::Menu | Role::List | Role::Tooltip => true,
            Role::Window => self.native == Native::WINDOW || unnamed && self.toolkit == Toolkit::Chromium,
            Role::Dialog => false,
            _ => unnamed,
        }
    }

    /// How well this fits the window, best evidence first. `None` if nothing speaks for it.
    fn fit(&self, window: &Window, toolkit: Toolkit, known: Option<&Object>) -> Option<impl Ord + use<>> {
        let scale = scale(toolkit, self.extents, window.bounds);
        let (own, bounds) = (scaled(self.extents, scale), window.bounds);
        // Qt adds the app's name to the title alone.
        let without_app = window.title.rsplit_once(" — ").filter(|_| toolkit == Toolkit::Qt).map(|(own, _)| own);
        let titled =
            !window.title.is_empty() && self.name.starts_with(&window.title) || without_app == Some(&self.name);
        let placed = !window.unplaced && nested(own, bounds, scale);
        let slack = (f64::from(2 * TRIM) * scale) as i32;
        let sized = near(own.width, bounds.width, slack) && near(own.height, bounds.height, slack);
        let known = known == Some(&self.object);
        // A new dialog can be on the screen before it is in the tree. Its parent must not stand in for it.
        let may_be_it = self.name.is_empty() || window.title.is_empty() || self.native.role() == Role::Alert;
        let exact = near(own.width, bounds.width, 2) && near(own.height, bounds.height, TRIM);
        let showing = self.state.contains(State::SHOWING);
        let distance = own.width.abs_diff(bounds.width).saturating_add(own.height.abs_diff(bounds.height));
        let rank = (
            showing || window.minimized,
            u8::from(titled) + u8::from(placed),
            self.name == window.title,
            known,
            std::cmp::Reverse(distance / TRIM.unsigned_abs()),
            self.state.contains(State::ACTIVE) == window.focused,
            std::cmp::Reverse(distance),
        );
        (known
            || titled
            || showing && (placed && (exact || may_be_it) || sized && may_be_it || exact && window.owner.is_none()))
        .then_some(rank)
    }
}

impl Frame {
    /// `known` is the object that this window was last found to be.
    pub async fn find(link: &Link, app: &App, window: &Window, known: Option<&Object>) -> Answer<Option<Self>> {
        let toolkit = app.toolkit();
        let (coordinates, tops) = (coordinates(toolkit), top_levels(link, app, known).await?);
        if link.expired() {
            return Err(Fault::Silent);
        }
        let fits = tops.iter().filter_map(|top| Some((top.fit(window, toolkit, known)?, top)));
        let Some((_, top)) = fits.max_by(|a, b| a.0.cmp(&b.0)) else { return Ok(None) };

        let others = || tops.iter().filter(|other| other.object != top.object && other.state.contains(State::SHOWING));
        let owns = |popup: &TopLevel| {
            let touches = |frame: &TopLevel| frame.extents.intersection(popup.extents).is_some();
            let mut rivals = others().filter(|other| !other.is_popup());
            top.state.contains(State::ACTIVE)
                || !rivals.any(|rival| touches(rival) && (!touches(top) || rival.state.contains(State::ACTIVE)))
        };
        let popups = others().filter(|other| other.is_popup() && !other.extents.is_empty() && owns(other));
        let popups = popups.map(|popup| popup.object.clone()).collect();
        let scale = scale(toolkit, top.extents, window.bounds);
        let mut frame = Self {
            top: top.clone(),
            popups,
            others: others().filter(|other| !other.is_popup()).map(|other| other.object.clone()).collect(),
            toolkit,
            coordinates,
            height: window.bounds.height,
            scale,
            origin: Point::default(),
        };
        frame.origin = frame.corner(link, window).await;
        Ok(Some(frame))
    }

    async fn corner(&self, link: &Link, window: &Window) -> Point {
        let (own, bounds) = (scaled(self.top.extents, self.scale), window.bounds);
        let around = |inner: Rect, top: i32| {
            Point::new(
                inner.x.saturating_sub(bounds.width.saturating_sub(inner.width) / 2),
                inner.y.saturating_sub(top),
            )
        };
        if (own.width, own.height) == (bounds.width, bounds.height) {
            return own.origin();
        }
        // On Wayland an app believes that it is in the screen's corner.
        if !window.unplaced && own.origin() != Point::default() && nested(own, bounds, self.scale) {
            return bounds.origin();
        }
        let (wider, taller) = (own.width.saturating_sub(bounds.width), own.height.saturating_sub(bounds.height));
        if wider <= 0 && taller <= 0 {
            // A title bar and a thin border, which the app does not count. GTK 4 draws its own, and has only the border.
            let bordered = self.toolkit == Toolkit::Gtk4 && wider < 0;
            return around(own, if bordered { -taller / 2 } else { wider / 2 - taller });
        }
        // A shadow is deeper below than above, but what lies inside it ends where the window does.
        let mut level = vec![self.top.object.clone()];
        for _ in 0..SHADOW_DEPTH {
            let children = all(level.iter().take(8).map(|parent| link.children(parent))).await;
            level = children.into_iter().flatten().flat_map(|children| children.into_iter().take(16)).collect();
            let inner = all(level.iter().map(|child| link.extents(child, self.coordinates))).await;
            let inner = inner.into_iter().flatten().filter(|child| child.intersection(self.top.extents).is_some());
            let inner = inner.map(|child| scaled(child, self.scale)).filter(|child| near(child.width, bounds.width, 4));
            if let Some(inner) = inner.reduce(Rect::union).filter(|inner| inner.height > bounds.height / 2) {
                return around(inner, bounds.height - inner.height - (bounds.width - inner.width) / 2);
            }
        }
        around(own, -taller / 2)
    }

    /// On Wayland, Chromium measures a page in the display's pixels, and the window around it in logical ones.
    pub async fn page_zoom(&self, link: &Link, page: &Object) -> Option<f64> {
        let chromium = matches!(self.toolkit, Toolkit::Chromium | Toolkit::Electron);
        (chromium && self.top.extents.origin() == Point::default()).then_some(())?;
        let (own, view) = (link.extents(page, self.coordinates), link.parent(page).await.ok()?);
        let zoom =
            f64::from(own.await.ok()?.width) / f64::from(link.extents(&view, self.coordinates).await.ok()?.width);
        (1.02..=8.0).contains(&zoom).then_some(zoom)
    }

    /// `None` for what has no place, which GTK 3 puts at `i32::MIN`.
    pub fn local(&self, extents: Rect) -> Option<Rect> {
        let placed = !extents.is_empty() && extents.x > i32::MIN / 2;
        placed
            .then(|| scaled(extents, self.scale).moved(self.origin.x.saturating_neg(), self.origin.y.saturating_neg()))
    }
}
