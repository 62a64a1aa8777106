//! Records runs, and turns them into pages and scripts.

mod camera;
mod feed;
mod format;
pub mod pages;
mod read;
pub mod replay;
mod secrets;
mod tracer;
mod write;

pub use camera::finish;
pub use feed::Feed;
pub use read::Trace;
pub use tracer::{Traced, Tracer};
