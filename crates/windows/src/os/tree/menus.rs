//! Native menus. A command of the menu bar is sent without opening anything; an open popup is walked by its keys.

use deskhand_core::{Code, Deadline, Node, Result, Role, Semantic, Sent, States};
use windows::Win32::Foundation::RECT;
use windows::Win32::UI::Input::KeyboardAndMouse::{VIRTUAL_KEY, VK_DOWN, VK_RETURN};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows_core::PWSTR;

use super::{Handle, Reader, gone, still_there, unable};
use crate::formats;
use crate::os::hwnd::{self, Hwnd};
use crate::os::{from_wide, list, worker};

/// Apps rebuild menus as they open, so an item is known by its positions and not by its handle.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Path {
    /// The window with the menu bar, or the popup.
    window: Hwnd,
    top: usize,
    positions: Vec<u32>,
}

struct Item {
    /// The menu that it is in.
    menu: HMENU,
    position: u32,
    label: String,
    info: MENUITEMINFOW,
}

fn count(menu: HMENU) -> u32 {
    // SAFETY: Windows checks the handle.
    unsafe { GetMenuItemCount(Some(menu)) }.max(0) as u32
}

fn item(menu: HMENU, position: u32) -> Result<Item> {
    let mut label = [0; 512];
    let mut info = MENUITEMINFOW {
        cbSize: size_of::<MENUITEMINFOW>() as u32,
        fMask: MIIM_FTYPE | MIIM_ID | MIIM_STATE | MIIM_STRING | MIIM_SUBMENU,
        dwTypeData: PWSTR(label.as_mut_ptr()),
        cch: label.len() as u32,
        ..Default::default()
    };
    // SAFETY: `info` carries its own size and that of `label`.
    unsafe { GetMenuItemInfoW(menu, position, true, &mut info) }.map_err(|_| gone())?;
    Ok(Item { menu, position, label: formats::label(&from_wide(&label)), info })
}

impl Path {
    fn top(window: Hwnd, menu: HMENU) -> Option<Self> {
        (count(menu) > 0).then_some(Self { window, top: menu.0 as usize, positions: Vec::new() })
    }

    pub fn of_bar(window: Hwnd) -> Option<Self> {
        // SAFETY: Windows checks the handle. A child window has its id there.
        (window == window.root()).then(|| Self::top(window, unsafe { GetMenu(window.raw()) }))?
    }

    pub fn of_popup(popup: Hwnd, deadline: Deadline) -> Option<Self> {
        let menu = (popup.class() == list::MENU_CLASS).then(|| popup.ask(MN_GETHMENU, 0, 0, deadline))?.ok()?;
        Self::top(popup, HMENU(menu as _))
    }

    fn is_popup(&self) -> bool {
        self.window.class() == list::MENU_CLASS
    }

    /// `None` for the bar or the popup itself.
    fn item(&self) -> Result<Option<Item>> {
        self.positions.iter().try_fold(None, |above: Option<Item>, &position| {
            item(above.map_or(HMENU(self.top as _), |above| above.info.hSubMenu), position).map(Some)
        })
    }

    /// Apps enable, check and add items only when a menu is about to open.
    fn prepare(&self, opener: &Item, deadline: Deadline) -> Result<()> {
        let menu = opener.info.hSubMenu.0 as usize;
        self.window.ask(WM_INITMENU, self.top, 0, deadline)?;
        self.window.ask(WM_INITMENUPOPUP, menu, opener.position as isize, deadline).map(drop)
    }
}

impl Reader {
    pub(super) fn menu_node(&self, path: &Path) -> Result<Node> {
        let Some(Item { menu, position, label, info }) = path.item()? else {
            return Ok(Handle::Menu(path.clone()).node(Role::MenuBar));
        };
        let role = match () {
            () if info.fType.contains(MFT_SEPARATOR) => Role::Separator,
            () if info.hSubMenu.is_invalid() => Role::MenuItem,
            () => Role::Menu,
        };
        let mut node = Node { name: label, native_role: "MenuItem".into(), ..Handle::Menu(path.clone()).node(role) };
        node.states.set(States::DISABLED, info.fState.0 & MFS_DISABLED.0 != 0);
        node.states.set(States::CHECKED | States::CHECKABLE, info.fState.contains(MFS_CHECKED));
        node.states.set(States::OFFSCREEN, path.positions.len() > 1 || !path.window.shows());
        let mut place = RECT::default();
        // SAFETY: `place` outlives the call.
        let placed =
            unsafe { GetMenuItemRect((!path.is_popup()).then(|| path.window.raw()), menu, position, &mut place) };
        node.bounds = (placed.is_ok() && !node.is(States::OFFSCREEN)).then(|| hwnd::rect(place));
        let pressed = role == Role::MenuItem || role == Role::Menu && path.is_popup();
        node.actions.extend(pressed.then(|| "press".into()));
        Ok(node)
    }

    pub(super) fn menu_children(&self, path: &Path) -> Result<Vec<Node>> {
        let menu = match path.item()? {
            None => HMENU(path.top as _),
            // A popup's submenu is read once it is open, as a popup of its own.
            Some(item) if item.info.hSubMenu.is_invalid() || !self.read.hidden || path.is_popup() => {
                return Ok(Vec::new());
            }
            Some(opener) => path.prepare(&opener, self.deadline).map(|()| opener.info.hSubMenu)?,
        };
        let below = |position| Path { positions: [&path.positions[..], &[position]].concat(), ..path.clone() };
        still_there((0..count(menu)).map(|position| self.menu_node(&below(position))))
    }
}

/// The app is waiting for the popup's result, so its command cannot be sent past it.
fn pick(popup: Hwnd, wanted: &Item, deadline: Deadline) -> Result<()> {
    let key = |key: VIRTUAL_KEY| popup.post(WM_KEYDOWN, key.0.into(), 1);
    let is_lit = |position: &u32| item(wanted.menu, *position).is_ok_and(|item| item.info.fState.contains(MFS_HILITE));
    let lit = || (0..count(wanted.menu)).find(is_lit);
    for _ in 0..=count(wanted.menu) {
        let before = lit();
        if before == Some(wanted.position) {
            return key(VK_RETURN);
        }
        key(VK_DOWN)?;
        // For a moment nothing is lit, and another key sent then would overshoot.
        if worker::poll(deadline, || lit().filter(|&now| Some(now) != before)).is_none() {
            break;
        }
    }
    Err(Code::NotActionable.because("the menu does not follow its keys; click the item").sent(Sent::Maybe))
}

pub fn act(path: &Path, action: &Semantic, deadline: Deadline) -> Result<()> {
    let item = path.item()?.filter(|_| *action == Semantic::Perform("press".into())).ok_or_else(unable)?;
    if item.info.fState.0 & MFS_DISABLED.0 != 0 {
        return Err(Code::NotActionable.because("the menu item is disabled"));
    }
    if path.is_popup() {
        return pick(path.window, &item, deadline);
    }
    if !item.info.hSubMenu.is_invalid() {
        return Err(unable());
    }
    let mut bar = MENUINFO { cbSize: size_of::<MENUINFO>() as u32, fMask: MIM_STYLE, ..Default::default() };
    // SAFETY: `bar` carries its size.
    if unsafe { GetMenuInfo(HMENU(path.top as _), &mut bar) }.is_ok() && bar.dwStyle.contains(MNS_NOTIFYBYPOS) {
        path.window.post(WM_MENUCOMMAND, item.position as usize, item.menu.0 as isize)?;
    } else {
        path.window.post(WM_COMMAND, item.info.wID as usize & 0xFFFF, 0)?;
    }
    path.window.drain(deadline)
}
