//! Reading through UI Automation: a subtree in one cached request, or level by level where that fails or is too slow.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;
use std::time::Duration;

use deskhand_core::{Code, Deadline, Node, Omitted, Result, Role, Rows, States, limits};
use parking_lot::Mutex;
use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance};
use windows::Win32::System::Variant::VARIANT;
use windows::Win32::UI::Accessibility::*;
use windows_core::Interface;

use super::{Handle, Reader, controls, gone, patterns, still_there, variant};
use crate::os::hwnd::{self, Hwnd};
use crate::os::{failed, worker};
use crate::roles::{self, Traits};
use crate::{formats, lines};

#[rustfmt::skip]
const PROPERTIES: &[UIA_PROPERTY_ID] = &[
    UIA_RuntimeIdPropertyId, UIA_ControlTypePropertyId, UIA_NamePropertyId, UIA_HelpTextPropertyId,
    UIA_ClassNamePropertyId, UIA_BoundingRectanglePropertyId, UIA_NativeWindowHandlePropertyId,
    UIA_IsEnabledPropertyId, UIA_HeadingLevelPropertyId, UIA_IsInvokePatternAvailablePropertyId,
    UIA_IsTextPatternAvailablePropertyId, UIA_IsScrollPatternAvailablePropertyId, UIA_ValueValuePropertyId,
    UIA_ValueIsReadOnlyPropertyId, UIA_RangeValueValuePropertyId, UIA_RangeValueIsReadOnlyPropertyId,
    UIA_ToggleToggleStatePropertyId, UIA_ExpandCollapseExpandCollapseStatePropertyId,
    UIA_SelectionItemIsSelectedPropertyId, UIA_GridRowCountPropertyId, UIA_GridColumnCountPropertyId,
    UIA_GridItemRowPropertyId, UIA_LegacyIAccessibleDefaultActionPropertyId,
];

const FLAGS: [(UIA_PROPERTY_ID, States); 5] = [
    (UIA_HasKeyboardFocusPropertyId, States::FOCUSED),
    (UIA_IsKeyboardFocusablePropertyId, States::FOCUSABLE),
    (UIA_IsOffscreenPropertyId, States::OFFSCREEN),
    (UIA_IsPasswordPropertyId, States::SECRET),
    (UIA_IsRequiredForFormPropertyId, States::REQUIRED),
];

/// Cells of each row that is fetched from a grid.
const MOST_COLUMNS: i32 = 30;

/// The windows whose whole tree did not come in time.
static TOO_LARGE: Mutex<BTreeSet<Hwnd>> = Mutex::new(BTreeSet::new());

/// A COM object of the multithreaded apartment, to which all threads that use it belong.
#[derive(Clone)]
pub struct Shared<T>(pub T);
// SAFETY: see above. The client objects of UI Automation are free-threaded.
unsafe impl<T: Interface> Send for Shared<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Interface> Sync for Shared<T> {}

pub fn automation() -> Result<IUIAutomation> {
    static AUTOMATION: LazyLock<Result<Shared<IUIAutomation>>> = LazyLock::new(|| {
        // SAFETY: calls on a new object.
        unsafe {
            let automation: IUIAutomation2 =
                CoCreateInstance(&CUIAutomation8, None, CLSCTX_INPROC_SERVER).map_err(failed)?;
            // Patterns would otherwise focus their element first.
            let _ = automation.SetAutoSetFocus(false);
            Ok(Shared(automation.into()))
        }
    });
    AUTOMATION.clone().map(|shared| shared.0)
}

fn request(scope: TreeScope) -> Result<IUIAutomationCacheRequest> {
    // SAFETY: calls on live objects.
    unsafe {
        let request = automation()?.CreateCacheRequest().map_err(failed)?;
        for &property in PROPERTIES.iter().chain(FLAGS.iter().map(|(property, _)| property)) {
            // An older Windows does not know every one.
            let _ = request.AddProperty(property);
        }
        request.SetTreeScope(scope).map_err(failed)?;
        Ok(request)
    }
}

/// Asks again while the app's COM server turns calls away.
fn patiently<T>(deadline: Deadline, call: impl Fn() -> windows_core::Result<T>) -> Result<T> {
    let settled =
        || Some(call()).filter(|result| !matches!(result, Err(error) if formats::is_busy(error.code().0 as u32)));
    worker::poll(deadline, settled).ok_or_else(worker::silent)?.map_err(failed)
}

