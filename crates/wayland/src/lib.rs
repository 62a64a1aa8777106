//! Windows, input, capture and the clipboard on Wayland.
