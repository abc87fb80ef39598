//! Idioms that lay out images, grids and signals, and the assertions that they rest on.

use super::{Generator, Scope};

impl Generator {
    /// Any fact about the sizes and the grid. Its numbers are small, so that launches can meet it.
    pub(super) fn assertion(&mut self) -> String {
        let [x, y] = [(); 2].map(|()| self.pick(&["n", "width", "height", "shift"]));
        let c = self.constant();
        let fact = match self.below(7) {
            0 => format!("{x} == {c}"),
            1 => format!("{x} % {c} == 0"),
            2 => format!("is_power_of_two({x})"),
            3 => format!("{x} {} {y}", self.pick(&["==", ">=", "<="])),
            4 => format!("{x} {} threads", self.pick(&["==", ">=", "<="])),
            5 => format!("grid.x == {}", self.pick(&["1", "2", x])),
            _ => format!("{x} {} {c}", self.pick(&["<", ">="])),
        };
        format!("assert({fact});")
    }

    /// Only the top of a kernel asserts, where a launch can see what it is asked for.
    fn given(&mut self, scope: &Scope, fact: &str, work: &str) -> String {
        match scope.depth == 0 && scope.uniform {
            true => format!("assert({fact}); {work}"),
            false => format!("if {fact} {{ {work} }}"),
        }
    }

