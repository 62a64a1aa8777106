//! MSAA. Its objects have no lasting identity, so an element is known by its positions below a window's client area.

use std::collections::HashMap;

use deskhand_core::{Deadline, Node, Omitted, Rect, Result, Role, Semantic, States};
use windows::Win32::System::Com::IDispatch;
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::OBJID_CLIENT;
use windows_core::{BSTR, Interface};

use super::{Handle, gone, unable, variant};
use crate::os::failed;
use crate::os::hwnd::Hwnd;
use crate::{lines, roles};

/// Each child costs several calls, and a spreadsheet claims a billion.
const MOST_CHILDREN: i32 = 1000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Path(Hwnd, Vec<i32>);

impl Path {
    pub fn client(window: Hwnd) -> Self {
        Self(window, Vec::new())
    }
}

/// An object, and the id of one of its simple children or 0 for itself.
type Object = (IAccessible, i32);

/// The objects that one read has met.
#[derive(Default)]
pub struct Objects(HashMap<Path, Object>);

impl Objects {
    fn find(&mut self, path: &Path) -> Result<Object> {
        if let Some(known) = self.0.get(path) {
            return Ok(known.clone());
        }
        let object = match path.1.split_last() {
            None => {
                let mut raw = std::ptr::null_mut();
                // SAFETY: on success, `raw` is a counted reference to the interface that was asked for.
                unsafe {
                    AccessibleObjectFromWindow(path.0.raw(), OBJID_CLIENT.0 as u32, &IAccessible::IID, &mut raw)
                        .map_err(failed)?;
                    (
                        std::ptr::NonNull::new(raw)
                            .map(|raw| IAccessible::from_raw(raw.as_ptr()))
                            .ok_or_else(unable)?,
                        0,
                    )
                }
            }
            Some((&position, above)) => {
                let (parent, mut child) = (self.find(&Path(path.0, above.to_vec()))?.0, [VARIANT::default()]);
                // SAFETY: the out values outlive the call.
                unsafe { AccessibleChildren(&parent, position, &mut child, &mut 0) }.map_err(failed)?;
                match variant::number(&child[0]) {
                    Some(id) => (parent, id),
                    None => (IDispatch::try_from(&child[0]).and_then(|child| child.cast()).map_err(|_| gone())?, 0),
                }
            }
        };
        Ok(self.0.entry(path.clone()).or_insert(object).clone())
    }

    pub fn node(&mut self, path: &Path) -> Result<Node> {
        let (object, id) = self.find(path)?;
        let (id, mut place) = (VARIANT::from(id), Rect::default());
        let text =
            |text: windows_core::Result<BSTR>| lines::plain_lines(&String::from_utf16_lossy(&text.unwrap_or_default()));
        // SAFETY: calls on a live object, with out values that outlive them.
        unsafe {
            let native = variant::number(&object.get_accRole(&id).map_err(failed)?).unwrap_or_default();
            let mut node = Handle::Msaa(path.clone()).node(roles::of_msaa(native));
            node.native_role =
                if native as u32 == ROLE_SYSTEM_WINDOW { "window".into() } else { format!("role {native}").into() };
            node.states = roles::msaa_states(
                variant::number(&object.get_accState(&id).map_err(failed)?).unwrap_or_default() as u32,
            );
            node.name = text(object.get_accName(&id));
            let placed = object.accLocation(&mut place.x, &mut place.y, &mut place.width, &mut place.height, &id);
            node.bounds = placed.is_ok().then_some(place);
            if roles::has_value(node.role) && !node.is(States::SECRET) {
                node.value = Some(text(object.get_accValue(&id)));
            }
            node.states.set(States::EDITABLE, node.role.holds_text() && !node.is(States::READONLY));
            if !node.role.holds_text() {
                node.states -= States::READONLY;
            }
            if matches!(node.role, Role::Checkbox | Role::Radio) {
                node.states |= States::CHECKABLE;
            }
            node.actions.extend((!text(object.get_accDefaultAction(&id)).is_empty()).then(|| "press".into()));
            Ok(node)
        }
    }

    /// Without child windows, which are read as such.
    pub fn children(&mut self, path: &Path, parent: &mut Node, deadline: Deadline) -> Result<Vec<Node>> {
        let (object, 0) = self.find(path)? else { return Ok(Vec::new()) };
        // SAFETY: a call on a live object.
        let count = unsafe { object.accChildCount() }.map_err(failed)?;
        let positions = (0..count.min(MOST_CHILDREN)).take_while(|_| !deadline.passed());
        let children =
            positions.filter_map(|position| self.node(&Path(path.0, [&path.1[..], &[position]].concat())).ok());
        let children = children.filter(|child| child.native_role != "window").collect();
        parent.omitted =
            deadline.passed().then_some(Omitted::Unanswered).or((count > MOST_CHILDREN).then_some(Omitted::Limit));
        Ok(children)
    }
}

pub fn act(path: &Path, action: &Semantic) -> Result<()> {
    let (object, id) = Objects::default().find(path)?;
    let id = VARIANT::from(id);
    // SAFETY: calls on a live object.
    unsafe {
        match action {
            Semantic::Perform(name) if name == "press" => object.accDoDefaultAction(&id),
            Semantic::Focus => object.accSelect(SELFLAG_TAKEFOCUS as i32, &id),
            Semantic::Choose => object.accSelect(SELFLAG_TAKESELECTION as i32, &id),
            Semantic::SetText(text) => object.put_accValue(&id, &BSTR::from(text)),
            Semantic::SetNumber(number) => object.put_accValue(&id, &BSTR::from(number.to_string())),
            _ => return Err(unable()),
        }
    }
    .map_err(crate::os::failed_to_act)
}
