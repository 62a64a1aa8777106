//! The manners of real input: consent, one holder at a time, and a pause in the person's own typing.

use std::time::Duration;

use deskhand_core::outcome::Route;
use deskhand_core::{Answer, Code, Deadline, Result, Window};

use super::hand::Hand;
use crate::Takeover;
use crate::call::{Call, millis, soon};
use crate::lease::Turn;
use crate::routes::WITHOUT_TAKEOVER;
use crate::view::text::brief;

const PAUSE: Duration = millis(500);
const LONGEST_WAIT_FOR_PAUSE: Duration = Duration::from_secs(5);
const TIME_TO_ANSWER: Duration = Duration::from_secs(50);

impl<'a> Call<'a> {
    pub fn ask(&self, reason: &str) -> Answer {
        let question =
            format!("May {} use your keyboard and pointer? It says: {}", brief(&self.client.name), brief(reason));
        let deadline = Deadline::after(TIME_TO_ANSWER);
        match self.context.ask.as_ref().map(|ask| ask(&question, deadline)) {
            None | Some(Answer::NoUi) => self.backend.host.ask(&question, deadline),
            Some(answer) => answer,
        }
    }

    pub fn lease_real_input(&self) -> Result<Turn> {
        self.lease("input", "real input", Duration::ZERO, Duration::from_secs(2))
    }

    /// The right to disturb the person, to `purpose`. It lasts as long as the turn, or as a grant that the client has.
    pub fn right_of_way(&self, purpose: &str) -> Result<Option<Turn>> {
        let (granted, private) = (self.client.grant.lock().is_some(), self.backend.desktop.private);
        let refuse = |why: &str| {
            Err(Code::BackgroundUnavailable
                .because(format!("it takes a takeover to {purpose}, and {why}; {WITHOUT_TAKEOVER}")))
        };
        match self.policy.takeover {
            Takeover::Never if !private => return refuse("--takeover is never"),
            Takeover::Ask if !private && !granted => match self.ask(purpose) {
                Answer::Granted => self.check()?,
                Answer::Denied => return refuse("the person denied it"),
                Answer::NoUi => return refuse("there is no way to ask the person (no-ui)"),
                Answer::Unanswered => return refuse("the question to the person went unanswered"),
            },
            _ => {}
        }
        let turn = if granted { None } else { Some(self.lease_real_input()?) };
        let paused = || Ok((private || self.backend.input.user_idle().is_none_or(|idle| idle >= PAUSE)).then_some(()));
        let busy =
            || Code::UserIntervened.because("the person is using the keyboard or the pointer; try again in a moment");
        self.poll(None, LONGEST_WAIT_FOR_PAUSE, paused)?.ok_or_else(busy)?;
        Ok(turn)
    }

    /// Real input for a window, or for the whole desktop.
    pub fn take_over(&'a self, window: Option<&Window>) -> Result<Hand<'a>> {
        let grip = self.client.grip.lock().take();
        if let Some(grip) = grip.filter(|_| window.is_none()) {
            return Ok(Hand::with(self, Route::Takeover, grip));
        }
        let place = window.map_or("the display".into(), |window| self.mention(window));
        let turn = self.right_of_way(&format!("send real input to {place}"))?;
        let hand_back = window.is_some() && !self.backend.desktop.private;
        Ok(Hand::new(self, Route::Takeover, self.backend.input.takeover(window, hand_back, soon())?, turn))
    }

    /// Apps' new windows take the focus by themselves. This gives it back to the window that the person was using.
    pub fn hand_focus_back(&self, before: &[Window], now: &[Window], app: &Window) {
        let focused = |windows: &[Window]| windows.iter().find(|window| window.focused).cloned();
        let (Some(theirs), Some(taker)) = (focused(before), focused(now)) else { return };
        let is_new = !before.iter().any(|window| window.id == taker.id);
        let by_person = !is_new && self.backend.input.user_idle().is_some_and(|idle| idle < PAUSE);
        let taken = theirs.pid != app.pid && taker.pid == app.pid && !by_person && !self.backend.desktop.private;
        if let Some(theirs) = now.iter().find(|window| taken && window.id == theirs.id && !window.minimized) {
            let _ = self.backend.windows.perform(theirs, deskhand_core::WindowAction::Raise, soon());
        }
    }
}
