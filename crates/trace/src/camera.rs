//! Takes the pictures, on a thread of its own, so that no step waits for one.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

/// An app draws a step's effect a frame or two after its tree has it.
const DRAWING: Duration = Duration::from_millis(40);
/// By then its animations have ended. A client that is still idle gets the picture taken again.
const SETTLING: Duration = Duration::from_millis(400);
/// Steps that follow each other with no pause share a picture, so that pictures take at most this part of the time.
const SHARE: u32 = 12;
const LONGEST_FINISH: Duration = Duration::from_secs(3);

static WAITING: Mutex<usize> = Mutex::new(0);
static TAKEN: Condvar = Condvar::new();

/// What to take a picture of.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Window(String),
    Display(String),
}

struct Wish(Subject);

impl Drop for Wish {
    fn drop(&mut self) {
        *WAITING.lock() -= 1;
        TAKEN.notify_all();
    }
}

/// Waits for the pictures of the last steps. Call it before the process exits.
pub fn finish() {
    TAKEN.wait_while_for(&mut WAITING.lock(), |waiting| *waiting > 0, LONGEST_FINISH);
}

pub struct Camera(Option<(Sender<Wish>, JoinHandle<()>)>);

impl Camera {
    pub fn new(take: impl Fn(&Subject) + Send + 'static, is_idle: impl Fn() -> bool + Send + 'static) -> Self {
        let (sender, wishes) = channel();
        Self(Some((sender, std::thread::spawn(move || work(&wishes, &take, &is_idle)))))
    }

    pub fn ask(&self, subject: Subject) {
        *WAITING.lock() += 1;
        let wish = Wish(subject);
        let _ = self.0.as_ref().map(|(sender, _)| sender.send(wish));
    }
}

impl Drop for Camera {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

fn work(wishes: &Receiver<Wish>, take: &dyn Fn(&Subject), is_idle: &dyn Fn() -> bool) {
    let (mut cost, mut next) = (Duration::ZERO, None);
    while let Some(first) = next.take().or_else(|| wishes.recv().ok()) {
        let (mut batch, due) = (vec![first], Instant::now() + (cost * SHARE).clamp(DRAWING, Duration::from_secs(2)));
        // The thread sleeps through a burst: waking for each step would slow it.
        loop {
            std::thread::sleep(DRAWING);
            let count = batch.len();
            batch.extend(wishes.try_iter());
            if batch.len() == count && is_idle() || Instant::now() >= due {
                break;
            }
        }
        let (began, mut taken) = (Instant::now(), Vec::new());
        for Wish(subject) in &batch {
            if !taken.contains(subject) {
                take(subject);
                taken.push(subject.clone());
            }
        }
        cost = began.elapsed();
        drop(batch);
        match wishes.recv_timeout(SETTLING) {
            Err(RecvTimeoutError::Timeout) if is_idle() => taken.iter().for_each(take),
            received => next = received.ok(),
        }
    }
}
