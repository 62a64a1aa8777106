//! A fixture for the tests under Wine: a window without child windows, whose controls exist only through MSAA. Its
//! class, the first argument, decides whether deskhand reads it directly or through UI Automation.

#[cfg(windows)]
mod window;

fn main() {
    #[cfg(windows)]
    window::show(&std::env::args().nth(1).expect("name a window class")).expect("the window opens");
}
