//! One step: aim, deliver by the best route, wait for the effect, and tell what changed.

pub mod aim;
mod aimed;
pub mod baseline;
mod choose;
mod deliver;
mod entries;
mod focus;
pub mod hand;
mod pick;
pub mod report;
mod reveal;
pub mod settle;
mod step;
mod surface;
pub mod takeover;

pub use aimed::Aimed;
pub use deliver::Ways;
pub use entries::{entries, entry_named};
pub use step::{Request, Step};
