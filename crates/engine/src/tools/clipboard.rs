//! `clipboard`: reads or writes its text.

use std::time::Duration;

use deskhand_core::command::Clipboard;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Result, limits};

use crate::call::{Call, soon};
use crate::lease::Turn;
use crate::view::text::{fitting, quote};

pub fn lease(call: &Call) -> Result<Turn> {
    call.lease("clipboard", "the clipboard", Duration::ZERO, Duration::from_secs(3))
}

pub fn run(call: &Call, arguments: &Clipboard) -> Result<Outcome> {
    let clipboard = &call.backend.clipboard;
    if let Some(text) = arguments.text.as_deref().or((arguments.clear == Some(true)).then_some("")) {
        let _turn = lease(call)?;
        clipboard.write(text, soon())?;
        call.memory().copied = Some(text.to_owned());
        return Ok(format!("copied {} characters", text.chars().count()).into());
    }
    let Some(text) = clipboard.read(soon())?.filter(|text| !text.is_empty()) else {
        return Ok(Outcome { value: Some("".into()), ..String::from("the clipboard holds no text").into() });
    };
    let (windows, owner) = (call.windows()?, clipboard.owner());
    match windows.iter().find(|window| Some(window.pid) == owner) {
        _ if call.memory().copied.as_ref() == Some(&text) => {}
        Some(window) => call.policy.check_window(window)?,
        None if call.policy.names_apps() => {
            let why = "the clipboard's text may come from an app that --allow or --deny keeps from you";
            return Err(Code::NotAllowed.because(format!("{why}; copy it in an app that you may use")));
        }
        None => {}
    }
    let shown = fitting(&text, limits::REPLY);
    let rest = match text[shown.len()..].chars().count() {
        0 => String::new(),
        count => format!("… (+{count} chars; `run` reads it all)"),
    };
    Ok(Outcome { text: format!("clipboard: {}{rest}", quote(shown)), value: Some(text.into()), ..Outcome::default() })
}
