//! Writes the kernels for the seeds in `SYCL_RANDOM_SEEDS`, such as `0..2000`. They are of every
//! kind, unless `SYCL_RANDOM_KIND` names one.

mod closures;
mod divergent;
mod enums;
mod expression;
mod indexed;
mod iterators;
mod names;
#[path = "../parallel/mod.rs"]
mod parallel;
mod parallel_source;
mod program;
#[path = "../random.rs"]
mod random;
mod references;
mod scenario;
mod statement;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const SEEDS: &str = "SYCL_RANDOM_SEEDS";
const KIND: &str = "SYCL_RANDOM_KIND";
const QUICK_BATCH: &str = "0..24";

/// Writes the module for a seed.
type Generator = fn(u64) -> String;

/// Each kind's name and generator, and the step between its seeds. Drivers take seconds over a divergent kernel.
const KINDS: [(&str, Generator, usize); 4] = [
    ("language", program::module, 1),
    ("parallel", parallel_source::module, 1),
    ("divergent", divergent::module, 5),
    ("indexed", indexed::module, 1),
];

fn main() -> Result<(), Box<dyn Error>> {
    for variable in [SEEDS, KIND] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    println!("cargo::rerun-if-changed=generator");
    let seeds = env::var(SEEDS).unwrap_or(QUICK_BATCH.into());
    let seeds = random::parse_seeds(&seeds)
        .ok_or(format!("{SEEDS} is {seeds:?}. Set it to a range, such as 0..2000."))?;
    let wanted = env::var(KIND).unwrap_or_default();
    let (mut modules, mut list) = (String::new(), String::new());
    for (kind, module, step) in KINDS.into_iter().filter(|it| ["", it.0].contains(&&*wanted)) {
        for seed in seeds.clone().step_by(step) {
            modules += &module(seed);
            list += &format!("{kind}_case!({seed}, {kind}_{seed}),\n");
        }
    }
    if list.is_empty() {
        return Err(format!(
            "{KIND} is {wanted:?}. Set it to `language`, `parallel`, `divergent` or `indexed`."
        )
        .into());
    }
    let path = PathBuf::from(env::var("OUT_DIR")?).join("kernels.rs");
    Ok(fs::write(path, format!("{modules}\npub const CASES: &[Case] = &[\n{list}];\n"))?)
}
