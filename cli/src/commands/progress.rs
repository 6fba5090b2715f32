//! Shows on standard error that a long step is still going.

use std::io::{IsTerminal, Write, stderr};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// Runs `work`, silently if it is quick. A terminal gets one line that counts the seconds, and a log
/// a line now and then.
pub fn during<T>(activity: &str, work: impl FnOnce() -> T) -> T {
    let (done, waiting) = channel::<()>();
    let (start, is_terminal) = (Instant::now(), stderr().is_terminal());
    let report = move || {
        let mut interval = Duration::from_secs(if is_terminal { 1 } else { 3 });
        while waiting.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
            let line = format!("{activity}: {} s", start.elapsed().as_secs());
            if is_terminal {
                let _ = write!(stderr(), "\rwnn: {line}");
            } else {
                wnn::note(line);
                interval = Duration::from_secs(10);
            }
        }
        if is_terminal && start.elapsed() >= interval {
            let _ = write!(stderr(), "\r\x1b[K");
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(report);
        let _done = done;
        work()
    })
}
