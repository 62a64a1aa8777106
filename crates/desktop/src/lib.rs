//! Finds the user's desktop and runs private ones.
