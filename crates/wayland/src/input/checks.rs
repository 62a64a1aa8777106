//! What must hold before a takeover presses anything.

use std::time::Duration;

use deskhand_core::{Code, Deadline, Node, Point, Read, Rect, Result, Role, Toolkit};

use super::takeover::Takeover;
use crate::shell::{Kind, Scene, Surface};

/// A compositor disconnects an app whose socket overflows, which takes a few hundred events.
const MOST_UNREAD: u32 = 24;
/// For each press, where the app cannot be asked whether it keeps up.
const PACE: Duration = Duration::from_millis(3);

impl Takeover {
    /// Waits until the app has had a turn to read its input.
    pub(super) fn catch_up(&mut self, deadline: Deadline) -> Result<()> {
        let root = Read { depth: 0, ..Read::default() };
        match self.window.as_ref().map(|window| self.input.tree.read(window, &root, deadline)) {
            Some(Ok(_)) => {}
            Some(Err(error)) if matches!(error.code, Code::AppNotResponding | Code::Timeout) => return Err(error),
            _ => std::thread::sleep(self.unread * PACE),
        }
        self.unread = 0;
        Ok(())
    }

    /// Comes before each press.
    pub(super) fn check(&mut self, point: Option<Point>, deadline: Deadline) -> Result<()> {
        if self.unread >= MOST_UNREAD {
            self.catch_up(deadline)?;
        }
        self.unread += 1;
        self.check_hold(point, deadline)
    }

    /// Refuses unless keys, and a press at `point`, would reach the target, and the person has not stepped in.
    pub(super) fn check_hold(&mut self, point: Option<Point>, deadline: Deadline) -> Result<()> {
        if self.device.escaped() {
            return Err(Code::ControlStopped.because("the person pressed Escape; ask them before going on"));
        }
        let Some(window) = &self.window else { return Ok(()) };
        let scene = self.input.shell.scene(deadline)?;
        let surface = scene.find(window.id)?;
        let moved = |(now, ours): (Point, Point)| now.x.abs_diff(ours.x).max(now.y.abs_diff(ours.y)) > 2;
        let in_popup = scene.focused().is_some_and(|focused| focused.kind == Kind::Popup && focused.pid == surface.pid);
        if !surface.focused && !in_popup || self.has_slipped() {
            return Err(
                Code::UserIntervened.because("the window lost the focus, so input stopped; look before going on")
            );
        } else if scene.pointer.zip(self.pointer).is_some_and(moved) {
            self.pointer = None;
            return Err(
                Code::UserIntervened.because("the person moved the pointer, so input stopped; look before going on")
            );
        }
        point.map_or(Ok(()), |point| self.check_point(&scene, surface, point, deadline))
    }

    fn check_point(&self, scene: &Scene, surface: &Surface, point: Point, deadline: Deadline) -> Result<()> {
        if surface.unplaced {
            return Err(Code::Unsupported.because(
                "this compositor does not tell where the window is, so no point of it can be reached; act on its \
                 elements, or on a screenshot of the display",
            ));
        }
        let in_own = scene.popups(surface).chain([surface]).any(|own| own.bounds.contains(point));
        let is_stranger = |other: &Surface| other.shown && other.pid != surface.pid && other.bounds.contains(point);
        // Where popups are not listed, one may reach beyond the window, and while it is open no other app gets a click.
        let beside =
            || !in_own && scene.surfaces.iter().any(is_stranger) && !self.input.shell.has_menu(scene, deadline);
        if scene.cover(surface, Rect::new(point.x, point.y, 1, 1)).is_some() || beside() {
            return Err(Code::NotActionable.because(
                "another window is on top at that point and would get the input; move one of the two with `perform` \
                 place, or act on an element",
            ));
        }
        Ok(())
    }

    /// Refuses a wheel without notches where it would be lost. GTK 3 gives it only to widgets that ask for smooth
    /// scrolling, as its scrolled views and sliders do. XWayland makes notches of it.
    pub(super) fn check_wheel(&self, deadline: Deadline) -> Result<()> {
        let Some((window, point)) = self.window.as_ref().zip(self.pointer) else { return Ok(()) };
        let tree = &self.input.tree;
        if self.device.has_notches() || self.under_x11 || tree.facts(window, deadline).toolkit != Toolkit::Gtk3 {
            return Ok(());
        }
        let root = tree.read(window, &Read { details: true, ..Read::default() }, deadline)?;
        let is_hit =
            |node: &&Node| node.bounds.is_some_and(|area| area.moved(window.bounds.x, window.bounds.y).contains(point));
        let hits = |roles: &[Role]| root.walk().filter(is_hit).any(|node| roles.contains(&node.role));
        if hits(&[Role::ScrollArea, Role::Scrollbar, Role::Slider, Role::Terminal]) && !hits(&[Role::Canvas]) {
            return Ok(());
        }
        Err(Code::Unsupported.because(
            "this compositor's wheel has no notches, and GTK 3 may drop it outside scrolled views; use keys or a \
             scrollbar",
        ))
    }
}
