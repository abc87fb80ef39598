//! The contents of the buffers of which a fact is stated.

use fastrand::Rng;
use laneguard_check::Fact;

/// Entries are close together, so that a slip shows. The numbers of `pool` are added to some, so that
/// arithmetic on them may wrap.
pub fn fill_table(table: &mut [u32], fact: Fact, pool: &[u32], rng: &mut Rng) {
    let Fact::Distinct { except } = fact else {
        let (longest, mut start) = (rng.choice([1, 1, 3, 6, 40, 200]).unwrap(), rng.u32(..3));
        return table.fill_with(|| {
            start += rng.u32(..=longest);
            start
        });
    };
    let run = rng.choice([2, 8, table.len()]).unwrap();
    table.iter_mut().zip(0..).for_each(|(entry, value)| *entry = value);
    table.chunks_mut(run).for_each(|entries| rng.shuffle(entries));
    for _ in 0..rng.usize(..4) * pool.len() {
        let (at, like) = (rng.usize(..16), table[rng.usize(..16)]);
        plant(table, Some(fact), at, like.wrapping_add(*rng.choice(pool).unwrap()));
    }
    if let Some(empty) = except {
        table.iter_mut().filter(|_| rng.u8(..4) == 0).for_each(|entry| *entry = empty as u32);
    }
}

/// Sets a word, and changes others as far as the buffer's fact asks.
pub fn plant(words: &mut [u32], fact: Option<Fact>, index: usize, word: u32) {
    let old = std::mem::replace(&mut words[index], word);
    let (before, rest) = words.split_at_mut(index);
    match fact {
        Some(Fact::Sorted) => {
            before.iter_mut().for_each(|start| *start = word.min(*start));
            rest.iter_mut().for_each(|start| *start = word.max(*start));
        }
        Some(Fact::Distinct { except }) if except != Some(word.into()) => {
            let others = before.iter_mut().chain(&mut rest[1..]);
            others.filter(|other| **other == word).for_each(|other| *other = old);
        }
        _ => {}
    }
}
