//! The standard controls, read and operated by their messages. An action changes the control and tells its parent, as
//! the control itself would; a simulated click would activate the window.

use std::ops::Range;

use deskhand_core::{Code, Deadline, Node, Omitted, Result, Role, Rows, Semantic, Sent, States, limits};
use windows::Win32::Foundation::RECT;
use windows::Win32::UI::Controls::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::{Handle, Reader, gone, still_there, unable};
use crate::os::from_wide;
use crate::os::hwnd::{self, Hwnd};
use crate::{formats, lines, maths, roles};

const TBM_GETPOS: u32 = WM_USER;

pub fn role(control: Hwnd) -> Option<Role> {
    let style = control.style();
    (style & WS_CHILD.0 != 0).then(|| roles::of_control(&control.class(), style))?
}

/// Reads a string whose length another message has told. It may have grown since, and some messages take no size.
fn string(control: Hwnd, message: u32, index: Option<usize>, length: isize, deadline: Deadline) -> Result<String> {
    let mut buffer = vec![0u16; usize::try_from(length).map_err(|_| gone())? + 4096];
    // SAFETY: the message fills a buffer of this size.
    unsafe { control.send(message, index.unwrap_or(buffer.len()), buffer.as_mut_ptr() as isize, deadline) }?;
    Ok(from_wide(&buffer))
}

fn text(control: Hwnd, deadline: Deadline) -> Result<String> {
    string(control, WM_GETTEXT, None, control.ask(WM_GETTEXTLENGTH, 0, 0, deadline)?, deadline)
}

/// A field is named by the static text that comes just before it.
fn label(control: Hwnd) -> String {
    let before = control.related(GW_HWNDPREV).filter(|&before| role(before) == Some(Role::Text));
    before.map(|label| formats::label(&label.title()).trim_end_matches([':', ' ']).to_owned()).unwrap_or_default()
}

/// The edit control that holds this control's text.
fn editor(control: Hwnd) -> Option<Hwnd> {
    [control].into_iter().chain(control.children()).find(|&part| role(part).is_some_and(Role::holds_text))
}

fn is_combo(list: Hwnd) -> bool {
    role(list) == Some(Role::Combobox)
}

fn selects_many(list: Hwnd) -> bool {
    list.style() & (LBS_MULTIPLESEL | LBS_EXTENDEDSEL) as u32 != 0
}

impl Reader {
    pub(super) fn control(&self, control: Hwnd, role: Role) -> Result<Node> {
        let (mut node, style) = (Handle::Window(control).node(role), control.style());
        let ask = |message| control.ask(message, 0, 0, self.deadline);
        node.states.set(States::FOCUSABLE, role.is_control() || role == Role::List);
        node.name = match role {
            Role::Image => String::new(),
            // With `SS_NOPREFIX`, an ampersand is itself.
            Role::Text if style & 0x80 != 0 => lines::plain_lines(&text(control, self.deadline)?),
            Role::Text | Role::Group | Role::Button | Role::Checkbox | Role::Radio => {
                formats::without_access_key(&lines::plain_lines(&text(control, self.deadline)?))
            }
            _ => label(control),
        };
        match role {
            Role::Checkbox | Role::Radio => {
                let state = [States::empty(), States::CHECKED, States::MIXED][ask(BM_GETCHECK)? as usize % 3];
                node.states |= States::CHECKABLE | state;
            }
            Role::Textfield | Role::Textarea => {
                node.states |= if style & ES_READONLY as u32 == 0 { States::EDITABLE } else { States::READONLY };
                if style & ES_PASSWORD as u32 != 0 || ask(EM_GETPASSWORDCHAR)? != 0 {
                    node.states |= States::SECRET;
                } else {
                    node.value = Some(lines::plain_lines(&text(control, self.deadline)?));
                }
            }
            Role::Combobox => {
                node.value = Some(text(control, self.deadline)?);
                node.states.set(States::EDITABLE, editor(control).is_some());
                node.states |= if ask(CB_GETDROPPEDSTATE)? == 0 { States::COLLAPSED } else { States::EXPANDED };
            }
            Role::Slider => {
                node.value = Some((ask(TBM_GETPOS)? as i32).to_string());
                node.states |= States::NUMERIC;
            }
            Role::Progress => node.value = Some((ask(PBM_GETPOS)? as i32).to_string()),
            _ => {}
        }
        node.actions.extend(role.is_pressed().then(|| "press".into()));
        Ok(node)
    }

