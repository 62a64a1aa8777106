//! Keeps denied apps out of what is cut from the screen.

use deskhand_core::{Image, Rect, Result, Window};

use crate::call::{Call, soon};
use crate::picture::{Colour, fill, pixels_of, rows};
use crate::windows::framed;

const MASK: Colour = [64; 3];

impl Call<'_> {
    /// Where the open menus, lists and tooltips of denied windows lie. They are on top of every window.
    pub fn denied_popups<'w>(&self, windows: &'w [Window]) -> Result<Vec<(&'w Window, Rect)>> {
        let mut popups = Vec::new();
        for window in windows.iter().filter(|window| !self.policy.allows(window)) {
            popups.extend(self.backend.windows.popups(window, soon())?.into_iter().map(|area| (window, area)));
        }
        Ok(popups)
    }

    /// An image without what shows of denied apps, and whether any of them was on the screen.
    pub fn masked(&self, windows: &[Window], capture: impl FnOnce() -> Result<Image>) -> Result<(Image, bool)> {
        let mut popups = self.denied_popups(windows)?;
        let mut image = capture()?;
        if !image.from_screen {
            return Ok((image, false));
        }
        // What came or went during the capture must be masked too.
        let later = self.windows()?;
        popups.extend(self.denied_popups(&later)?);
        let masked = self.mask_windows(&mut image, windows) | self.mask_windows(&mut image, &later);
        popups.iter().for_each(|(_, area)| paint_over(&mut image, *area));
        Ok((image, masked || !popups.is_empty()))
    }

    fn mask_windows(&self, image: &mut Image, windows: &[Window]) -> bool {
        let back_to_front = windows.iter().rev().filter(|window| !window.minimized);
        let mut original = None;
        for window in back_to_front.skip_while(|window| self.policy.allows(window)) {
            let original: &Vec<u8> = original.get_or_insert_with(|| image.rgb.clone());
            if !self.policy.allows(window) {
                paint_over(image, if window.unplaced { image.area } else { framed(window) });
            } else if let Some(pixels) = pixels_of(image, window.bounds).filter(|_| !window.unplaced) {
                rows(image, pixels).for_each(|row| image.rgb[row.clone()].copy_from_slice(&original[row]));
            }
        }
        original.is_some()
    }
}

fn paint_over(image: &mut Image, area: Rect) {
    pixels_of(image, area).into_iter().for_each(|pixels| fill(image, pixels, MASK));
}
