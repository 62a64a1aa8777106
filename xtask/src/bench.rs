//! Installs the peers and the apps, builds for speed, and runs `bench/`.

use anyhow::Result;

use crate::setup;
use crate::shell::{self, cargo, command, workspace};

const APPS: &str =
    "featherpad galculator gimp grim inkscape kwrite libatk-adaptor libgail-common linguist-qt6 python3-doc";
const PYTHON_PEERS: &str = "cua-driver==0.37.0 xa11y==0.15.4";
const NODE_PEER: &str = "@oh-my-pi/pi-natives-linux-x64@19.9.4";

pub fn run(arguments: &[String]) -> Result<()> {
    setup::for_tests()?;
    setup::packages(&[APPS])?;
    // A peer that cannot be installed is a column of failed cells.
    let python = setup::python("peers", PYTHON_PEERS).map(drop);
    let node =
        shell::run(command("npm", "install --silent --ignore-scripts --prefix target/node/peers").arg(NODE_PEER));
    [python, node].into_iter().filter_map(Result::err).for_each(|error| eprintln!("{error:#}"));
    shell::run(&mut cargo("build --release --package deskhand --package deskhand-bench"))?;
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    shell::run(command(workspace().join(target).join("release/deskhand-bench"), "").args(arguments))
}
