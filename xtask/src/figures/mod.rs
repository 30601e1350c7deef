//! Puts the benchmark's output into the manual, as tables and as a chart.
//!
//! Only the text between the two marks in docs/performance.md is rewritten. Names from the
//! benchmark are escaped, so they cannot become markup.

mod chart;

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{Result, workspace};

const MARKS: [&str; 2] =
    ["<!-- `cargo xtask figures` writes from here -->\n", "<!-- to here. -->\n"];

/// How the benchmark's title for the mean of one baseline's rows starts. Their number follows.
const MEAN: &str = "geometric mean of these";

#[derive(Clone, Debug, PartialEq)]
struct Figure {
    device: String,
    work: String,
    baseline: String,
    unit: String,
    ours: f64,
    theirs: f64,
    time_ratio: f64,
}

impl Figure {
    fn from_json(row: &Value) -> Option<Self> {
        let (text, number) = (|key| row[key].as_str(), |key| row[key].as_f64());
        let (backend, units) = (text("backend")?, number("compute_units")?);
        Some(Self {
            device: format!("{}: {backend}, {units} compute units", text("device")?.trim()),
            work: text("work")?.into(),
            baseline: text("baseline")?.into(),
            unit: text("unit")?.into(),
            ours: number("sycl")?,
            theirs: number("theirs")?,
            time_ratio: number("time_ratio").filter(|&it| it > 0.0)?,
        })
    }
}

fn read(path: &Path) -> Result<Vec<Figure>> {
    let rows: Vec<Value> = serde_json::from_str(&fs::read_to_string(path)?)?;
    let figures = rows.iter().map(Figure::from_json).collect::<Option<_>>();
    Ok(figures.ok_or("a row lacks a field. Give what the benchmark's `--json` wrote")?)
}

