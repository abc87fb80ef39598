//! Patterns, enums and references.

same_on_device! {
    guards_and_alternatives, many_arms, let_forms, slices, binding_modes, chosen_references, derives,
    discriminants, assignment_around_a_gap =>

    pub fn assignment_around_a_gap(x: u32) -> u32 {
        let (a, b, c, d, e);
        (a, .., b) = (x % 2, 7, true, x % 3);
        [c, d, ..] = [x % 5, x % 7, 9];
        (.., e) = (x % 4,);
        a + 2 * b + 8 * c + 64 * d + 512 * e
    }

    #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
    enum Token {
        #[default]
        End,
        Number(u32),
        Pair { left: u32, right: u32 },
    }

    fn token(x: u32) -> Token {
        match x % 3 {
            0 => Token::default(),
            1 => Token::Number(x % 10),
            _ => Token::Pair { left: x % 4, right: x % 5 },
        }
    }

    pub fn guards_and_alternatives(x: u32) -> u32 {
        use Token::*;
        const SEVEN: u32 = 7;
        match token(x) {
            Number(SEVEN) => 70,
            Number(n @ (1..=3 | 8..)) => n,
            Pair { left: n, .. } | Pair { right: n, .. } if n == 3 => 30 + n,
            Pair { left: 0, right: n } | Number(n) => 40 + n,
            End => 1,
            _ => 2,
        }
    }

    pub fn many_arms(x: u32) -> u32 {
        match (x % 40) as i32 - 5 {
            ..-3 => 1, -3 => 2, -2 | -1 => 3, 0 => 4, 1 => 5, 2 => 6, 3 => 7, 4..7 => 8, 7 => 9, 8 => return 99,
            n if n % 2 == 0 => n as u32,
            _ => matches!(token(x), Token::Number(n) if n > 4) as u32,
        }
    }

    pub fn let_forms(x: u32) -> u32 {
        let Token::Pair { left, right } = token(x) else { return 7 };
        let (mut rest, mut steps) = (left + 3 * right, 0);
        while let Some(smaller) = rest.checked_sub(2) {
            (rest, steps) = (smaller, steps + 1);
        }
        let late;
        if let Token::Number(n) = token(x / 2) && n > 2 && let Some(m) = n.checked_sub(rest) { late = m } else { late = 50 }
        steps * 100 + late
    }

    fn ends(values: &[u32]) -> u32 {
        match values {
            [] => 0,
            [only] => *only,
            [first, middle @ .., last] => first * 100 + last * 10 + middle.len() as u32,
        }
    }

    pub fn slices(x: u32) -> u32 {
        let values = [1, 2, 3, 4, x % 9];
        let [head, tail @ ..] = values;
        ends(&values[(x % 6) as usize..]) + head + tail[3]
    }

    pub fn binding_modes(x: u32) -> u32 {
        let mut pair = (token(x), [x % 7, 2]);
        if let (Token::Number(n), [a, _]) = &mut pair {
            core::mem::swap(n, a);
        }
        if let Token::Pair { ref mut left, right } = pair.0 {
            *left += right;
        }
        match &pair {
            (Token::Number(n) | Token::Pair { left: n, .. }, cells) => n * 10 + cells[0],
            &(_, [a, b]) => a + b,
        }
    }

    pub fn chosen_references(x: u32) -> u32 {
        let (mut a, mut b) = ([1, 2, 3], [10, 20]);
        let chosen: &mut [u32] = if x % 2 == 0 { &mut a } else { &mut b };
        let last = chosen.len() - 1;
        chosen[last] += x % 5;
        let mut best = &a[0];
        for candidate in &a {
            if candidate % 4 > best % 4 {
                best = candidate;
            }
        }
        [&a[..2], &b].iter().map(|part| part[1]).sum::<u32>() + best * 100
    }

    #[derive(Clone, Default, PartialEq, PartialOrd)]
    struct Entry {
        key: (u8, bool),
        token: Token,
        weights: [f32; 2],
    }

    pub fn derives(x: u32) -> u32 {
        let a = Entry { key: (x as u8 % 2, x % 3 == 0), token: token(x / 2), ..Entry::default() };
        let b = Entry { token: token(x / 3), weights: [0.0, (x % 2) as f32], ..a.clone() };
        (a == b) as u32 + 2 * (a < b) as u32 + 4 * (a >= Entry::default()) as u32 + 8 * (a.token != b.token) as u32
    }

    #[derive(Clone, Copy)]
    enum Level {
        Low = -2,
        Middle,
        High = 1 << 4,
    }

    pub fn discriminants(x: u32) -> u32 {
        ([Level::Low, Level::Middle, Level::High][x as usize % 3] as i32 + 5) as u32
    }
}
