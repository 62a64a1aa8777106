//! The system's roles and action names in deskhand's vocabulary.

use deskhand_core::Role;

pub fn role(role: &str, subrole: &str) -> Role {
    use Role::*;
    match (role, subrole) {
        (_, "AXDialog" | "AXSystemDialog" | "AXApplicationDialog") | ("AXSheet" | "AXPopover", _) => Dialog,
        (_, "AXApplicationAlert" | "AXApplicationAlertDialog") => Alert,
        (_, "AXApplicationStatus") => StatusBar,
        (_, "AXSwitch") => Switch,
        (_, "AXTabButton") => Tab,
        (_, "AXSortButton") => Header,
        (_, "AXUserInterfaceTooltip") | ("AXHelpTag", _) => Tooltip,
        ("AXWindow" | "AXDrawer", _) => Window,
        ("AXWebArea", _) => Document,
        ("AXScrollArea", _) => ScrollArea,
        ("AXToolbar", _) => Toolbar,
        ("AXButton" | "AXDisclosureTriangle" | "AXColorWell", _) => Button,
        ("AXCheckBox", _) => Checkbox,
        ("AXRadioButton", _) => Radio,
        ("AXTextField" | "AXSecureTextField" | "AXDateField" | "AXTimeField" | "AXDateTimeArea", _) => Textfield,
        ("AXTextArea", _) => Textarea,
        ("AXComboBox" | "AXPopUpButton", _) => Combobox,
        ("AXSlider" | "AXSplitter", _) => Slider,
        ("AXIncrementor" | "AXStepper", _) => Spinbutton,
        ("AXScrollBar", _) => Scrollbar,
        ("AXProgressIndicator" | "AXBusyIndicator" | "AXLevelIndicator" | "AXRelevanceIndicator", _) => Progress,
        ("AXLink", _) => Link,
        ("AXStaticText" | "AXListMarker", _) => Text,
        ("AXHeading", _) => Heading,
        ("AXImage", _) => Image,
        ("AXLayoutArea", _) => Canvas,
        ("AXList" | "AXGrid", _) => List,
        ("AXLayoutItem" | "AXDockItem", _) => Item,
        ("AXTable", _) => Table,
        ("AXOutline", _) => Tree,
        ("AXRow", _) => Row,
        ("AXCell", _) => Cell,
        ("AXTabGroup", _) => TabList,
        ("AXMenuBar", _) => MenuBar,
        ("AXMenu" | "AXMenuBarItem" | "AXMenuButton", _) => Menu,
        ("AXMenuItem", _) => MenuItem,
        _ => Group,
    }
}

/// The buttons of a title bar have no title.
pub fn implied_name(subrole: &str) -> &'static str {
    match subrole {
        "AXCloseButton" => "Close",
        "AXMinimizeButton" => "Minimize",
        "AXZoomButton" => "Zoom",
        "AXFullScreenButton" => "Full Screen",
        _ => "",
    }
}

/// `AXShowMenu` is `showmenu`. An app's own action comes as `Name:Reply\nTarget:0x0\nSelector:(null)`.
pub fn action_name(native: &str) -> String {
    let line = native.lines().next().unwrap_or_default();
    line.strip_prefix("Name:").or(line.strip_prefix("AX")).unwrap_or(line).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subrole_outranks_its_role() {
        assert_eq!(role("AXRadioButton", "AXTabButton"), Role::Tab);
        assert_eq!(role("AXRadioButton", ""), Role::Radio);
        assert_eq!(role("AXCheckBox", "AXSwitch"), Role::Switch);
        assert_eq!(role("AXWindow", "AXDialog"), Role::Dialog);
        assert_eq!(role("AXWindow", "AXStandardWindow"), Role::Window);
        assert_eq!(role("AXMenuButton", ""), Role::Menu, "by its role the route table knows that it opens one");
        assert_eq!(role("AXSomethingNew", ""), Role::Group);
    }

    #[test]
    fn actions_lose_their_wrapping() {
        let names = ["AXPress", "AXShowMenu", "Name:Mark Read\nTarget:0x0\nSelector:(null)"].map(action_name);
        assert_eq!(names, ["press", "showmenu", "mark read"]);
    }
}
