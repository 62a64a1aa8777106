//! The basic facts of all of a GTK app's widgets, fetched in one call where a walk takes four for each.
//!
//! The app works them out when asked, so they are as fresh as any answer. Only the set of widgets that it covers can
//! lag, and whatever is missing from that is asked for as usual. A snapshot serves one read and is then dropped.

use std::collections::HashMap;
use std::sync::Arc;

use deskhand_core::Toolkit;

use crate::link::Link;
use crate::protocol::Interfaces;
use crate::vocabulary::{Native, State};
use crate::wire::{Decode, Object, Reader, Request};

const KEEP: usize = 2 << 20;

pub struct Item {
    object: Object,
    pub parent: Object,
    index: i32,
    /// -1 where the app will not count them.
    pub child_count: i32,
    pub interfaces: Interfaces,
    pub name: String,
    pub native: Native,
    pub description: String,
    pub state: State,
}

impl Decode for Item {
    const ALIGNMENT: usize = 8;
    fn decode(reader: &mut Reader) -> Option<Self> {
        let ((object, _app), parent) = reader.read::<((Object, Object), Object)>()?;
        Some(Self {
            object,
            parent,
            index: reader.read()?,
            child_count: reader.read()?,
            interfaces: reader.read()?,
            name: reader.read()?,
            native: reader.read()?,
            description: reader.read()?,
            state: reader.read()?,
        })
    }
}

#[derive(Default)]
pub struct Snapshot {
    items: HashMap<Object, Item>,
    children: HashMap<Arc<str>, Vec<(i32, Object)>>,
    /// GTK 4 numbers its hidden widgets too, but does not count them.
    numbers_hidden: bool,
}

impl Snapshot {
    pub async fn fetch(link: &Link, app: &Object, toolkit: Toolkit) -> Self {
        let object = &Object { owner: app.owner.clone(), path: "/org/a11y/atspi/cache".into() };
        let request = Request { object, interface: "org.a11y.atspi.Cache", member: "GetItems", args: &[] };
        let mut snapshot = Self { numbers_hidden: toolkit == Toolkit::Gtk4, ..Self::default() };
        for item in link.call_keeping::<Vec<Item>>(KEEP, &request).await.unwrap_or_default() {
            snapshot.children.entry(item.parent.path.clone()).or_default().push((item.index, item.object.clone()));
            snapshot.items.insert(item.object.clone(), item);
        }
        snapshot.children.values_mut().for_each(|children| children.sort_unstable_by_key(|(index, _)| *index));
        snapshot
    }

    pub fn size(&self) -> usize {
        self.items.len()
    }

    pub fn item(&self, object: &Object) -> Option<&Item> {
        self.items.get(object)
    }

    /// Only if they are certain.
    pub fn children(&self, object: &Object) -> Option<Vec<Object>> {
        self.likely_children(object).filter(|children| children.is_empty() || !self.numbers_hidden)
    }

    /// Only if there is one for every place.
    pub fn likely_children(&self, object: &Object) -> Option<Vec<Object>> {
        let count = self.item(object)?.child_count;
        let children = self.children.get(&object.path).map_or(&[][..], Vec::as_slice);
        let complete = count >= 0 && children.iter().map(|(index, _)| *index).eq(0..count);
        complete.then(|| children.iter().map(|(_, child)| child.clone()).collect())
    }
}
