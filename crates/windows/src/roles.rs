//! The roles and states of UI Automation, MSAA and the standard controls in deskhand's vocabulary.

use std::option::Option;

use deskhand_core::Role::{self, *};
use deskhand_core::{Node, States};

/// In the order of the control type ids, from 50000.
#[rustfmt::skip]
const CONTROL_TYPES: [(&str, Role); 41] = [
    ("Button", Button), ("Calendar", Group), ("CheckBox", Checkbox), ("ComboBox", Combobox), ("Edit", Textfield),
    ("Hyperlink", Link), ("Image", Image), ("ListItem", Item), ("List", List), ("Menu", Menu),
    ("MenuBar", MenuBar), ("MenuItem", MenuItem), ("ProgressBar", Progress), ("RadioButton", Radio),
    ("ScrollBar", Scrollbar), ("Slider", Slider), ("Spinner", Spinbutton), ("StatusBar", StatusBar),
    ("Tab", TabList), ("TabItem", Tab), ("Text", Text), ("ToolBar", Toolbar), ("ToolTip", Tooltip), ("Tree", Tree),
    ("TreeItem", Item), ("Custom", Group), ("Group", Group), ("Thumb", Group), ("DataGrid", Table),
    ("DataItem", Row), ("Document", Document), ("SplitButton", Button), ("Window", Window), ("Pane", Group),
    ("Header", Row), ("HeaderItem", Header), ("Table", Table), ("TitleBar", Group), ("Separator", Separator),
    ("SemanticZoom", Group), ("AppBar", Toolbar),
];

/// A control type's own name, and its role.
pub fn of_control_type(id: i32) -> (&'static str, Role) {
    CONTROL_TYPES.get(id.wrapping_sub(50_000) as usize).copied().unwrap_or(("Custom", Group))
}

/// What UI Automation says about an element. `None` stands for a pattern that it lacks.
#[derive(Default)]
pub struct Traits {
    pub control_type: i32,
    pub class: String,
    /// See [`context`].
    pub within: Role,
    pub heading: bool,
    pub scrolls: bool,
    /// It has several columns.
    pub grid: bool,
    pub expanded: Option<bool>,
    /// 0 is off, 1 on and 2 mixed.
    pub toggle: Option<i32>,
    pub selected: Option<bool>,
    pub read_only: Option<bool>,
    pub has_text: bool,
    pub invokes: bool,
}

impl Traits {
    fn role(&self) -> Role {
        let (name, role) = of_control_type(self.control_type);
        match (role, self.within) {
            (Text, _) if self.heading => Heading,
            _ if self.class == "TermControl" => Terminal,
            (Button, _) if self.class == "ToggleSwitch" => Switch,
            (MenuItem, _) if self.expanded.is_some() => Menu,
            (Document, _) if self.has_text && (self.read_only == Some(false) || self.class.starts_with("RichEdit")) => {
                Textarea
            }
            (List, _) if self.grid => Table,
            (Item, Combobox) => Role::Option,
            (Item, Table) => Row,
            (Group, Table) if name == "Custom" => Row,
            (Row | Text | Textfield, Row) => Cell,
            (Group, Row) if name == "Custom" => Cell,
            (Group | Window, _) if self.scrolls => ScrollArea,
            (Window, _) => Group,
            _ => role,
        }
    }

    /// Fills in the role, and the states and actions that follow from patterns.
    pub fn apply(&self, mut node: Node) -> Node {
        (node.role, node.native_role) = (self.role(), of_control_type(self.control_type).0.into());
        let checked = self.toggle.or(self.selected.filter(|_| node.role == Radio).map(i32::from));
        let writes = self.read_only.map(|read_only| !read_only).unwrap_or(self.has_text && node.role.holds_text());
        let states = [
            (States::CHECKABLE, checked.is_some()),
            (States::CHECKED, checked == Some(1)),
            (States::MIXED, checked == Some(2)),
            (States::SELECTABLE, self.selected.is_some() && node.role != Radio),
            (States::SELECTED, self.selected == Some(true) && node.role != Radio),
            (States::EXPANDED, self.expanded == Some(true)),
            (States::COLLAPSED, self.expanded == Some(false)),
            (
                States::EDITABLE,
                writes && (node.role.holds_text() || node.role == Cell || node.role == Combobox && self.has_text),
            ),
            (States::READONLY, !writes && node.role.holds_text()),
        ];
        node.states |= states.into_iter().filter(|(_, holds)| *holds).map(|(state, _)| state).collect();
        let opens = self.expanded.is_some() && matches!(node.role, Menu | Combobox | Button);
        node.actions.extend((self.invokes || checked.is_some() || opens).then(|| "press".into()));
        node.actions.extend(self.expanded.map(|expanded| if expanded { "collapse" } else { "expand" }.into()));
        node
    }
}

/// The role that decides what an element's children are. Plain containers pass on that of their own container.
pub fn context(role: Role, within: Role) -> Role {
    match (role, within) {
        (List | Group | ScrollArea, Combobox) | (Group | ScrollArea, Table) => within,
        _ => role,
    }
}

/// Links and web pages have their address as a value, which is not what they show.
pub fn has_value(role: Role) -> bool {
    role.holds_text() || matches!(role, Combobox | Slider | Progress | Cell)
}

