//! Tool vocabularies: deskhand's own and those of other products. A dialect only translates names, shapes and errors
//! to and from commands; every rule stays in the engine.

mod native;
mod reply;

use deskhand_core::command::Command;
use deskhand_core::outcome::Outcome;
use deskhand_core::{Context, Driver, Result};
use serde_json::{Map, Value};

pub use reply::{Content, Reply};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Name {
    #[default]
    Deskhand,
}

impl Name {
    /// The dialect for one new client.
    pub fn dialect(self) -> Box<dyn Dialect> {
        match self {
            Name::Deskhand => Box::new(native::Native),
        }
    }
}

/// One client's vocabulary, with what it must remember between calls, such as the indices that it has shown.
pub trait Dialect: Send + Sync {
    /// A few lines of guidance for the model.
    fn instructions(&self) -> &'static str;

    /// The tools. Given a desk, they offer only what that desktop can do.
    fn tools(&self, desk: Option<Desk>) -> Vec<Tool>;

    fn call(&self, desk: Desk, tool: &str, arguments: Value) -> Reply;
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub name: &'static str,
    pub description: String,
    pub schema: Map<String, Value>,
    pub impact: Impact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Impact {
    Reads,
    /// Changes what is shown or who has control, but no content.
    Harmless,
    /// May change or destroy anything that the app can.
    Destructive,
}

/// The desktop, for the length of one call.
#[derive(Clone, Copy)]
pub struct Desk<'a> {
    pub driver: &'a dyn Driver,
    pub context: &'a Context,
}

impl Desk<'_> {
    /// Runs one of deskhand's commands. Going through its parser holds every dialect to the same limits.
    pub fn run(self, tool: &str, arguments: Value) -> Result<Outcome> {
        self.driver.execute(&Command::parse(tool, arguments)?, self.context)
    }
}
