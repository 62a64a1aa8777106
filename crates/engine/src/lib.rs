//! Every rule of deskhand, above the OS seam.

mod act;
mod call;
mod elements;
mod frames;
mod kept;
mod lease;
mod locate;
mod mask;
mod memory;
mod picture;
mod policy;
mod refs;
mod routes;
mod search;
mod selector;
mod session;
mod stop;
mod tools;
mod view;
mod windows;

pub use act::Aimed;
pub use policy::{Policy, Takeover};
pub use selector::Selector;
pub use session::{Connect, Engine, Session};
pub use stop::StopSwitch;
pub use tools::control::abilities;
