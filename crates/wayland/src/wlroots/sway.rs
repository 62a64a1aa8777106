//! Windows on sway, through its IPC socket.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use deskhand_core::{Code, Deadline, Events, Rect, Result, WindowAction};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::pointer::{self, Pointer};
use crate::link::{Link, late, lost, peer};
use crate::shell::{Scene, Shell, Surface, closed};

const COMMAND: u32 = 0;
const SUBSCRIBE: u32 = 2;
const GET_TREE: u32 = 4;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    id: u64,
    name: Option<String>,
    pid: Option<u32>,
    app_id: Option<String>,
    window: Option<u64>,
    window_properties: X11,
    rect: Rect,
    window_rect: Rect,
    deco_rect: Rect,
    border: String,
    focused: bool,
    visible: bool,
    fullscreen_mode: u8,
    /// Its children's ids, the one that last had the focus first.
    focus: Vec<u64>,
    nodes: Vec<Node>,
    floating_nodes: Vec<Node>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct X11 {
    class: Option<String>,
    transient_for: Option<u64>,
}

impl Node {
    /// The windows at and below it, front to back, and whether each is in the scratchpad.
    fn views<'a>(&'a self, stowed: bool, found: &mut Vec<(&'a Node, bool)>) {
        if self.pid.is_some() || self.window.is_some() {
            return found.push((self, stowed));
        }
        let stowed = stowed || self.name.as_deref() == Some("__i3_scratch");
        let mut tiled: Vec<&Node> = self.nodes.iter().collect();
        tiled.sort_by_key(|node| self.focus.iter().position(|id| *id == node.id).unwrap_or(usize::MAX));
        self.floating_nodes.iter().rev().chain(tiled).for_each(|node| node.views(stowed, found));
    }

    fn content(&self) -> Rect {
        // `rect` leaves a title bar out, yet `window_rect` may count it.
        let top = if self.border == "normal" || self.fullscreen_mode > 0 { 0 } else { self.window_rect.y };
        Rect { y: top, ..self.window_rect }.moved(self.rect.x, self.rect.y)
    }
}

pub struct Sway {
    path: PathBuf,
    compositor: PathBuf,
    subscription: UnixStream,
}

fn send(mut socket: &UnixStream, kind: u32, text: &str) -> io::Result<()> {
    socket
        .write_all(&[b"i3-ipc", &(text.len() as u32).to_ne_bytes()[..], &kind.to_ne_bytes(), text.as_bytes()].concat())
}

fn receive(mut socket: &UnixStream) -> io::Result<Vec<u8>> {
    let mut header = [0; 14];
    socket.read_exact(&mut header)?;
    let mut body = vec![0; u32::from_ne_bytes([header[6], header[7], header[8], header[9]]) as usize];
    socket.read_exact(&mut body).map(|()| body)
}

