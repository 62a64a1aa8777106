//! Packs the binary as a wheel, an npm tarball and an archive, in `dist/`.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::setup;
use crate::shell::{cargo, command, printed, run, workspace};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];
/// The oldest macOS that the binary is built for, and that the wheel names.
const MACOS: &str = "14.0";

struct Release {
    binary: PathBuf,
    stage: PathBuf,
    out: PathBuf,
    python: PathBuf,
}

pub fn task(arguments: &[String]) -> Result<()> {
    let binary = match arguments {
        [] => {
            run(cargo("build --release --locked --package deskhand").env("MACOSX_DEPLOYMENT_TARGET", MACOS))?;
            let target = std::env::current_exe()?.ancestors().nth(2).context("xtask lies in target")?.to_owned();
            target.join(format!("release/deskhand{EXE_SUFFIX}"))
        }
        [flag, path] if flag == "--binary" => std::path::absolute(path)?,
        _ => bail!("dist takes only --binary PATH, a build for this system"),
    };
    let version = printed(&mut command(&binary, "--version"))?;
    ensure!(version.trim() == format!("deskhand {VERSION}"), "{binary:?} is not deskhand {VERSION}");
    let python = setup::python("dist", "hatchling==1.33.0 wheel==0.48.0")?.join("python");
    let release = Release { binary, stage: workspace().join("target/dist"), out: workspace().join("dist"), python };
    let _ = fs::remove_dir_all(&release.stage);
    fs::create_dir_all(&release.out)?;

    let platform = match OS {
        "linux" => {
            let minor = oldest_glibc(&fs::read(&release.binary)?).context("the binary does not use glibc")?;
            println!("these need glibc 2.{minor} or later");
            format!("manylinux_2_{minor}_{ARCH}")
        }
        "macos" => format!("macosx_{}_{}", MACOS.replace('.', "_"), ARCH.replace("aarch64", "arm64")),
        _ => format!("win_{}", ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64")),
    };
    release.wheel(&platform)?;
    release.npm()?;
    release.archive(&platform)?;
    fs::read_dir(&release.out)?.try_for_each(|file| file.map(|file| println!("{}", file.path().display())))?;
    Ok(())
}

/// The newest symbol version that the binary asks for is the oldest glibc that has them all.
fn oldest_glibc(binary: &[u8]) -> Option<u32> {
    let minor = |name: &[u8]| str::from_utf8(name.strip_prefix(b"GLIBC_2.")?).ok()?.split('.').next()?.parse().ok();
    binary.split(|byte| *byte == 0).filter_map(minor).max()
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        let names = fs::read_dir(from)?.flatten().map(|entry| entry.file_name());
        return names
            .filter(|name| name != "__pycache__")
            .try_for_each(|name| copy(&from.join(&name), &to.join(&name)));
    }
    fs::create_dir_all(to.parent().context("a file has a folder")?)?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {from:?}"))
}

impl Release {
    /// A folder with these parts of `source`, the licences, and the binary in `bin`.
    fn stage(&self, name: &str, source: &str, parts: &[&str], bin: &str) -> Result<PathBuf> {
        let folder = self.stage.join(name);
        parts.iter().try_for_each(|part| copy(&workspace().join(source).join(part), &folder.join(part)))?;
        LICENCES.iter().try_for_each(|file| copy(&workspace().join(file), &folder.join(file)))?;
        copy(&self.binary, &folder.join(bin).join(format!("deskhand{EXE_SUFFIX}")))?;
        // Inside WSL, the Linux binary looks for the Windows build beside itself.
        if let Some(exe) = std::env::var_os("DESKHAND_WINDOWS_EXE").filter(|_| OS == "linux") {
            copy(Path::new(&exe), &folder.join(bin).join("deskhand.exe"))?;
        }
        Ok(folder)
    }

    /// The binary is the wheel's script, so `deskhand` starts no Python.
    fn wheel(&self, platform: &str) -> Result<()> {
        let folder = self.stage("python", "sdk/python", &["pyproject.toml", "src"], "scripts")?;
        let project = fs::read_to_string(folder.join("pyproject.toml"))?;
        ensure!(project.contains(&format!("version = \"{VERSION}\"")), "sdk/python is not version {VERSION}");
        let scripts = "\n[tool.hatch.build.targets.wheel.shared-scripts]\nscripts = \"/\"\n";
        fs::write(folder.join("pyproject.toml"), project + scripts)?;
        run(command(&self.python, "-m hatchling build --target wheel --directory .").current_dir(&folder))?;
        let name = |platform| format!("deskhand-{VERSION}-py3-none-{platform}.whl");
        let tags = format!("-m wheel tags --platform-tag {platform} {}", name("any"));
        run(command(&self.python, &tags).current_dir(&folder))?;
        copy(&folder.join(name(platform)), &self.out.join(name(platform)))
    }

    fn npm(&self) -> Result<()> {
        crate::sdk::javascript_types()?;
        let folder = self.stage("npm", "sdk/js", &["scripts", "src", "types"], "bin")?;
        let mut package: Value = serde_json::from_slice(&fs::read(workspace().join("sdk/js/package.json"))?)?;
        ensure!(package["version"] == VERSION, "sdk/js is not version {VERSION}");
        let os = OS.replace("macos", "darwin").replace("windows", "win32");
        let cpu = ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
        let fields = package.as_object_mut().context("package.json is an object")?;
        fields.retain(|name, _| !["scripts", "devDependencies", "files"].contains(&name.as_str()));
        (package["os"], package["cpu"]) = (json!([os]), json!([cpu]));
        package["bin"] = json!({"deskhand": format!("bin/deskhand{EXE_SUFFIX}")});
        fs::write(folder.join("package.json"), format!("{package:#}\n"))?;
        run(setup::npm("pack --silent")?.current_dir(&folder))?;
        let packed = folder.join(format!("deskhand-{VERSION}.tgz"));
        copy(&packed, &self.out.join(format!("deskhand-{VERSION}-{os}-{cpu}.tgz")))
    }

    fn archive(&self, platform: &str) -> Result<()> {
        let name = format!("deskhand-{VERSION}-{OS}-{ARCH}");
        let folder = self.stage(&name, ".", &["docs", "skills"], ".")?;
        fs::create_dir(folder.join("completions"))?;
        for (shell, file) in
            [("bash", "deskhand.bash"), ("zsh", "_deskhand"), ("fish", "deskhand.fish"), ("powershell", "deskhand.ps1")]
        {
            let file = fs::File::create(folder.join("completions").join(file))?;
            run(command(&self.binary, "completions").arg(shell).stdout(file))?;
        }
        if let Some(minor) = platform.strip_prefix("manylinux_2_").and_then(|rest| rest.split('_').next()) {
            fs::write(folder.join("REQUIREMENTS"), format!("glibc 2.{minor} or later\n"))?;
        }
        let (packer, extension) = if cfg!(windows) { ("zipfile", "zip") } else { ("tarfile", "tar.gz") };
        let mut pack = command(&self.python, &format!("-m {packer} -c"));
        run(pack.arg(self.out.join(format!("{name}.{extension}"))).arg(name).current_dir(&self.stage))
    }
}
