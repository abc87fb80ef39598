//! Idioms in which an atomic hands out slots, or picks a winner.

use super::{Generator, Scope};

impl Generator {
    pub(super) fn counter(&mut self, local: bool) -> String {
        let names = if local { ["tallies", "counters"] } else { ["counters", "tallies"] };
        format!("{}[{}]", self.mostly(&names), self.mostly(&["0", "1", "lane % 2", "group % 2"]))
    }

    pub(super) fn ticket(&mut self, scope: &mut Scope) -> String {
        let (ticket, i, local) = (self.name(), self.name(), self.one_in(3));
        let (counter, memory) = (self.counter(local), if local { "tile" } else { self.buffer() });
        let count = self.pick(&["1", "1", "2", "lane % 3", "input[me % 256] % 3"]);
        let take = self.pick(&["add", "add", "add", "sub", "max", "swap"]);
        let slip = self.mostly(&["", " / 2", " + 1", " % 8", " + lane", " * 2"]);
        let mut work = match count == "1" || self.one_in(8) {
            true => format!("{memory}[{ticket}{slip}] = sum;"),
            false => format!(
                "for (var {i} = 0; {i} {} {count}; {i} += 1) {{
                    {memory}[{ticket} + {i}{slip}] = sum;
                }}",
                self.less()
            ),
        };
        if self.one_in(8) {
            work +=
                &format!("atomic_{}({counter}, 1);", self.pick(&["sub", "store", "min", "and"]));
        }
        scope.varyings.push(ticket.clone());
        format!("let {ticket} = atomic_{take}({counter}, {count}); {work}")
    }

    /// A counter moves by large or negative amounts, and a guard keeps its tickets in bounds.
    pub(super) fn wrapping_ticket(&mut self) -> String {
        let (amount, ticket, memory) = (self.name(), self.name(), self.buffer());
        let (value, slot) = self.pick(&[
            ("1", "#"),
            ("1", "# * 1073741824"),
            ("3", "# / 3"),
            ("shift", "#"),
            ("input[me % 256]", "#"),
            ("1073741824", "# >> 30"),
            ("select(1, 268435456, me % 2 == 1)", "# >> 28"),
            ("select(1, 4294967295, input[me % 256] % 2 == 1)", "#"),
            ("u32(i32(input[me % 256] % 4) - i32(1))", "#"),
        ]);
        let (slot, counter) = (slot.replace('#', &ticket), self.counter(false));
        let moved =
            if value.contains("268435456") { "> 1" } else { self.mostly(&["!= 0", "== 1"]) };
        format!(
            "let {amount} = huge({value});
            let {ticket} = atomic_add({counter}, {amount});
            if {amount} {moved} && {slot} < len({memory}) {{ {memory}[{slot}] = sum; }}"
        )
    }

    pub(super) fn election(&mut self) -> String {
        let (key, local) = (self.pick(&["0", "me % 4", "input[me % 256] % 8"]), self.one_in(4));
        let cells = if local { "tallies" } else { self.mostly(&["counters", "tallies"]) };
        let (cell, value) = (format!("{cells}[{key}]"), self.mostly(&["1", "lane", "me + 1", "0"]));
        let wins = match self.below(4) {
            0 => format!("atomic_swap({cell}, {value}) {} 0", self.mostly(&["==", "!="])),
            1 => format!("atomic_add({cell}, {value}) {}", self.mostly(&["== 0", "< 2", "== 3"])),
            2 => format!("atomic_or({cell}, {value}) & 1 == 0"),
            _ => format!("atomic_{}({cell}, {value})", self.mostly(&["claims", "sees_zero"])),
        };
        let (memory, index) =
            (if local { "tile" } else { self.buffer() }, self.mostly(&[key, "0"]));
        let reset =
            if self.one_in(8) { format!("atomic_store({cell}, 0);") } else { String::new() };
        format!("if {wins} {{ {memory}[{index}] = sum; {reset} }}")
    }

    /// Threads take their next ticket at the end of each job.
    pub(super) fn queue(&mut self) -> String {
        let (i, job, memory, size) = (self.name(), self.name(), self.buffer(), self.near(2));
        let [first, next] =
            [(); 2].map(|()| format!("atomic_add({}, {})", self.counter(false), self.near(2)));
        format!(
            "var {job} = {first};
            for (var {i} = 0; {i} < n % 5; {i} += 1) {{
                {memory}[{job} + {i} % {size}] += 1;
                {job} = {next};
            }}"
        )
    }

    /// A workgroup counts its items, and reserves room for as many.
    pub(super) fn staging(&mut self) -> String {
        let (counter, memory, less) = (self.counter(false), self.buffer(), self.less());
        let late = self.mostly(&["", "atomic_add(tallies[2], 1);"]);
        let (first, second) = (self.barrier(), self.barrier());
        format!(
            "if input[me % 256] % 2 == 0 {{ atomic_add(tallies[2], 1); }}
            {first}
            if lane == 0 {{ slot = atomic_add({counter}, atomic_load(tallies[2])); {late} }}
            {second}
            if lane {less} atomic_load(tallies[2]) {{ {memory}[slot + lane] = sum; }}"
        )
    }

    /// One thread takes a range for its whole workgroup.
    pub(super) fn reservation(&mut self, scope: &mut Scope) -> String {
        let (base, counter, memory) = (self.name(), self.counter(false), self.buffer());
        let (count, scale) = self.pick(&[(self.threads(), 1), (1, self.threads())]);
        let (count, scale, own) = (self.near(count), self.near(scale), self.local_slot());
        let leader = self.mostly(&["lane == 0", "me == 0", "lid.x == 0"]);
        scope.uniforms.push(base.clone());
        format!(
            "if {leader} {{ slot = atomic_add({counter}, {count}); }}
            let {base} = uniform_slot();
            {memory}[{base} * {scale} + {own}] = sum;"
        )
    }
}
