//! The macOS backend.
