//! Which of the window server's surfaces are windows, and which are a window's popups.

use deskhand_core::{Point, Rect, Window, WindowId};

// Window levels.
const NORMAL: i32 = 0;
const FLOATING: i32 = 3;
const MODAL: i32 = 8;
const MENU: i32 = 101;

/// Smaller surfaces are the spare ones of Chromium and WebKit, or strips of the menu bar.
const SMALLEST: i32 = 50;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surface {
    pub id: u32,
    pub pid: u32,
    pub app: String,
    pub title: String,
    pub bounds: Rect,
    pub level: i32,
    pub opaque: bool,
    pub on_screen: bool,
    /// The window that a sheet or a popover is attached to.
    pub parent: Option<u32>,
}

/// Where a surface that is not on the screen is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whereabouts {
    /// Minimized, or its app is hidden.
    ThisSpace,
    OtherSpace,
    /// Closed but not freed, or never shown.
    Nowhere,
}

impl Surface {
    fn may_be_window(&self) -> bool {
        let level = self.level == NORMAL || (self.on_screen && matches!(self.level, FLOATING | MODAL));
        level && self.opaque && self.parent.is_none() && self.bounds.width.min(self.bounds.height) >= SMALLEST
    }
}

/// The window of an app that takes its keys, as far as the window server shows.
pub fn front_window(surfaces: &[Surface], pid: u32) -> Option<&Surface> {
    surfaces.iter().find(|one| one.pid == pid && one.on_screen && one.may_be_window() && one.level != FLOATING)
}

/// `surfaces` run front to back. `titled` says that we may see titles. `class` is left to the caller.
pub fn windows(
    surfaces: &[Surface],
    front: Option<u32>,
    titled: bool,
    find: impl Fn(u32) -> Whereabouts,
) -> Vec<Window> {
    let focused = front.and_then(|pid| front_window(surfaces, pid)).map(|surface| surface.id);
    let (shown, away): (Vec<_>, Vec<_>) =
        surfaces.iter().filter(|one| one.may_be_window()).partition(|one| one.on_screen);
    let away = away.into_iter().filter(|one| !titled || !one.title.is_empty()).map(|one| (one, Some(find(one.id))));
    (shown.into_iter().map(|one| (one, None)).chain(away))
        .filter(|(_, place)| *place != Some(Whereabouts::Nowhere))
        .map(|(surface, place)| Window {
            id: WindowId(surface.id.into()),
            pid: surface.pid,
            app: surface.app.clone(),
            title: surface.title.clone(),
            bounds: surface.bounds,
            modal: surface.level == MODAL,
            focused: focused == Some(surface.id),
            minimized: place == Some(Whereabouts::ThisSpace),
            ..Window::default()
        })
        .collect()
}

/// A window with its sheets, popovers and open menus, front to back. Empty if the window is gone.
pub fn family(surfaces: &[Surface], id: u32) -> Vec<&Surface> {
    let find = |id| surfaces.iter().find(|surface| surface.id == id);
    let Some(window) = find(id) else { return Vec::new() };
    let attached = |surface: &Surface| {
        std::iter::successors(surface.parent, |parent| find(*parent)?.parent).take(8).any(|parent| parent == id)
    };
    let menu = |surface: &Surface| surface.level == MENU && surface.pid == window.pid;
    surfaces
        .iter()
        .filter(|one| one.id == id || (one.on_screen && one.opaque && (attached(one) || menu(one))))
        .collect()
}

/// An app's open menus, front to back.
pub fn menus(surfaces: &[Surface], pid: u32) -> impl Iterator<Item = &Surface> {
    surfaces.iter().filter(move |one| one.pid == pid && one.level == MENU && one.on_screen && one.opaque)
}

/// Whether it is the only window of its app.
pub fn is_alone(surfaces: &[Surface], id: u32) -> bool {
    let pid = surfaces.iter().find(|one| one.id == id).map(|one| one.pid);
    surfaces.iter().filter(|one| Some(one.pid) == pid && one.may_be_window()).map(|one| one.id).eq([id])
}

/// The surfaces whose changes matter: not the clock in the menu bar, nor the pointer.
pub fn outline(mut surfaces: Vec<Surface>) -> Vec<Surface> {
    surfaces.retain(|one| matches!(one.level, NORMAL | FLOATING | MODAL | MENU));
    surfaces
}

/// What real input at `point` would reach in place of this surface. The Dock and other overlays span the screen but let
/// most input through, so they count only if `hit`, the process that a hit test finds, is theirs.
pub fn blocker(surfaces: &[Surface], id: u32, point: Point, hit: impl FnOnce() -> Option<u32>) -> Option<&Surface> {
    let pid = surfaces.iter().find(|one| one.id == id)?.pid;
    let hit = std::cell::LazyCell::new(hit);
    let mut above =
        surfaces.iter().take_while(|one| one.id != id).filter(|one| one.opaque && one.bounds.contains(point));
    above.find(|one| one.may_be_window() || (one.pid != pid && *hit == Some(one.pid)))
}

/// The member of a family that a pointer event at `point` is for: the window itself where no popup lies.
pub fn under<'a>(family: &[&'a Surface], id: u32, point: Point) -> Option<&'a Surface> {
    let hit = family.iter().find(|surface| surface.bounds.contains(point));
    hit.or(family.iter().find(|surface| surface.id == id)).copied()
}

