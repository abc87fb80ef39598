//! Idioms of subgroups. Many slips in them are right at one subgroup size, and wrong at another.

use super::Generator;

impl Generator {
    pub(super) fn subgroup_idiom(&mut self) -> String {
        match self.below(7) {
            0 => self.subgroup_ids(),
            1 => self.subgroup_row(),
            2 => self.two_level_sum(),
            3 | 4 => self.subgroup_reservation(),
            5 => self.shuffle(),
            _ => self.subgroup_branch(),
        }
    }

    /// Mostly the subgroup's index in the grid.
    fn subgroup_number(&mut self) -> String {
        let assumed = self.threads().div_ceil(32).to_string();
        format!("(group * {} + sub_id)", self.mostly(&["sub_count", &assumed, "sub_size", "0"]))
    }

    fn first_lane(&mut self) -> &'static str {
        self.mostly(&["sub_lane == 0", "lane % 32 == 0", "lane % 4 == 0", "sub_lane < 2"])
    }

    fn subgroup_ids(&mut self) -> String {
        let pitch = self.mostly(&["sub_size", "32", "4", "sub_count"]);
        match self.below(4) {
            0 => format!("tile[sub_id * {pitch} + sub_lane] = sum;"),
            1 => format!("a[{} * {pitch} + sub_lane] = sum;", self.subgroup_number()),
            2 => format!(
                "if {} {{ tile[sub_lane] = sum; }}",
                self.mostly(&["sub_id == 0", "lane < 32"])
            ),
            _ => {
                let index = self.mostly(&["sub_id", "lane / sub_size", "lane / 32"]);
                format!("if {} {{ tile[{index}] = sum; }}", self.first_lane())
            }
        }
    }

    fn subgroup_row(&mut self) -> String {
        let (row, i, number, first) =
            (self.name(), self.name(), self.subgroup_number(), self.first_lane());
        let (step, less) = (self.mostly(&["sub_size", "32", "4"]), self.less());
        let total = match self.one_in(2) {
            true => format!("sum = sub_sum(sum); if {first} {{ b[{row}] = sum; }}"),
            false => String::new(),
        };
        format!(
            "let {row} = {number};
            if {row} < height {{
                for (var {i} = sub_lane; {i} {less} n; {i} += {step}) {{ a[{row} * n + {i}] += 1; }}
                {total}
            }}"
        )
    }

    fn two_level_sum(&mut self) -> String {
        let (part, first, barrier) = (self.name(), self.first_lane(), self.barrier());
        let (who, writer) =
            (self.pick(&["sub_id == 0", "n < 99"]), self.mostly(&["lane", "sub_lane"]));
        format!(
            "let {part} = sub_sum(input[me % 256]);
            if {first} {{ tile[sub_id] = {part}; }}
            {barrier}
            if {who} {{
                sum = sub_sum(select(0, tile[sub_lane], sub_lane < sub_count));
                if {writer} == 0 {{ a[group] = sum; }}
            }}"
        )
    }

    /// One atomic reserves the slots of a whole subgroup.
    fn subgroup_reservation(&mut self) -> String {
        let [keeps, rank, total, base] = [(); 4].map(|()| self.name());
        let (before, all) = match self.one_in(2) {
            true => (
                format!("{}({keeps})", self.mostly(&["sub_before", "sub_through"])),
                format!("{}({keeps})", self.mostly(&["sub_sum", "sub_max"])),
            ),
            // One word of a ballot is enough only up to 32 lanes.
            false => (
                format!("count_ones(sub_ballot({keeps} == 1) & (1 << sub_lane % 32) - 1)"),
                format!("count_ones(sub_ballot({keeps} == 1))"),
            ),
        };
        let (leader, counter) = (self.mostly(&["sub_lane", "lane"]), self.counter(false));
        let (share, guard) = (self.mostly(&["sub_first", ""]), self.mostly(&["== 1", "<= 1"]));
        format!(
            "let {keeps} = input[me % 256] % 2;
            let {rank} = {before};
            let {total} = {all};
            var {base} = 0;
            if {leader} == 0 {{ {base} = atomic_add({counter}, {total}); }}
            {base} = {share}({base});
            if {keeps} {guard} {{ a[{base} + {rank}] = sum; }}"
        )
    }

    /// An index comes from another lane. A lane that a short subgroup lacks gives any value.
    fn shuffle(&mut self) -> String {
        let (memory, own) = self.pick(&[("tile", "lane"), ("a", "me")]);
        let index = self.pick(&[
            "sub_shuffle_xor(#, 1)",
            "sub_shuffle_xor(#, 4)",
            "sub_shuffle(#, sub_lane)",
            "sub_shuffle(#, sub_lane / 2)",
            "sub_shuffle(#, 0) + sub_lane",
            "sub_first(#) + sub_lane",
            "sub_first(#) + lane % 4",
        ]);
        format!("{memory}[{}] = sum;", index.replace('#', own))
    }

    /// All lanes of a subgroup take the branch or none, so they may sum in it.
    fn subgroup_branch(&mut self) -> String {
        let condition = self.pick(&[
            "sub_id == 0",
            "sub_id % 2 == 1",
            "sub_any(input[me % 256] % 4 == 0)",
            "sub_first(input[me % 256]) % 2 == 0",
        ]);
        let (first, number) = (self.first_lane(), self.subgroup_number());
        let index = self.mostly(&[number.as_str(), "group"]);
        format!("if {condition} {{ sum = sub_sum(sum); if {first} {{ b[{index}] = sum; }} }}")
    }
}
