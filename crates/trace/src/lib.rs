//! Records runs, and turns them into pages and scripts.
