//! Tool vocabularies: deskhand's own and those of other products. A dialect only translates names, shapes and errors
//! to and from commands; every rule stays in the engine.

mod action_union;
mod anthropic;
mod app_api;
mod apps;
mod arguments;
mod gemini;
mod native;
mod notice;
mod openai;
mod outline;
mod reply;
mod screen;
mod single_tool;

use std::time::Duration;

use deskhand_core::catalog::Spec;
use deskhand_core::command::Command;
use deskhand_core::outcome::{Outcome, Status};
use deskhand_core::{Answer, Code, Context, Deadline, Driver, Result, text};
use serde_json::{Map, Value};

use self::arguments::{invalid, merged, need, no_such_tool, read, signature, spec, typed};
use self::notice::Noticing;
pub use reply::{Content, Reply};

/// How long the person has to answer a safety check. Clients give up on a call after a minute.
const CONFIRMATION: Duration = Duration::from_secs(55);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Name {
    #[default]
    Deskhand,
    AppApi,
    SingleTool,
    ActionUnion,
    Anthropic,
    Openai,
    Gemini,
}

impl Name {
    /// The dialect for one new client.
    pub fn dialect(self) -> Box<dyn Dialect> {
        match self {
            Name::Deskhand => Box::new(native::Native),
            Name::AppApi => Box::<Noticing<app_api::AppApi>>::default(),
            Name::SingleTool => Box::<Noticing<single_tool::SingleTool>>::default(),
            Name::ActionUnion => Box::<Noticing<action_union::ActionUnion>>::default(),
            Name::Anthropic => Box::<Noticing<anthropic::Anthropic>>::default(),
            Name::Openai => Box::<Noticing<openai::Openai>>::default(),
            Name::Gemini => Box::<Noticing<gemini::Gemini>>::default(),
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

impl Tool {
    fn new(spec: &Spec, impact: Impact) -> Self {
        Self { name: spec.name, description: spec.description.clone(), schema: spec.input_schema(), impact }
    }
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

    fn status(self) -> Result<Status> {
        self.run("control", Value::Null)?.status.ok_or_else(|| screen::lacks("its status"))
    }

    /// Lets time pass, as a model asked, unless the call is cancelled.
    fn pause(self, seconds: f64) -> Result<()> {
        let cancelled =
            || self.context.cancel.is_cancelled().then(|| Code::ControlStopped.because("the call was cancelled"));
        Deadline::after(Duration::from_secs_f64(seconds)).poll(Duration::from_millis(20), cancelled).map_or(Ok(()), Err)
    }

    /// Puts a vendor's safety check to the person. Only their yes lets the action go ahead.
    fn confirm(self, concern: &str) -> Result<()> {
        let concern = text::quote(text::head(concern, 500));
        let question = format!("The model's vendor has flagged its next action: {concern}. Let it go ahead?");
        let ask = self.context.ask.as_ref();
        let why = match ask.map_or(Answer::NoUi, |ask| ask(&question, Deadline::after(CONFIRMATION))) {
            Answer::Granted => return Ok(()),
            Answer::Denied => "the person refused this action; do not try it another way",
            Answer::Unanswered => "the person did not answer the safety check; ask them before you go on",
            Answer::NoUi => "the safety check needs the person's yes, and this client cannot ask them",
        };
        Err(Code::NotAllowed.because(why))
    }
}
