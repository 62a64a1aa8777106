//! `menu`: lists and picks from the menu bar, without opening menus where the toolkit shows them closed.

use deskhand_core::command::{Aim, Menu};
use deskhand_core::outcome::Outcome;
use deskhand_core::{Code, Node, NodeId, Read, Result, Role, Semantic, States, Window};

use crate::act::settle::after_pressing;
use crate::act::{Request, Step, Ways, entries, entry_named};
use crate::call::{Absent, Call, NO_TREE, soon};
use crate::locate::Found;
use crate::routes::Gesture;
use crate::view::print::Printer;
use crate::view::text::{brief, fold};
use crate::view::trim::{Item, label, trim};
use crate::windows::Unnamed;

/// Levels below a menu within which every toolkit has its entries.
const WRAPPED: usize = 3;

pub fn run<'a>(call: &'a Call<'a>, menu: &'a Menu) -> Result<Outcome> {
    let path = menu.path.as_deref().unwrap_or_default();
    let window = call.window(
        &call.windows()?,
        menu.window.as_deref(),
        if path.is_empty() { Unnamed::ObservedElseFocused } else { Unnamed::Observed },
    )?;
    let mut trail = vec![bar(call, &window, path.is_empty())?];
    for name in path {
        let options = entries(&trail[trail.len() - 1]);
        if options.is_empty() {
            break;
        }
        let entry = entry_named(&options, name)?;
        let next = if entry.role == Role::Menu || !entry.children.is_empty() || entry.omitted.is_some() {
            level(call, &window, &entry.id, trail.len() == path.len())?
        } else {
            entry.clone()
        };
        trail.push(next);
    }
    let (last, complete) = (&trail[trail.len() - 1], trail.len() > path.len());
    if complete && (path.is_empty() || !entries(last).is_empty()) {
        if menu.list == Some(false) {
            return Err(Code::InvalidArgument.because("that path ends at a menu; add the command to pick"));
        }
        return Ok(listing(call, &window, path, &entries(last)));
    }
    // Entries of the bar itself are menus, whatever their toolkit calls them.
    let is_menu = last.role == Role::Menu || trail.len() == 2 && trail[0].role == Role::MenuBar;
    let refusal = |what: &str| {
        Err(Code::InvalidArgument.because(format!("{} {what}", brief(&path[..trail.len() - 1].join(" > ")))))
    };
    match (is_menu, complete, menu.list) {
        (false, false, _) => return refusal("is a command, not a menu; end the path there"),
        (false, true, Some(true)) => return refusal("is a command, so it has no entries to list"),
        (true, _, Some(true)) if call.policy.read_only || call.context.read_only => {
            return Err(
                Code::NotAllowed.because("this menu shows its entries only when opened, and that changes the desktop")
            );
        }
        _ => call.client.engine.stop.check(&call.client.id)?,
    }
    let aim = Aim { window: Some(call.info(&window).id), target: None };
    let step = Step::begin(call, Request::new(&aim, &menu.delivery))?;
    if let Some(disabled) = trail.iter().find(|node| node.is(States::DISABLED)) {
        return Err(step.refuse(disabled, "is disabled; do first what enables it"));
    }
    let did = format!("picked {} in {}", brief(&path.join(" > ")), step.subject());
    let semantic = || step.act(last, Semantic::Perform("press".into()));
    let unopened = step.deliver(Ways::new(Gesture::Press, Some(last)).semantic(!is_menu, &semantic));
    if unopened.absent_if(&[Code::Unsupported])?.is_some() {
        return step.finish(&did, after_pressing(last));
    }
    step.press(&Found { node: trail[1].clone(), ancestors: Vec::new() }, true)?;
    let mut seen = step.ids_before();
    match step.pick_from(&mut seen, &path[1..], menu.list == Some(true))? {
        Some(picked) if picked.role != Role::Menu => step.finish(&did, after_pressing(&picked)),
        _ => {
            let opened = step.opened(&mut seen, None);
            let outcome = opened
                .map(|found| listing(call, &window, path, &found.iter().map(|found| &found.node).collect::<Vec<_>>()));
            step.dismiss(path.len());
            step.let_go().and(outcome)
        }
    }
}

/// A menu with its entries. Submenus can have hundreds of their own, which only a listing looks into.
fn level(call: &Call, window: &Window, menu: &NodeId, listed: bool) -> Result<Node> {
    let read = |depth| call.read(window, &Read { root: Some(menu.clone()), hidden: true, depth, ..Read::default() });
    for depth in (1..WRAPPED).filter(|_| !listed) {
        let menu = read(depth)?;
        let found = entries(&menu);
        let is_entry = |node: &Node| found.iter().any(|entry| entry.id == node.id) && label(node) != label(&menu);
        if menu.walk().all(|node| node.omitted.is_none() || is_entry(node)) {
            return Ok(menu);
        }
    }
    read(WRAPPED)
}

fn bar(call: &Call, window: &Window, listed: bool) -> Result<Node> {
    let level = |bar: &NodeId| level(call, window, bar, listed);
    if let Some(bar) = call.backend.tree.menu_bar(window, soon()) {
        return level(&bar);
    }
    let find = |tree: &Node| tree.walk().find(|node| node.role == Role::MenuBar).map(|node| node.id.clone());
    let hidden = || find(&call.read(window, &Read { hidden: true, depth: 6, ..Read::default() }).ok()?);
    let last_shown = call.memory().shown(window.into()).and_then(|state| find(&state.tree));
    let still_there = last_shown.map(|bar| level(&bar).absent_if(NO_TREE)).transpose()?.flatten();
    if let Some(bar) = still_there.filter(|bar| !bar.is(States::OFFSCREEN)) {
        return Ok(bar);
    }
    let tree = call.tree(window)?;
    let bar = find(&tree).or_else(hidden).ok_or_else(|| {
        let shown = trim(&tree);
        let buttons = shown.walk().map(|(_, _, item)| item.node);
        let buttons = buttons.filter(|node| node.role == Role::Button && fold(&node.name).contains("menu"));
        let (next, buttons) = ("if it has a menu button, `click` that with a `menu` path", call.lines(window, buttons));
        Code::NotFound.because(format!("{} has no menu bar; {next}{buttons}", call.mention(window)))
    })?;
    level(&bar)
}

fn listing(call: &Call, window: &Window, path: &[String], entries: &[&Node]) -> Outcome {
    let as_shown = |entry: &&Node| {
        let role = if entry.walk().skip(1).any(|inner| matches!(inner.role, Role::Menu | Role::MenuItem)) {
            Role::Menu
        } else {
            entry.role
        };
        let mut element = call.element(window, entry);
        element.role = role;
        element
    };
    let elements = entries.iter().map(as_shown).collect();
    let title = if path.is_empty() { "menu bar".into() } else { format!("menu {}", brief(&path.join(" > "))) };
    let (heading, info) = (format!("{title} of {}", call.mention(window)), call.info(window));
    let memory = &mut *call.memory();
    memory.observe(window);
    let mut printer = Printer::new(&mut memory.refs, window.into());
    for entry in entries.iter().take(200) {
        // A closed menu's entries are all off screen, so that says nothing.
        let line = printer.line(&Item::alone(entry), 0);
        printer.push("", 0, line.strip_suffix(" (offscreen)").unwrap_or(&line));
    }
    if entries.len() > 200 {
        printer.push("", 0, &format!("… {} more; observe with a `query` finds them", entries.len() - 200));
    }
    Outcome { text: heading + &printer.out, window: Some(info), elements, ..Outcome::default() }
}
