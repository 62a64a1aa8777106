//! `wait`: until a window, an element or a text appears or is gone.

use deskhand_core::command::Wait;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Error, Node, Read, Result, Window, limits};

use super::observe;
use crate::call::{Absent, Call, NO_TREE, millis, seconds, soon};
use crate::locate::Target;
use crate::view::print::shown_value;
use crate::view::text::{brief, fold, nearest};
use crate::view::trim::{label, trim};
use crate::windows::Unnamed;

/// One look: what is there, or why it is not.
type Sight = std::result::Result<(Window, Option<Node>), Error>;

pub fn run(call: &Call, wait: &Wait) -> Result<Outcome> {
    let (target, gone) = (Target::of(&wait.aim)?, wait.gone == Some(true));
    let unsaid = || Code::InvalidArgument.because("say what to wait for: a `window`, a `target` or a `text`");
    let what = wait.text.as_deref().map(brief).or(target.as_ref().map(Target::to_string));
    let what = what.or(wait.aim.window.as_deref().map(brief)).ok_or_else(unsaid)?;
    if let Some(number) = target.as_ref().and_then(|target| target.selector.start) {
        call.memory().refs.get(number).absent_if(&[Code::StaleRef])?;
    }
    let (limit, mut last) = (seconds(wait.timeout, 10.0), None);
    call.poll(None, limit, || {
        let sight = match look(call, wait, target.as_ref()) {
            Err(error) if matches!(error.code, Code::NotFound | Code::StaleRef) => Err(error),
            // An app that is starting or busy may yet answer, but its silence does not show that anything is gone.
            Err(error)
                if matches!(error.code, Code::Unsupported | Code::AppNotResponding)
                    || error.code == Code::Ambiguous && gone =>
            {
                last = Some(Err(error));
                return Ok(None);
            }
            sight => Ok(sight?),
        };
        let over = sight.is_err() == gone;
        last = Some(Ok(sight));
        Ok(over.then_some(()))
    })?;
    let timeout = |seen: String| {
        Code::Timeout.because(format!(
            "{what} {} after {} s: {seen}",
            if gone { "is still there" } else { "has not come" },
            limit.as_secs_f64()
        ))
    };
    let sight: Sight = last.expect("a poll looks at least once").map_err(|error| timeout(error.message))?;
    match sight {
        Err(_) if gone => Ok(format!("{what} is gone").into()),
        Err(error) => Err(timeout(error.message)),
        Ok((window, node)) if gone => Err(timeout(call.heading(&window, None) + &call.lines(&window, node.iter()))),
        Ok((window, node)) => {
            call.memory().observe(&window);
            let Some(node) = node else {
                return observe::whole(call, &window, call.steady_tree(&window, millis(1000), |_| true)?, None);
            };
            let text = format!("found in {}{}", call.mention(&window), call.lines(&window, [&node].into_iter()));
            Ok(Outcome { window: Some(call.info(&window)), target: Some(call.element(&window, &node)), ..text.into() })
        }
    }
}

fn look(call: &Call, wait: &Wait, target: Option<&Target>) -> Result<(Window, Option<Node>)> {
    let windows = call.windows()?;
    let window = call.window_of(&windows, wait.aim.window.as_deref(), target, Unnamed::ObservedElseFocused)?;
    if target.is_none() && wait.text.is_none() {
        return Ok((window, None));
    }
    call.backend.tree.watch(&window, soon());
    let read = Read { max_text: if wait.text.is_some() { limits::TEXT } else { limits::NODE_TEXT }, ..Read::default() };
    let tree = call.read(&window, &read)?;
    let mut scopes = match target {
        Some(target) => call.matches(&window, &tree, target)?.into_iter().map(|found| found.node).collect(),
        None => vec![tree.clone()],
    };
    // A ref still resolves when its element is hidden, but then it is no longer there.
    scopes.retain(|node| !node.is(deskhand_core::States::OFFSCREEN) || node.id == tree.id);
    let Some(text) = wait.text.as_ref().filter(|_| !scopes.is_empty()) else {
        let missing = || call.no_match(&window, &tree, target.expect("only a target can match nothing"));
        return Ok((window.clone(), Some(scopes.into_iter().next().ok_or_else(missing)?)));
    };
    let wanted = fold(text);
    let has_it = |node: &&Node| {
        fold(&label(node)).contains(&wanted) || shown_value(node).is_some_and(|value| fold(value).contains(&wanted))
    };
    if let Some(node) = scopes.iter().flat_map(Node::walk).filter(has_it).last() {
        return Ok((window, Some(node.clone())));
    }
    // It may be in a dialog that the app has opened since.
    let dialogs =
        windows.iter().filter(|other| target.is_none() && other.owner == Some(window.id) && call.policy.allows(other));
    for dialog in dialogs {
        if let Some(node) =
            call.read(dialog, &read).absent_if(NO_TREE)?.as_ref().and_then(|tree| tree.walk().filter(has_it).last())
        {
            return Ok((dialog.clone(), Some(node.clone())));
        }
    }
    let trimmed: Vec<_> = scopes.iter().map(trim).collect();
    let shown = trimmed
        .iter()
        .flat_map(|scope| scope.walk())
        .map(|(_, _, item)| (shown_value(item.node).unwrap_or(&item.label).to_owned(), item.node));
    let near = call.lines(&window, nearest(text, shown, 5).into_iter());
    Err(Code::NotFound.because(format!("the nearest in {} are:{near}", call.mention(&window))))
}
