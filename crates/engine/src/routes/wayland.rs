//! What toolkits accept on Wayland.

use super::Rule;

pub const RULES: &[Rule] = &[];