#[derive(Clone)]
pub struct Element {
    id: Vec<i32>,
    pub raw: Shared<IUIAutomationElement>,
    /// The role of the nearest container that decides its role.
    within: Role,
    /// Its cache holds its descendants.
    whole: bool,
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Element {}

impl Hash for Element {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Element {
    /// `place` identifies an element that has no runtime id.
    fn new(raw: IUIAutomationElement, place: Vec<i32>, within: Role, whole: bool) -> Self {
        let mut element = Self { id: place, raw: Shared(raw), within, whole };
        element.id = element.get(UIA_RuntimeIdPropertyId, variant::numbers).unwrap_or(element.id.clone());
        element
    }

    /// From the cache. A pattern's properties are `None` without the pattern.
    fn get<T>(&self, property: UIA_PROPERTY_ID, read: fn(&VARIANT) -> Option<T>) -> Option<T> {
        // SAFETY: a call on a live object.
        read(&unsafe { self.raw.0.GetCachedPropertyValueEx(property, true) }.ok()?)
    }

    fn is(&self, property: UIA_PROPERTY_ID) -> bool {
        // SAFETY: a call on a live object.
        let or_default = || variant::flag(&unsafe { self.raw.0.GetCachedPropertyValue(property) }.ok()?);
        self.get(property, variant::flag).or_else(or_default) == Some(true)
    }

    fn text(&self, property: UIA_PROPERTY_ID) -> Option<String> {
        self.get(property, variant::text).map(|text| lines::plain_lines(&text))
    }

    pub fn own_window(&self) -> Option<Hwnd> {
        let handle = self.get(UIA_NativeWindowHandlePropertyId, variant::number)?;
        (handle != 0).then_some(Hwnd(handle as isize as usize))
    }

    fn children(&self, within: Role, deadline: Deadline) -> Result<Vec<Self>> {
        // SAFETY: calls on live objects.
        unsafe {
            let found = if self.whole {
                self.raw.0.GetCachedChildren().map_err(failed)
            } else {
                let (view, request) =
                    (automation()?.ControlViewCondition().map_err(failed)?, request(TreeScope_Element)?);
                patiently(deadline, || self.raw.0.FindAllBuildCache(TreeScope_Children, &view, &request))
            };
            let found = match found {
                // No children come as a success without an object.
                Err(error) if error.code == Code::Unsupported => return Ok(Vec::new()),
                found => found?,
            };
            let child = |index| {
                let raw = found.GetElement(index).ok()?;
                Some(Self::new(raw, [&self.id[..], &[index]].concat(), within, self.whole))
            };
            Ok((0..found.Length().map_err(failed)?).filter_map(child).collect())
        }
    }

    fn traits(&self) -> Traits {
        let expansion = self.get(UIA_ExpandCollapseExpandCollapseStatePropertyId, variant::number);
        Traits {
            control_type: self.get(UIA_ControlTypePropertyId, variant::number).unwrap_or_default(),
            class: self.text(UIA_ClassNamePropertyId).unwrap_or_default(),
            within: self.within,
            heading: self
                .get(UIA_HeadingLevelPropertyId, variant::number)
                .is_some_and(|level| level > HeadingLevel_None.0),
            scrolls: self.is(UIA_IsScrollPatternAvailablePropertyId),
            grid: self.get(UIA_GridColumnCountPropertyId, variant::number).is_some_and(|columns| columns > 1),
            // 3 is a leaf.
            expanded: expansion.filter(|&state| state != 3).map(|state| state != 0),
            toggle: self.get(UIA_ToggleToggleStatePropertyId, variant::number),
            selected: self.get(UIA_SelectionItemIsSelectedPropertyId, variant::flag),
            read_only: self.get(UIA_ValueIsReadOnlyPropertyId, variant::flag),
            has_text: self.is(UIA_IsTextPatternAvailablePropertyId),
            invokes: self.is(UIA_IsInvokePatternAvailablePropertyId)
                || self.text(UIA_LegacyIAccessibleDefaultActionPropertyId).is_some_and(|action| !action.is_empty()),
        }
    }
}

impl Reader {
    /// The element with a new cache, which holds its subtree if the read wants that and the app delivers in time.
    pub(super) fn refreshed(&self, element: &Element) -> Result<Element> {
        let (raw, deadline) = (element.raw.clone(), self.deadline);
        let cached = move |scope| {
            let (raw, request) = (&raw, request(scope)?);
            // SAFETY: a call on a live object.
            patiently(deadline, || unsafe { raw.0.BuildUpdatedCache(&request) }).map(Shared)
        };
        if self.read.depth > 2 && !TOO_LARGE.lock().contains(&self.window) {
            let cached = cached.clone();
            match worker::run(Deadline::after(deadline.left() / 2), || false, move || cached(TreeScope_Subtree)) {
                Some(Ok(raw)) => return Ok(Element::new(raw.0, element.id.clone(), element.within, true)),
                Some(Err(_)) => {}
                None => drop(TOO_LARGE.lock().insert(self.window)),
            }
        }
        Ok(Element::new(cached(TreeScope_Element)?.0, element.id.clone(), element.within, false))
    }

