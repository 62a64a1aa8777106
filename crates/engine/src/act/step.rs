//! The start of a step: which window and element it is for, and whether it may go ahead.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskhand_core::command::{Aim, Delivery, Pixel};
use deskhand_core::outcome::Route;
use deskhand_core::{
    Code, Error, Facts, Image, Loan, Node, NodeId, Omitted, Point, Rect, Result, Role, States, Window,
};

use super::baseline;
use super::hand::Hand;
use super::surface::{is_real, points, surface};
use crate::call::{Absent, Call, NO_TREE, seconds, soon};
use crate::lease::Turn;
use crate::locate::{Found, Target, by_id};
use crate::memory::Restless;
use crate::view::text::word;
use crate::windows::blocker;

pub struct Request<'a> {
    pub aim: &'a Aim,
    pub delivery: &'a Delivery,
    /// Pixels of `frame`, or of the latest screenshot.
    pub pixels: Vec<[f64; 2]>,
    pub frame: Option<&'a str>,
    /// The step is pointer input, which on a display goes to the window under the pointer.
    pub pointer: bool,
    /// It neither presses nor changes its element or window, so they may be disabled or blocked.
    pub gentle: bool,
}

impl<'a> Request<'a> {
    pub fn new(aim: &'a Aim, delivery: &'a Delivery) -> Self {
        Self { aim, delivery, pixels: Vec::new(), frame: None, pointer: false, gentle: false }
    }

    pub fn pointing(aim: &'a Aim, pixel: &'a Pixel, delivery: &'a Delivery) -> Result<Self> {
        let pixels = match (pixel.x, pixel.y) {
            // Some clients fill in every argument, with zeros for those that they do not mean.
            (Some(0.0), Some(0.0)) if aim.target.is_some() => Vec::new(),
            (Some(_), Some(_)) if aim.target.is_some() => {
                return Err(Code::InvalidArgument.because("give either `target` or `x` and `y`, not both"));
            }
            (Some(x), Some(y)) => vec![[x, y]],
            (None, None) => Vec::new(),
            _ => return Err(Code::InvalidArgument.because("give both `x` and `y`")),
        };
        Ok(Self { pixels, frame: pixel.frame.as_deref(), pointer: true, ..Self::new(aim, delivery) })
    }
}

pub struct Step<'a> {
    pub call: &'a Call<'a>,
    pub delivery: &'a Delivery,
    /// All windows before the step.
    pub windows: Vec<Window>,
    /// Input to a display that meets no window has the default one.
    pub window: Window,
    pub on_display: bool,
    pub facts: Facts,
    /// The window's tree before the step, if it has one.
    pub before: Option<Arc<Node>>,
    pub target: Option<Found>,
    /// The request's pixels, in desktop coordinates.
    pub points: Vec<Point>,
    /// For where the tree may not show the effect.
    pub(super) pixels_before: Option<Image>,
    /// The element that keys are meant for, though it may not have the focus yet.
    pub(super) caret: Option<NodeId>,
    /// Elements that change by themselves, so that their next change proves nothing.
    pub(super) restless: Restless,
    /// The most intrusive route so far.
    pub(super) route: Cell<Option<Route>>,
    /// Where the target was hit, in desktop coordinates.
    pub(super) aimed: Cell<Option<Rect>>,
    pub(super) hand: RefCell<Option<Hand<'a>>>,
    /// The clipboard, while it holds what is pasted. Browsers fetch that in several goes, so it lasts to the end.
    pub loan: RefCell<Option<(Box<dyn Loan>, Turn)>>,
    _turn: Turn,
}

