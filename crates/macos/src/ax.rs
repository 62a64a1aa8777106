//! What the backend needs of an accessibility element, so that its logic runs on fakes too.

use std::hash::Hash;
use std::ops::Range;

use deskhand_core::{Code, Deadline, Error, Point, Rect};

/// The name of an attribute, such as `AXRole`.
pub type Name = &'static str;

pub type Reply<T> = Result<T, Fault>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Gone,
    Silent,
    /// The request failed at once: the app is starting, is busy or serves no accessibility.
    Unreachable,
    /// Any other `AXError`.
    Refused(i32),
}

impl Fault {
    pub fn check(ax_error: i32) -> Reply<()> {
        match ax_error {
            0 => Ok(()),
            -25202 => Err(Fault::Gone),
            -25204 => Err(Fault::Silent),
            other => Err(Fault::Refused(other)),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Gone => Code::StaleRef.because("the element is gone; observe the window again"),
            Fault::Silent => Code::AppNotResponding.because("the app does not answer; wait and try again"),
            Fault::Unreachable => Code::Unsupported.because(
                "the app takes no accessibility requests now; try again if it is starting, or use a screenshot",
            ),
            Fault::Refused(code) => Code::Unsupported
                .because(format!("the app refused the accessibility request (AXError {code}); use a screenshot")),
        }
    }
}

/// For what an element need not have: a refusal counts as nothing.
pub fn optional<T: Default>(reply: Reply<T>) -> Reply<T> {
    reply.or_else(|fault| if matches!(fault, Fault::Refused(_)) { Ok(T::default()) } else { Err(fault) })
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value<E> {
    #[default]
    Missing,
    Text(String),
    Number(f64),
    Flag(bool),
    /// In local time: `2027-01-04T09:30:00`.
    Date(String),
    /// In desktop coordinates.
    Point(Point),
    Size(i32, i32),
    /// In UTF-16 units.
    Range(Range<usize>),
    Element(E),
    Elements(Vec<E>),
}

/// Each method is one round trip to the app.
pub trait Element: Clone + Eq + Hash + Send + Sync + 'static {
    /// One value for each name.
    fn values(&self, names: &[Name], deadline: Deadline) -> Reply<Vec<Value<Self>>>;
    fn count(&self, name: Name, deadline: Deadline) -> Reply<usize>;
    fn slice(&self, name: Name, range: Range<usize>, deadline: Deadline) -> Reply<Vec<Self>>;
    /// The first UTF-16 units of its text.
    fn text_start(&self, units: usize, deadline: Deadline) -> Reply<Value<Self>>;
    fn actions(&self, deadline: Deadline) -> Reply<Vec<String>>;
    fn settable(&self, name: Name, deadline: Deadline) -> Reply<bool>;
    fn set(&self, name: Name, value: Value<Self>, deadline: Deadline) -> Reply<()>;
    fn perform(&self, action: &str, deadline: Deadline) -> Reply<()>;

    fn read(&self, names: &[Name], deadline: Deadline) -> Reply<Attributes<Self>> {
        Ok(Attributes(names.iter().copied().zip(self.values(names, deadline)?).collect()))
    }

    /// The element or elements that an attribute holds.
    fn related(&self, name: Name, deadline: Deadline) -> Reply<Vec<Self>> {
        optional(self.read(&[name], deadline).map(|attributes| attributes.elements(name)))
    }

    fn children_with_role(&self, role: &str, deadline: Deadline) -> Reply<Vec<Self>> {
        let mut children = self.related("AXChildren", deadline)?;
        children.retain(|child| child.read(&["AXRole"], deadline).is_ok_and(|read| read.text("AXRole") == role));
        Ok(children)
    }
}

pub struct Attributes<E>(pub Vec<(Name, Value<E>)>);

impl<E: Clone> Attributes<E> {
    pub fn get(&self, name: Name) -> Option<&Value<E>> {
        self.0.iter().find(|(key, value)| *key == name && !matches!(value, Value::Missing)).map(|(_, value)| value)
    }

    pub fn text(&self, name: Name) -> &str {
        if let Some(Value::Text(text)) = self.get(name) { text } else { "" }
    }

    /// Apps give truth values as numbers, and the reverse.
    pub fn number(&self, name: Name) -> Option<f64> {
        match self.get(name)? {
            Value::Number(number) => Some(*number),
            Value::Flag(flag) => Some(f64::from(*flag)),
            _ => None,
        }
    }

    pub fn flag(&self, name: Name) -> Option<bool> {
        self.number(name).map(|number| number != 0.0)
    }

    pub fn elements(&self, name: Name) -> Vec<E> {
        match self.get(name) {
            Some(Value::Element(element)) => vec![element.clone()],
            Some(Value::Elements(elements)) => elements.clone(),
            _ => Vec::new(),
        }
    }

    /// In desktop coordinates.
    pub fn frame(&self) -> Option<Rect> {
        match (self.get("AXPosition")?, self.get("AXSize")?) {
            (Value::Point(at), Value::Size(width, height)) => Some(Rect::new(at.x, at.y, *width, *height)),
            _ => None,
        }
    }

    /// WebKit, Blink and Gecko give every element of a page this attribute, if only an empty one.
    pub fn in_web_page(&self) -> bool {
        self.get("AXDOMIdentifier").is_some()
    }

    pub fn is_secret(&self) -> bool {
        [self.text("AXRole"), self.text("AXSubrole")].contains(&"AXSecureTextField")
    }
}
