//! Finds elements by name in a page that is too long to read: two questions each, where a read takes four or five.

use std::cell::RefCell;
use std::collections::HashSet;

use deskhand_core::limits;
use futures_util::future::{FutureExt, LocalBoxFuture};

use crate::link::{Link, all};
use crate::protocol::{ACCESSIBLE, Words};
use crate::wire::{Object, Request};

/// Bytes kept of a list of children, at about 60 for each.
const KEEP: usize = 64 * limits::SEARCHED_NODES;

pub struct Search<'a> {
    link: &'a Link,
    wanted: &'a dyn Fn(&str) -> bool,
    seen: RefCell<HashSet<Object>>,
}

impl<'a> Search<'a> {
    pub fn new(link: &'a Link, wanted: &'a dyn Fn(&str) -> bool) -> Self {
        Self { link, wanted, seen: RefCell::default() }
    }

    /// In reading order. An element stands for its only child, as it does in a tree.
    pub fn within(&self, object: Object, depth: usize) -> LocalBoxFuture<'_, Vec<Object>> {
        async move {
            let name = self.link.words(&object, Words::Name, limits::NODE_TEXT);
            let request = Request { object: &object, interface: ACCESSIBLE, member: "GetChildren", args: &[] };
            let mut children: Vec<Object> = self.link.call_keeping(KEEP, &request).await.unwrap_or_default();
            let is_wanted = name.await.is_ok_and(|name| (self.wanted)(&name));
            children.retain(|child| {
                let mut seen = self.seen.borrow_mut();
                depth < limits::TREE_DEPTH
                    && seen.len() < limits::SEARCHED_NODES
                    && child.exists()
                    && seen.insert(child.clone())
            });
            let mut found = all(children.iter().map(|child| self.within(child.clone(), depth + 1))).await.concat();
            let stands_in = children.len() == 1 && found == children;
            if stands_in {
                found.clear();
            }
            if is_wanted || stands_in {
                found.insert(0, object);
            }
            found
        }
        .boxed_local()
    }
}
