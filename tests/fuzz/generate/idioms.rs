//! The patterns that the prover must know, each with the slips that people make in it. This file
//! chooses one, and has the loops and the exchanges through barriers.

use super::{Generator, Scope};

type Idiom = fn(&mut Generator, &mut Scope) -> String;

/// For any place in a kernel.
const ANYWHERE: &[Idiom] = &[
    |g, _| g.grid_stride(),
    |g, _| g.chunk(),
    |g, _| g.leader(),
    |g, _| g.list(),
    |g, _| g.slice(),
    |g, _| g.all_but_last(),
    |g, _| g.unrolled(),
    |g, _| g.image(),
    |g, _| g.clipped_rows(),
    |g, _| g.reversal(),
    |g, _| g.planes(),
    |g, _| g.morton(),
    |g, _| g.red_black(),
    |g, _| g.ghost_cells(),
    |g, s| g.two_strides(s),
    |g, s| g.stockham(s),
    |g, s| g.asserted(s),
    |g, s| g.asserted(s),
    |g, s| g.ticket(s),
    |g, s| g.ticket(s),
    |g, _| g.election(),
    |g, _| g.queue(),
    |g, _| g.wrapping_ticket(),
    |g, _| g.index_table(),
    |g, _| g.offsets(),
    |g, _| g.scatter(),
    |g, _| g.row(),
    |g, _| g.run_of_keys(),
    |g, _| g.bucket(),
];

/// For where all threads of the workgroup arrive.
const TOGETHER: &[Idiom] = &[
    |g, _| g.reduction(),
    |g, _| g.scan(),
    |g, _| g.butterfly(),
    |g, _| g.transpose(),
    |g, _| g.double_buffer(),
    |g, _| g.exchange(),
    |g, _| g.exchange(),
    |g, _| g.exchange(),
    |g, _| g.broadcast(),
    |g, _| g.staging(),
    |g, s| g.reservation(s),
    |g, _| g.scanned_slots(),
    |g, _| g.scanned_slots(),
];

impl Generator {
    pub(super) fn idiom(&mut self, scope: &mut Scope) -> String {
        // Only a 1-D workgroup is told its threads' places in their subgroups.
        if scope.uniform && self.size[1] == 1 && self.one_in(6) {
            return self.subgroup_idiom();
        }
        let idioms = if scope.uniform && self.one_in(3) { TOGETHER } else { ANYWHERE };
        self.pick(idioms)(self, scope)
    }

    /// The start of an access to memory that a workgroup has to itself, up to the index.
    fn scratch(&mut self) -> String {
        match self.one_in(4) {
            true => format!("a[group * {} + ", self.near(self.threads())),
            false => "tile[".into(),
        }
    }

    fn grid_stride(&mut self) -> String {
        let (i, size) = (self.name(), self.near(self.threads()).to_string());
        let (memory, start, step) = match self.one_in(3) {
            true => (self.mostly(&["tile", "a"]), self.mostly(&["lane", "lid.x"]), size.as_str()),
            false => {
                let step = self.mostly(&["threads", &size, "threads + 1", "grid.x", "threads * 2"]);
                (self.buffer(), self.mostly(&["me", "lane", "id.x", "me * 2"]), step)
            }
        };
        let slip = self.mostly(&["", " / 2", " + shift", " * 2", " % 64", " ^ 1"]);
        format!("for (var {i} = {start}; {i} < n; {i} += {step}) {{ {memory}[{i}{slip}] += 1; }}")
    }

    fn chunk(&mut self) -> String {
        let (i, count, less, memory) = (self.name(), 1 + self.below(4), self.less(), self.buffer());
        let (end, stride) = match self.one_in(3) {
            true => ("n".into(), self.mostly(&["n", "width", "4"]).into()),
            false => (count.to_string(), self.near(count).to_string()),
        };
        let index = match self.one_in(3) {
            true => format!("{i} * {} + me", self.mostly(&["threads", "n", "8"])),
            false => format!("me * {stride} + {i}"),
        };
        format!("for (var {i} = 0; {i} {less} {end}; {i} += 1) {{ {memory}[{index}] = sum; }}")
    }

    fn leader(&mut self) -> String {
        let guard = self.mostly(&["lane == 0", "lid.x == 0", "lane < 2", "me == n"]);
        let index = self.mostly(&["group", "wid.x", "0", "group / 2", "group + shift"]);
        format!("if {guard} {{ {}[{index}] = sum; }}", self.buffer())
    }

    /// Each thread fills a list of its own until that is full.
    fn list(&mut self) -> String {
        let (i, count, memory) = (self.name(), self.name(), self.buffer());
        let (room, full) = (self.pick(&["2", "3", "height"]), self.pick(&["==", "==", ">=", ">"]));
        let (first, step) = (self.mostly(&[0, 1, 3]), self.mostly(&[1, 2]));
        format!(
            "var {count} = {first};
            for (var {i} = 0; {i} < n; {i} += 1) {{
                if input[(me + {i}) % 256] % 2 == 0 {{
                    {memory}[me * {room} + {count}] = sum;
                    {count} += {step};
                    if {count} {full} {room} {{ break; }}
                }}
            }}"
        )
    }

