//! AT-SPI's interfaces, and the questions that are asked from more than one place.

use deskhand_core::Rect;

use crate::link::{Call, Link, all};
use crate::socket::{Answer, Fault};
use crate::vocabulary::{Native, State};
use crate::wire::{Arg, Decode, Object, Reader, Request};

pub const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";
pub const ACTION: &str = "org.a11y.atspi.Action";
pub const APPLICATION: &str = "org.a11y.atspi.Application";
pub const COMPONENT: &str = "org.a11y.atspi.Component";
pub const EDITABLE_TEXT: &str = "org.a11y.atspi.EditableText";
pub const REGISTRY: &str = "org.a11y.atspi.Registry";
pub const SELECTION: &str = "org.a11y.atspi.Selection";
pub const TABLE: &str = "org.a11y.atspi.Table";
pub const TEXT: &str = "org.a11y.atspi.Text";
pub const VALUE: &str = "org.a11y.atspi.Value";
pub const ROOT: &str = "/org/a11y/atspi/accessible/root";

const MAX_ACTIONS: i32 = 32;

pub fn int(number: usize) -> Arg<'static> {
    Arg::Int(number.try_into().unwrap_or(i32::MAX))
}

/// A count or an index, for which toolkits give -1 where there is none.
pub fn natural(answer: Answer<i32>) -> Option<usize> {
    answer.ok()?.try_into().ok()
}

