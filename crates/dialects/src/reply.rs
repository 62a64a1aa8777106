//! What a tool answers, in the shape of an MCP result.

use deskhand_core::outcome::{Outcome, Picture};
use deskhand_core::{Error, Result, text};
use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Content {
    Text { text: String },
    Image { data: String, mime_type: String },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub content: Vec<Content>,
    pub is_error: bool,
    /// Facts for programs. MCP clients never get them: some would show them in place of the content.
    #[serde(rename = "structuredContent", skip_serializing_if = "Value::is_null")]
    pub data: Value,
    /// The failure in deskhand's own terms.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// Something about the desktop that is said once, and has no place in the content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

impl Reply {
    pub fn text(text: impl Into<String>) -> Self {
        Self { content: vec![Content::Text { text: text.into() }], ..Self::default() }
    }

    /// JSON that models read as text, and programs as data.
    pub(crate) fn json(data: Value) -> Self {
        Self::text(text::defuse(&data.to_string())).with_data(data)
    }

    pub(crate) fn with_data(self, data: Value) -> Self {
        Self { data, ..self }
    }

    pub(crate) fn image(picture: Picture) -> Self {
        Self::default().with_image(Some(picture))
    }

    pub(crate) fn with_image(mut self, picture: Option<Picture>) -> Self {
        self.content
            .extend(picture.map(|picture| Content::Image { mime_type: picture.mime_type(), data: picture.data }));
        self
    }
}

impl From<Outcome> for Reply {
    fn from(outcome: Outcome) -> Self {
        Reply::text(outcome.text).with_image(outcome.image)
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { is_error: true, error: Some(error.clone()), ..Reply::text(error.to_string()) }
    }
}

impl<T: Into<Reply>> From<Result<T>> for Reply {
    fn from(result: Result<T>) -> Self {
        result.map_or_else(Reply::from, T::into)
    }
}
