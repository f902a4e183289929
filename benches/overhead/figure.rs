//! One measured figure, its target, and its line in the table.

use std::time::Duration;

use crate::timing::Medians;

pub struct Figure {
    label: String,
    ours: String,
    baseline: String,
    ratio: String,
    /// The target is compared with this value, which is in `unit`.
    value: f64,
    unit: &'static str,
    target: Option<Target>,
}

#[derive(Clone, Copy)]
enum Target {
    AtMost(f64),
    AtLeast(f64),
}

impl Figure {
    pub fn ratio(label: impl Into<String>, medians: Medians) -> Self {
        let ratio = medians.ours.div_duration_f64(medians.baseline);
        Self {
            baseline: format!("{:.2} ms", milliseconds(medians.baseline)),
            ratio: format!("{ratio:.2}"),
            value: ratio,
            unit: "",
            ..Self::time(label, medians.ours)
        }
    }

    pub fn time(label: impl Into<String>, time: Duration) -> Self {
        Self::amount(label, milliseconds(time), " ms")
    }

    pub fn microseconds(label: impl Into<String>, time: Duration) -> Self {
        Self::amount(label, time.as_secs_f64() * 1e6, " µs")
    }

    pub fn memory(label: impl Into<String>, bytes: u64) -> Self {
        Self::amount(label, bytes as f64 / 1e6, " MB")
    }

    pub fn speed(label: impl Into<String>, bytes: usize, time: Duration) -> Self {
        Self::amount(label, bytes as f64 / 1e6 / time.as_secs_f64(), " MB/s")
    }

    pub fn amount(label: impl Into<String>, value: f64, unit: &'static str) -> Self {
        Self {
            label: label.into(),
            ours: format!("{value:.2}{unit}"),
            baseline: String::new(),
            ratio: String::new(),
            value,
            unit,
            target: None,
        }
    }

    pub fn at_most(mut self, target: f64) -> Self {
        self.target = Some(Target::AtMost(target));
        self
    }

    pub fn at_least(mut self, target: f64) -> Self {
        self.target = Some(Target::AtLeast(target));
        self
    }

    pub fn misses_target(&self) -> bool {
        self.target.is_some_and(|target| match target {
            Target::AtMost(most) => self.value > most,
            Target::AtLeast(least) => self.value < least,
        })
    }

    pub fn heading() -> String {
        columns(["row", "figure", "oarlock", "baseline", "ratio", "target"])
    }

    pub fn line(&self, row: &str) -> String {
        let verdict = if self.misses_target() {
            "MISSED"
        } else {
            "met"
        };
        let target = self
            .target
            .map_or("none".to_owned(), |target| match target {
                Target::AtMost(most) => format!("at most {most:?}{}: {verdict}", self.unit),
                Target::AtLeast(least) => format!("at least {least:?}{}: {verdict}", self.unit),
            });
        columns([
            row,
            &self.label,
            &self.ours,
            &self.baseline,
            &self.ratio,
            &target,
        ])
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn columns([row, label, ours, baseline, ratio, target]: [&str; 6]) -> String {
    format!("{row:<14}{label:<42}{ours:>12}{baseline:>12}{ratio:>7}  {target}")
}