    /// An index that is unique only by an assertion. The first assertion is the one that it needs.
    pub(super) fn asserted(&mut self, scope: &Scope) -> String {
        let (facts, work): (&[&str], _) = match self.below(8) {
            0 => (
                &["width == 4", "width == 1", "width <= 4"],
                "#[me * width] = 1; #[me * width + 3] = 1;",
            ),
            1 => (&["grid.x * grid.y == 1", "grid.x == 1", "grid.x <= 2"], "#[lane] += 1;"),
            2 => (&["width >= threads", "width == grid.x", "width > 0"], "#[me % width] += 1;"),
            3 => (
                &["width % 4 == 0", "width % 2 == 0", "width >= 4"],
                "if lane * 4 < width {
                    #[group * width + lane * 4] = 1; #[group * width + lane * 4 + 3] = 1;
                }",
            ),
            4 => (
                &["is_power_of_two(width)", "width % 2 == 0", "width > 0"],
                "if me < width { #[(me + shift) & (width - 1)] = 1; }",
            ),
            5 => (
                &["shift >= width", "shift >= height", "shift + 1 >= width"],
                "if lane < width { #[group * shift + lane] = 1; }",
            ),
            6 => (
                &["width == 2 * n", "width == n", "width >= n"],
                "if lane < n { #[group * width + lane] = 1; #[group * width + n + lane] = 1; }",
            ),
            _ => (&["threads == 1", "n == 10", "n == threads"], "#[0] += 1;"),
        };
        let (fact, work) = (self.mostly(facts), work.replace('#', self.buffer()));
        self.given(scope, fact, &work)
    }

    fn pixel(&mut self) -> (&'static str, &'static str) {
        match self.size[1] {
            1 => self.pick(&[("lane", "group"), ("(me % width)", "(me / width)")]),
            _ => ("id.x", "id.y"),
        }
    }

    pub(super) fn image(&mut self) -> String {
        let ((x, y), memory) = (self.pixel(), self.buffer());
        let (less, and) = (self.less(), self.mostly(&["&&", "||"]));
        let pitch = self.mostly(&["width", "height", "4", "(width + 1)"]);
        let index = match self.below(4) {
            0 => format!("{x} * {} + {y}", self.mostly(&["height", "width"])),
            1 => format!("({y} * {pitch} + {x}) * {} + {}", self.near(2), self.below(3)),
            _ => format!("{y} * {pitch} + {x}"),
        };
        format!("if {x} {less} width {and} {y} < height {{ {memory}[{index}] = sum; }}")
    }

    /// Threads past the buffer's end do nothing, so an index can wrap with no panic to excuse it.
    pub(super) fn clipped_rows(&mut self) -> String {
        let (at, memory, less) = (self.name(), self.buffer(), self.less());
        let (x, y) = self.pick(&[("lane", "group"), ("1", "me"), ("lid.x", "id.y")]);
        format!(
            "let {at} = {y} * width + {x};
            if {x} {less} width && {at} < len({memory}) {{ {memory}[{at}] = sum; }}"
        )
    }

    pub(super) fn two_strides(&mut self, scope: &Scope) -> String {
        let ((x, y), memory, less) = (self.pixel(), self.buffer(), self.less());
        let fact = self.mostly(&[
            "n > 0 && shift >= width * n",
            "shift >= width * n",
            "n > 0 && shift >= width",
            "n > 0 && shift >= (width - 1) * n",
        ]);
        let work = format!("if {x} {less} width {{ {memory}[{y} * shift + {x} * n] = sum; }}");
        self.given(scope, fact, &work)
    }

    /// Cells of one colour are written, and their neighbours are read.
    pub(super) fn red_black(&mut self) -> String {
        let ((x, y), memory, i) = (self.pixel(), self.buffer(), self.name());
        let width = self.pick(&["width", "width", "8", "5"]);
        let colour =
            self.mostly(&[format!("({x} + {y})"), x.into(), format!("({y} * {width} + {x})")]);
        let (last, diagonal) = (self.mostly(&["+ 1", ""]), self.mostly(&["", "+ 1"]));
        format!(
            "if {x} > 0 && {x} {last} < {width} && {y} > 0 && {colour} % 2 == shift % 2 {{
                let {i} = {y} * {width} + {x};
                {memory}[{i}] = {memory}[{i} - 1] + {memory}[{i} + 1]
                    + {memory}[{i} - {width}] + {memory}[{i} + {width} {diagonal}];
            }}"
        )
    }

    /// The threads at the ends of a row also fill the cells beyond them.
    pub(super) fn ghost_cells(&mut self) -> String {
        let ((x, y), memory, row) = (self.pixel(), self.buffer(), self.name());
        let (pad, first) = (self.mostly(&[2, 1, 0]), self.mostly(&["== 0", "<= 1"]));
        let beyond = self.mostly(&["width + 1", "width", "width + 2"]);
        format!(
            "if {x} < width && {y} < height {{
                let {row} = ({y} + 1) * (width + {pad});
                {memory}[{row} + {x} + 1] = sum;
                if {x} {first} {{ {memory}[{row}] = sum; }}
                if {x} == width - 1 {{ {memory}[{row} + {beyond}] = sum; }}
            }}"
        )
    }

    /// One radix-2 pass, over a signal of `2 * width` points or a batch of them.
    pub(super) fn stockham(&mut self, scope: &Scope) -> String {
        let (k, to) = (self.name(), self.name());
        let (j, base) = self.pick(&[("me", "0"), ("lane", "group * 2 * width")]);
        let (low, fact) = match self.one_in(2) {
            true => ("% shift", self.mostly(&["width % shift == 0", "shift <= width"])),
            false => (
                "& (shift - 1)",
                self.mostly(&[
                    "is_power_of_two(shift) && width % shift == 0",
                    "width % shift == 0",
                ]),
            ),
        };
        let (factor, apart) = (self.mostly(&[2, 1]), self.mostly(&["shift", "width", "1"]));
        let work = format!(
            "if {j} < width {{
                let {k} = {j} {low};
                let {to} = {base} + ({j} - {k}) * {factor} + {k};
                b[{to}] = a[{base} + {j}];
                b[{to} + {apart}] = a[{base} + {j} + width];
            }}"
        );
        self.given(scope, &format!("shift > 0 && {fact}"), &work)
    }

    pub(super) fn morton(&mut self) -> String {
        let ((x, y), memory, less) = (self.pixel(), self.buffer(), self.less());
        let (mask, shift) = (self.mostly(&[0x55, 0x15, 0x5d]), self.mostly(&[1, 0, 2]));
        let mut spread = |from: &str| {
            let v = self.name();
            let text =
                format!("var {v} = ({from} | {from} << 2) & 51; {v} = ({v} | {v} << 1) & {mask};");
            (v, text)
        };
        let ((even, first), (odd, second)) = (spread(x), spread(y));
        format!(
            "if {x} {less} 16 && {y} < 16 {{
                {first} {second} {memory}[{even} | {odd} << {shift}] = sum;
            }}"
        )
    }

    pub(super) fn reversal(&mut self) -> String {
        let (j, memory, less) = (self.name(), self.buffer(), self.less());
        let (bits, word) = (self.pick(&["3", "4", "(shift % 7)"]), self.mostly(&[32, 33, 31]));
        let swap = format!("{memory}[me] = {memory}[{j}]; {memory}[{j}] = sum;");
        let work = match self.one_in(2) {
            true => format!("if me {} {j} {{ {swap} }}", self.mostly(&["<", "!=", "<="])),
            false => format!("{memory}[{j}] = sum;"),
        };
        format!("if me {less} 1 << {bits} {{ let {j} = reverse(me) >> {word} - {bits}; {work} }}")
    }

    /// A linear index is taken apart, and put together in another order.
    pub(super) fn planes(&mut self) -> String {
        let (area, memory, less) = ("(width * height)", self.buffer(), self.less());
        let row = self.mostly(&["me / width % height", "me / height % width"]);
        let pixel = match self.one_in(2) {
            true => format!("({row} * width + me % width)"),
            false => format!("me % {area}"),
        };
        let pitch = self.mostly(&["n", "height"]);
        format!("if me {less} {area} * n {{ {memory}[{pixel} * {pitch} + me / {area}] = sum; }}")
    }
}