    /// What is inside a top-level window; nothing where UI Automation does not know it.
    pub(super) fn automated(&mut self, window: Hwnd, node: &mut Node, has_native_menu: bool) -> Result<Vec<Node>> {
        let deadline = self.deadline;
        let mut read = || {
            let automation = automation()?;
            // SAFETY: Windows checks the handle.
            let raw = patiently(self.deadline, || unsafe { automation.ElementFromHandle(window.raw()) })?;
            let root = Element { id: vec![window.0 as i32], raw: Shared(raw), within: Role::Window, whole: false };
            let mut children = self.refreshed(&root)?.children(Role::Window, self.deadline)?;
            // Dialogs and popups are listed apart, and the window's actions stand for its title bar.
            children.retain(|child| {
                let control_type = child.get(UIA_ControlTypePropertyId, variant::number).map(UIA_CONTROLTYPE_ID);
                child.own_window().is_none_or(|own| own.root() == window)
                    && control_type != Some(UIA_TitleBarControlTypeId)
                    && !(has_native_menu && control_type == Some(UIA_MenuBarControlTypeId))
            });
            still_there(children.into_iter().map(|child| self.element_node(child)))
        };
        let mut found = read();
        // Chromium builds its tree only once it has been asked for it.
        if window.class().starts_with("Chrome_") && found.as_ref().is_ok_and(Vec::is_empty) {
            std::thread::sleep(Duration::from_millis(150).min(deadline.left()));
            found = read();
        }
        found.or_else(|error| {
            node.omitted = (error.code == Code::AppNotResponding).then_some(Omitted::Unanswered);
            if error.code == Code::PermissionDenied { Err(error) } else { Ok(Vec::new()) }
        })
    }

    pub(super) fn element_node(&mut self, element: Element) -> Result<Node> {
        if let Some(control) = element.own_window().filter(|&own| controls::role(own).is_some()) {
            return self.window_node(control);
        }
        let traits = element.traits();
        let mut node = traits.apply(Handle::Uia(element.clone()).node(Role::Group));
        node.states |= FLAGS.iter().filter(|(property, _)| element.is(*property)).map(|(_, state)| *state).collect();
        node.states.set(States::DISABLED, element.get(UIA_IsEnabledPropertyId, variant::flag) == Some(false));
        node.name = element.text(UIA_NamePropertyId).unwrap_or_default();
        node.description = element.text(UIA_HelpTextPropertyId).unwrap_or_default();
        if node.name.is_empty() {
            node.name = std::mem::take(&mut node.description);
        }
        // SAFETY: a call on a live object.
        node.bounds = unsafe { element.raw.0.CachedBoundingRectangle() }.ok().map(hwnd::rect);
        if let Some(number) = element.get(UIA_RangeValueValuePropertyId, variant::real) {
            node.value = Some(number.to_string());
            node.states.set(States::NUMERIC, !element.is(UIA_RangeValueIsReadOnlyPropertyId));
        } else if roles::has_value(node.role) && !node.is(States::SECRET) {
            let value = element.text(UIA_ValueValuePropertyId);
            let wanted = traits.has_text && node.role.holds_text() && (self.read.hidden || !node.is(States::OFFSCREEN));
            node.value = value.or_else(|| wanted.then(|| patterns::text(&element).ok())?);
        }
        Ok(node)
    }