impl Sway {
    /// `None` unless this compositor has such a socket: the one `named`, or one of the usual name.
    pub fn connect(named: Option<&Path>, link: &Link, events: &Arc<Events>) -> Option<Self> {
        let usual =
            link.path.with_file_name(format!("sway-ipc.{}.{}.sock", rustix::process::getuid().as_raw(), link.pid));
        let open = |path| Some((path, UnixStream::connect(path).ok().filter(|socket| peer(socket) == link.pid)?));
        let (path, subscription) = named.into_iter().chain([&*usual]).find_map(open)?;
        send(&subscription, SUBSCRIBE, r#"["window", "workspace"]"#).ok()?;
        let (socket, events) = (subscription.try_clone().ok()?, events.clone());
        std::thread::spawn(move || {
            while receive(&socket).is_ok() {
                events.windows_changed();
            }
        });
        Some(Self { path: path.to_owned(), compositor: link.path.clone(), subscription })
    }

    /// On a connection of its own, so that an answer that comes too late is never taken for the next one.
    fn ask<T: DeserializeOwned>(&self, kind: u32, text: &str, deadline: Deadline) -> Result<T> {
        let exchange = || {
            let socket = UnixStream::connect(&self.path)?;
            socket.set_read_timeout(Some(deadline.left().max(Duration::from_millis(1))))?;
            send(&socket, kind, text)?;
            receive(&socket)
        };
        let answer = exchange().map_err(|error| if deadline.passed() { late() } else { lost(error) })?;
        // A title need not be valid UTF-8.
        serde_json::from_str(&String::from_utf8_lossy(&answer)).map_err(lost)
    }

    fn views<T>(&self, deadline: Deadline, read: impl FnOnce(&[(&Node, bool)]) -> T) -> Result<T> {
        let (root, mut views): (Node, _) = (self.ask(GET_TREE, "", deadline)?, Vec::new());
        root.views(false, &mut views);
        Ok(read(&views))
    }

    fn run(&self, surface: &Surface, command: &str, deadline: Deadline) -> Result<()> {
        let results: Vec<Value> = self.ask(COMMAND, &format!("[con_id={}] {command}", surface.id), deadline)?;
        match results.iter().find_map(|result| result["error"].as_str()) {
            Some(error) => Err(Code::NotActionable.because(format!("sway refused `{command}`: {error}"))),
            None => Ok(()),
        }
    }

    fn place(&self, surface: &Surface, to: Rect, deadline: Deadline) -> Result<()> {
        self.run(surface, "fullscreen disable, floating enable", deadline)?;
        let measure = |views: &[(&Node, bool)]| {
            let (node, _) = views.iter().find(|(node, _)| node.id == surface.id)?;
            let (rect, bar) = (node.rect, node.deco_rect.height);
            Some((Rect { y: rect.y - bar, height: rect.height + bar, ..rect }, node.content()))
        };
        let (outer, inner) = self.views(deadline, measure)?.ok_or_else(closed)?;
        let (width, height) = (to.width + outer.width - inner.width, to.height + outer.height - inner.height);
        let (x, y) = (to.x + outer.x - inner.x, to.y + outer.y - inner.y);
        self.run(surface, &format!("resize set {width} px {height} px, move absolute position {x} {y}"), deadline)
    }
}

impl Shell for Sway {
    fn scene(&self, deadline: Deadline) -> Result<Scene> {
        self.views(deadline, |views| {
            let of_x11 = |window| Some(views.iter().find(|(node, _)| node.window == Some(window))?.0.id);
            let surface = |&(node, minimized): &(&Node, bool)| Surface {
                id: node.id,
                pid: node.pid.unwrap_or(0),
                class: node.app_id.clone().or_else(|| node.window_properties.class.clone()).unwrap_or_default(),
                title: node.name.clone().unwrap_or_default(),
                bounds: node.content(),
                owner: node.window_properties.transient_for.and_then(of_x11),
                x11: node.window.is_some(),
                focused: node.focused,
                shown: node.visible,
                minimized,
                ..Surface::default()
            };
            Scene { surfaces: views.iter().map(surface).collect(), pointer: None }
        })
    }

    fn has_menu(&self, _scene: &Scene, deadline: Deadline) -> bool {
        pointer::find(&self.compositor, deadline) == Some(Pointer::Withheld)
    }

    fn perform(&self, surface: &Surface, action: WindowAction, deadline: Deadline) -> Result<()> {
        let command = match action {
            WindowAction::Place(bounds) => return self.place(surface, bounds, deadline),
            WindowAction::Raise | WindowAction::Restore if surface.minimized => "scratchpad show",
            WindowAction::Raise => "focus",
            WindowAction::Minimize => "move scratchpad",
            WindowAction::Maximize => "fullscreen enable",
            WindowAction::Restore => "fullscreen disable",
            WindowAction::Close => "kill",
            WindowAction::BringHere => "move container to workspace current",
        };
        self.run(surface, command, deadline)
    }
}

impl Drop for Sway {
    fn drop(&mut self) {
        let _ = self.subscription.shutdown(Shutdown::Both);
    }
}
