//! What the window server knows. Nothing here asks an app.

use std::collections::HashMap;

use deskhand_core::{Point, Rect};
use objc2_core_foundation::{
    CFArray, CFBoolean, CFDictionary, CFNumber, CFRange, CFRetained, CFString, CFType, CGPoint, CGRect, CGSize, Type,
};
use objc2_core_graphics::{CGEvent, CGSessionCopyCurrentDictionary, CGWindowListCopyWindowInfo, CGWindowListOption};

use super::private;
use crate::surfaces::Surface;

pub fn cg_point(point: Point) -> CGPoint {
    CGPoint::new(point.x.into(), point.y.into())
}

pub fn cg_rect(rect: Rect) -> CGRect {
    CGRect::new(cg_point(rect.origin()), CGSize::new(rect.width.into(), rect.height.into()))
}

pub fn rect(CGRect { origin, size }: CGRect) -> Rect {
    let [x, y, width, height] = [origin.x, origin.y, size.width, size.height].map(|number| number.round() as i32);
    Rect::new(x, y, width, height)
}

/// By way of UTF-16, since an app's text, or the start of it, can hold half a surrogate pair.
pub fn string(text: &CFString) -> String {
    let mut units = vec![0; text.length().cast_unsigned()];
    // SAFETY: the range is the whole string, and the buffer has room for it.
    unsafe { text.characters(CFRange { location: 0, length: text.length() }, units.as_mut_ptr()) };
    String::from_utf16_lossy(&units)
}

pub fn number(number: &CFNumber) -> Option<f64> {
    number.as_f64().or_else(|| number.as_i64().map(|whole| whole as f64))
}

pub fn members(array: &CFArray) -> Vec<CFRetained<CFType>> {
    // SAFETY: the arrays of accessibility and of the window list hold CF objects.
    unsafe { array.cast_unchecked::<CFType>() }.to_vec()
}

pub fn id_array(ids: impl IntoIterator<Item = u32>) -> CFRetained<CFArray<CFNumber>> {
    CFArray::from_retained_objects(&ids.into_iter().map(|id| CFNumber::new_i32(id.cast_signed())).collect::<Vec<_>>())
}

pub struct Properties(CFRetained<CFDictionary>);

impl Properties {
    fn get(&self, key: &'static str) -> Option<CFRetained<CFType>> {
        // SAFETY: the window server's dictionaries are property lists: strings to CF objects.
        unsafe { self.0.cast_unchecked::<CFString, CFType>() }.get(&CFString::from_static_str(key))
    }

    fn number(&self, key: &'static str) -> Option<f64> {
        number(self.get(key)?.downcast_ref()?)
    }

    fn text(&self, key: &'static str) -> String {
        self.get(key).and_then(|text| text.downcast_ref().map(string)).unwrap_or_default()
    }

    pub fn flag(&self, key: &'static str) -> Option<bool> {
        let flag = self.get(key)?.downcast_ref().map(CFBoolean::as_bool);
        flag.or_else(|| self.number(key).map(|number| number != 0.0))
    }

    fn surface(&self) -> Option<Surface> {
        let bounds = Properties(self.get("kCGWindowBounds")?.downcast().ok()?);
        let [x, y, width, height] =
            ["X", "Y", "Width", "Height"].map(|key| bounds.number(key).map(|n| n.round() as i32));
        Some(Surface {
            id: self.number("kCGWindowNumber")? as u32,
            pid: self.number("kCGWindowOwnerPID")? as u32,
            app: self.text("kCGWindowOwnerName"),
            title: self.text("kCGWindowName"),
            bounds: Rect::new(x?, y?, width?, height?),
            level: self.number("kCGWindowLayer")? as i32,
            opaque: self.number("kCGWindowAlpha")? > 0.0,
            on_screen: self.flag("kCGWindowIsOnscreen") == Some(true),
            parent: None,
        })
    }
}

/// `None` outside a login session.
pub fn session() -> Option<Properties> {
    CGSessionCopyCurrentDictionary().map(Properties)
}

/// The surfaces on the screen, front to back.
pub fn shown() -> Vec<Surface> {
    list(CGWindowListOption::OptionOnScreenOnly)
}

/// [`shown`], then all others. The list of all surfaces promises no order by itself.
pub fn surfaces() -> Vec<Surface> {
    let mut surfaces = shown();
    let mut others = list(CGWindowListOption::OptionAll);
    others.retain(|other| surfaces.iter().all(|shown| shown.id != other.id));
    surfaces.append(&mut others);
    surfaces
}

fn list(which: CGWindowListOption) -> Vec<Surface> {
    let list = CGWindowListCopyWindowInfo(which | CGWindowListOption::ExcludeDesktopElements, 0);
    let entries = list.as_deref().map(members).unwrap_or_default();
    let surface = |entry: &CFRetained<CFType>| Properties(entry.downcast_ref::<CFDictionary>()?.retain()).surface();
    let mut surfaces: Vec<Surface> = entries.iter().filter_map(surface).collect();
    let parents = parents(&surfaces).unwrap_or_default();
    for surface in &mut surfaces {
        surface.parent = parents.get(&surface.id).copied().filter(|parent| *parent != 0);
    }
    surfaces
}

fn parents(surfaces: &[Surface]) -> Option<HashMap<u32, u32>> {
    let (query, results) = ((*private::SLSWindowQueryWindows)?, (*private::SLSWindowQueryResultCopyWindows)?);
    let (id, parent) = ((*private::SLSWindowIteratorGetWindowID)?, (*private::SLSWindowIteratorGetParentID)?);
    let (advance, ids) = ((*private::SLSWindowIteratorAdvance)?, id_array(surfaces.iter().map(|surface| surface.id)));
    let count = i32::try_from(ids.len()).ok().filter(|count| *count > 0)?;
    // SAFETY: the query and its iterator are ours to release, and the iterator is read only after it has advanced.
    unsafe {
        let query = CFRetained::from_raw(query(private::connection()?, &ids, count)?);
        let row = CFRetained::from_raw(results(&query)?);
        Some(std::iter::from_fn(|| advance(&row).then(|| (id(&row), parent(&row)))).collect())
    }
}

pub fn pointer() -> Option<Point> {
    let at = CGEvent::location(Some(&*CGEvent::new(None)?));
    Some(Point::new(at.x.round() as i32, at.y.round() as i32))
}
