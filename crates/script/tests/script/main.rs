//! The sandbox on a driver without a desktop, and the generated parts of the SDKs.

mod bindings;
mod sandbox;
