//! Lets AI agents read and operate desktop apps while the person keeps working.

fn main() {}
