//! The device's time for each kernel, as a table and as a trace.

use std::io::Write;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use webnn_core::text::Plain;
use webnn_core::{Bindings, StepInfo, StepTime};
use wnn::session::{Session, bindings};

/// How many dispatches are timed. The one whose total is their median is kept.
const RUNS: usize = 5;

pub struct Timings<'a>(Vec<(&'a StepInfo, StepTime)>);

fn milliseconds(time: &StepTime) -> f64 {
    time.end.saturating_sub(time.start) as f64 / 1e6
}

fn total(times: &[StepTime]) -> f64 {
    times.iter().map(milliseconds).sum()
}

impl<'a> Timings<'a> {
    /// Runs the session on the inputs that it last had.
    pub fn measure(session: &'a Session) -> Result<Self> {
        let (context, graph) =
            (&session.context, session.graph.as_ref().context("there is no kernel to profile")?);
        let profile = context.create_profile(graph, "wnn bench", 0)?;
        let (inputs, outputs) = (&bindings(&session.input_tensors), &bindings(&session.output_tensors));
        let mut encoder = context.create_command_encoder("wnn bench");
        encoder.dispatch_with(
            graph,
            &Bindings { inputs, outputs, profile: Some(&profile), ..Default::default() },
        )?;
        let commands = encoder.finish();
        let mut runs = Vec::new();
        for _ in 0..RUNS {
            context.default_queue().run(&commands)?;
            runs.push(context.read_profile(&profile)?);
        }
        runs.sort_by(|a, b| total(a).total_cmp(&total(b)));
        Ok(Self(graph.steps().iter().zip(runs.swap_remove(RUNS / 2)).collect()))
    }

    pub fn write_table(&self, out: &mut impl Write) -> Result<()> {
        let total: f64 = self.0.iter().map(|(_, time)| milliseconds(time)).sum();
        writeln!(out, "Kernel         ms   Share  Operators")?;
        for (number, (step, time)) in self.0.iter().enumerate() {
            let (time, operators) = (milliseconds(time), Plain::name(step.operators.join(", ")));
            writeln!(
                out,
                "{number:6}  {time:9.3}  {:5.1}%  {operators}",
                100.0 * time / total.max(f64::MIN_POSITIVE)
            )?;
        }
        Ok(writeln!(out, " Total  {total:9.3}")?)
    }

    pub fn to_json(&self) -> Value {
        self.0
            .iter()
            .map(|(step, time)| json!({ "operators": step.operators, "ms": milliseconds(time) }))
            .collect()
    }

    /// In the Trace Event Format, which Perfetto opens. Its times are in microseconds.
    pub fn to_trace(&self) -> Value {
        let origin = self.0.iter().map(|(_, time)| time.start).min().unwrap_or(0);
        let event = |(step, time): &(&StepInfo, StepTime)| {
            json!({
                "name": step.label, "ph": "X", "pid": 1, "tid": 1,
                "ts": (time.start - origin) as f64 / 1e3, "dur": milliseconds(time) * 1e3,
                "args": { "operators": step.operators, "shader": step.shader, "workgroups": step.workgroups },
            })
        };
        json!({ "traceEvents": self.0.iter().map(event).collect::<Value>() })
    }
}
