//! Trees from three sources: documented messages for standard controls and menus, which never move the focus;
//! UI Automation for everything else; and MSAA where that gives nothing.

mod controls;
mod menus;
mod msaa;
mod patterns;
mod uia;
mod variant;
mod watch;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use deskhand_core::{
    Code, Deadline, Error, Events, Facts, Node, NodeId, Read, Result, Role, Semantic, States, Toolkit, Tree, Window,
};
use windows::Win32::UI::WindowsAndMessaging::*;

use super::hwnd::{self, Hwnd};
use super::{focus, gone, list, process, worker};
use crate::{toolkit, walk};
pub use uia::automation;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Handle {
    /// A top-level window, a popup or a control.
    Window(Hwnd),
    /// One of a list box's or combo box's strings.
    Entry(Hwnd, usize),
    Menu(menus::Path),
    Uia(uia::Element),
    /// A row of a grid that has cells alone.
    Row(uia::Element, i32),
    Msaa(msaa::Path),
}

impl Handle {
    fn of(id: &NodeId) -> Result<Self> {
        id.handle().cloned().ok_or_else(gone)
    }

    fn node(self, role: Role) -> Node {
        Node::new(NodeId::new(self), role)
    }
}

fn unable() -> Error {
    Code::Unsupported.because("the element does not offer that through accessibility; use clicks and keys")
}

fn toolkit_of(window: Hwnd) -> Toolkit {
    let children: Vec<String> = hwnd::enumerate(Some(window)).into_iter().map(Hwnd::class).collect();
    toolkit::of_window(&window.class(), &children)
}

/// UI Automation adds nothing to a window of standard controls, and LibreOffice can hang on it.
fn needs_uia(window: Hwnd) -> bool {
    let standard = |part: Hwnd| {
        controls::role(part).is_some() || matches!(&*part.class(), "#32770" | "msctls_statusbar32" | "ScrollBar")
    };
    let parts = hwnd::enumerate(Some(window));
    toolkit_of(window) != Toolkit::LibreOffice && (parts.is_empty() || !parts.into_iter().all(standard))
}

/// One read of one window.
struct Reader {
    window: Hwnd,
    read: Read,
    deadline: Deadline,
    focus: Option<Hwnd>,
    objects: msaa::Objects,
    /// A popup's elements can also hang below the control that opened it.
    seen: HashSet<NodeId>,
}

impl Reader {
    fn new(window: Hwnd, read: Read, deadline: Deadline) -> Self {
        let (objects, seen) = Default::default();
        Self { window, read, deadline, focus: focus::of(window), objects, seen }
    }

    fn tree(mut self, corner: deskhand_core::Point) -> Result<Node> {
        // A frozen app would otherwise give a tree of what Windows remembers about its windows.
        self.window.ask(WM_NULL, 0, 0, self.deadline)?;
        let root = self.read.root.as_ref().map_or(Ok(Handle::Window(self.window)), Handle::of)?;
        let (root, read, deadline) = (self.describe(&root)?, self.read.clone(), self.deadline);
        Ok(walk::tree(root, &read, corner, deadline, |node| {
            let mut children = self.children(node)?;
            children.retain(|child| self.seen.insert(child.id.clone()));
            Ok(children)
        }))
    }

    fn describe(&mut self, handle: &Handle) -> Result<Node> {
        match handle {
            Handle::Window(window) => self.window_node(*window),
            Handle::Entry(list, index) => self.entry(*list, *index),
            Handle::Menu(path) => self.menu_node(path),
            Handle::Uia(element) => self.element_node(self.refreshed(element)?),
            Handle::Row(grid, row) => self.grid_row(grid, *row),
            Handle::Msaa(path) => self.objects.node(path),
        }
    }

    fn window_node(&mut self, window: Hwnd) -> Result<Node> {
        if window.pid() == 0 {
            return Err(gone());
        }
        let class = window.class();
        let mut node = match controls::role(window) {
            Some(role) => self.control(window, role)?,
            None if window == self.window => {
                let role = if class == "#32770" { Role::Dialog } else { Role::Window };
                Node { name: window.title(), ..Handle::Window(window).node(role) }
            }
            None if class == list::MENU_CLASS => Handle::Window(window).node(Role::Menu),
            None => {
                let client = self.objects.node(&msaa::Path::client(window));
                let plain = || Node { name: window.title(), ..Handle::Window(window).node(Role::Group) };
                Node { id: NodeId::new(Handle::Window(window)), ..client.unwrap_or_else(|_| plain()) }
            }
        };
        node.native_role = class.into();
        node.bounds = Some(if window.has(WS_CHILD) { window.outer() } else { window.frame() });
        let mut line = std::iter::successors(Some(window), |part| (*part != part.root()).then(|| part.parent()));
        // A dialog disables its owner too, which is the engine's to say.
        node.states.set(States::DISABLED, line.any(|part| part != self.window && part.has(WS_DISABLED)));
        node.states.set(States::OFFSCREEN, !window.shows() || window != self.window && window.is_clipped());
        node.states.set(States::FOCUSED, window != self.window && self.focus == Some(window));
        Ok(node)
    }

