//! Contexts, futures, passes and queues, on a real device.

mod builds;
mod common;
mod executions;
mod futures;
mod passes;
mod queue_model;
mod queues;
mod sizes;
mod tuning;
mod views;
