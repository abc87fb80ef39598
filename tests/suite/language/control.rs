//! Loops, jumps, evaluation order and literals.

same_on_device! {
    labels, range_is_evaluated_once, evaluation_order, short_circuits, literal_inference, long_chain,
    early_returns, inclusive_range_at_the_limit, constant_functions =>

    pub fn labels(x: u32) -> u32 {
        let mut total = 0;
        'outer: for a in 0..6 {
            let mut b = 0;
            let found = loop {
                b += 1;
                for c in (0..4).rev() {
                    if (a + b + c + x % 7) % 11 == 0 {
                        continue 'outer;
                    }
                    if a * b * c > x % 40 {
                        break 'outer;
                    }
                    total += c;
                }
                if b == 3 {
                    break b + a;
                }
            };
            total += 'block: {
                if found % 2 == 0 {
                    break 'block 100;
                }
                if found == 5 {
                    continue 'outer;
                }
                1000
            };
        }
        total
    }

    pub fn range_is_evaluated_once(x: u32) -> u32 {
        let (mut n, mut rounds) = (x % 9, 0);
        for _ in 0..n {
            n -= 1;
            rounds += 1;
        }
        rounds * 10 + n + (1..x % 30).step_by(4).rev().fold(0, |sum, k| sum * 3 + k)
    }

    pub fn evaluation_order(x: u32) -> u32 {
        let (mut v, mut cells, mut i) = (x % 100, [1, 2, 3], 0);
        let sum = v + { v += 5; v } * 2;
        cells[{ i += 1; i }] = { i += 1; 10 * i as u32 } - { i -= 1; 0 };
        cells[{ i = 0; i }] += { v += i as u32; v };
        (cells[0], cells[1]) = (cells[1], cells[0]);
        sum + cells[0] * 1000 + cells[1] * 7 + cells[2]
    }

    pub fn short_circuits(x: u32) -> u32 {
        let (table, mut calls) = ([3, 0, 5], 0);
        let i = (x % 5) as usize;
        let a = i < 3 && table[i] != 0 && 15 / table[i] == 3;
        let b = x % 2 == 0 || { calls += 1; x % 3 == 0 };
        let c = (x % 2 == 0) | { calls += 10; false };
        a as u32 + 2 * b as u32 + 4 * c as u32 + 8 * calls
    }

    pub fn literal_inference(x: u32) -> u32 {
        let signed = 1 << 31;
        let mut narrow = 200;
        narrow = (x as u8).wrapping_add(narrow);
        let target = 4_000_000_000 as u32;
        ((signed >> (x % 31)) as u32 ^ narrow as u32 ^ target ^ (-7 / 2) as u32).wrapping_add((0.1 + 0.2 > 0.3) as u32)
    }

    pub fn long_chain(x: u32) -> u32 {
        let x = x % 14;
        if x == 0 { 5 } else if x == 1 { 8 } else if x == 2 { 1 } else if x == 3 { 9 } else if x == 4 { 2 }
        else if x == 5 { 7 } else if x == 6 { return 70 } else if x == 7 { 4 } else if x == 8 { 3 }
        else if x == 9 { 6 } else if x == 10 { 11 } else { x * x }
    }

    fn first_factor(x: u32) -> Option<u32> {
        for a in 2..8 {
            for b in a..8 {
                if a * b == x {
                    return Some(a);
                }
            }
        }
        None
    }

    fn checked(x: u32) -> Result<u32, u8> {
        let factor = first_factor(x).ok_or(3u8)?;
        if factor == 3 { Err(9) } else { Ok(first_factor(x / factor).ok_or(4u8)? + factor) }
    }

    pub fn early_returns(x: u32) -> u32 {
        checked(x % 50).unwrap_or_else(|code| 100 + u32::from(code))
    }

    pub fn inclusive_range_at_the_limit(x: u32) -> u32 {
        let mut count = 0;
        for _ in u32::MAX - x % 4..=u32::MAX {
            count += 1;
        }
        for _ in 250..=(x as u8).max(249) {
            count += 10;
        }
        count
    }

    const fn gcd(a: u32, b: u32) -> u32 {
        if b == 0 { a } else { gcd(b, a % b) }
    }

    const SQUARES: [u32; gcd(48, 80) as usize] = {
        let (mut table, mut i) = ([0; 16], 0);
        while i < table.len() {
            table[i] = (i * i) as u32;
            i += 1;
        }
        table
    };

    const ODD: &[u32] = &[1, 3, 5];

    pub fn constant_functions(x: u32) -> u32 {
        let filled = [x % 3 + 1; 100];
        SQUARES[x as usize % SQUARES.len()] + ODD[x as usize % ODD.len()] + filled[x as usize % 100]
    }
}
