//! Idioms that take their slots from a table or a prefix sum.

use super::Generator;

impl Generator {
    pub(super) fn index_table(&mut self) -> String {
        let (entry, memory) = (self.name(), self.buffer());
        let (key, room) = (self.pick(&["me % 256", "lane", "group % 256"]), self.near(4));
        let work = match self.below(5) {
            0 => format!("{memory}[{entry}] = sum;"),
            1 => format!("b[me] = {}[{entry} % 256];", self.mostly(&["a", "b"])),
            2 => format!("{memory}[me * {room} + {entry} % 4] = sum;"),
            3 => format!(
                "if {entry} == {} {{ {memory}[{entry}] = sum; }}",
                self.mostly(&["me", "lane"])
            ),
            _ => format!("{memory}[{entry} % 4 * {} + me] = sum;", self.mostly(&["threads", "n"])),
        };
        format!("let {entry} = input[{key}]; {work}")
    }

    /// A thread, or a workgroup, fills the range that an `Offset` table gives it.
    pub(super) fn offsets(&mut self) -> String {
        let memory = self.buffer();
        let (item, first, step) = match self.one_in(2) {
            true => (self.mostly(&["me", "lane", "me / 2", "me + shift"]), "0", 1),
            false => {
                let item = self.mostly(&["group", "wid.x", "group / 2"]);
                (item, self.mostly(&["lane", "lid.x"]), self.near(self.threads()))
            }
        };
        let fill = |this: &mut Self, table: &str| {
            let (range, i, less) = (this.name(), this.name(), this.less());
            let slip = this.mostly(&["", " + 1", " / 2", " + lane"]);
            format!(
                "let {range} = {table}, {item});
                for (var {i} = start({range}) + {first}; {i} {less} end({range}); {i} += {step}) {{
                    {memory}[{i}{slip}] += 1;
                }}"
            )
        };
        let mut text = fill(self, "range(offsets");
        if self.one_in(3) {
            let table = self.pick(&["range(offsets", "range(others", "later_range(offsets"]);
            text += &fill(self, table);
        }
        text
    }

    /// Each thread gets as many slots as it asks for. The last three counts can wrap their sum.
    pub(super) fn scanned_slots(&mut self) -> String {
        let [count, scan, base, i] = [(); 4].map(|()| self.name());
        let asked = self.pick(&[
            "1",
            "lane % 3",
            "input[me % 256] % 2",
            "input[me % 256] % 4",
            "input[me % 256]",
            "input[(me + 1) % 256] - input[me % 256]",
            "shift",
        ]);
        let (memory, reserve) = match self.one_in(3) {
            true => (self.mostly(&["tile", "a"]), format!("let {base} = 0;")),
            false => {
                let (counter, size) = (self.counter(false), self.mostly(&["total", "before"]));
                let share = self.mostly(&["broadcast", ""]);
                let reserve = format!(
                    "var {base} = 0;
                    if lane == 0 {{ {base} = atomic_add({counter}, {size}({scan})); }}
                    {base} = {share}({base});"
                );
                (self.buffer(), reserve)
            }
        };
        let (less, at) = (self.less(), format!("{base} + before({scan}) + {i}"));
        format!(
            "let {count} = {asked};
            let {scan} = exclusive_sum({count});
            {reserve}
            for (var {i} = 0; {i} {less} min({count}, 3); {i} += 1) {{
                if {at} < len({memory}) {{ {memory}[{at}] = sum; }}
            }}"
        )
    }
}
