//! Tells the person's input from our own.

/// How long ago the person last gave input, from a system clock that counts our input too. Times are tick counts.
#[derive(Default)]
pub struct Idle {
    person: u32,
    ours: Option<u32>,
}

impl Idle {
    pub const fn new() -> Self {
        Self { person: 0, ours: None }
    }

    pub fn milliseconds(&mut self, last_input: u32, now: u32) -> u32 {
        if self.ours != Some(last_input) {
            self.person = last_input;
        }
        now.wrapping_sub(self.person)
    }

    pub fn we_sent(&mut self, last_input: u32) {
        self.ours = Some(last_input);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_own_input_does_not_end_the_persons_pause() {
        let mut idle = Idle::new();
        assert_eq!(idle.milliseconds(u32::MAX - 99, 900), 1000);
        idle.we_sent(950);
        assert_eq!(idle.milliseconds(950, 1000), 1100);
        assert_eq!(idle.milliseconds(1200, 1300), 100);
    }
}