    pub(super) fn entry(&self, list: Hwnd, index: usize) -> Result<Node> {
        let (combo, ask) = (is_combo(list), |message| list.ask(message, index, 0, self.deadline));
        let [length, content] = if combo { [CB_GETLBTEXTLEN, CB_GETLBTEXT] } else { [LB_GETTEXTLEN, LB_GETTEXT] };
        let mut node = Handle::Entry(list, index).node(if combo { Role::Option } else { Role::Item });
        node.name = string(list, content, Some(index), ask(length)?, self.deadline)?;
        node.states = States::SELECTABLE;
        node.states.set(States::DISABLED, list.has(WS_DISABLED));
        if combo {
            node.states.set(States::SELECTED, ask(CB_GETCURSEL)? == index as isize);
            node.states.set(States::OFFSCREEN, ask(CB_GETDROPPEDSTATE)? == 0);
            node.actions.push("press".into());
            return Ok(node);
        }
        let mut place = RECT::default();
        // SAFETY: the message fills a `RECT`.
        unsafe { list.send(LB_GETITEMRECT, index, &raw mut place as isize, self.deadline) }?;
        node.bounds = list.on_desktop(hwnd::rect(place)).intersection(list.client());
        node.states.set(States::OFFSCREEN, node.bounds.is_none());
        node.states.set(States::SELECTED, ask(LB_GETSEL)? > 0);
        Ok(node)
    }

    /// Each string costs messages, so only those that are asked for are read.
    pub(super) fn entries(&self, list: Hwnd, node: &mut Node) -> Result<Vec<Node>> {
        let (combo, ask) =
            (is_combo(list), |message| list.ask(message, 0, 0, self.deadline).map(|n| n.max(0) as usize));
        let total = ask(if combo { CB_GETCOUNT } else { LB_GETCOUNT })?;
        let page = self.read.first_row.filter(|_| self.read.root.as_ref() == Some(&node.id));
        let (first, most) = match page {
            Some(first) => (first.min(total), limits::PAGE_ROWS),
            None if self.read.hidden => (0, self.read.max_nodes),
            None if node.is(States::COLLAPSED) => return Ok(Vec::new()),
            None if combo => (ask(CB_GETTOPINDEX)?, limits::PAGE_ROWS),
            None => (ask(LB_GETTOPINDEX)?, self.read.max_nodes),
        };
        let wanted = (first..total).take(most).take_while(|_| !self.deadline.passed());
        let shows = |entry: &Result<Node>| !entry.as_ref().is_ok_and(|entry| entry.is(States::OFFSCREEN));
        let entries = wanted.map(|index| self.entry(list, index));
        let entries = still_there(entries.take_while(|entry| page.is_some() || self.read.hidden || shows(entry)))?;
        node.rows = (entries.len() < total).then_some(Rows { first, shown: entries.len(), total });
        node.omitted = self.deadline.passed().then_some(Omitted::Unanswered);
        Ok(entries)
    }
}

/// Posted, as the app may answer with a dialog.
fn notify(control: Hwnd, code: u32, deadline: Deadline) -> Result<()> {
    let id = control.long(GWLP_ID) as i32;
    control.parent().post(WM_COMMAND, maths::packed(id, code as i32) as usize, control.0 as isize)?;
    control.drain(deadline)
}

/// The other automatic radio buttons from the last `WS_GROUP` to the next.
fn rivals(radio: Hwnd) -> Vec<Hwnd> {
    let siblings = radio.parent().children();
    let group = siblings.chunk_by(|_, next| !next.has(WS_GROUP)).find(|group| group.contains(&radio));
    let automatic = |other: Hwnd| role(other) == Some(Role::Radio) && other.style() & 0xF == BS_AUTORADIOBUTTON as u32;
    group.unwrap_or_default().iter().copied().filter(|&other| other != radio && automatic(other)).collect()
}

fn press(button: Hwnd, deadline: Deadline) -> Result<()> {
    let check = |button: Hwnd, state| button.ask(BM_SETCHECK, state, 0, deadline).map(drop);
    let state = button.ask(BM_GETCHECK, 0, 0, deadline)? as usize;
    match (button.style() & 0xF) as i32 {
        BS_AUTOCHECKBOX => check(button, (state + 1) % 2),
        BS_AUTO3STATE => check(button, (state + 1) % 3),
        BS_AUTORADIOBUTTON => rivals(button).into_iter().try_for_each(|other| check(other, 0)).and(check(button, 1)),
        _ => Ok(()),
    }
    .map_err(|error| error.sent(Sent::Maybe))?;
    notify(button, BN_CLICKED, deadline)
}