    /// Each thread wanders about a slice of its own.
    fn slice(&mut self) -> String {
        let (i, memory, less) = (self.name(), self.buffer(), self.less());
        let at = self.pick(&["(width - 1 - #)", "(# * # + input[me % 256])", "(# ^ lane)"]);
        let (at, pitch) = (at.replace('#', &i), self.mostly(&["width", "height"]));
        format!(
            "for (var {i} = 0; {i} < n; {i} += 1) {{
                if {at} {less} width {{ {memory}[me * {pitch} + {at}] += 1; }}
            }}"
        )
    }

    /// `n - 1` wraps when `n` is 0, and then only a check ends the loop.
    fn all_but_last(&mut self) -> String {
        let (i, memory) = (self.name(), self.buffer());
        let guard = self.pick(&["n > 0", "n < 9", "me < threads"]);
        let check = self.pick(&["if # >= LIMIT { break; }", "check(# < LIMIT);"]).replace('#', &i);
        let pitch = self.mostly(&["n", "(n - 1)", "(n - 2)"]);
        format!(
            "if {guard} {{
                for (var {i} = 0; {i} < n - 1; {i} += 1) {{
                    {check} {memory}[me * {pitch} + {i}] = sum;
                }}
            }}"
        )
    }

    fn unrolled(&mut self) -> String {
        let (count, memory, planar) = (self.pick(&[2, 3, 4, 16]), self.buffer(), self.one_in(3));
        let (pitch, last) = (self.near(count), self.mostly(&[count - 1, count]));
        let plane = self.mostly(&["threads", "n"]);
        let store = |k| match planar {
            true => format!("{memory}[{k} * {plane} + me] = sum;"),
            false => format!("{memory}[me * {pitch} + {k}] = sum;"),
        };
        (0..count - 1).chain([last]).map(store).collect()
    }

    /// Threads read their neighbours' values, which takes the right kind of barrier.
    fn exchange(&mut self) -> String {
        let size = self.threads();
        let at = self.pick(&["tile[".to_owned(), format!("b[group * {size} + ")]);
        let barrier = self.pick(&["shared_barrier();", "storage_barrier();"]);
        format!("{at}lane] = sum; {barrier} sum += {at}(lane + 1) % {}];", self.near(size))
    }

    /// A broadcast is a barrier too, and makes a value uniform.
    fn broadcast(&mut self) -> String {
        let (value, at, size) = (self.name(), self.scratch(), self.threads());
        let sent = self.pick(&["input[me % 256]", "me", "lane + shift"]);
        let then = match self.below(3) {
            0 => format!("sum += {at}(lane + 1) % {size}];"),
            1 => format!("if lane == {value} % {size} {{ {at}0] = sum; }}"),
            _ => format!("b[{value} + lane] = sum;"),
        };
        let receive = self.mostly(&["broadcast", ""]);
        format!("{at}lane] = sum; let {value} = {receive}({sent}); {then}")
    }

    fn reduction(&mut self) -> String {
        let (s, at, half) = (self.name(), self.scratch(), self.near(self.threads() / 2));
        let (less, first, each) = (self.less(), self.barrier(), self.barrier());
        format!(
            "{at}lane] = sum; {first}
            for (var {s} = {half}; {s} > 0; {s} /= 2) {{
                if lane {less} {s} {{ {at}lane] += {at}lane + {s}]; }}
                {each}
            }}"
        )
    }

    fn scan(&mut self) -> String {
        let (s, at, first, second) = (self.name(), self.scratch(), self.barrier(), self.barrier());
        let end = self.pick(&[self.threads().to_string(), "n".into()]);
        format!(
            "for (var {s} = 1; {s} < {end}; {s} *= 2) {{
                if lane >= {s} {{ sum += {at}lane - {s}]; }}
                {first} {at}lane] = sum; {second}
            }}"
        )
    }

    fn butterfly(&mut self) -> String {
        let s = self.name();
        let (memory, own) = self.pick(&[("tile", "lane"), ("a", "me")]);
        let other = format!("({own} {} {s})", self.mostly(&["^", "+", "|"]));
        let swap = format!(
            "if {other} {} {own} {{
                {memory}[{own}] = {memory}[{other}]; {memory}[{other}] = sum;
            }}",
            self.mostly(&[">", "!=", ">="])
        );
        if self.one_in(3) {
            return format!("let {s} = shift; {swap}");
        }
        let (end, barrier) = (self.near(self.threads()), self.barrier());
        format!("for (var {s} = 1; {s} < {end}; {s} *= 2) {{ {swap} {barrier} }}")
    }

    fn transpose(&mut self) -> String {
        let (i, row) = (self.name(), self.mostly(&["lid.y", "0", "lid.y / 2"]));
        let once =
            format!("rows[{row}][lid.x] = sum; {} sum += rows[lid.x][lid.y];", self.barrier());
        match self.one_in(2) {
            true => {
                format!("for (var {i} = 0; {i} < n; {i} += 16) {{ {once} {} }}", self.barrier())
            }
            false => once,
        }
    }

    fn double_buffer(&mut self) -> String {
        let (i, size, barrier) = (self.name(), self.threads(), self.barrier());
        let (from, to, step) = (self.near(size), self.near(size), self.near(1));
        let end = self.pick(&["4", "n"]);
        format!(
            "for (var {i} = 0; {i} < {end}; {i} += {step}) {{
                tile[({i} + 1) % 2 * {to} + lane] = tile[{i} % 2 * {from} + (lane + 1) % {size}];
                {barrier}
            }}"
        )
    }
}
