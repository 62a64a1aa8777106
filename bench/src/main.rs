//! Times deskhand beside its peers, with the apps as witnesses. Run it with `cargo xtask bench`.

#[cfg(target_os = "linux")]
fn main() -> std::process::ExitCode {
    deskhand_bench::main()
}

#[cfg(not(target_os = "linux"))]
fn main() -> Result<(), &'static str> {
    Err("the benchmark needs Linux")
}
