//! Windows whose places are unknown: as apps list them over accessibility, and as `wlr-foreign-toplevel` does.

use std::sync::Arc;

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
use crate::shell::{Scene, Shell, Surface, closed};

/// The windows that apps list over accessibility.
pub type Accessible = Box<dyn Fn(Deadline) -> Vec<Window> + Send + Sync>;

/// The one that last had the focus comes first.
type Handles = Arc<Mutex<Vec<(Handle, Surface)>>>;

pub struct Toplevels {
    link: Arc<Link>,
    accessible: Accessible,
    managed: Option<(WlSeat, Handles)>,
}

fn update(handles: &mut Vec<(Handle, Surface)>, id: u64, event: Event) {
    let Some(index) = handles.iter().position(|(_, surface)| surface.id == id) else { return };
    match event {
        Event::Title { title } => handles[index].1.title = title,
        Event::AppId { app_id } => handles[index].1.class = app_id,
        Event::Parent { parent } => {
            let owner = handles.iter().find(|(handle, _)| Some(handle) == parent.as_ref());
            handles[index].1.owner = owner.map(|(_, owner)| owner.id);
        }
        Event::State { state } => {
            let has = |wanted: State| state.as_chunks().0.contains(&(wanted as u32).to_ne_bytes());
            let surface = &mut handles[index].1;
            (surface.focused, surface.minimized) = (has(State::Activated), has(State::Minimized));
            if surface.focused {
                handles[..=index].rotate_right(1);
            }
        }
        Event::Closed => handles.remove(index).0.destroy(),
        _ => {}
    }
}

impl Toplevels {
    pub fn new(link: &Arc<Link>, accessible: Accessible, events: &Arc<Events>) -> Self {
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
            known.lock().push((toplevel, Surface { id, unplaced: true, ..Surface::default() }));
        });
        let managed = link.bind(3, announced).and_then(|_| Some((link.seat()?, handles)));
        Self { link: link.clone(), accessible, managed }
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
        let completed = |(_, surface): &(Handle, Surface)| {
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
        let (handle, _) = handles.lock().iter().find(|(_, known)| known.id == surface.id).ok_or_else(closed)?.clone();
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
