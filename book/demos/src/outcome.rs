//! What a run shows.

use laneguard::bytemuck::Pod;
use laneguard::{Buffer, Error};
use serde::Serialize;

#[derive(Debug, PartialEq, Serialize)]
pub struct Outcome {
    pub summary: String,
    /// Whether each result is right. A sum is one result.
    pub results: Vec<bool>,
    /// The race, hang or panic that the host was told of.
    pub error: Option<String>,
}

/// Reads the buffers of a launch that may have failed.
#[derive(Default)]
pub struct Host {
    error: Option<String>,
}

impl Host {
    /// A read reports a failure once, and the next gives what the launch left.
    pub async fn read<T: Pod>(&mut self, buffer: &Buffer<T>) -> Result<Vec<T>, Error> {
        self.error = Some(match buffer.read_async().await {
            Err(error @ (Error::Race { .. } | Error::Hang { .. })) => error.to_string(),
            Err(Error::Panic { thread, message, .. }) => {
                format!("thread {thread} panicked: {message}")
            }
            other => return other,
        });
        buffer.read_async().await
    }

    pub fn with(self, summary: String, results: Vec<bool>) -> Outcome {
        Outcome { summary, results, error: self.error }
    }

    /// The summary is the number of wrong results, and then what is wrong with them.
    pub fn counting(self, fault: &str, results: impl IntoIterator<Item = bool>) -> Outcome {
        let results = Vec::from_iter(results);
        let wrong = results.iter().filter(|&&is_right| !is_right).count();
        self.with(format!("{fault}: {} of {}", grouped(wrong), grouped(results.len())), results)
    }
}

/// A number below a million, as the book writes it.
pub fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{thousands},{:03}", number % 1000),
    }
}
