//! Finds the children that are in view among very many, without looking at each.

use std::ops::Range;

use deskhand_core::{Rect, Role};

use super::{Children, Place, Walk};
use crate::link::all;
use crate::protocol::existing;

/// Children measured in one step of the search.
const SAMPLES: usize = 6;
/// Children at either end that are always looked at: a page keeps its fixed bars and its dialogs there.
const ENDS: usize = 8;
/// Children beyond those found that are looked at too, as neighbours in one line of a grid differ in height.
const MARGIN: usize = 4;

impl Walk<'_> {
    /// Ranges of indices that hold every child in view. If the children are not laid out from top to bottom, all.
    pub(super) async fn spans_in_view(&self, children: &Children, inside: Place) -> Vec<Range<usize>> {
        let count = children.count;
        let Some(clip) = inside.clip else { return vec![0..count] };
        let ends = if inside.in_page && inside.parent != Role::Table { ENDS } else { 0 };
        let ends = ends.max(usize::from(inside.in_page));
        let body = ends..count - ends;
        // The last that ends above the view, and the first that starts below it, lie in these.
        let (mut top, mut bottom) = (body.clone(), body);
        let mut measured: Vec<(usize, Rect)> = Vec::new();
        while top.len() > SAMPLES || bottom.len() > SAMPLES {
            let mut indices: Vec<usize> = [&top, &bottom].into_iter().flat_map(samples).collect();
            indices.sort_unstable();
            indices.dedup();
            let found = all(indices.into_iter().map(async |index| {
                let child = existing(children.get(self.link, index).await)?;
                let extents = self.link.extents(&child, self.frame.coordinates).await.ok()?;
                (extents.height > 0 && extents.y > i32::MIN / 2).then_some((index, extents))
            }));
            measured.extend(found.await.into_iter().flatten());
            measured.sort_unstable_by_key(|(index, _)| *index);
            if !measured.windows(2).all(|pair| pair[0].1.y < pair[1].1.bottom()) {
                return vec![0..count];
            }
            let before = (top.len(), bottom.len());
            for (index, extents) in &measured {
                narrow(&mut top, *index, extents.bottom() <= clip.y);
                narrow(&mut bottom, *index, extents.y < clip.bottom());
            }
            if before == (top.len(), bottom.len()) {
                break;
            }
        }

        let start = top.start.saturating_sub(MARGIN).max(ends);
        let end = (bottom.end + MARGIN).clamp(start, count - ends);
        vec![0..ends, start..end, count - ends..count]
    }
}

fn samples(range: &Range<usize>) -> impl Iterator<Item = usize> + use<> {
    let (start, length) = (range.start, range.len());
    (1..=SAMPLES).filter(move |_| length > SAMPLES).map(move |step| start + length * step / (SAMPLES + 1))
}

fn narrow(range: &mut Range<usize>, index: usize, lies_after: bool) {
    match (range.contains(&index), lies_after) {
        (true, true) => range.start = index + 1,
        (true, false) => range.end = index,
        (false, _) => {}
    }
}
