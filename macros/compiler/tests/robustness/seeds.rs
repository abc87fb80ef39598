// The modules that `main.rs` mutates. It reads this file as text.

mod reduce {
    const SIZE: usize = 8 * 2;
    #[kernel(workgroup_size = SIZE)]
    fn total(t: Thread, input: &[f32], sum: &AtomicF32, scale: f32) {
        #[shared]
        let mut part: [f32; SIZE];
        let (i, lane) = (t.global_index(), t.local_index());
        part[lane] = if i < input.len() { input[i] * scale / 2.0 } else { 0.0 };
        let mut stride = SIZE / 2;
        while stride > 0 {
            t.barrier();
            if lane < stride {
                part[lane] += part[lane + stride];
            }
            stride >>= 1;
        }
        if lane == 0 {
            sum.fetch_add(part[0].max(f32::MIN));
        }
    }
}

mod machine {
    #[derive(Clone, Copy, PartialEq)]
    enum Step { Stop, Add(i32), Scale { by: u8, signed: bool } }
    fn decode<T: Into<u32>>(code: T) -> Option<Step> {
        Some(match code.into() {
            0 => Step::Stop,
            n @ 1..=9 => Step::Add(n as i32 - 5),
            n if n % 2 == 0 => Step::Scale { by: n.checked_sub(20)? as u8, signed: n > 99 },
            _ => return None,
        })
    }
    #[kernel(workgroup_size = 4)]
    fn run(t: Thread, codes: &[[u16; 3]], out: &mut [i32]) {
        let mut value = 1;
        'all: for &code in &codes[t.global_index()] {
            let Some(step) = decode(code) else { continue 'all };
            match step {
                Step::Add(n) => value += n << 3,
                Step::Scale { by, signed: true } => value /= by as i8 as i32,
                _ => break,
            }
        }
        out[t.global_index()] = value;
    }
}

mod claims {
    #[repr(C)]
    struct Entry { key: AtomicU32, weight: u32 }
    #[kernel(workgroup_size = (2, 2))]
    fn claim(t: Thread, table: &[Entry], found: &Append<[u32; 2]>, limit: usize, wide: u64) {
        let entry = &table[t.global_id().x % 7];
        let rounds = t.broadcast(entry.key.load() & 3);
        for round in (0..rounds).rev() {
            t.barrier();
            if let Err(old) = entry.key.compare_exchange(0, round + 1) {
                assert!(old as usize <= limit, "{old} is past {}", limit);
                found.push([old, (wide >> 33) as u32 / entry.weight]);
            }
        }
    }
}

mod geometry {
    use laneguard::glam::Vec2;
    struct Window<const N: usize>([f32; N]);
    impl<const N: usize> Window<N> {
        fn apply(&mut self, change: impl Fn(f32) -> f32) -> f32 {
            self.0[N - 1] = change(self.0[0]);
            self.0.iter().map(|x| x * 0.5).sum()
        }
    }
    #[kernel(workgroup_size = 8)]
    fn shade(t: Thread, points: &mut [Vec2], flip: bool) {
        let point = &mut points[t.global_index()];
        let (mut near, mut far) = (Window([point.x; 2]), Window([1e3, -0.0]));
        let chosen = if flip && point.y < 1.0 { &mut near } else { &mut far };
        let level = chosen.apply(|x| x.sqrt() + (x as u8) as f32);
        *point = -*point * level + Vec2::ONE;
        println!("{:?} {level:.2}", point);
    }
}

mod stamped {
    macro_rules! fold {
        ($op:tt; $only:expr $(,)?) => { $only };
        ($op:tt; $first:expr, $($rest:expr),+) => {{ let rest = fold!($op; $($rest),+); $first $op rest }};
    }
    macro_rules! tables {
        ($($name:ident: $ty:ty = [$($entry:literal)*];)*) => { $(const $name: [$ty; 9] = [$($entry),*];)* };
    }
    tables!(ODD: u32 = [1 3 5 7 9 11 13 15 17]; WIDE: i64 = [0 1 2 3 4 5 6 7 8];);
    #[kernel(workgroup_size = 4)]
    fn mix(t: Thread, out: &mut [u32]) {
        let mut x = out[t.global_index()];
        macro_rules! twice { ($body:stmt) => { 'again: for k in 0..2 { assert!(k < 3, "{k}"); $body } }; }
        twice!(x = fold!(^; x, ODD[x as usize % 9], 5));
        out[t.global_index()] = WIDE[x as usize].cmp(&3) as u32;
    }
}
