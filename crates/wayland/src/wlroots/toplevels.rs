//! Windows whose places are unknown: as apps list them over accessibility, and as `wlr-foreign-toplevel` does.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use deskhand_core::{Code, Deadline, Events, Result, Window, WindowAction};
use parking_lot::Mutex;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_handle_v1::{
    Event, State, ZwlrForeignToplevelHandleV1 as Handle,
};
use wayland_protocols_wlr::foreign_toplevel::v1::client::zwlr_foreign_toplevel_manager_v1::{
    self as manager, ZwlrForeignToplevelManagerV1 as Manager,
};

use crate::link::{Link, On, adopt};
use crate::shell::{Listing, Scene, Shell, Surface, closed};

pub struct Toplevel {
    pub handle: Handle,
    pub surface: Surface,
    /// Rises when it loses the focus.
    pub slipped: Arc<AtomicBool>,
}

/// The one that last had the focus comes first.
pub type Handles = Arc<Mutex<Vec<Toplevel>>>;

pub struct Toplevels {
    link: Arc<Link>,
    accessible: Listing,
    managed: Option<(WlSeat, Handles)>,
}

fn update(handles: &mut Vec<Toplevel>, id: u64, event: Event) {
    let Some(index) = handles.iter().position(|known| known.surface.id == id) else { return };
    match event {
        Event::Title { title } => handles[index].surface.title = title,
        Event::AppId { app_id } => handles[index].surface.class = app_id,
        Event::Parent { parent } => {
            let owner = handles.iter().find(|known| Some(&known.handle) == parent.as_ref());
            handles[index].surface.owner = owner.map(|owner| owner.surface.id);
        }
        Event::State { state } => {
            let has = |wanted: State| state.as_chunks().0.contains(&(wanted as u32).to_ne_bytes());
            let surface = &mut handles[index].surface;
            (surface.focused, surface.minimized) = (has(State::Activated), has(State::Minimized));
            if surface.focused {
                handles[..=index].rotate_right(1);
            } else {
                handles[index].slipped.store(true, Ordering::SeqCst);
            }
        }
        Event::Closed => handles.remove(index).handle.destroy(),
        _ => {}
    }
}

/// `None` where the protocol is not offered.
pub fn follow(link: &Link, events: &Arc<Events>) -> Option<Handles> {
    let (handles, events, count) = (Handles::default(), events.clone(), Mutex::new(0));
    let known = handles.clone();
    let announced = On::<Manager, Handle>::parent(move |event| {
        let manager::Event::Toplevel { toplevel } = event else { return };
        *count.lock() += 1;
        let (id, handles, events) = (*count.lock(), known.clone(), events.clone());
        adopt(&toplevel, move |event| {
            update(&mut handles.lock(), id, event);
            events.windows_changed();
        });
        known.lock().push(Toplevel {
            handle: toplevel,
            surface: Surface { id, unplaced: true, ..Surface::default() },
            slipped: Arc::default(),
        });
    });
    link.bind(3, announced).map(|_| handles)
}

impl Toplevels {
    pub fn new(link: &Arc<Link>, accessible: Listing, events: &Arc<Events>) -> Self {
        Self { link: link.clone(), accessible, managed: link.seat().zip(follow(link, events)) }
    }

    pub fn is_offered(link: &Link) -> bool {
        !link.globals::<Manager>().is_empty()
    }
}

impl Shell for Toplevels {
    fn scene(&self, deadline: Deadline) -> Result<Scene> {
        let mut accessible = (self.accessible)(deadline);
        self.link.roundtrip(deadline)?;
        let Some((_, handles)) = &self.managed else {
            accessible.sort_by_key(|window| !window.focused);
            let surface = |Window { id, pid, app: class, title, bounds, modal, focused, .. }| Surface {
                id: id.0,
                unplaced: true,
                ..Surface { pid, class, title, bounds, modal, focused, ..Surface::default() }
            };
            return Ok(Scene { surfaces: accessible.into_iter().map(surface).collect(), pointer: None });
        };
        // The protocol names neither process nor size. A title that two processes share tells nothing.
        let completed = |Toplevel { surface, .. }: &Toplevel| {
            let mut same = accessible.iter().filter(|window| window.title == surface.title);
            match same.next().filter(|first| same.all(|other| other.pid == first.pid)) {
                Some(window) => Surface { pid: window.pid, bounds: window.bounds, ..surface.clone() },
                None => surface.clone(),
            }
        };
        Ok(Scene { surfaces: handles.lock().iter().map(completed).collect(), pointer: None })
    }

    fn perform(&self, surface: &Surface, action: WindowAction, deadline: Deadline) -> Result<()> {
        let unsupported = || {
            Code::Unsupported.because(
                "this compositor does not let deskhand raise or arrange that window; act on its elements, or ask \
                 the person to bring it to the front. `deskhand doctor` tells what is missing",
            )
        };
        let (seat, handles) = self.managed.as_ref().ok_or_else(unsupported)?;
        let handle =
            handles.lock().iter().find(|known| known.surface.id == surface.id).ok_or_else(closed)?.handle.clone();
        match action {
            WindowAction::Raise => handle.activate(seat),
            WindowAction::Minimize => handle.set_minimized(),
            WindowAction::Maximize => handle.set_maximized(),
            WindowAction::Restore if surface.minimized => handle.unset_minimized(),
            WindowAction::Restore => handle.unset_maximized(),
            WindowAction::Close => handle.close(),
            WindowAction::Place(_) | WindowAction::BringHere => return Err(unsupported()),
        }
        self.link.roundtrip(deadline)
    }
}
