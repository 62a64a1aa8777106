//! AT-SPI's roles, states and action names in deskhand's words.

use std::option::Option;

use deskhand_core::Role::{self, *};
use deskhand_core::States;

use crate::wire::{Decode, Reader};

/// By AT-SPI's number.
#[rustfmt::skip]
const ROLES: [(&str, Role); 131] = [
    ("invalid", Group), ("accelerator label", Text), ("alert", Alert), ("animation", Image), ("arrow", Image),
    ("calendar", Group), ("canvas", Canvas), ("check box", Checkbox), ("check menu item", MenuItem),
    ("color chooser", Group), ("column header", Header), ("combo box", Combobox), ("date editor", Textfield),
    ("desktop icon", Image), ("desktop frame", Group), ("dial", Slider), ("dialog", Dialog), ("directory pane", Group),
    ("drawing area", Canvas), ("file chooser", Dialog), ("filler", Group), ("focus traversable", Group),
    ("font chooser", Dialog), ("frame", Window), ("glass pane", Group), ("html container", Group), ("icon", Image),
    ("image", Image), ("internal frame", Group), ("label", Text), ("layered pane", Group), ("list", List),
    ("list item", Item), ("menu", Menu), ("menu bar", MenuBar), ("menu item", MenuItem), ("option pane", Group),
    ("page tab", Tab), ("page tab list", TabList), ("panel", Group), ("password text", Textfield), ("popup menu", Menu),
    ("progress bar", Progress), ("push button", Button), ("radio button", Radio), ("radio menu item", MenuItem),
    ("root pane", Group), ("row header", Header), ("scroll bar", Scrollbar), ("scroll pane", ScrollArea),
    ("separator", Separator), ("slider", Slider), ("spin button", Spinbutton), ("split pane", Group),
    ("status bar", StatusBar), ("table", Table), ("table cell", Cell), ("table column header", Header),
    ("table row header", Header), ("tearoff menu item", MenuItem), ("terminal", Terminal), ("text", Textfield),
    ("toggle button", Button), ("tool bar", Toolbar), ("tool tip", Tooltip), ("tree", Tree), ("tree table", Tree),
    ("unknown", Group), ("viewport", Group), ("window", Window), ("extended", Group), ("header", Group),
    ("footer", Group), ("paragraph", Paragraph), ("ruler", Group), ("application", Group), ("autocomplete", Group),
    ("editbar", Textfield), ("embedded", Group), ("entry", Textfield), ("chart", Image), ("caption", Text),
    ("document frame", Document), ("heading", Heading), ("page", Group), ("section", Group),
    ("redundant object", Group), ("form", Group), ("link", Link), ("input method window", Group), ("table row", Row),
    ("tree item", Item), ("document spreadsheet", Document), ("document presentation", Document),
    ("document text", Document), ("document web", Document), ("document email", Document), ("comment", Group),
    ("list box", List), ("grouping", Group), ("image map", Image), ("notification", Alert), ("info bar", Alert),
    ("level bar", Progress), ("title bar", Group), ("block quote", Group), ("audio", Group), ("video", Group),
    ("definition", Group), ("article", Group), ("landmark", Group), ("log", Group), ("marquee", Group), ("math", Group),
    ("rating", Slider), ("timer", Group), ("static", Text), ("math fraction", Group), ("math root", Group),
    ("subscript", Text), ("superscript", Text), ("description list", List), ("description term", Text),
    ("description value", Text), ("footnote", Group), ("content deletion", Group), ("content insertion", Group),
    ("mark", Group), ("suggestion", Group), ("push button menu", Button), ("switch", Switch),
];

/// An AT-SPI role.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Native(u32);

impl Native {
    pub const CHECK_MENU_ITEM: Self = Self(8);
    pub const DATE_EDITOR: Self = Self(12);
    pub const FILE_CHOOSER: Self = Self(19);
    pub const ICON: Self = Self(26);
    pub const STATIC: Self = Self(116);
    pub const LABEL: Self = Self(29);
    pub const LAYERED_PANE: Self = Self(30);
    pub const PANEL: Self = Self(39);
    pub const ROOT_PANE: Self = Self(46);
    pub const PASSWORD_TEXT: Self = Self(40);
    pub const RADIO_MENU_ITEM: Self = Self(45);
    pub const TABLE: Self = Self(55);
    pub const TABLE_CELL: Self = Self(56);
    pub const TOGGLE_BUTTON: Self = Self(62);
    pub const VIEWPORT: Self = Self(68);
    pub const WINDOW: Self = Self(69);
    pub const APPLICATION: Self = Self(75);
    pub const DOCUMENT_SPREADSHEET: Self = Self(92);
    pub const DOCUMENT_WEB: Self = Self(95);

    pub fn name(self) -> &'static str {
        ROLES.get(self.0 as usize).map_or("unknown", |(name, _)| name)
    }

    pub fn role(self) -> Role {
        ROLES.get(self.0 as usize).map_or(Group, |(_, role)| *role)
    }
}

impl Decode for Native {
    fn decode(reader: &mut Reader) -> Option<Self> {
        reader.read().map(Self)
    }
}

