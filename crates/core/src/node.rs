//! An element of an accessibility tree, as plain data.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::{Rect, Role};

/// A backend's own handle of an element. Two reads of one element give equal ids. The handle lives as long as a
/// clone of its id does, so backends keep no table of them.
#[derive(Clone)]
pub struct NodeId {
    hash: u64,
    handle: Arc<dyn Any + Send + Sync>,
    equals: fn(&dyn Any, &dyn Any) -> bool,
}

impl NodeId {
    pub fn new<T: Any + Eq + Hash + Send + Sync>(handle: T) -> Self {
        let mut hasher = DefaultHasher::new();
        handle.hash(&mut hasher);
        let equals = |a: &dyn Any, b: &dyn Any| a.downcast_ref::<T>() == b.downcast_ref::<T>();
        Self { hash: hasher.finish(), handle: Arc::new(handle), equals }
    }

    pub fn handle<T: Any>(&self) -> Option<&T> {
        self.handle.downcast_ref()
    }
}

impl PartialEq for NodeId {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && (self.equals)(&*self.handle, &*other.handle)
    }
}

impl Eq for NodeId {}

impl Hash for NodeId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:x}", self.hash)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct States: u32 {
        const DISABLED = 1;
        /// Has the keyboard focus within its app.
        const FOCUSED = 1 << 1;
        const SELECTED = 1 << 2;
        /// Checked, toggled on or pressed in.
        const CHECKED = 1 << 3;
        const MIXED = 1 << 4;
        const EXPANDED = 1 << 5;
        const COLLAPSED = 1 << 6;
        const READONLY = 1 << 7;
        const REQUIRED = 1 << 8;
        const INVALID = 1 << 9;
        const BUSY = 1 << 10;
        const MODAL = 1 << 11;
        /// Hidden or scrolled out of view.
        const OFFSCREEN = 1 << 12;
        /// A password field. Backends never read its text.
        const SECRET = 1 << 13;
        const FOCUSABLE = 1 << 14;
        const SELECTABLE = 1 << 15;
        const CHECKABLE = 1 << 16;
        /// The user can edit its text.
        const EDITABLE = 1 << 17;
        /// Its value is a number that [`crate::Semantic::SetNumber`] writes.
        const NUMERIC = 1 << 18;
    }
}

/// Which rows of a table, list or tree its children are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    /// Counted from 0.
    pub first: usize,
    pub shown: usize,
    pub total: usize,
}

/// Why some of an element's children are missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omitted {
    /// The read's limit on nodes or depth was reached.
    Limit,
    /// The app stopped answering.
    Unanswered,
    /// The app has no elements for them.
    Untold,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub id: NodeId,
    pub role: Role,
    pub native_role: Cow<'static, str>,
    /// Its own name, else that of its label, else its placeholder or tooltip. Static text has its words here.
    pub name: String,
    pub description: String,
    /// Editable text, a number, a combo box's choice, or what a cell that is named by its address shows.
    pub value: Option<String>,
    /// How many characters follow `value` unread.
    pub value_rest: usize,
    pub states: States,
    /// In lower case. The default action is called `press`.
    pub actions: Vec<String>,
    /// Window-local: from the corner of [`crate::Window::bounds`], in its units. Read on request only.
    pub bounds: Option<Rect>,
    pub rows: Option<Rows>,
    pub omitted: Option<Omitted>,
    pub children: Vec<Node>,
}

impl Node {
    pub fn new(id: NodeId, role: Role) -> Self {
        Self {
            id,
            role,
            native_role: Cow::Borrowed(""),
            name: String::new(),
            description: String::new(),
            value: None,
            value_rest: 0,
            states: States::empty(),
            actions: Vec::new(),
            bounds: None,
            rows: None,
            omitted: None,
            children: Vec::new(),
        }
    }

    /// Builds a tree from `(index of the parent, node)` pairs. The first is the root, parents come before their
    /// children, and siblings are in order.
    pub fn assemble(mut flat: Vec<(usize, Node)>) -> Option<Node> {
        loop {
            let (parent, mut node) = flat.pop()?;
            node.children.reverse();
            match flat.get_mut(parent) {
                Some((_, parent)) => parent.children.push(node),
                None => return Some(node),
            }
        }
    }

    pub fn is(&self, states: States) -> bool {
        self.states.intersects(states)
    }

    pub fn offers(&self, action: &str) -> bool {
        self.actions.iter().any(|offered| offered == action)
    }

    /// This node and all below it, in reading order.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(node.children.iter().rev());
            Some(node)
        })
    }
}