impl<'a> Step<'a> {
    pub fn begin(call: &'a Call<'a>, request: Request<'a>) -> Result<Self> {
        let target = Target::of(request.aim)?;
        let (windows, window, on_display) = surface(call, &request, target.as_ref())?;
        let listed = Instant::now();
        let turn = call.lease_app(&window)?;
        if listed.elapsed() > Duration::from_millis(4) && call.windows()? != windows {
            // The turn came only after another call, which has changed things.
            drop(turn);
            return Self::begin(call, request);
        }
        let points = points(call, &request, &window, on_display)?;
        if let Some(dialog) = blocker(&windows, &window).filter(|_| !on_display && !request.gentle) {
            let (window, dialog) = (call.mention(&window), call.mention(dialog));
            return Err(Code::NotActionable
                .because(format!("{window} is blocked by the modal {dialog}; observe and answer that first")));
        }
        let patience = seconds(request.delivery.timeout, 2.0);
        let ready: fn(&Node) -> bool = if request.gentle { |_| true } else { |node| !node.is(States::DISABLED) };
        let last = call.memory().last_read.take().filter(|last| last.window == (&window).into());
        let look = || {
            let recent = last.as_ref().and_then(|last| baseline::recent(call, &window, last, target.as_ref(), ready));
            if let Some((tree, found)) = recent {
                return Ok((Some(tree), found));
            }
            if let Some(target) = &target {
                return call.locate(&window, target, patience, ready).map(|(tree, found)| (Some(tree), Some(found)));
            }
            let tree = match on_display {
                true => is_real(&window).then(|| call.tree(&window).ok()).flatten(),
                false => call.tree(&window).absent_if(NO_TREE)?,
            };
            Ok((tree.map(Arc::new), None))
        };
        let capture = &call.backend.capture;
        let pixels = || is_real(&window).then(|| capture.window(&window, soon()).ok()).flatten();
        let (looked, early_pixels) = std::thread::scope(|scope| {
            let early = (!points.is_empty()).then(|| scope.spawn(pixels));
            (look(), early.and_then(|early| early.join().ok()))
        });
        let (before, target) = looked?;
        let unanswered = |tree: &Arc<Node>| tree.walk().any(|node| node.omitted == Some(Omitted::Unanswered));
        if !on_display && before.as_ref().is_some_and(unanswered) {
            return Err(
                Code::AppNotResponding.because(format!("{} has stopped answering; try again later", word(&window.app)))
            );
        }
        let caret = call.memory().caret.clone().filter(|(key, _)| *key == (&window).into()).map(|(_, id)| id);
        let mut step = Self {
            facts: if is_real(&window) { call.backend.tree.facts(&window, soon()) } else { Facts::default() },
            pixels_before: early_pixels.or_else(|| before.is_none().then(pixels)).flatten(),
            caret,
            restless: last
                .zip(before.as_ref())
                .map(|(last, before)| baseline::restless(last, before))
                .unwrap_or_default(),
            delivery: request.delivery,
            route: Cell::default(),
            aimed: Cell::default(),
            hand: RefCell::default(),
            loan: RefCell::default(),
            _turn: turn,
            call,
            windows,
            window,
            on_display,
            before,
            target,
            points,
        };
        step.note_window();
        let checked = step.target.iter().filter(|_| !request.gentle).try_for_each(|found| step.check_ready(found));
        let ready = checked.and_then(|()| step.reveal());
        request.aim.target.iter().zip(&step.target).for_each(|(given, found)| step.note_target(given, found));
        ready.map(|()| step)
    }

    pub fn check_ready(&self, found: &Found) -> Result<()> {
        if found.node.is(States::DISABLED) {
            return Err(self.refuse(&found.node, "is disabled; do first what enables it"));
        }
        let is_modal = |node: &&Node| node.is(States::MODAL) && matches!(node.role, Role::Dialog | Role::Alert);
        let modal = self.before.iter().flat_map(|tree| tree.walk().skip(1)).filter(is_modal).last();
        // A popup that the dialog opened may lie outside it in the tree.
        let in_popup = matches!(found.node.role, Role::Option | Role::MenuItem);
        match modal.filter(|modal| {
            !in_popup
                && by_id(modal, &found.node.id).is_none()
                && !found.ancestors.iter().any(|(id, _)| *id == modal.id)
        }) {
            Some(modal) => {
                let modal = self.call.mention_node(&self.window, modal);
                Err(self.refuse(&found.node, &format!("lies behind the modal {modal}; answer that first")))
            }
            None => Ok(()),
        }
    }

    pub fn refuse(&self, node: &Node, why: &str) -> Error {
        Code::NotActionable.because(format!("{} {why}", self.call.mention_node(&self.window, node)))
    }

    /// The target, for a tool that cannot do without one.
    pub fn required(&self) -> Result<&Found> {
        self.target.as_ref().ok_or_else(|| Code::InvalidArgument.because("give a `target`: a ref (e12) or a selector"))
    }

    /// What the step is aimed at, for its reply.
    pub fn subject(&self) -> String {
        match &self.target {
            Some(found) => self.call.mention_node(&self.window, &found.node),
            None if is_real(&self.window) => self.call.mention(&self.window),
            None => "the display".into(),
        }
    }
}