    fn children(&mut self, node: &mut Node) -> Result<Vec<Node>> {
        match Handle::of(&node.id)? {
            Handle::Window(window) => self.window_children(window, node),
            Handle::Menu(path) => self.menu_children(&path),
            Handle::Uia(element) => self.element_children(&element, node),
            Handle::Msaa(path) => self.objects.children(&path, node, self.deadline),
            Handle::Entry(..) | Handle::Row(..) => Ok(Vec::new()),
        }
    }

    fn window_children(&mut self, window: Hwnd, node: &mut Node) -> Result<Vec<Node>> {
        match controls::role(window) {
            Some(Role::List | Role::Combobox) => return self.entries(window, node),
            Some(Role::Group) | None => {}
            Some(_) => return Ok(Vec::new()),
        }
        if let Some(popup) = menus::Path::of_popup(window, self.deadline) {
            return self.menu_children(&popup);
        }
        let bar = menus::Path::of_bar(window).map(|bar| self.menu_node(&bar)).transpose()?;
        let automated = window == window.root() && needs_uia(window);
        let mut inside = if automated { self.automated(window, node, bar.is_some())? } else { Vec::new() };
        if inside.is_empty() {
            inside = self.objects.children(&msaa::Path::client(window), node, self.deadline).unwrap_or_default();
            inside.extend(self.windows(window.children())?);
        }
        let popups = if window == self.window { list::popups(window) } else { Vec::new() };
        // A dropdown's strings are listed under its combo box.
        let popups = self.windows(popups.into_iter().rev().filter(|popup| popup.class() != "ComboLBox").collect())?;
        Ok(bar.into_iter().chain(inside).chain(popups).collect())
    }

    fn windows(&mut self, mut windows: Vec<Hwnd>) -> Result<Vec<Node>> {
        windows.retain(|window| self.read.hidden || window.shows());
        still_there(windows.into_iter().map(|window| self.window_node(window)))
    }
}

/// Leaves out the elements that went away while they were read.
fn still_there(nodes: impl Iterator<Item = Result<Node>>) -> Result<Vec<Node>> {
    nodes.filter(|node| !matches!(node, Err(error) if error.code == Code::StaleRef)).collect()
}

pub struct Trees(watch::Watcher);

impl Trees {
    pub fn new(events: Arc<Events>) -> Self {
        Self(watch::Watcher::start(events))
    }
}

impl Tree for Trees {
    fn read(&self, window: &Window, read: &Read, deadline: Deadline) -> Result<Node> {
        let (corner, window) = (window.bounds.origin(), Hwnd::of(window)?);
        // The walk ends a little early, so that what it has read by then is returned.
        let (read, soon) = (read.clone(), Deadline::after(deadline.left().mul_f32(0.9)));
        worker::read(window, deadline, move || Reader::new(window, read, soon).tree(corner))
    }

    fn act(&self, window: &Window, element: &NodeId, action: &Semantic, deadline: Deadline) -> Result<()> {
        let (window, action) = (Hwnd::of(window)?, action.clone());
        // What is sent to a frozen app would take effect at some later time.
        window.ask(WM_NULL, 0, 0, deadline)?;
        let through_msaa = |path, action| worker::act(window, deadline, move || msaa::act(&path, &action));
        match Handle::of(element)? {
            Handle::Window(part) if action == Semantic::Focus => focus::give(part, deadline),
            Handle::Window(part) => match controls::role(part) {
                Some(role) => controls::act(part, role, &action, deadline),
                None => through_msaa(msaa::Path::client(part), action),
            },
            Handle::Entry(list, index) => controls::act_on_entry(list, index, &action, deadline),
            Handle::Menu(path) => menus::act(&path, &action, deadline),
            Handle::Uia(element) if action == Semantic::Focus && Hwnd::foreground() != Some(window) => {
                // UI Automation would bring the window to the front.
                element.own_window().ok_or_else(unable).and_then(|part| focus::give(part, deadline))
            }
            Handle::Uia(element) => worker::act(window, deadline, move || patterns::act(&element, &action)),
            Handle::Msaa(_) if action == Semantic::Focus && Hwnd::foreground() != Some(window) => Err(unable()),
            Handle::Msaa(path) => through_msaa(path, action),
            Handle::Row(..) => Err(unable()),
        }
    }

    fn selection(&self, window: &Window, element: &NodeId, deadline: Deadline) -> Result<Range<usize>> {
        match Handle::of(element)? {
            Handle::Window(control) => controls::selection(control, deadline),
            Handle::Uia(element) => worker::read(Hwnd::of(window)?, deadline, move || patterns::selection(&element)),
            _ => Err(unable()),
        }
    }

    fn watch(&self, window: &Window, _: Deadline) {
        // All other windows announce their changes as WinEvents, which are always heard.
        if let Some(handle) = Hwnd::of(window).ok().filter(|&handle| needs_uia(handle)) {
            self.0.watch(handle, window.pid);
        }
    }

    fn facts(&self, window: &Window, _: Deadline) -> Facts {
        let toolkit = Hwnd::of(window).map(toolkit_of).unwrap_or_default();
        Facts { toolkit, elevated: process::is_above_us(window.pid), ..Facts::default() }
    }

    fn menu_bar(&self, window: &Window, _: Deadline) -> Option<NodeId> {
        menus::Path::of_bar(Hwnd::of(window).ok()?).map(|bar| NodeId::new(Handle::Menu(bar)))
    }
}
