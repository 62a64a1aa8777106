//! Semantic actions. Each asks first whether the element can do it, since apps report success for writes they drop.

use std::ops::Range;
use std::time::Duration;

use deskhand_core::{Code, Deadline, Error, Result, Semantic, Sent};

use crate::ax::{Element, Fault, Name, Reply, Value, optional};
use crate::roles::action_name;

/// How long an action may take before we ask whether the app is still alive.
const PATIENCE: Duration = Duration::from_millis(250);

pub fn act<E: Element>(window: &E, element: &E, action: &Semantic, deadline: Deadline) -> Result<()> {
    let facts = element.read(&["AXRole", "AXTopLevelUIElement", "AXDOMIdentifier"], deadline)?;
    let directly_inside = facts.elements("AXTopLevelUIElement").contains(window) && facts.text("AXRole") != "AXSheet";
    if directly_inside && !window.children_with_role("AXSheet", deadline)?.is_empty() {
        return Err(Code::NotActionable.because("a sheet blocks this element; observe the window and answer the sheet"));
    }
    match action {
        Semantic::Perform(name) if name == "expand" || name == "collapse" => {
            write(element, "AXDisclosing", Value::Flag(name == "expand"), deadline)
        }
        Semantic::Perform(name) => perform(element, name, deadline),
        Semantic::ScrollIntoView => perform(element, "scrolltovisible", deadline),
        Semantic::Focus => write(element, "AXFocused", Value::Flag(true), deadline),
        Semantic::Choose if matches!(facts.text("AXRole"), "AXMenuItem" | "AXRadioButton") => {
            perform(element, "press", deadline)
        }
        Semantic::Choose => choose(element, deadline),
        Semantic::SetText(_) | Semantic::InsertText(_) if facts.in_web_page() => Err(Code::Unsupported
            .because("a web page can miss text that is written through accessibility; enter it with `type`")),
        Semantic::SetText(text) if is_date(facts.text("AXRole")) => set_date(element, text, deadline),
        Semantic::SetText(text) => write(element, "AXValue", Value::Text(text.clone()), deadline),
        Semantic::InsertText(text) => write(element, "AXSelectedText", Value::Text(text.clone()), deadline),
        Semantic::SetNumber(number) => write(element, "AXValue", Value::Number(*number), deadline),
        Semantic::SelectText(range) => {
            let text = whole_text(element, deadline)?;
            let units = |characters| text.chars().take(characters).map(char::len_utf16).sum();
            write(element, "AXSelectedTextRange", Value::Range(units(range.start)..units(range.end)), deadline)
        }
    }
}

pub fn selection<E: Element>(element: &E, deadline: Deadline) -> Result<Range<usize>> {
    let read = element.read(&["AXSelectedTextRange"], deadline)?;
    let Some(Value::Range(range)) = read.get("AXSelectedTextRange") else {
        return Err(Code::Unsupported.because("this element has no text selection; aim at a text field"));
    };
    let text = whole_text(element, deadline)?;
    let characters = |units| char::decode_utf16(text.encode_utf16().take(units)).count();
    Ok(characters(range.start)..characters(range.end))
}

/// The element and the menus and items around it, innermost first, up to and with whatever they hang from.
pub fn menu_ancestry<E: Element>(element: &E, deadline: Deadline) -> Reply<Vec<(E, String)>> {
    let (mut chain, mut next) = (Vec::new(), Some(element.clone()));
    // The limit is for an app whose parents form a ring.
    while let Some(element) = next.filter(|_| chain.len() < 32) {
        let read = element.read(&["AXRole", "AXParent"], deadline)?;
        let role = read.text("AXRole");
        next = read.elements("AXParent").pop().filter(|_| matches!(role, "AXMenu" | "AXMenuItem"));
        chain.push((element, role.to_owned()));
    }
    Ok(chain)
}

pub fn is_in_menu_bar<E: Element>(element: &E, deadline: Deadline) -> Reply<bool> {
    Ok(menu_ancestry(element, deadline)?.last().is_some_and(|(_, role)| role == "AXMenuBarItem"))
}

