//! `wnn bench --profile` and `--trace`: the device time of each kernel.

use std::io::Write;
use std::path::Path;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use webnn_core::{Bindings, StepInfo, StepTime};
use wnn::session::{Session, bindings};

const RUNS: usize = 5;

/// The kernels of a graph, and when they ran in each of several runs.
pub struct Timings<'a> {
    steps: &'a [StepInfo],
    runs: Vec<Vec<StepTime>>,
}

impl<'a> Timings<'a> {
    /// Runs the graph on the inputs that its tensors hold.
    pub fn measure(session: &'a Session) -> Result<Self> {
        let Session { context, graph: Some(graph), .. } = session else {
            return Ok(Self { steps: &[], runs: vec![] });
        };
        let profile = &context.create_profile(graph, "", 0).context("cannot profile")?;
        let (inputs, outputs) = (&bindings(&session.input_tensors), &bindings(&session.output_tensors));
        let run = |_| {
            context
                .dispatch_with(graph, &Bindings { inputs, outputs, scratch: &[], profile: Some(profile) })?;
            context.read_profile(profile)
        };
        Ok(Self { steps: graph.steps(), runs: (0..RUNS).map(run).collect::<Result<_, _>>()? })
    }

    /// Each kernel with its median time in milliseconds.
    fn medians(&self) -> impl Iterator<Item = (&StepInfo, f64)> {
        self.steps.iter().enumerate().map(|(index, step)| {
            let mut times: Vec<_> = self.runs.iter().map(|run| run[index].end - run[index].start).collect();
            times.sort_unstable();
            (step, times[RUNS / 2] as f64 / 1e6)
        })
    }

    pub fn to_json(&self) -> Value {
        self.medians().map(|(step, time)| json!({"operators": step.operators, "median_ms": time})).collect()
    }

    pub fn write_table(&self, out: &mut impl Write) -> Result<()> {
        let total = self.medians().map(|(_, time)| time).sum::<f64>().max(f64::MIN_POSITIVE);
        writeln!(out, "\nKernel         ms   Share  Operators")?;
        for (index, (step, time)) in self.medians().enumerate() {
            writeln!(out, "{index:>6} {time:>10.3} {:>6.1}%  {}", 100.0 * time / total, step.label)?;
        }
        Ok(())
    }

    /// Writes every run in Chrome's trace event format, whose times are in microseconds.
    pub fn write_trace(&self, path: &Path) -> Result<()> {
        let origin = self.runs.iter().flatten().map(|time| time.start).min().unwrap_or(0);
        let event = |(time, step): (&StepTime, &StepInfo)| {
            let [start, length] = [time.start - origin, time.end - time.start].map(|ns| ns as f64 / 1e3);
            let args = json!({"operators": step.operators, "workgroups": step.workgroups});
            json!({"name": step.label, "ph": "X", "pid": 1, "tid": 1, "ts": start, "dur": length, "args": args})
        };
        let events: Value = self.runs.iter().flat_map(|run| run.iter().zip(self.steps)).map(event).collect();
        let text = json!({"traceEvents": events}).to_string();
        std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
    }
}
