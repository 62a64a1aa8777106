//! The commands, plain data and backend traits of deskhand.
//!
//! Front ends speak [`command::Command`] and [`outcome::Outcome`] to a [`Driver`]. The engine is the driver that
//! speaks to a [`Backend`], the seam behind which all OS calls live.

pub mod catalog;
pub mod command;
mod driver;
mod error;
mod events;
mod geometry;
pub mod home;
mod host;
mod input;
pub mod keys;
pub mod limits;
mod node;
pub mod outcome;
mod pixels;
mod role;
mod seam;
pub mod text;
mod tree;
mod window;

pub use driver::{Answer, Ask, Cancel, Context, Driver};
pub use error::{Code, Error, Result, Retry, Sent};
pub use events::{Events, Mark};
pub use geometry::{Point, Rect};
pub use host::{Activity, App, Check, Clipboard, ClipboardFormat, Host, Launch, Loan};
pub use input::{Button, Channel, Input, Stroke};
pub use node::{Node, NodeId, Omitted, Rows, States};
pub use pixels::bgrx_to_rgb;
pub use role::Role;
pub use seam::{Backend, Capabilities, Capture, Deadline, Desktop, Image, Platform};
pub use tree::{Facts, Read, Semantic, Toolkit, Tree};
pub use window::{Display, Window, WindowAction, WindowId, Windows};
