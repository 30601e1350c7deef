//! `SYCL_TEST_REQUIRE`: what must be present, so that its absence fails a test and does not skip
//! it.

use std::env;

const VARIABLE: &str = "SYCL_TEST_REQUIRE";

/// The backends, and `testbeds` for the vendors' tools that `.ci/testbeds` installs.
const NAMES: [&str; 6] = ["cuda", "hip", "level_zero", "opencl", "native_cpu", "testbeds"];

/// Whether the variable names `name`. Panics if it names something unknown.
pub fn is_required(name: &str) -> bool {
    parse(&env::var(VARIABLE).unwrap_or_default()).unwrap().contains(&name)
}

fn parse(list: &str) -> Result<Vec<&'static str>, String> {
    let list = list.to_lowercase().replace('-', "_");
    let words = list.split([',', ';', ' ']).filter(|word| !word.is_empty());
    let known = |word: &str| {
        let name = NAMES.into_iter().find(|&name| name == word.trim_start_matches("ext_oneapi_"));
        name.ok_or_else(|| format!("{VARIABLE} names `{word}`. Choose from {}.", NAMES.join(", ")))
    };
    words.map(known).collect()
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn case_spaces_and_prefixes_do_not_matter() {
        let parsed = parse(" OpenCL, ext_oneapi_cuda;native-cpu,");
        assert_eq!(parsed.unwrap(), ["opencl", "cuda", "native_cpu"]);
    }

    #[test]
    fn a_typo_is_an_error_and_not_a_requirement_dropped() {
        assert!(parse("opencl,cdua").unwrap_err().contains("`cdua`"));
    }
}