    pub(super) fn element_children(&mut self, element: &Element, node: &mut Node) -> Result<Vec<Node>> {
        let is_named_leaf = matches!(node.role, Role::Checkbox | Role::Radio | Role::Switch) && !node.name.is_empty();
        if is_named_leaf || matches!(node.role, Role::Textfield | Role::Terminal | Role::Scrollbar | Role::Slider) {
            return Ok(Vec::new());
        }
        let total = element.get(UIA_GridRowCountPropertyId, variant::number).filter(|_| node.role == Role::Table);
        let page = self.read.first_row.filter(|_| self.read.root.as_ref() == Some(&node.id));
        if let Some((total, first)) = total.zip(page) {
            let first = first.min(total.max(0) as usize);
            let rows = (first as i32..total).take(limits::PAGE_ROWS).take_while(|_| !self.deadline.passed());
            let rows = rows.collect::<Vec<_>>().into_iter().map_while(|row| self.grid_row(element, row).ok());
            let rows: Vec<Node> = rows.collect();
            node.rows = Some(Rows { first, shown: rows.len(), total: total.max(0) as usize });
            return Ok(rows);
        }
        let mut children: Vec<Node> = Vec::new();
        let mut first_shown = None;
        let found = element.children(roles::context(node.role, element.within), self.deadline)?;
        let row_of = |child: &Element| child.get(UIA_GridItemRowPropertyId, variant::number);
        // A spreadsheet has cells alone.
        let flat = node.role == Role::Table
            && found.windows(2).any(|pair| row_of(&pair[0]).is_some() && row_of(&pair[0]) == row_of(&pair[1]));
        for mut child in found {
            let row = row_of(&child);
            if flat && row.is_some() {
                child.within = Role::Row;
            }
            let first_cell = || child.children(Role::Row, self.deadline).ok()?.iter().find_map(row_of);
            if total.is_some() && first_shown.is_none() && !child.is(UIA_IsOffscreenPropertyId) {
                first_shown = row.or_else(first_cell);
            }
            let Some(child) = still_there(std::iter::once(self.element_node(child)))?.pop() else { continue };
            let Some(row) = row.filter(|_| flat).map(|row| Handle::Row(element.clone(), row).node(Role::Row)) else {
                children.push(child);
                continue;
            };
            if children.last().is_none_or(|last| last.id != row.id) {
                children.push(Node { states: States::OFFSCREEN, ..row });
            }
            adopt(children.last_mut().expect("the row was just added"), child);
        }
        // A virtual grid has elements only for the rows near the view.
        let rows = || children.iter().filter(|child| child.role == Role::Row && child.native_role != "Header");
        if let Some(total) = total.map(|total| total.max(0) as usize).filter(|&total| total > rows().count()) {
            let shown = rows().filter(|row| !row.is(States::OFFSCREEN)).count();
            node.rows = Some(Rows { first: first_shown.unwrap_or_default().max(0) as usize, shown, total });
        }
        Ok(children)
    }

    /// A row by its number, whether it shows or not.
    pub(super) fn grid_row(&mut self, grid: &Element, row: i32) -> Result<Node> {
        let pattern: IUIAutomationGridPattern = patterns::pattern(grid, UIA_GridPatternId).ok_or_else(gone)?;
        let columns = grid.get(UIA_GridColumnCountPropertyId, variant::number).unwrap_or(1);
        let (mut node, request) = (Handle::Row(grid.clone(), row).node(Role::Row), request(TreeScope_Element)?);
        node.states = States::OFFSCREEN;
        node.omitted = (columns > MOST_COLUMNS).then_some(Omitted::Limit);
        for column in 0..columns.min(MOST_COLUMNS) {
            // SAFETY: calls on live objects.
            let raw =
                patiently(self.deadline, || unsafe { pattern.GetItem(row, column)?.BuildUpdatedCache(&request) })?;
            let cell = Element::new(raw, [&grid.id[..], &[row, column]].concat(), Role::Row, false);
            adopt(&mut node, self.element_node(cell)?);
        }
        Ok(node)
    }
}

/// A row without an element of its own shows where its cells do.
fn adopt(row: &mut Node, cell: Node) {
    if !cell.is(States::OFFSCREEN) {
        row.states -= States::OFFSCREEN;
        row.bounds = row.bounds.into_iter().chain(cell.bounds).reduce(|all, next| all.union(next));
    }
    row.children.push(cell);
}
