//! The patterns that the prover must know, each with the slips that people make in it.

use super::generate::{Generator, Scope};
use super::kernel::Node::{self, Block, Line};

impl Generator {
    pub fn idiom(&mut self, scope: &mut Scope) -> Vec<Node> {
        match self.below(if scope.uniform { 23 } else { 12 }) {
            0 => self.grid_stride(),
            1 => self.chunk(),
            2 => self.image(),
            3 | 4 => self.ticket(scope),
            5 => self.election(),
            6 => self.leader(),
            7 => self.reversal(),
            8 => self.planes(),
            9 => self.list(),
            10 => self.slice(),
            11 => self.queue(),
            12 => self.reduction(),
            13 => self.scan(),
            14 => self.butterfly(),
            15 => self.transpose(),
            16 => self.double_buffer(),
            17..21 => self.exchange(),
            21 => self.staging(),
            _ => self.reservation(scope),
        }
    }

    fn buffer(&mut self) -> &'static str {
        self.pick(&["a", "b"])
    }

    /// The start of an access to memory that a workgroup has to itself, up to the index.
    fn scratch(&mut self) -> String {
        match self.one_in(4) {
            true => format!("a[group * {}u + ", self.near(self.threads())),
            false => "tile[".into(),
        }
    }

    fn grid_stride(&mut self) -> Vec<Node> {
        let (i, size) = (self.name(), format!("{}u", self.near(self.threads())));
        let (memory, start, step) = match self.one_in(3) {
            true => (self.mostly(&["tile", "a"]), self.mostly(&["lane", "lid.x"]), size.as_str()),
            false => {
                let step =
                    self.mostly(&["threads", &size, "threads + 1u", "grid.x", "threads * 2u"]);
                (self.buffer(), self.mostly(&["me", "lane", "id.x", "me * 2u"]), step)
            }
        };
        let index = self.mostly(&["", " / 2u", " + args.shift", " * 2u", " % 64u", " ^ 1u"]);
        let header = format!("for (var {i} = {start}; {i} < args.n; {i} += {step})");
        vec![Block(header, vec![Line(format!("{memory}[{i}{index}] += 1u;"))])]
    }

    fn chunk(&mut self) -> Vec<Node> {
        let (i, count) = (self.name(), 1 + self.below(4));
        let (end, stride) = match self.one_in(3) {
            true => ("args.n".into(), self.mostly(&["args.n", "args.width", "4u"]).into()),
            false => (format!("{count}u"), format!("{}u", self.near(count))),
        };
        let index = match self.one_in(3) {
            true => format!("{i} * {} + me", self.mostly(&["threads", "args.n", "8u"])),
            false => format!("me * {stride} + {i}"),
        };
        let header = format!("for (var {i} = 0u; {i} {} {end}; {i}++)", self.mostly(&["<", "<="]));
        vec![Block(header, vec![Line(format!("{}[{index}] = sum;", self.buffer()))])]
    }

    fn image(&mut self) -> Vec<Node> {
        let (x, y) = match self.size[1] {
            1 => self.pick(&[("lane", "group"), ("(me % args.width)", "(me / args.width)")]),
            _ => ("id.x", "id.y"),
        };
        let (less, and) = (self.mostly(&["<", "<="]), self.mostly(&["&&", "||"]));
        let guard = format!("{x} {less} args.width {and} {y} < args.height");
        let pitch = self.mostly(&["args.width", "args.height", "4u", "(args.width + 1u)"]);
        let index = match self.below(4) {
            0 => format!("{x} * {} + {y}", self.mostly(&["args.height", "args.width"])),
            1 => format!("({y} * {pitch} + {x}) * {}u + {}u", self.near(2), self.below(3)),
            _ => format!("{y} * {pitch} + {x}"),
        };
        vec![Block(format!("if {guard}"), vec![Line(format!("{}[{index}] = sum;", self.buffer()))])]
    }

    fn counter(&mut self, local: bool) -> String {
        let name = if local {
            self.mostly(&["tallies", "counters"])
        } else {
            self.mostly(&["counters", "tallies"])
        };
        format!("&{name}[{}]", self.mostly(&["0", "1", "lane % 2u", "group % 2u"]))
    }

    fn ticket(&mut self, scope: &mut Scope) -> Vec<Node> {
        let (ticket, i, local) = (self.name(), self.name(), self.one_in(3));
        let (counter, memory) = (self.counter(local), if local { "tile" } else { self.buffer() });
        let count = self.pick(&["1u", "1u", "2u", "lane % 3u", "input[me % 256u] % 3u"]);
        let function = match self.one_in(2) {
            true => self.pick(&["atomicSub", "atomicMax", "atomicExchange"]),
            false => "atomicAdd",
        };
        let mut nodes = vec![Line(format!("let {ticket} = {function}({counter}, {count});"))];
        let slip = self.mostly(&["", " / 2u", " + 1u", " % 8u", " + lane", " * 2u"]);
        nodes.push(if count == "1u" || self.one_in(8) {
            Line(format!("{memory}[{ticket}{slip}] = sum;"))
        } else {
            let less = self.mostly(&["<", "<="]);
            let store = Line(format!("{memory}[{ticket} + {i}{slip}] = sum;"));
            Block(format!("for (var {i} = 0u; {i} {less} {count}; {i}++)"), vec![store])
        });
        if self.one_in(8) {
            let undo = self.pick(&["atomicSub", "atomicStore", "atomicMin", "atomicAnd"]);
            nodes.push(Line(format!("{undo}({counter}, 1u);")));
        }
        scope.varyings.push(ticket);
        nodes
    }

    fn election(&mut self) -> Vec<Node> {
        let (key, local) = (self.pick(&["0u", "me % 4u", "input[me % 256u] % 8u"]), self.one_in(4));
        let cells = if local { "tallies" } else { self.mostly(&["counters", "tallies"]) };
        let cell = format!("&{cells}[{key}]");
        let value = self.mostly(&["1u", "lane", "me + 1u", "0u"]);
        let wins = match self.below(4) {
            0 => format!("atomicExchange({cell}, {value}) {} 0u", self.mostly(&["==", "!="])),
            1 => format!("atomicAdd({cell}, {value}) {}", self.mostly(&["== 0u", "< 2u", "== 3u"])),
            2 => format!("(atomicOr({cell}, {value}) & 1u) == 0u"),
            _ => {
                let test = self.mostly(&["exchanged", "old_value == 0u"]);
                format!("atomicCompareExchangeWeak({cell}, 0u, {value}).{test}")
            }
        };
        let memory = if local { "tile" } else { self.buffer() };
        let mut body = vec![Line(format!("{memory}[{}] = sum;", self.mostly(&[key, "0u"])))];
        if self.one_in(8) {
            body.push(Line(format!("atomicStore({cell}, 0u);")));
        }
        vec![Block(format!("if {wins}"), body)]
    }

    fn leader(&mut self) -> Vec<Node> {
        let guard = self.mostly(&["lane == 0u", "lid.x == 0u", "lane < 2u", "me == args.n"]);
        let index = self.mostly(&["group", "wid.x", "0u", "group / 2u", "group + args.shift"]);
        vec![Block(format!("if {guard}"), vec![Line(format!("{}[{index}] = sum;", self.buffer()))])]
    }

    fn reversal(&mut self) -> Vec<Node> {
        let (j, memory) = (self.name(), self.buffer());
        let bits = self.pick(&["3u", "4u", "(args.shift % 7u)"]);
        let guard = format!("if me {} (1u << {bits})", self.mostly(&["<", "<="]));
        let shift = self.mostly(&[32, 33, 31]);
        let swap = Line(format!("{memory}[me] = {memory}[{j}]; {memory}[{j}] = sum;"));
        let work = match self.one_in(2) {
            true => Block(format!("if me {} {j}", self.mostly(&["<", "!=", "<="])), vec![swap]),
            false => Line(format!("{memory}[{j}] = sum;")),
        };
        vec![Block(
            guard,
            vec![Line(format!("let {j} = reverseBits(me) >> ({shift}u - {bits});")), work],
        )]
    }

    /// A linear index is taken apart, and put together in another order.
    fn planes(&mut self) -> Vec<Node> {
        let area = "(args.width * args.height)";
        let guard = format!("if me {} {area} * args.n", self.mostly(&["<", "<="]));
        let row = self.mostly(&["me / args.width % args.height", "me / args.height % args.width"]);
        let pixel = match self.one_in(2) {
            true => format!("({row} * args.width + me % args.width)"),
            false => format!("me % {area}"),
        };
        let (memory, pitch) = (self.buffer(), self.mostly(&["args.n", "args.height"]));
        vec![Block(guard, vec![Line(format!("{memory}[{pixel} * {pitch} + me / {area}] = sum;"))])]
    }

    /// Each thread fills a list of its own until that is full.
    fn list(&mut self) -> Vec<Node> {
        let (i, count, memory) = (self.name(), self.name(), self.buffer());
        let room = self.pick(&["2u", "3u", "args.height"]);
        let (first, step) = (self.mostly(&[0, 1, 3]), self.mostly(&[1, 2]));
        let push = vec![
            Line(format!("{memory}[me * {room} + {count}] = sum; {count} += {step}u;")),
            Line(format!("if {count} {} {room} {{ break; }}", self.pick(&["==", "==", ">=", ">"]))),
        ];
        let test = Block(format!("if input[(me + {i}) % 256u] % 2u == 0u"), push);
        let header = format!("for (var {i} = 0u; {i} < args.n; {i}++)");
        vec![Line(format!("var {count} = {first}u;")), Block(header, vec![test])]
    }

    /// Each thread wanders about a slice of its own.
    fn slice(&mut self) -> Vec<Node> {
        let (i, memory) = (self.name(), self.buffer());
        let at = self
            .pick(&["(args.width - 1u - #)", "(# * # + input[me % 256u])", "(# ^ lane)"])
            .replace('#', &i);
        let guard = format!("if {at} {} args.width", self.mostly(&["<", "<="]));
        let pitch = self.mostly(&["args.width", "args.height"]);
        let store = Block(guard, vec![Line(format!("{memory}[me * {pitch} + {at}] += 1u;"))]);
        vec![Block(format!("for (var {i} = 0u; {i} < args.n; {i}++)"), vec![store])]
    }

    /// Threads take their next ticket at the end of each job.
    fn queue(&mut self) -> Vec<Node> {
        let (i, job, memory) = (self.name(), self.name(), self.buffer());
        let take = |this: &mut Self| {
            format!("{job} = atomicAdd({}, {}u);", this.counter(false), this.near(2))
        };
        let work = Line(format!("{memory}[{job} + {i} % {}u] += 1u;", self.near(2)));
        let header = format!("for (var {i} = 0u; {i} < args.n % 5u; {i}++)");
        vec![Line(format!("var {}", take(self))), Block(header, vec![work, Line(take(self))])]
    }

    /// A workgroup counts its items, and reserves room for as many.
    fn staging(&mut self) -> Vec<Node> {
        let count = Line("if input[me % 256u] % 2u == 0u { atomicAdd(&tallies[2], 1u); }".into());
        let take = format!("slot = atomicAdd({}, atomicLoad(&tallies[2]));", self.counter(false));
        let late = self.mostly(&["", "atomicAdd(&tallies[2], 1u);"]);
        let guard = format!("if lane {} atomicLoad(&tallies[2])", self.mostly(&["<", "<="]));
        let store = Block(guard, vec![Line(format!("{}[slot + lane] = sum;", self.buffer()))]);
        let leader = Block("if lane == 0u".into(), vec![Line(take), Line(late.into())]);
        vec![count, self.barrier(), leader, self.barrier(), store]
    }

    /// Threads read their neighbours' values, which takes the right kind of barrier.
    fn exchange(&mut self) -> Vec<Node> {
        let size = self.threads();
        let at = self.pick(&["tile[".to_owned(), format!("b[group * {size}u + ")]);
        let barrier = self.pick(&["workgroupBarrier();", "storageBarrier();"]);
        let read = format!("sum += {at}(lane + 1u) % {}u];", self.near(size));
        vec![Line(format!("{at}lane] = sum;")), Line(barrier.into()), Line(read)]
    }

    fn reduction(&mut self) -> Vec<Node> {
        let (s, at, half) = (self.name(), self.scratch(), self.near(self.threads() / 2));
        let guard = format!("if lane {} {s}", self.mostly(&["<", "<="]));
        let add = Block(guard, vec![Line(format!("{at}lane] += {at}lane + {s}];"))]);
        let header = format!("for (var {s} = {half}u; {s} > 0u; {s} /= 2u)");
        let fill = Line(format!("{at}lane] = sum;"));
        vec![fill, self.barrier(), Block(header, vec![add, self.barrier()])]
    }

    fn scan(&mut self) -> Vec<Node> {
        let (s, at) = (self.name(), self.scratch());
        let read = Block(format!("if lane >= {s}"), vec![Line(format!("sum += {at}lane - {s}];"))]);
        let body = vec![read, self.barrier(), Line(format!("{at}lane] = sum;")), self.barrier()];
        let end = self.pick(&[format!("{}u", self.threads()), "args.n".into()]);
        vec![Block(format!("for (var {s} = 1u; {s} < {end}; {s} *= 2u)"), body)]
    }

    fn butterfly(&mut self) -> Vec<Node> {
        let s = self.name();
        let (memory, own) = self.pick(&[("tile", "lane"), ("a", "me")]);
        let other = format!("({own} {} {s})", self.mostly(&["^", "+", "|"]));
        let swap = Line(format!("{memory}[{own}] = {memory}[{other}]; {memory}[{other}] = sum;"));
        let guarded =
            Block(format!("if {other} {} {own}", self.mostly(&[">", "!=", ">="])), vec![swap]);
        if self.one_in(3) {
            return vec![Line(format!("let {s} = args.shift;")), guarded];
        }
        let header = format!("for (var {s} = 1u; {s} < {}u; {s} *= 2u)", self.near(self.threads()));
        vec![Block(header, vec![guarded, self.barrier()])]
    }

    fn transpose(&mut self) -> Vec<Node> {
        let row = self.mostly(&["lid.y", "0u", "lid.y / 2u"]);
        let fill = Line(format!("rows[{row}][lid.x] = sum;"));
        let mut nodes = vec![fill, self.barrier(), Line("sum += rows[lid.x][lid.y];".into())];
        if self.one_in(2) {
            let i = self.name();
            nodes.push(self.barrier());
            return vec![Block(format!("for (var {i} = 0u; {i} < args.n; {i} += 16u)"), nodes)];
        }
        nodes
    }

    fn double_buffer(&mut self) -> Vec<Node> {
        let (i, size) = (self.name(), self.threads());
        let half = |this: &mut Self, round: &str| format!("({round}) % 2u * {}u", this.near(size));
        let (from, step) = (half(self, &i), self.near(1));
        let to = half(self, &format!("{i} + 1u"));
        let copy = Line(format!("tile[{to} + lane] = tile[{from} + (lane + 1u) % {size}u];"));
        let end = self.pick(&["4u", "args.n"]);
        vec![Block(
            format!("for (var {i} = 0u; {i} < {end}; {i} += {step}u)"),
            vec![copy, self.barrier()],
        )]
    }

    /// One thread takes a range for its whole workgroup.
    fn reservation(&mut self, scope: &mut Scope) -> Vec<Node> {
        let (base, counter) = (self.name(), self.counter(false));
        let (count, scale) = self.pick(&[(self.threads(), 1), (1, self.threads())]);
        let take = Line(format!("slot = atomicAdd({counter}, {}u);", self.near(count)));
        let index = format!("{base} * {}u + {}", self.near(scale), self.local_slot());
        scope.uniforms.push(base.clone());
        vec![
            Block(
                format!("if {}", self.mostly(&["lane == 0u", "me == 0u", "lid.x == 0u"])),
                vec![take],
            ),
            Line(format!("let {base} = workgroupUniformLoad(&slot);")),
            Line(format!("{}[{index}] = sum;", self.buffer())),
        ]
    }
}