/// The role for one of MSAA's `ROLE_SYSTEM_*`.
pub fn of_msaa(role: i32) -> Role {
    match role {
        0x02 => MenuBar,
        0x03 => Scrollbar,
        0x08 => Alert,
        0x0B => Menu,
        0x0C => MenuItem,
        0x0D => Tooltip,
        0x0F => Document,
        0x12 => Dialog,
        0x15 => Separator,
        0x16 => Toolbar,
        0x17 => StatusBar,
        0x18 => Table,
        0x19 | 0x1A => Header,
        0x1C => Row,
        0x1D => Cell,
        0x1E => Link,
        0x21 => List,
        0x22 | 0x24 => Item,
        0x23 => Tree,
        0x25 => Tab,
        0x28 => Image,
        0x29 => Text,
        0x2A | 0x32 | 0x3F => Textfield,
        0x2B | 0x38..=0x3A | 0x3E | 0x40 => Button,
        0x2C => Checkbox,
        0x2D => Radio,
        0x2E | 0x2F => Combobox,
        0x30 => Progress,
        0x31 | 0x33 => Slider,
        0x34 => Spinbutton,
        0x3C => TabList,
        _ => Group,
    }
}

/// The states for a mask of MSAA's `STATE_SYSTEM_*`.
pub fn msaa_states(mask: u32) -> States {
    let meanings = [
        (0x1, States::DISABLED),
        (0x2, States::SELECTED),
        (0x4, States::FOCUSED),
        (0x8 | 0x10, States::CHECKED),
        (0x20, States::MIXED),
        (0x40, States::READONLY),
        (0x200, States::EXPANDED),
        (0x400, States::COLLAPSED),
        (0x800, States::BUSY),
        (0x8000 | 0x1_0000, States::OFFSCREEN),
        (0x10_0000, States::FOCUSABLE),
        (0x20_0000, States::SELECTABLE),
        (0x2000_0000, States::SECRET),
    ];
    meanings.into_iter().filter(|(bits, _)| mask & bits != 0).map(|(_, state)| state).collect()
}

/// The role of a standard control, which documented messages read and operate, from its class and window style.
pub fn of_control(class: &str, style: u32) -> Option<Role> {
    // An owner-drawn list without the `HASSTRINGS` style answers with pointers in place of text.
    let has_text = |has_strings: u32| style & 0x30 == 0 || style & has_strings != 0;
    Some(match class.to_ascii_lowercase().as_str() {
        "button" => match style & 0xF {
            2 | 3 | 5 | 6 => Checkbox,
            4 | 9 => Radio,
            7 => Group,
            _ => Button,
        },
        "edit" if style & 0x4 != 0 => Textarea,
        "edit" => Textfield,
        "static" if matches!(style & 0x1F, 0..=2 | 0xB..=0xD) => Text,
        "static" => Image,
        "combobox" if has_text(0x200) => Combobox,
        "listbox" if has_text(0x40) => List,
        "msctls_trackbar32" => Slider,
        "msctls_progress32" => Progress,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_type_ids_line_up_with_the_documented_ones() {
        let known = [(50000, "Button"), (50004, "Edit"), (50011, "MenuItem"), (50020, "Text"), (50029, "DataItem")];
        for (id, name) in known.into_iter().chain([(50037, "TitleBar"), (50040, "AppBar")]) {
            assert_eq!(of_control_type(id).0, name);
        }
        for unknown in [0, -1, 49999, 50041, i32::MIN] {
            assert_eq!(of_control_type(unknown), ("Custom", Group));
        }
    }

    fn applied(traits: Traits) -> Node {
        traits.apply(Node::new(deskhand_core::NodeId::new(0), Group))
    }

    #[test]
    fn an_item_takes_its_role_from_its_container() {
        let item = |within| applied(Traits { control_type: 50007, within, ..Traits::default() }).role;
        assert_eq!([context(List, Combobox), Table, List].map(item), [Role::Option, Row, Item]);
        assert_eq!(applied(Traits { control_type: 50029, within: Row, ..Traits::default() }).role, Cell);
    }

    #[test]
    fn patterns_become_states_and_actions() {
        let radio = applied(Traits { control_type: 50013, selected: Some(true), ..Traits::default() });
        assert_eq!((radio.states, radio.offers("press")), (States::CHECKABLE | States::CHECKED, true));
        let submenu = applied(Traits { control_type: 50011, expanded: Some(false), ..Traits::default() });
        assert_eq!((submenu.role, submenu.actions), (Menu, vec!["press".into(), "expand".into()]));
    }

    #[test]
    fn an_editable_document_is_a_textarea_and_a_web_page_is_not() {
        let document =
            |read_only| applied(Traits { control_type: 50030, has_text: true, read_only, ..Traits::default() });
        assert_eq!((document(Some(false)).role, document(Some(false)).states), (Textarea, States::EDITABLE));
        assert_eq!((document(Some(true)).role, document(Some(true)).states), (Document, States::empty()));
    }

    #[test]
    fn a_protected_msaa_field_is_secret() {
        assert_eq!(of_msaa(42), Textfield);
        assert_eq!(msaa_states(0x2010_0004), States::SECRET | States::FOCUSABLE | States::FOCUSED);
    }

    #[test]
    fn a_controls_style_decides_its_role() {
        let visible_child = 0x5000_0000;
        let role = |class, style: u32| of_control(class, visible_child | style);
        assert_eq!([0, 3, 9, 7].map(|style| role("Button", style)), [Button, Checkbox, Radio, Group].map(Some));
        assert_eq!([0, 4].map(|style| role("EDIT", style)), [Textfield, Textarea].map(Some));
        assert_eq!([0, 0x10, 0x50].map(|style| role("ListBox", style)), [Some(List), None, Some(List)]);
        assert_eq!(role("WindowsForms10.BUTTON.app.0.141b42a_r6_ad1", 0), None);
    }
}