bitflags::bitflags! {
    /// AT-SPI's states.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct State: u64 {
        const ACTIVE = 1 << 1;
        const BUSY = 1 << 3;
        const CHECKED = 1 << 4;
        const COLLAPSED = 1 << 5;
        const DEFUNCT = 1 << 6;
        const EDITABLE = 1 << 7;
        const ENABLED = 1 << 8;
        const EXPANDABLE = 1 << 9;
        const EXPANDED = 1 << 10;
        const FOCUSABLE = 1 << 11;
        const FOCUSED = 1 << 12;
        const MODAL = 1 << 16;
        const MULTI_LINE = 1 << 17;
        const MULTISELECTABLE = 1 << 18;
        const PRESSED = 1 << 20;
        const SELECTABLE = 1 << 22;
        const SELECTED = 1 << 23;
        const SENSITIVE = 1 << 24;
        const SHOWING = 1 << 25;
        const SINGLE_LINE = 1 << 26;
        const VISIBLE = 1 << 30;
        const MANAGES_DESCENDANTS = 1 << 31;
        const INDETERMINATE = 1 << 32;
        const REQUIRED = 1 << 33;
        const INVALID_ENTRY = 1 << 36;
        const CHECKABLE = 1 << 41;
        const READ_ONLY = 1 << 43;
    }
}

impl Decode for State {
    fn decode(reader: &mut Reader) -> Option<Self> {
        let (_length, low, high) = (reader.read::<u32>()?, reader.read::<u32>()?, reader.read::<u32>()?);
        Some(Self::from_bits_truncate(u64::from(high) << 32 | u64::from(low)))
    }
}

const STATES: [(State, States); 13] = [
    (State::FOCUSED, States::FOCUSED),
    (State::SELECTED, States::SELECTED),
    (State::CHECKED, States::CHECKED),
    (State::INDETERMINATE, States::MIXED),
    (State::EXPANDED, States::EXPANDED),
    (State::REQUIRED, States::REQUIRED),
    (State::INVALID_ENTRY, States::INVALID),
    (State::BUSY, States::BUSY),
    (State::MODAL, States::MODAL),
    (State::FOCUSABLE, States::FOCUSABLE),
    (State::SELECTABLE, States::SELECTABLE),
    (State::CHECKABLE, States::CHECKABLE),
    (State::EDITABLE, States::EDITABLE),
];

pub fn states(native: Native, role: Role, state: State) -> States {
    let mut states: States = STATES.iter().filter(|(from, _)| state.contains(*from)).map(|(_, to)| *to).collect();
    let operated = role.is_control() || matches!(role, Item | Cell | List | Table | Tree);
    states.set(States::DISABLED, operated && !state.intersects(State::SENSITIVE | State::ENABLED));
    states.set(States::COLLAPSED, state.contains(State::EXPANDABLE) && !state.contains(State::EXPANDED));
    states.set(States::SECRET, native == Native::PASSWORD_TEXT);
    if matches!(role, Checkbox | Radio | Switch)
        || role == Button && state.contains(State::PRESSED)
        || matches!(native, Native::TOGGLE_BUTTON | Native::CHECK_MENU_ITEM | Native::RADIO_MENU_ITEM)
    {
        states |= States::CHECKABLE;
        states.set(States::CHECKED, state.intersects(State::CHECKED | State::PRESSED));
    }
    if state.contains(State::READ_ONLY) || matches!(role, Cell | Item) {
        states -= States::EDITABLE;
    }
    // Qt marks no spin button as editable, and browsers no date field.
    if (role == Spinbutton || native == Native::DATE_EDITOR) && !state.contains(State::READ_ONLY) {
        states |= States::EDITABLE;
    }
    states.set(States::READONLY, matches!(role, Textfield | Textarea) && !states.contains(States::EDITABLE));
    states.set(States::NUMERIC, matches!(role, Slider | Spinbutton | Scrollbar));
    states
}

/// What toolkits call the action that a click performs, best first.
const DEFAULT_ACTIONS: [&str; 10] =
    ["click", "press", "toggle", "check", "uncheck", "jump", "switch", "select", "open", "showmenu"];

/// Our name for each of an element's actions, or `None` for one that is of no use to an agent.
pub fn actions(role: Role, states: States, native: &[String]) -> Vec<Option<String>> {
    let names: Vec<String> = native.iter().map(|name| name.to_lowercase()).collect();
    let position = |wanted: &str| names.iter().position(|name| name == wanted);
    let in_rows = matches!(role, Cell | Row | Item | Role::Option);
    let default = DEFAULT_ACTIONS
        .into_iter()
        // In Qt, toggling a row selects or unselects it. In GTK, activating a row or a field is a double click or Return.
        .filter(|name| !(in_rows && *name == "toggle"))
        .chain((role.is_pressed() || matches!(role, Menu | Tab)).then_some("activate"))
        .find_map(position);
    let rename = |(index, name): (usize, &String)| match name.as_str() {
        _ if Some(index) == default => Some("press".to_owned()),
        "expand or contract" if states.contains(States::EXPANDED) => Some("collapse".to_owned()),
        "expand or contract" => states.contains(States::COLLAPSED).then(|| "expand".to_owned()),
        "" | "setfocus" | "dodefault" | "clickancestor" | "click ancestor" | "showcontextmenu" | "release" | "edit" => {
            None
        }
        // GTK 4 lists its widgets' inner commands, such as `text.undo`, and Chromium a scroll for each direction.
        // GTK 3 gives a check box in a table descriptions in place of names.
        name if name.contains(" the ") => None,
        name if name.contains('.') || name.starts_with("scroll") || DEFAULT_ACTIONS.contains(&name) => None,
        name => Some(name.replace(' ', "-")),
    };
    names.iter().enumerate().map(rename).collect()
}
