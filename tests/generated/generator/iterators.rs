//! Short iterator chains, which borrow no variable.

use crate::scope::Generator;
use crate::types::{Ty, U32};

impl Generator {
    pub fn iterator(&mut self, item: &Ty, depth: u32) -> String {
        if depth == 0 || self.one_in(3) {
            return self.source(item, depth);
        }
        let depth = depth - 1;
        let other = self.scalar_type();
        match (self.random.u8(0..9), item) {
            (0..4, Ty::Tuple(a, b)) => {
                format!("{}.zip({})", self.iterator(a, depth), self.iterator(b, depth))
            }
            (0 | 1, _) => format!(
                "{}.map({})",
                self.iterator(&other, depth),
                self.closure("", &[&other], item, depth)
            ),
            (2, _) => {
                let method = self.word("filter_map map_while flat_map");
                format!(
                    "{}.{method}({})",
                    self.iterator(&other, depth),
                    self.closure("", &[&other], &item.optional(), depth)
                )
            }
            (3 | 4, _) => {
                let method = self.word("filter filter take_while skip_while");
                format!(
                    "{}.{method}({})",
                    self.iterator(item, depth),
                    self.closure("&", &[item], &Ty::Bool, depth)
                )
            }
            (5, _) => {
                format!("{}.chain({})", self.iterator(item, depth), self.iterator(item, depth))
            }
            (6, _) => {
                let numbered = format!(
                    "{}.enumerate().map(|(i, x)| (i as u32, x))",
                    self.iterator(&other, depth)
                );
                format!(
                    "{numbered}.map({})",
                    self.closure("", &[&Ty::Tuple(Box::new(U32), Box::new(other))], item, depth)
                )
            }
            _ => format!(
                "{}.{}({})",
                self.iterator(item, depth),
                self.word("take skip step_by"),
                self.count(depth)
            ),
        }
    }

    /// From 1 to 4.
    fn count(&mut self, depth: u32) -> String {
        match self.random.bool() {
            true => self.random.u8(1..5).to_string(),
            false => format!("{} as usize % 4 + 1", self.expression(&U32, depth)),
        }
    }

    fn source(&mut self, item: &Ty, depth: u32) -> String {
        let items = match item {
            Ty::Int(_) if !self.one_in(3) => {
                let dots = self.word(".. ..=");
                match self.random.u8(0..4) {
                    0 => format!("(0{item}{dots}{})", self.random.u8(0..5)),
                    1 => format!(
                        "({item}::MAX - ({} & 3){dots}{item}::MAX)",
                        self.expression(item, depth)
                    ),
                    2 => format!(
                        "({item}::MIN{dots}{item}::MIN + ({} & 3))",
                        self.expression(item, depth)
                    ),
                    _ => format!(
                        "({} % 3{dots}{} & 7)",
                        self.expression(item, depth),
                        self.expression(item, depth)
                    ),
                }
            }
            _ => {
                let array = Ty::Array(Box::new(item.clone()), self.random.usize(1..5));
                format!("{}.into_iter()", self.expression(&array, depth))
            }
        };
        items + self.pick(&["", "", "", ".rev()", ".step_by(2).take(9)", ".rev().skip(1)"])
    }
}
