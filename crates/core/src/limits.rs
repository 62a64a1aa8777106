//! Every stated limit. `docs/safety.md` lists them for users.

/// Bytes of one request.
pub const REQUEST: usize = 8 << 20;
/// Characters of text to type, set, paste or copy, and of one value that is read.
pub const TEXT: usize = 1_000_000;
/// Characters of text that go as single keys.
pub const KEYED_TEXT: usize = 20_000;
/// Characters of a selector, name, path or any other argument that is not text or code.
pub const WORDS: usize = 4_096;
/// Items of a list argument, such as the points of a drag.
pub const ITEMS: usize = 1_000;
/// Elements in one read.
pub const TREE_NODES: usize = 10_000;
/// Elements of a page that are searched by name where a read cannot hold them.
pub const SEARCHED_NODES: usize = 60_000;
/// Levels in one read.
pub const TREE_DEPTH: usize = 200;
/// Characters of each name and value in a read of a whole tree.
pub const NODE_TEXT: usize = 2_000;
/// Rows in one page of a table.
pub const PAGE_ROWS: usize = 50;
/// Pixels of one capture. Three 8K monitors have fewer.
pub const PIXELS: u64 = 1 << 27;
/// Bytes of text in one reply, which keeps it under the 10,000 tokens that some clients cut at.
pub const REPLY: usize = 24_000;