/// Gathers equal keys, in the order in which each first comes.
fn grouped<T, K: PartialEq>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut groups = Vec::<Vec<T>>::new();
    for item in items {
        match groups.iter_mut().find(|group| key(&group[0]) == key(&item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// The figures, grouped by device. Of several runs of one measure it keeps the median, or the worse
/// of the middle two.
fn medians(figures: Vec<Figure>) -> Vec<Vec<Figure>> {
    let runs = grouped(figures, |it| [&it.device, &it.work, &it.baseline].map(String::clone));
    let middle = |mut runs: Vec<Figure>| {
        runs.sort_by(|a, b| a.time_ratio.total_cmp(&b.time_ratio));
        runs.swap_remove(runs.len() / 2)
    };
    let devices = grouped(runs.into_iter().map(middle).collect(), |it| it.device.clone());
    devices.into_iter().map(with_own_means).filter(|it| !it.is_empty()).collect()
}

/// Replaces the runs' means by one for each baseline that had any. It is the mean of the rows that are
/// shown, which may come from different runs, and it follows them.
fn with_own_means(figures: Vec<Figure>) -> Vec<Figure> {
    let (means, mut shown): (Vec<_>, Vec<_>) =
        figures.into_iter().partition(|it| it.work.starts_with(MEAN));
    for of_runs in grouped(means, |it| it.baseline.clone()) {
        let is_counted = |it: &Figure| it.baseline == of_runs[0].baseline;
        let Some(last) = shown.iter().rposition(is_counted) else { continue };
        let rows = Vec::from_iter(shown.iter().filter(|it| is_counted(it)));
        let mean = |number: fn(&Figure) -> f64| {
            (rows.iter().map(|it| number(it).ln()).sum::<f64>() / rows.len() as f64).exp()
        };
        let mean = Figure {
            work: format!("{MEAN} {}", rows.len()),
            ours: mean(|it| it.ours),
            theirs: mean(|it| it.theirs),
            time_ratio: mean(|it| it.time_ratio),
            ..of_runs[0].clone()
        };
        shown.insert(last + 1, mean);
    }
    shown
}

/// The number with three significant digits, or with all that are before the point. A number that
/// rounds up to 10 or 100 has one decimal fewer.
fn rounded(number: f64) -> String {
    let decimals =
        [100.0, 10.0].into_iter().filter(|&limit| number < limit - limit / 2000.0).count();
    format!("{number:.decimals$}")
}

/// Text that neither Markdown nor SVG reads as markup.
fn escaped(text: &str) -> String {
    let escape = |it: char| match "<>&|*`[\\\n".contains(it) {
        true => format!("&#{};", u32::from(it)),
        false => it.into(),
    };
    text.chars().map(escape).collect()
}

fn tables(devices: &[Vec<Figure>]) -> Result<String> {
    let mut text = String::new();
    for figures in devices {
        writeln!(text, "\n### {}\n", escaped(&figures[0].device))?;
        text += "| Work | sycl | Baseline | | Time ratio |\n|---|--:|--:|---|--:|\n";
        for it in figures {
            let [work, baseline, unit] = [&it.work, &it.baseline, &it.unit].map(|it| escaped(it));
            let ([ours, theirs], ratio) = ([it.ours, it.theirs].map(rounded), it.time_ratio);
            writeln!(text, "| {work} | {ours} {unit} | {theirs} | {baseline} | {ratio:.2} |")?;
        }
    }
    Ok(text + "\n")
}

pub fn run(files: &[PathBuf]) -> Result {
    let mut figures = Vec::new();
    for file in files {
        figures.extend(read(file).map_err(|why| format!("cannot use {}: {why}", file.display()))?);
    }
    let (devices, page) = (medians(figures), workspace().join("docs/performance.md"));
    let (old, [start, end]) = (fs::read_to_string(&page)?, MARKS);
    let parts = old.split_once(start).zip(old.split_once(end));
    let ((before, _), (_, after)) = parts.ok_or(format!("docs/performance.md lacks {MARKS:?}"))?;
    fs::write(&page, [before, start, &tables(&devices)?, end, after].concat())?;
    Ok(fs::write(page.with_extension("svg"), chart::draw(&devices)?)?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_middle_run_is_shown_and_names_stay_text() -> Result {
        let run = |ours: f64| {
            Figure::from_json(&json!({
                "device": "<A|B>", "backend": "cuda", "compute_units": 2, "work": "sum",
                "baseline": "CUB", "unit": "µs", "sycl": ours, "theirs": 100, "time_ratio": ours / 100.0,
            }))
        };
        let devices = medians([300.0, 9.0, 50.0].into_iter().filter_map(run).collect());
        let (tables, chart) = (tables(&devices)?, chart::draw(&devices)?);
        assert!(tables.ends_with("|\n| sum | 50.0 µs | 100 | CUB | 0.50 |\n\n"), "{tables}");
        for text in [tables, chart] {
            assert!(text.contains("&#60;A&#124;B&#62;: cuda, 2 compute units"), "{text}");
        }
        Ok(())
    }

    #[test]
    fn a_mean_is_of_the_rows_that_are_shown() -> Result {
        let row = |(work, baseline, ours): (&str, &str, f64)| {
            Figure::from_json(&json!({
                "device": "GPU", "backend": "cuda", "compute_units": 2, "work": work,
                "baseline": baseline, "unit": "µs", "sycl": ours, "theirs": 100, "time_ratio": ours / 100.0,
            }))
        };
        let rows = [
            ("rope", "C++", 100.0),
            ("gelu", "C++", 200.0),
            ("geometric mean of these 2", "C++", 141.0),
            ("sgemm", "C++", 400.0),
            ("compile rope", "NVRTC", 900.0),
        ];
        let tables = tables(&medians(rows.into_iter().filter_map(row).collect()))?;
        let end = "| sgemm | 400 µs | 100 | C++ | 4.00 |\n\
                   | geometric mean of these 3 | 200 µs | 100 | C++ | 2.00 |\n\
                   | compile rope | 900 µs | 100 | NVRTC | 9.00 |\n\n";
        assert!(tables.ends_with(end) && !tables.contains("these 2"), "{tables}");
        Ok(())
    }
}
