//! Windows, input, capture and the clipboard on X11.
