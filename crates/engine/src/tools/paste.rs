//! Pastes through a borrowed clipboard.

use std::time::Duration;

use deskhand_core::command::Paste;
use deskhand_core::{ClipboardFormat, Code, Deadline, Platform, Result, Role, Toolkit};
use pulldown_cmark::{Event, Options, Parser};

use super::clipboard::lease;
use crate::act::Step;
use crate::act::hand::Hand;
use crate::call::{millis, soon};

/// What is left of HTML in an app that takes only text.
fn without_tags(html: &str) -> String {
    let mut text = String::new();
    for (index, piece) in html.split('<').enumerate() {
        let (tag, words) = piece.split_once('>').filter(|_| index > 0).unwrap_or(("", piece));
        let ends_line = ["br", "br/", "/p", "/div", "/li", "/tr", "/h1", "/h2", "/h3"]
            .contains(&tag.replace(' ', "").to_lowercase().as_str());
        text += if ends_line { "\n" } else { "" };
        text += words;
    }
    // The Markdown parser knows every named entity.
    let entity = |name: &str| {
        Parser::new(name).find_map(|event| if let Event::Text(text) = event { Some(text.into_string()) } else { None })
    };
    let decoded = text.trim_end().split('&').enumerate().map(|(index, piece)| match piece.split_once(';') {
        _ if index == 0 => piece.to_owned(),
        Some((name, rest)) if name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '#') => {
            entity(&format!("&{name};")).unwrap_or_default() + rest
        }
        _ => format!("&{piece}"),
    });
    decoded.collect()
}

/// Pastes. The person's clipboard is back when the step ends.
pub fn paste(step: &Step, hand: &mut Hand, text: &str, format: Paste) -> Result<()> {
    let formats = match format {
        Paste::Text => vec![ClipboardFormat::Text(text.to_owned())],
        Paste::Html => vec![ClipboardFormat::Html(text.to_owned()), ClipboardFormat::Text(without_tags(text))],
        Paste::Md => {
            let mut html = String::new();
            pulldown_cmark::html::push_html(
                &mut html,
                Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH),
            );
            vec![ClipboardFormat::Html(html), ClipboardFormat::Text(text.to_owned())]
        }
    };
    let on_linux = matches!(step.call.backend.desktop.platform, Platform::X11 | Platform::Wayland);
    let in_terminal =
        step.facts.toolkit == Toolkit::Terminal || step.receiver().is_some_and(|node| node.role == Role::Terminal);
    step.loan.take();
    let turn = lease(step.call)?;
    let loan = step.call.backend.clipboard.borrow(&formats, soon())?;
    hand.press(if on_linux && in_terminal { "ctrl+shift+v" } else { "cmd+v" })?;
    let fetched = loan.fetched(Deadline::after(Duration::from_secs(3)));
    step.loan.replace(Some((loan, turn)));
    match fetched {
        Some(false) => Err(Code::NotActionable
            .because("the app did not fetch the text when asked to paste; aim at a field that takes text")),
        Some(true) => step.sync().map(drop),
        None => hand.pause(millis(300)),
    }
}
