//! Waits for the calls that answer through a block.

use std::ptr::NonNull;
use std::sync::mpsc;

use block2::{DynBlock, RcBlock};
use deskhand_core::Deadline;
use objc2::Message;
use objc2::rc::Retained;
use objc2_foundation::NSError;

/// An immutable object on its way from a completion handler to the thread that waits for it.
struct Handed<T>(Retained<T>);

// SAFETY: the handler's thread keeps no use of it, and the images, lists and apps that we wait for are thread-safe.
unsafe impl<T> Send for Handed<T> {}

/// Makes a call that ends in a completion handler. `None` at the deadline, since some handlers are never called.
pub fn completion<T: Message + 'static>(
    deadline: Deadline,
    call: impl FnOnce(&DynBlock<dyn Fn(*mut T, *mut NSError)>),
) -> Option<Result<Retained<T>, String>> {
    let (sender, receiver) = mpsc::channel();
    call(&RcBlock::new(move |result: *mut T, error: *mut NSError| {
        // SAFETY: each is null, or lives for the length of the handler.
        let (result, error) = unsafe { (Retained::retain(result), NonNull::new(error).map(|error| error.as_ref())) };
        let why = || error.map_or("no reason was given".into(), |error| error.localizedDescription().to_string());
        // Nobody listens after the deadline.
        let _ = sender.send(result.map(Handed).ok_or_else(why));
    }));
    receiver.recv_timeout(deadline.left()).ok().map(|result| result.map(|handed| handed.0))
}