/// The windows that lie over this one, back to front.
pub fn covering(surfaces: &[Surface], id: u32, bounds: Rect) -> Vec<&Surface> {
    let above = surfaces.iter().take_while(|one| one.id != id).filter(|one| one.on_screen && one.may_be_window());
    let mut covering: Vec<_> =
        above.filter(|one| one.level == NORMAL && one.bounds.intersection(bounds).is_some()).collect();
    covering.reverse();
    covering
}

/// Whether no part of this window shows.
pub fn is_out_of_sight(surfaces: &[Surface], id: u32) -> bool {
    let Some(&Surface { bounds, .. }) = surfaces.iter().find(|one| one.id == id && one.on_screen) else { return true };
    let covers: Vec<Rect> = covering(surfaces, id, bounds).iter().map(|cover| cover.bounds).collect();
    // A part that shows has its top left corner on these lines.
    let rows = || covers.iter().map(|cover| cover.bottom()).chain([bounds.y]);
    let columns = covers.iter().map(|cover| cover.right()).chain([bounds.x]);
    let corners = columns.flat_map(|x| rows().map(move |y| Point::new(x, y)));
    corners.filter(|corner| bounds.contains(*corner)).all(|corner| covers.iter().any(|cover| cover.contains(corner)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn surface(id: u32, pid: u32, level: i32) -> Surface {
        let (title, bounds) = (format!("window {id}"), Rect::new(0, 0, 400, 300));
        Surface { id, pid, title, bounds, level, opaque: true, on_screen: true, ..Surface::default() }
    }

    fn desktop() -> Vec<Surface> {
        let away = |id| Surface { on_screen: false, ..surface(id, 10, NORMAL) };
        vec![
            Surface { bounds: Rect::new(350, 250, 100, 200), ..surface(1, 10, MENU) },
            surface(2, 99, 20),
            surface(3, 20, FLOATING),
            away(4),
            surface(5, 20, NORMAL),
            Surface { parent: Some(8), bounds: Rect::new(100, 0, 200, 100), ..surface(6, 30, NORMAL) },
            Surface { bounds: Rect::new(0, 0, 1, 1), ..surface(7, 10, NORMAL) },
            surface(8, 10, NORMAL),
            away(9),
            away(10),
            Surface { title: String::new(), ..away(11) },
            Surface { opaque: false, ..surface(12, 10, NORMAL) },
        ]
    }

    fn ids(surfaces: &[&Surface]) -> Vec<u32> {
        surfaces.iter().map(|surface| surface.id).collect()
    }

    #[test]
    fn lists_windows_of_all_spaces_and_no_furniture() {
        let find = |id| match id {
            4 | 11 => Whereabouts::ThisSpace,
            9 => Whereabouts::OtherSpace,
            _ => Whereabouts::Nowhere,
        };
        let listed = windows(&desktop(), Some(20), true, find);
        let facts: Vec<_> = listed.iter().map(|window| (window.id.0, window.focused, window.minimized)).collect();
        assert_eq!(
            facts,
            [(3, false, false), (5, true, false), (8, false, false), (4, false, true), (9, false, false)]
        );
        assert_eq!(windows(&desktop(), None, false, find).len(), 6, "without Screen Recording no window has a title");
    }

    #[test]
    fn a_pointer_event_goes_to_the_popup_under_it_and_never_to_a_cover() {
        let desktop = desktop();
        let family = family(&desktop, 8);
        assert_eq!(ids(&family), [1, 6, 8]);
        let hit = |x, y| under(&family, 8, Point::new(x, y)).unwrap().id;
        assert_eq!([hit(360, 260), hit(150, 50), hit(10, 10), hit(-5, -5)], [1, 6, 8, 8]);
    }

    #[test]
    fn real_input_is_blocked_by_windows_and_by_overlays_that_take_it() {
        let blocked_by = |id, hit| blocker(&desktop(), id, Point::new(10, 10), || hit).map(|surface| surface.id);
        assert_eq!([blocked_by(3, Some(20)), blocked_by(3, None)], [None, None]);
        assert_eq!([blocked_by(3, Some(99)), blocked_by(5, Some(20))], [Some(2), Some(3)]);
    }

    #[test]
    fn a_window_is_alone_despite_its_menus_and_spare_surfaces() {
        let shown: Vec<_> = desktop().into_iter().filter(|surface| surface.on_screen).collect();
        assert_eq!([8, 5, 404].map(|id| is_alone(&shown, id)), [true, false, false]);
        assert_eq!(ids(&menus(&shown, 10).collect::<Vec<_>>()), [1]);
    }

    #[test]
    fn two_windows_can_hide_a_third_between_them() {
        let cover = |id, x| Surface { bounds: Rect::new(x, -10, 210, 400), ..surface(id, 20, NORMAL) };
        let hidden = |second| is_out_of_sight(&[cover(1, -10), cover(2, second), surface(3, 10, NORMAL)], 3);
        assert_eq!([200, 201, 189].map(hidden), [true, false, false]);
        assert_eq!([3, 4].map(|id| is_out_of_sight(&desktop(), id)), [false, true]);
    }

    #[test]
    fn only_plain_windows_are_put_back_on_top() {
        assert_eq!(ids(&covering(&desktop(), 8, Rect::new(0, 0, 400, 300))), [5]);
    }
}
