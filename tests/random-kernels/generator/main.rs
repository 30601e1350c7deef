//! Writes the kernels for the seeds in `SYCL_RANDOM_SEEDS`, such as `0..2000`.

mod closures;
mod enums;
mod expression;
mod iterators;
mod names;
mod program;
mod references;
mod scenario;
mod statement;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const VARIABLE: &str = "SYCL_RANDOM_SEEDS";
const QUICK_BATCH: &str = "0..24";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    println!("cargo::rerun-if-changed=generator");
    let seeds = env::var(VARIABLE).unwrap_or(QUICK_BATCH.into());
    let parse = |(start, end): (&str, &str)| {
        Some(start.trim().parse().ok()?..end.trim().parse::<u64>().ok()?)
    };
    let seeds = (seeds.split_once("..").and_then(parse).filter(|seeds| !seeds.is_empty()))
        .ok_or(format!("{VARIABLE} is {seeds:?}. Set it to a range, such as 0..2000."))?;
    let modules = String::from_iter(seeds.clone().map(program::module));
    let list = String::from_iter(seeds.map(|seed| format!("case!({seed}, seed_{seed}),\n")));
    let path = PathBuf::from(env::var("OUT_DIR")?).join("kernels.rs");
    Ok(fs::write(path, format!("{modules}\npub const CASES: &[Case] = &[\n{list}];\n"))?)
}
