//! Measures in a child process, where nothing has been compiled yet and every cache is off or empty.

use std::env;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::Result;
use crate::measure::Medians;
use crate::report::Report;

/// Starts a line of the child's output that has times, and not what a driver printed.
const MARK: &str = "seconds:";

/// The environment of a child that sees only the first CUDA device.
pub const ON_CUDA: &[(&str, &str)] = &[
    ("ONEAPI_DEVICE_SELECTOR", "cuda:0"),
    ("SYCL_CACHE_PERSISTENT", "0"),
    ("CUDA_CACHE_DISABLE", "1"),
];

/// One kind of child. It holds the environment variable that gives the child its jobs' names.
pub struct Child(pub &'static str);

impl Child {
    /// The names of the jobs, if this process is such a child.
    pub fn jobs(&self) -> Option<Vec<String>> {
        Some(env::var(self.0).ok()?.split(',').map(String::from).collect())
    }

    /// Hands the times of the child's next job to the parent.
    pub fn send(times: &[Medians]) -> Result {
        let seconds = Vec::from_iter(times.iter().map(|it| [it.ours, it.baseline]));
        println!("{MARK}{}", serde_json::to_string(&seconds)?);
        Ok(())
    }

    /// Gives each job's name and times to `done`. A job that fails may have ruined its CUDA context, so
    /// it is reported, and a new child takes the remaining jobs.
    pub fn run(
        &self,
        mut jobs: &[&str],
        environment: &[(&str, &str)],
        report: &mut Report,
        mut done: impl FnMut(&mut Report, &str, &[Medians]),
    ) {
        while !jobs.is_empty() {
            let outcome = self.spawn(&jobs.join(","), environment, |times| {
                if let Some(name) = jobs.split_off_first() {
                    done(report, name, times);
                }
            });
            match (jobs.split_off_first(), outcome) {
                (name, Err(why)) => report.fail(name.unwrap_or(&"the child's exit"), &why),
                (Some(name), Ok(())) => report.fail(name, &"its process gave no times"),
                (None, Ok(())) => {}
            }
        }
    }

    /// If the child fails, it prints why.
    fn spawn(
        &self,
        jobs: &str,
        environment: &[(&str, &str)],
        mut received: impl FnMut(&[Medians]),
    ) -> Result {
        let mut child = Command::new(env::current_exe()?)
            .env(self.0, jobs)
            .envs(environment.iter().copied())
            .stdout(Stdio::piped())
            .spawn()?;
        for line in BufReader::new(child.stdout.take().ok_or("the child has no output")?).lines() {
            if let Some(seconds) = line?.strip_prefix(MARK) {
                let seconds = serde_json::from_str::<Vec<[f64; 2]>>(seconds)?.into_iter();
                received(&Vec::from_iter(
                    seconds.map(|[ours, baseline]| Medians { ours, baseline }),
                ));
            }
        }
        let status = child.wait()?;
        if status.success() {
            Ok(())
        } else {
            Err(format!("its process ended with {status}").into())
        }
    }
}
