//! Proof that a submission has run, for a device that does not report failures.
//!
//! Metal ends a command buffer that faults or meets its watchdog, and wgpu then counts it as done. wgpu makes one command
//! buffer of each pass, and one of the transfers between two passes. So each pass ends by counting itself on the device,
//! and each run of transfers by copying the count to a slot that the host can read.

use std::sync::Arc;

use crate::Result;
use crate::error::refuse;
use crate::gpu::{BufferKind, Dispatch, Dispatches, Entry, Gpu, Object, Op, Pass, Range, Recycler};
use crate::kernel::{Access, ENTRY_POINT, Module, Shader};

pub(super) struct Receipts {
    gpu: Arc<Gpu>,
    counter: Range,
    increment: Dispatches,
    /// What the counter holds once all that was submitted has run.
    count: u32,
    idle: Recycler<Object>,
}

/// The slots that one submission writes, and the counts that they must then hold.
pub(super) struct Receipt {
    slots: Object,
    size: u64,
    expected: Vec<u32>,
}

impl Receipts {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> count: u32;\n\
             @compute @workgroup_size(1) fn {ENTRY_POINT}() {{ count += 1u; }}\n"
        );
        let module = Module {
            shader: Arc::new(Shader { source, bindings: vec![Access::ReadWrite] }),
            features: Default::default(),
        };
        let pipeline = gpu.create(|device| device.create_pipeline("", &module))?;
        let buffer = gpu.create(|device| device.create_buffer("receipts", 4, BufferKind::Data, 0))?;
        let counter = Range { buffer, offset: 0, size: 4 };
        let entries = [Entry::Buffer { range: counter.clone(), is_written: true }];
        let bind_group = gpu.create(|device| device.create_bind_group(&pipeline, &entries))?;
        let increment =
            Dispatches::reusable(vec![Dispatch { pipeline, bind_group, workgroups: [1; 3], label: None }]);
        Ok(Self { gpu: gpu.clone(), counter, increment, count: 0, idle: Recycler::default() })
    }

    /// Returns `ops` with added commands that write their receipt. Call [`Self::commit`] once the device has
    /// taken them.
    pub fn guard(&mut self, ops: Vec<Op>) -> Result<(Vec<Op>, Receipt)> {
        let most_slots = ops.iter().filter(|op| matches!(op, Op::Pass(_))).count() as u64 + 2;
        let size = Recycler::<Object>::size_for(4 * most_slots, u64::MAX);
        let create =
            || self.gpu.create(|device| device.create_buffer("receipt", size, BufferKind::Readback, 0));
        let slots = self.idle.take(size).map_or_else(create, Ok)?;

        let (mut guarded, mut expected, mut count) = (Vec::new(), Vec::new(), self.count);
        let mut sign = |count| {
            expected.push(count);
            Op::Copy {
                source: self.counter.clone(),
                destination: slots.clone(),
                offset: 4 * (expected.len() as u64 - 1),
            }
        };
        // Uploads come before the first of `ops`. The last pass makes each count exceed those of a slot's earlier uses.
        let mut has_transfers = true;
        for mut op in ops.into_iter().chain([Op::Pass(Pass::default())]) {
            if let Op::Pass(pass) = &mut op {
                guarded.extend(has_transfers.then(|| sign(count)));
                pass.dispatches.push(self.increment.clone());
                count = count.wrapping_add(1);
            }
            has_transfers = !matches!(op, Op::Pass(_));
            guarded.push(op);
        }
        guarded.push(sign(count));
        Ok((guarded, Receipt { slots, size, expected }))
    }

    pub fn commit(&mut self, receipt: &Receipt) {
        self.count = receipt.expected.last().copied().unwrap_or(self.count);
    }

    /// Loses the context unless the submission, which counts as done, has really run.
    pub fn check(&mut self, Receipt { slots, size, expected }: Receipt) -> Result<()> {
        self.gpu.call_or_lose(|device| {
            let mut found = vec![0u32; expected.len()];
            device.read_in_place(0, &slots, 0, bytemuck::cast_slice_mut(&mut found))?;
            if found != expected {
                refuse!(
                    Unknown,
                    "the device has ended a command buffer early, after a fault or at its watchdog's limit"
                );
            }
            Ok(())
        })?;
        self.idle.give(size, slots);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::Instance;
    use crate::gpu::Synchronization;

    /// Runs three submissions, of which the last lacks the command at `dropped`. `None` if it has none there.
    fn check_without(dropped: usize) -> Option<Result<()>> {
        let context = Instance::default().create_context(&Default::default()).unwrap();
        let gpu = &context.store().gpu;
        let mut receipts = Receipts::new(gpu).unwrap();
        let buffer = gpu.create(|device| device.create_buffer("", 4, BufferKind::Data, 0)).unwrap();
        let clear = || Op::Clear(Range { buffer: buffer.clone(), offset: 0, size: 4 });
        let mut run = |dropped: Option<usize>| {
            let pass = || Op::Pass(Pass::default());
            let (mut ops, receipt) = receipts.guard(vec![pass(), pass(), clear(), pass(), clear()]).unwrap();
            if let Some(index) = dropped {
                // A command buffer that ends early lacks its last command.
                let (last, _) =
                    ops.iter().enumerate().filter(|(_, op)| !matches!(op, Op::Clear(_))).nth(index)?;
                ops.remove(last);
            }
            let serial = gpu.call(|device| device.submit(0, &ops, &Synchronization::default())).unwrap();
            receipts.commit(&receipt);
            gpu.wait(0, serial, Duration::MAX).unwrap();
            Some(receipts.check(receipt))
        };
        assert_eq!([run(None), run(None)], [Some(Ok(())), Some(Ok(()))]);
        run(Some(dropped)).inspect(|result| assert_eq!(result.is_err(), context.loss().is_some()))
    }

    #[test]
    fn any_command_buffer_that_ends_early_loses_the_context() {
        let results: Vec<_> = (0..).map_while(check_without).collect();
        assert_eq!(results.len(), 8);
        assert!(
            results
                .iter()
                .all(|result| result.as_ref().is_err_and(|error| error.message().contains("watchdog")))
        );
    }
}