fn whole_text<E: Element>(element: &E, deadline: Deadline) -> Result<String> {
    if element.read(&["AXRole", "AXSubrole"], deadline)?.is_secret() {
        return Err(Code::Unsupported.because("text in a password field cannot be selected; use `set` or the keys"));
    }
    Ok(element.read(&["AXValue"], deadline)?.text("AXValue").to_owned())
}

/// Apps also report errors for requests that they carried out, as Finder does for `AXOpen`.
fn unconfirmed(fault: Fault) -> Error {
    Error::from(fault).sent(Sent::Maybe)
}

pub fn write<E: Element>(element: &E, name: Name, value: Value<E>, deadline: Deadline) -> Result<()> {
    if !optional(element.settable(name, deadline))? {
        return Err(Code::Unsupported.because(format!("the app does not let {name} be set here; use clicks and keys")));
    }
    element.set(name, value, deadline).map_err(unconfirmed)
}

pub fn perform<E: Element>(element: &E, name: &str, deadline: Deadline) -> Result<()> {
    let offered = optional(element.actions(deadline))?;
    let Some(native) = offered.iter().find(|native| action_name(native) == name) else {
        return Err(Code::Unsupported.because(format!("this element has no action {name:?}; click it")));
    };
    match element.perform(native, deadline.within(PATIENCE)) {
        // AppKit answers only when the handler returns, which one that shows a menu or a modal dialog does not. The
        // app takes requests in order, so an answer to a later one proves that it took this one.
        Err(Fault::Silent) => match element.values(&["AXRole"], deadline) {
            Err(Fault::Silent | Fault::Unreachable) => Err(unconfirmed(Fault::Silent)),
            _ => Ok(()),
        },
        other => other.map_err(unconfirmed),
    }
}

/// Through the container where it can be done, since `AXSelected` adds to the selection in some lists.
fn choose<E: Element>(element: &E, deadline: Deadline) -> Result<()> {
    for parent in element.related("AXParent", deadline)? {
        for name in ["AXSelectedRows", "AXSelectedChildren"] {
            if optional(parent.settable(name, deadline))? {
                return parent.set(name, Value::Elements(vec![element.clone()]), deadline).map_err(unconfirmed);
            }
        }
    }
    write(element, "AXSelected", Value::Flag(true), deadline)
}

fn is_date(role: &str) -> bool {
    matches!(role, "AXDateField" | "AXTimeField" | "AXDateTimeArea")
}

fn set_date<E: Element>(element: &E, text: &str, deadline: Deadline) -> Result<()> {
    let read = element.read(&["AXValue"], deadline)?;
    let Some(Value::Date(now)) = read.get("AXValue") else {
        return write(element, "AXValue", Value::Text(text.to_owned()), deadline);
    };
    let date = complete_date(text, now).ok_or_else(|| {
        Code::InvalidArgument.because("this field takes a local date or time: 2027-01-31T09:30, 2027-01-31 or 09:30")
    })?;
    write(element, "AXValue", Value::Date(date), deadline)
}

/// A whole local date and time. The half that `text` leaves out is that of `now`.
fn complete_date(text: &str, now: &str) -> Option<String> {
    let (mut day, mut time) = now.split_once('T')?;
    let parts: Vec<&str> = text.split(['T', 't', ' ', '\n', '\r']).filter(|part| !part.is_empty()).collect();
    match parts[..] {
        [only] if only.contains(':') => time = only,
        [only] => day = only,
        [first, second] => (day, time) = (first, second),
        _ => return None,
    }
    let numbers = |text: &str, by| text.split(by).map(|part| part.parse().ok()).collect::<Option<Vec<u16>>>();
    let [year @ 1000..=9999, month @ 1..=12, day] = numbers(day, '-')?[..] else { return None };
    let (hour, minute, second) = match numbers(time, ':')?[..] {
        [hour, minute] => (hour, minute, 0),
        [hour, minute, second] => (hour, minute, second),
        _ => return None,
    };
    let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let days = [31, 28 + u16::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][usize::from(month) - 1];
    ((1..=days).contains(&day) && hour < 24 && minute < 60 && second < 60)
        .then(|| format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}"))
}

#[cfg(test)]
mod tests;
