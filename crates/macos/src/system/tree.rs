//! The accessibility side of the seam.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::Duration;

use deskhand_core::{Code, Deadline, Facts, Node, NodeId, Read, Result, Role, Semantic, Toolkit, Tree, Window};

use super::apps::{self, Running};
use super::element::Ax;
use super::focus::Spot;
use super::{Mac, eventually, server, signals};
use crate::ax::{Element, Fault, Value};
use crate::{act, surfaces, walk};

fn element(id: &NodeId) -> Result<&Ax> {
    Ok(id.handle().ok_or(Fault::Gone)?)
}

impl Tree for Mac {
    fn read(&self, window: &Window, read: &Read, deadline: Deadline) -> Result<Node> {
        let (app, origin) = (apps::running(window.pid), window.bounds.origin());
        if let Some(root) = &read.root {
            return Ok(walk::read(element(root)?.clone(), Vec::new(), origin, read, deadline)?);
        }
        let root = app.window(Spot::of(window).window, deadline)?;
        wake(&app, &root, deadline);
        let menus = open_menu(&app, window, deadline).into_iter().collect();
        let tree = walk::read(root, menus, origin, read, deadline)?;
        // No call has a covered window draw again, and its toolbar alone would pass for an empty page.
        if is_browser(&app)
            && walk::lacks_page(&tree)
            && surfaces::is_out_of_sight(&server::shown(), Spot::of(window).window)
        {
            return Err(Code::Unsupported
                .because("this app drops its page while no part of its window shows; `perform` raise on it"));
        }
        Ok(tree)
    }

    fn act(&self, window: &Window, id: &NodeId, action: &Semantic, deadline: Deadline) -> Result<()> {
        let app = apps::running(window.pid);
        if app.toolkit == Toolkit::Terminal && matches!(action, Semantic::SetText(_) | Semantic::InsertText(_)) {
            return Err(
                Code::Unsupported.because("a shell never sees text that is written to its terminal; use `type`")
            );
        }
        let (element, spot) = (element(id)?, Spot::of(window));
        let root = app.window(spot.window, deadline)?;
        // The menu bar's commands go to the app's main window, which need not be the one that is meant.
        if act::is_in_menu_bar(element, deadline)? && !spot.make_main(&root, deadline) {
            return Err(Code::NotActionable
                .because("the app's menu bar now serves another of its windows; `perform` raise on this one first"));
        }
        act::act(&root, element, action, deadline)
    }

    fn selection(&self, _: &Window, id: &NodeId, deadline: Deadline) -> Result<Range<usize>> {
        act::selection(element(id)?, deadline)
    }

    fn watch(&self, window: &Window, deadline: Deadline) {
        let app = apps::running(window.pid);
        if let Some(mut observer) = app.observer.try_lock_until(deadline.0)
            && observer.is_none()
        {
            *observer = signals::observe(&app.element, deadline.within(Duration::from_secs(1)));
        }
    }

    fn facts(&self, window: &Window, deadline: Deadline) -> Facts {
        let has_app_focus = Spot::of(window).takes_keys(deadline.within(Duration::from_millis(500)));
        Facts { toolkit: apps::running(window.pid).toolkit, has_app_focus, ..Facts::default() }
    }

    fn menu_bar(&self, window: &Window, deadline: Deadline) -> Option<NodeId> {
        apps::running(window.pid).element.related("AXMenuBar", deadline).ok()?.pop().map(NodeId::new)
    }
}

fn is_browser(app: &Running) -> bool {
    matches!(app.toolkit, Toolkit::Chromium | Toolkit::Electron | Toolkit::Firefox)
}

/// Browsers build their pages' trees only once an assistive tool has announced itself.
fn wake(app: &Running, window: &Ax, deadline: Deadline) {
    if !is_browser(app) || app.woken.swap(true, Ordering::Relaxed) {
        return;
    }
    // The second also slows the app's window animations, and reports an error although it works.
    let announce = |name| app.element.set(name, Value::Flag(true), deadline);
    let announced = announce("AXManualAccessibility").or_else(|_| announce("AXEnhancedUserInterface"));
    if matches!(announced, Err(Fault::Silent | Fault::Unreachable)) {
        app.woken.store(false, Ordering::Relaxed);
        return;
    }
    // Chromium waits two seconds before it honours the second.
    let (glimpse, patience) = (
        Read { max_nodes: 300, ..Read::default() },
        Deadline::after(deadline.left() / 2).within(Duration::from_secs(3)),
    );
    eventually(patience, || {
        let tree = walk::read(window.clone(), Vec::new(), Default::default(), &glimpse, patience);
        tree.is_ok_and(|tree| tree.walk().any(|node| node.role == Role::Document && !node.children.is_empty()))
    });
}

/// A context menu is often nobody's child, so it is found by its place on the screen.
fn open_menu(app: &Running, window: &Window, deadline: Deadline) -> Option<Ax> {
    let outermost = surfaces::menus(&server::shown(), window.pid).last()?.bounds;
    let hit = app.element.at(outermost.center(), deadline).ok()?;
    act::menu_ancestry(&hit, deadline).ok()?.into_iter().rfind(|(_, role)| role == "AXMenu").map(|(menu, _)| menu)
}
