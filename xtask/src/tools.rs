//! Cargo and other programs.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{Result, workspace};

/// Runs a cargo command, and returns its JSON messages about what it built.
pub fn cargo(command: &str) -> Result<Vec<Value>> {
    let output = Command::new(env!("CARGO"))
        .args(command.split(' '))
        .arg("--message-format=json-render-diagnostics")
        .current_dir(workspace())
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("`cargo {command}` failed").into());
    }
    Ok(serde_json::Deserializer::from_slice(&output.stdout).into_iter().flatten().collect())
}

/// The names and paths of the programs that a cargo command builds.
pub fn programs_of(command: &str) -> Result<Vec<(String, PathBuf)>> {
    // A test command also builds its package's binaries, which are left out.
    let program = |message: Value| {
        (!command.starts_with("test") || message["profile"]["test"] == true).then_some(())?;
        Some((message["target"]["name"].as_str()?.into(), message["executable"].as_str()?.into()))
    };
    Ok(cargo(command)?.into_iter().filter_map(program).collect())
}

/// The file with this name, among those that were `built`.
pub fn file_named(built: &[Value], name: &str) -> Result<PathBuf> {
    let files = built.iter().filter_map(|message| message["filenames"].as_array()).flatten();
    let found = files.filter_map(Value::as_str).map(PathBuf::from).find(|it| it.ends_with(name));
    Ok(found.ok_or_else(|| format!("cargo built no {name}. Installing works on Linux only."))?)
}

pub fn run_tool(command: &mut Command) -> Result {
    let name = command.get_program().display().to_string();
    let status =
        command.status().map_err(|error| format!("cannot run `{name}`: {error}. Install it."))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

/// Writes a committed file that `task` generates, or only checks that it is current.
pub fn write_or_compare(file: &str, generated: &str, check: bool, task: &str) -> Result {
    let path = workspace().join(file);
    if !check {
        fs::write(path, generated)?;
    } else if fs::read_to_string(path)? != generated {
        return Err(format!("{file} is out of date. Run `cargo xtask {task}`.").into());
    }
    Ok(())
}
