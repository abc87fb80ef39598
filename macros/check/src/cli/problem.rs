//! Why something could not be checked.

use crate::cli::text::Place;

#[derive(Clone)]
pub struct Problem {
    pub message: String,
    pub labels: Vec<(Place, String)>,
    pub help: Option<String>,
}

impl Problem {
    pub fn new(message: impl ToString) -> Self {
        Problem { message: message.to_string(), labels: Vec::new(), help: None }
    }

    pub fn at(mut self, place: Place) -> Self {
        self.labels.push((place, String::new()));
        self
    }

    pub fn help(self, help: impl ToString) -> Self {
        Problem { help: Some(help.to_string()), ..self }
    }

    pub fn place(&self) -> Option<Place> {
        self.labels.first().map(|label| label.0)
    }
}