/// Unlike `WM_SETTEXT`, this can be undone, marks the text as changed and keeps to the field's length limit.
fn replace(edit: Hwnd, all: bool, text: &str, deadline: Deadline) -> Result<()> {
    if edit.style() & ES_READONLY as u32 != 0 {
        return Err(Code::NotActionable.because("the field is read-only"));
    }
    if all {
        edit.ask(EM_SETSEL, 0, -1, deadline)?;
    }
    let text = crate::os::to_wide(&lines::native_lines(text));
    // SAFETY: the message reads a string that ends in NUL.
    let replaced = unsafe { edit.send(EM_REPLACESEL, 1, text.as_ptr() as isize, deadline) };
    replaced.map(drop).map_err(|error| error.sent(Sent::Maybe))
}

fn slide(slider: Hwnd, wanted: f64, deadline: Deadline) -> Result<()> {
    slider.ask(TBM_SETPOS, 1, wanted.round() as i32 as isize, deadline).map_err(|error| error.sent(Sent::Maybe))?;
    let at = slider.ask(TBM_GETPOS, 0, 0, deadline).map_err(|error| error.sent(Sent::Yes))? as i32;
    let axis = if slider.style() & TBS_VERT == 0 { WM_HSCROLL } else { WM_VSCROLL };
    for step in [TB_THUMBTRACK, TB_THUMBPOSITION, TB_ENDTRACK] {
        slider.parent().post(axis, maths::packed(step as i32, at) as usize, slider.0 as isize)?;
    }
    slider.drain(deadline)
}

pub fn act(control: Hwnd, role: Role, action: &Semantic, deadline: Deadline) -> Result<()> {
    let edit = || editor(control).ok_or_else(unable);
    match action {
        Semantic::Perform(name) if name == "press" && role.is_pressed() => press(control, deadline),
        Semantic::Choose if role == Role::Radio => press(control, deadline),
        Semantic::SetText(text) => replace(edit()?, true, text, deadline),
        Semantic::InsertText(text) => replace(edit()?, false, text, deadline),
        Semantic::SetNumber(number) if role == Role::Slider => slide(control, *number, deadline),
        Semantic::SelectText(range) => {
            let (edit, whole) = (edit()?, text(edit()?, deadline)?);
            let unit = |character| lines::unit_offsets(&whole).take(character + 1).last().unwrap_or_default();
            edit.ask(EM_SETSEL, unit(range.start), unit(range.end) as isize, deadline)?;
            edit.ask(EM_SCROLLCARET, 0, 0, deadline).map(drop)
        }
        _ => Err(unable()),
    }
}

pub fn act_on_entry(list: Hwnd, index: usize, action: &Semantic, deadline: Deadline) -> Result<()> {
    let ask = |message, word, long| list.ask(message, word, long, deadline).map_err(|error| error.sent(Sent::Maybe));
    let chooses = *action == Semantic::Choose || *action == Semantic::Perform("press".into());
    match action {
        _ if chooses && is_combo(list) => {
            ask(CB_SHOWDROPDOWN, 0, 0)?;
            ask(CB_SETCURSEL, index, 0)?;
            [CBN_SELENDOK, CBN_SELCHANGE].into_iter().try_for_each(|code| notify(list, code, deadline))
        }
        Semantic::Choose => {
            if selects_many(list) {
                ask(LB_SETSEL, 0, -1).and_then(|_| ask(LB_SETSEL, 1, index as isize))?;
            } else {
                ask(LB_SETCURSEL, index, 0)?;
            }
            notify(list, LBN_SELCHANGE, deadline)
        }
        Semantic::ScrollIntoView if !is_combo(list) => ask(LB_SETTOPINDEX, index, 0).map(drop),
        _ => Err(unable()),
    }
}

pub fn selection(control: Hwnd, deadline: Deadline) -> Result<Range<usize>> {
    let (edit, mut start, mut end) = (editor(control).ok_or_else(unable)?, 0u32, 0u32);
    // SAFETY: the message fills two 32-bit numbers.
    unsafe { edit.send(EM_GETSEL, &raw mut start as usize, &raw mut end as isize, deadline) }?;
    let whole = text(edit, deadline)?;
    let character = |unit: u32| lines::unit_offsets(&whole).take_while(|&offset| offset < unit as usize).count();
    Ok(character(start)..character(end))
}
