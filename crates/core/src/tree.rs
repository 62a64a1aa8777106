//! The accessibility side of the seam.

use crate::{Deadline, Node, NodeId, Point, Result, Window, limits};

/// Reads and operates elements.
///
/// Errors: `STALE_REF` for an element that is gone, `APP_NOT_RESPONDING` at the deadline, and `UNSUPPORTED` where
/// the window has no tree (the message says how to get one) or the element lacks the ability.
pub trait Tree: Send + Sync {
    /// Reads a subtree in one batch. A window's open popups (menus, dropdowns) are part of its tree. Tables are
    /// `Table > Row > Cell` even where the toolkit has no rows. A read that is cut short marks where.
    fn read(&self, window: &Window, read: &Read, deadline: Deadline) -> Result<Node>;

    /// Returns once the app has taken the request. An error says in `sent` whether it may still take effect.
    fn act(&self, window: &Window, element: &NodeId, action: &Semantic, deadline: Deadline) -> Result<()>;

    /// The selected characters (Unicode scalar values) of a text; an empty range is the caret.
    fn selection(&self, window: &Window, element: &NodeId, deadline: Deadline) -> Result<std::ops::Range<usize>>;

    /// Has this app's changes signalled to [`crate::Events`] from now on, for at least two seconds. Called often.
    fn watch(&self, window: &Window, deadline: Deadline);

    /// What the route table needs to know. Called for every action, also for windows without a tree.
    fn facts(&self, window: &Window, deadline: Deadline) -> Facts;

    /// The elements in a web page whose names are `wanted`, shown or not, as far as the deadline allows.
    fn search(&self, _: &Window, _page: &NodeId, _wanted: &dyn Fn(&str) -> bool, _: Deadline) -> Result<Vec<NodeId>> {
        Ok(Vec::new())
    }

    /// The menu bar, on systems that keep it outside the window's tree.
    fn menu_bar(&self, _window: &Window, _deadline: Deadline) -> Option<NodeId> {
        None
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    /// Where to start; the window by default. The root is read even when it is hidden.
    pub root: Option<NodeId>,
    /// Also read what is hidden or scrolled away, marked `OFFSCREEN`. Tables still give one page of rows.
    pub hidden: bool,
    /// Fill in `bounds`, `description` and all `actions`. Without it, a backend may leave out whatever the tree's
    /// text does not show: bounds, and the actions of buttons and other plain controls.
    pub details: bool,
    /// Levels below the root; 0 reads the root alone.
    pub depth: usize,
    /// Spent fairly: one large container does not crowd out its siblings.
    pub max_nodes: usize,
    /// Characters of each name and value.
    pub max_text: usize,
    /// For a root that has rows: read a page of them from this one on, showing or not, in place of the visible ones.
    pub first_row: Option<usize>,
    /// With `details`: only what lies at this window-local point is wanted, and of its details only the bounds. A
    /// backend may leave out the rest.
    pub at: Option<Point>,
}

impl Default for Read {
    fn default() -> Self {
        Self {
            root: None,
            hidden: false,
            details: false,
            depth: limits::TREE_DEPTH,
            max_nodes: limits::TREE_NODES,
            max_text: limits::NODE_TEXT,
            first_row: None,
            at: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Semantic {
    /// One of the element's [`Node::actions`], by name.
    Perform(String),
    /// Give it the keyboard focus within its window.
    Focus,
    /// Make it the selected row, item, tab or option of its container.
    Choose,
    SetText(String),
    /// Insert at the caret, replacing the selection, and leave the caret after it.
    InsertText(String),
    SetNumber(f64),
    /// In characters (Unicode scalar values); an empty range places the caret.
    SelectText(std::ops::Range<usize>),
    ScrollIntoView,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub enum Toolkit {
    #[default]
    #[strum(to_string = "this toolkit")]
    Unknown,
    #[strum(to_string = "GTK 3")]
    Gtk3,
    #[strum(to_string = "GTK 4")]
    Gtk4,
    Qt,
    Chromium,
    Electron,
    Firefox,
    LibreOffice,
    Java,
    Tk,
    /// xterm, or a Windows console.
    Terminal,
    Win32,
    WinForms,
    Wpf,
    Uwp,
    WinUi,
    Xaml,
    WebView2,
    AppKit,
    /// Blender, Unity, Godot, Unreal.
    GameEngine,
    ScreenSharing,
}

/// A fact that cannot be read is `None`, and unlocks nothing.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub toolkit: Toolkit,
    /// Windows: the app runs at a higher integrity level than we do.
    pub elevated: Option<bool>,
    /// macOS: keys sent to the process would reach this window.
    pub has_app_focus: Option<bool>,
}
