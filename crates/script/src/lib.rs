//! The JavaScript sandbox behind the run tool.
