//! What toolkits accept on macOS.

use super::Rule;

pub const RULES: &[Rule] = &[];
