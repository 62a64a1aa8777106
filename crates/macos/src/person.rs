//! Tells the person's input from our own.

use std::time::{Duration, Instant};

/// How long after we post an event the system may still stamp it.
const ECHO: Duration = Duration::from_millis(150);

#[derive(Default)]
pub struct Person {
    /// When we last posted real input.
    pub posted: Option<Instant>,
    /// When they last used the keyboard or the pointer.
    pub active: Option<Instant>,
    /// When they last pressed Escape.
    pub escaped: Option<Instant>,
}

impl Person {
    /// Takes in the time of the system's latest input event, which counts ours too.
    pub fn notice(&mut self, latest: Instant) {
        if self.posted.is_none_or(|posted| latest > posted + ECHO) {
            self.active = self.active.max(Some(latest));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_own_input_is_not_the_persons() {
        let (start, mut person) = (Instant::now(), Person::default());
        let at = |millis| start + Duration::from_millis(millis);
        person.notice(at(0));
        person.posted = Some(at(1000));
        person.notice(at(1010));
        assert_eq!(person.active, Some(at(0)));
        person.notice(at(2000));
        assert_eq!(person.active, Some(at(2000)));
    }
}
