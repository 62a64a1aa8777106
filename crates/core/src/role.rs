//! One vocabulary of roles for every OS.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    VariantArray,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    Window,
    Dialog,
    Alert,
    Document,
    /// Any container without a role of its own.
    #[default]
    Group,
    /// A container that scrolls, and so clips, its children.
    ScrollArea,
    Toolbar,
    StatusBar,
    Button,
    Checkbox,
    Radio,
    Switch,
    Textfield,
    Textarea,
    Terminal,
    Combobox,
    Option,
    Slider,
    Spinbutton,
    Scrollbar,
    Progress,
    Link,
    Text,
    Paragraph,
    Heading,
    Image,
    Canvas,
    List,
    Item,
    Table,
    Tree,
    Row,
    Cell,
    /// The header of a column or a row.
    Header,
    TabList,
    Tab,
    MenuBar,
    /// A menu, or an entry that leads to one.
    Menu,
    MenuItem,
    Separator,
    Tooltip,
}

impl Role {
    /// Whether a person operates such an element, so that it matters even without a name.
    pub fn is_control(self) -> bool {
        use Role::*;
        self.is_pressed() || self.holds_text() || matches!(self, Combobox | Slider | Option | Tab | Menu)
    }

    /// Whether a plain click on such an element and its accessible press mean the same.
    pub fn is_pressed(self) -> bool {
        use Role::*;
        matches!(self, Button | Checkbox | Radio | Switch | Link | MenuItem)
    }

    pub fn holds_text(self) -> bool {
        use Role::*;
        matches!(self, Textfield | Textarea | Terminal | Spinbutton)
    }
}
