//! Acting, and reading text, through the patterns of UI Automation.

use std::ops::Range;

use deskhand_core::{Result, Semantic, limits};
use windows::Win32::UI::Accessibility::*;
use windows_core::{BSTR, Interface};

use super::uia::Element;
use super::unable;
use crate::os::{failed, failed_to_act};
use crate::{formats, lines};

const START: TextPatternRangeEndpoint = TextPatternRangeEndpoint_Start;
const END: TextPatternRangeEndpoint = TextPatternRangeEndpoint_End;

pub fn pattern<T: Interface>(element: &Element, id: UIA_PATTERN_ID) -> Option<T> {
    // SAFETY: a call on a live object, whose result is asked for `T`.
    unsafe { element.raw.0.GetCurrentPattern(id) }.ok()?.cast().ok()
}

type Done = Option<windows_core::Result<()>>;

/// `None` if the element lacks the pattern.
fn with<T: Interface>(element: &Element, id: UIA_PATTERN_ID, call: impl FnOnce(T) -> windows_core::Result<()>) -> Done {
    pattern(element, id).map(call)
}

pub fn act(element: &Element, action: &Semantic) -> Result<()> {
    // SAFETY: calls on live objects.
    let done = unsafe {
        let choose =
            || with(element, UIA_SelectionItemPatternId, |item: IUIAutomationSelectionItemPattern| item.Select());
        let expand = |wanted: Option<bool>| {
            with(element, UIA_ExpandCollapsePatternId, |branch: IUIAutomationExpandCollapsePattern| {
                let collapsed = branch.CurrentExpandCollapseState()? == ExpandCollapseState_Collapsed;
                if wanted.unwrap_or(collapsed) { branch.Expand() } else { branch.Collapse() }
            })
        };
        let write = |text: &str| {
            with(element, UIA_ValuePatternId, |field: IUIAutomationValuePattern| field.SetValue(&BSTR::from(text)))
        };
        match action {
            Semantic::Perform(name) if name == "press" => {
                with(element, UIA_InvokePatternId, |button: IUIAutomationInvokePattern| button.Invoke())
                    .or_else(|| {
                        with(element, UIA_TogglePatternId, |toggle: IUIAutomationTogglePattern| toggle.Toggle())
                    })
                    .or_else(choose)
                    .or_else(|| expand(None))
                    .or_else(|| {
                        with(element, UIA_LegacyIAccessiblePatternId, |old: IUIAutomationLegacyIAccessiblePattern| {
                            old.DoDefaultAction()
                        })
                    })
            }
            Semantic::Perform(name) if name == "expand" || name == "collapse" => expand(Some(name == "expand")),
            Semantic::Focus => Some(element.raw.0.SetFocus()),
            Semantic::Choose => choose(),
            Semantic::SetText(text) => write(text),
            Semantic::SetNumber(number) => {
                with(element, UIA_RangeValuePatternId, |range: IUIAutomationRangeValuePattern| range.SetValue(*number))
                    .or_else(|| write(&number.to_string()))
            }
            Semantic::SelectText(characters) => Some(range_of(element, characters)?.Select()),
            Semantic::ScrollIntoView => {
                with(element, UIA_VirtualizedItemPatternId, |item: IUIAutomationVirtualizedItemPattern| item.Realize());
                with(element, UIA_ScrollItemPatternId, |item: IUIAutomationScrollItemPattern| item.ScrollIntoView())
            }
            // No pattern inserts text.
            Semantic::Perform(_) | Semantic::InsertText(_) => None,
        }
    };
    match done.ok_or_else(unable)? {
        // The action has removed its element, as Qt's do.
        Err(error)
            if error.code().0 as u32 == formats::ELEMENT_NOT_AVAILABLE && matches!(action, Semantic::Perform(_)) =>
        {
            Ok(())
        }
        done => done.map_err(failed_to_act),
    }
}

fn document(element: &Element) -> Result<(IUIAutomationTextPattern, IUIAutomationTextRange)> {
    let pattern: IUIAutomationTextPattern = pattern(element, UIA_TextPatternId).ok_or_else(unable)?;
    // SAFETY: a call on a live object.
    let all = unsafe { pattern.DocumentRange() }.map_err(failed)?;
    Ok((pattern, all))
}

fn content(range: &IUIAutomationTextRange) -> windows_core::Result<String> {
    // SAFETY: a call on a live object.
    Ok(lines::plain_lines(&String::from_utf16_lossy(&unsafe { range.GetText(2 * limits::TEXT as i32) }?)))
}

pub fn text(element: &Element) -> Result<String> {
    content(&document(element)?.1).map_err(failed)
}

pub fn selection(element: &Element) -> Result<Range<usize>> {
    let (pattern, before) = document(element)?;
    // SAFETY: calls on live objects.
    let measure = || unsafe {
        let selected = pattern.GetSelection()?.GetElement(0)?;
        before.MoveEndpointByRange(END, &selected, START)?;
        let start = content(&before)?.chars().count();
        Ok(start..start + content(&selected)?.chars().count())
    };
    measure().map_err(failed)
}

/// The range from the start of the text to a character. Providers differ on what one character is, so the range is
/// measured and corrected.
fn up_to(element: &Element, wanted: usize) -> Result<IUIAutomationTextRange> {
    let range = document(element)?.1;
    // SAFETY: calls on live objects.
    unsafe {
        range.MoveEndpointByRange(END, &range.Clone().map_err(failed)?, START).map_err(failed)?;
        for _ in 0..16 {
            match wanted as i32 - content(&range).map_err(failed)?.chars().count() as i32 {
                0 => return Ok(range),
                missing => range.MoveEndpointByUnit(END, TextUnit_Character, missing).map_err(failed)?,
            };
        }
    }
    Err(unable())
}

fn range_of(element: &Element, characters: &Range<usize>) -> Result<IUIAutomationTextRange> {
    let (before, range) = (up_to(element, characters.start)?, up_to(element, characters.end)?);
    // SAFETY: a call on live objects.
    unsafe { range.MoveEndpointByRange(START, &before, END) }.map_err(failed)?;
    Ok(range)
}
