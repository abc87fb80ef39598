//! Idioms that rest on `starts` being sorted, or on `order` and `slots` being distinct.

use super::Generator;
use crate::kernel::EMPTY;

impl Generator {
    /// Mostly a number below 600 that no other thread has.
    fn item(&mut self) -> &'static str {
        self.mostly(&["me", "lane", "me / 2", "(me + shift % 4)", "order[me]", "slots[me]"])
    }

    pub(super) fn scatter(&mut self) -> String {
        let ([entry, i], memory) = ([(); 2].map(|()| self.name()), self.buffer());
        let (item, room, less) = (self.item(), self.near(3), self.less());
        let other = self.pick(&["(me + 1)", "me", "(me + threads)", "(me ^ 1)"]);
        let work = match self.below(8) {
            0 => format!(
                "for (var {i} = 0; {i} {less} 3; {i} += 1) {{ {memory}[{entry} * {room} + {i}] += 1; }}"
            ),
            1 => format!(
                "for (var {i} = 0; {i} {less} min(width, 3); {i} += 1) {{ {memory}[{entry} * width + {i}] = sum; }}"
            ),
            2 => format!("{memory}[{entry}] = {memory}[order[{other}]];"),
            3 => format!("{memory}[{}[{entry}]] += 1;", self.mostly(&["order", "slots", "starts"])),
            4 => format!(
                "{memory}[{entry} {}] = sum;",
                self.pick(&["* 2", "* 4", "+ shift", "- 1", "^ 1"])
            ),
            _ => format!(
                "{memory}[{entry}{}] += 1;",
                self.mostly(&["", " / 2", " % 8", " + lane", " * width"])
            ),
        };
        match self.one_in(3) {
            true => format!(
                "let {entry} = slots[{item}]; if {entry} != {} {{ {work} }}",
                self.near(EMPTY)
            ),
            false => format!(
                "let {entry} = {}[{item}]; {work}",
                self.mostly(&["order", "starts", "slots"])
            ),
        }
    }

    /// A thread, or a workgroup, fills the row between two entries.
    pub(super) fn row(&mut self) -> String {
        let ([row, i, c], memory) = ([(); 3].map(|()| self.name()), self.buffer());
        let (item, first, step) = match self.one_in(3) {
            true => (
                self.mostly(&["group", "order[group]", "group / 2"]),
                "lane",
                self.near(self.threads()),
            ),
            false => (self.item(), "0", 1),
        };
        let (table, next) = (self.mostly(&["starts", "order"]), self.near(1));
        let (start, end) = match self.one_in(4) {
            true => {
                let before = format!("{table}[max({row}, 1) - {}]", self.near(1));
                (format!("select({before}, 0, {row} == 0)"), format!("{table}[{row}]"))
            }
            false => (format!("{table}[{row}]"), format!("{table}[{row} + {next}]")),
        };
        let (less, room) = (self.less(), self.near(2));
        let work = match self.below(5) {
            0 => format!(
                "for (var {c} = 0; {c} < 2; {c} += 1) {{ {memory}[{i} * {room} + {c}] += 1; }}"
            ),
            1 => format!("{memory}[{}[{i} % 600]] = sum;", self.mostly(&["order", "slots"])),
            2 => {
                format!("if {i} > {start} {{ {memory}[{i} - {}] += {memory}[{i}]; }}", self.near(1))
            }
            _ => format!("{memory}[{i}{}] += 1;", self.mostly(&["", " + 1", " / 2", " + lane"])),
        };
        let end = format!("min({end}, {start} + 12)");
        format!(
            "let {row} = {item}; for (var {i} = {start} + {first}; {i} {less} {end}; {i} += {step}) {{ {work} }}"
        )
    }

    /// The thread at one end of each run of equal keys writes for it.
    pub(super) fn run_of_keys(&mut self) -> String {
        let (memory, table, gap) = (self.buffer(), self.mostly(&["starts", "input"]), self.near(1));
        let (own, differs) = (format!("{table}[me]"), self.mostly(&["!=", "<", ">", "<="]));
        let is_end = match self.one_in(2) {
            true => format!("me == 0 || {table}[max(me, {gap}) - {gap}] {differs} {own}"),
            false => format!("{own} {differs} {table}[me + {gap}]"),
        };
        let slip = self.mostly(&["", " / 2", " + 1", " * 2", " + lane % 2"]);
        format!("if {is_end} {{ {memory}[{own}{slip}] = me; }}")
    }

    /// The last step of a counting sort.
    pub(super) fn bucket(&mut self) -> String {
        let ([key, at], memory) = ([(); 2].map(|()| self.name()), self.buffer());
        let (cursor, next) =
            (self.mostly(&["#", "0", "lane % 2"]).replace('#', &key), self.near(1));
        let (take, less) = (self.mostly(&["add", "sub", "max"]), self.less());
        format!(
            "let {key} = input[me % 256] % 8;
            let {at} = starts[{key}] + atomic_{take}(counters[{cursor}], huge(1));
            if {at} {less} starts[{key} + {next}] {{ {memory}[{at}] = sum; }}"
        )
    }
}
