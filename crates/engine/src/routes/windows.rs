//! What toolkits accept on Windows.

use super::Rule;

pub const RULES: &[Rule] = &[];