pub fn existing(answer: Answer<Object>) -> Option<Object> {
    answer.ok().filter(Object::exists)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Words {
    Name,
    Description,
}

const OPTIONAL: [&str; 7] = [ACTION, COMPONENT, EDITABLE_TEXT, SELECTION, TABLE, TEXT, VALUE];

#[derive(Clone, Copy)]
pub struct Interfaces([bool; OPTIONAL.len()]);

impl Interfaces {
    pub fn has(self, interface: &str) -> bool {
        OPTIONAL.into_iter().zip(self.0).any(|offered| offered == (interface, true))
    }
}

impl Decode for Interfaces {
    fn decode(reader: &mut Reader) -> Option<Self> {
        let names: Vec<String> = reader.read()?;
        Some(Self(OPTIONAL.map(|interface| names.iter().any(|name| name == interface))))
    }
}

impl Link {
    pub fn state(&self, object: &Object) -> Call<'_, State> {
        self.known(object, |item| Some(item.state)).unwrap_or_else(|| self.fact(object, ACCESSIBLE, "GetState", &[]))
    }

    pub fn role(&self, object: &Object) -> Call<'_, Native> {
        self.known(object, |item| Some(item.native)).unwrap_or_else(|| self.fact(object, ACCESSIBLE, "GetRole", &[]))
    }

    pub fn name(&self, object: &Object) -> Call<'_, String> {
        self.known(object, |item| Some(item.name.clone()))
            .unwrap_or_else(|| self.property_fact(object, ACCESSIBLE, "Name"))
    }

    /// At least so many characters of it.
    pub fn words(&self, object: &Object, which: Words, characters: usize) -> Call<'_, String> {
        let known =
            self.known(object, |item| Some(if which == Words::Name { &item.name } else { &item.description }.clone()));
        let property = if which == Words::Name { "Name" } else { "Description" };
        known.unwrap_or_else(|| {
            self.property_fact_keeping(characters.saturating_mul(4).saturating_add(16), object, ACCESSIBLE, property)
        })
    }

    pub fn interfaces(&self, object: &Object) -> Call<'_, Interfaces> {
        self.known(object, |item| Some(item.interfaces))
            .unwrap_or_else(|| self.fact(object, ACCESSIBLE, "GetInterfaces", &[]))
    }

    pub fn attributes(&self, object: &Object) -> Call<'_, Vec<(String, String)>> {
        self.call(object, ACCESSIBLE, "GetAttributes", &[])
    }

    pub fn parent(&self, object: &Object) -> Call<'_, Object> {
        self.known(object, |item| Some(item.parent.clone()))
            .unwrap_or_else(|| self.property_fact(object, ACCESSIBLE, "Parent"))
    }

    pub fn index(&self, object: &Object) -> Call<'_, i32> {
        self.call(object, ACCESSIBLE, "GetIndexInParent", &[])
    }

    pub fn child_count(&self, object: &Object) -> Call<'_, i32> {
        self.known(object, |item| Some(item.child_count).filter(|count| *count >= 0))
            .unwrap_or_else(|| self.get(object, ACCESSIBLE, "ChildCount"))
    }

    pub fn child(&self, object: &Object, index: usize) -> Call<'_, Object> {
        self.call(object, ACCESSIBLE, "GetChildAtIndex", &[int(index)])
    }

    /// Only for an object that is known to have few: the app creates every child in order to answer.
    pub fn children(&self, object: &Object) -> Call<'_, Vec<Object>> {
        self.known(object, |_| self.snapshot.borrow().children(object))
            .unwrap_or_else(|| self.fact(object, ACCESSIBLE, "GetChildren", &[]))
    }

    /// The same for GTK 4, whose snapshot may have a hidden widget in the place of one that it has yet to take in.
    pub async fn gtk4_children(&self, object: &Object) -> Answer<Vec<Object>> {
        let likely = self.snapshot.borrow().likely_children(object);
        if let Some(likely) = likely {
            let extents = all(likely.iter().map(|child| self.extents(child, Coordinates::Window))).await;
            if extents.into_iter().all(|extents| extents.is_ok_and(|extents| !extents.is_empty())) {
                return Ok(likely);
            }
        }
        self.children(object).await
    }

    pub fn extents(&self, object: &Object, coordinates: Coordinates) -> Call<'_, Rect> {
        self.fact(object, COMPONENT, "GetExtents", &[Arg::Uint(coordinates as u32)])
    }

    pub fn object_at(&self, object: &Object, x: i32, y: i32, coordinates: Coordinates) -> Call<'_, Object> {
        self.fact(object, COMPONENT, "GetAccessibleAtPoint", &[Arg::Int(x), Arg::Int(y), Arg::Uint(coordinates as u32)])
    }

    /// Its rows and its columns.
    pub fn table_size(&self, table: &Object) -> (Call<'_, i32>, Call<'_, i32>) {
        (self.property_fact(table, TABLE, "NRows"), self.property_fact(table, TABLE, "NColumns"))
    }

    pub fn cell(&self, table: &Object, row: usize, column: usize) -> Call<'_, Object> {
        self.fact(table, TABLE, "GetAccessibleAt", &[int(row), int(column)])
    }

    pub fn text_length(&self, object: &Object) -> Call<'_, i32> {
        self.get(object, TEXT, "CharacterCount")
    }

    /// The text up to the offset `end`, in the toolkit's own units.
    pub fn text(&self, object: &Object, end: usize) -> Call<'_, String> {
        let request = Request { object, interface: TEXT, member: "GetText", args: &[int(0), int(end)] };
        self.call_keeping(end.saturating_mul(4).saturating_add(8), &request)
    }

    /// The toolkit's own names, by index. `GetActions` would give translated ones.
    pub async fn action_names(&self, object: &Object) -> Answer<Vec<String>> {
        let count = self.get::<i32>(object, ACTION, "NActions").await?.min(MAX_ACTIONS);
        all((0..count).map(|index| self.call(object, ACTION, "GetName", &[Arg::Int(index)])))
            .await
            .into_iter()
            .collect()
    }

    /// The table that a cell lies in, and its row there.
    pub async fn row_of(&self, cell: &Object) -> Answer<(Object, usize)> {
        let (table, index) = (self.parent(cell), self.index(cell));
        let (table, index) = (Some(table.await?).filter(Object::exists).ok_or_else(Fault::gone)?, index.await?);
        let row = self.call::<i32>(&table, TABLE, "GetRowAtIndex", &[Arg::Int(index)]).await?;
        Ok((table, row.try_into().map_err(|_| Fault::gone())?))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coordinates {
    Screen,
    Window,
}

impl Fault {
    pub fn gone() -> Self {
        Self::Refused("org.freedesktop.DBus.Error.UnknownObject".into())
    }
}

/// What a [`deskhand_core::NodeId`] holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    pub object: Object,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    /// The row that this cell starts, in a toolkit that has only cells.
    Row,
    /// A row of this spreadsheet or Qt tree. Their cells are made anew for each question, so they go by their place.
    RowAt(usize),
    CellAt(usize, usize),
    HeaderAt(usize),
    /// The words before the child of this number, in a text that embeds its children.
    Words(usize),
}

impl Object {
    pub fn id(&self, part: Part) -> deskhand_core::NodeId {
        deskhand_core::NodeId::new(Handle { object: self.clone(), part })
    }
}

impl Handle {
    /// The app's object that stands for this element.
    pub async fn resolve(&self, link: &Link) -> Answer<Object> {
        let object = match self.part {
            Part::RowAt(row) => link.cell(&self.object, row, 0).await?,
            Part::CellAt(row, column) => link.cell(&self.object, row, column).await?,
            Part::HeaderAt(column) => link.child(&self.object, column).await?,
            _ => self.object.clone(),
        };
        Some(object).filter(Object::exists).ok_or_else(Fault::gone)
    }
}
