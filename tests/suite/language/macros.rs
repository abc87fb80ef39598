//! The user's `macro_rules!`, inside a module and around a kernel.

use crate::support::gpu;
use laneguard::Error;
use laneguard::prelude::*;

#[gpu]
mod inside {
    use laneguard::prelude::*;

    macro_rules! square {
        ($x:expr) => {
            $x * $x
        };
    }

    macro_rules! largest {
        ($only:expr $(,)?) => { $only };
        ($first:expr, $($rest:expr),+ $(,)?) => {{
            let rest = largest!($($rest),+);
            if $first > rest { $first } else { rest }
        }};
    }

    #[derive(Clone, Copy)]
    pub struct Word(u32);

    macro_rules! operators {
        ($($of_trait:ident $method:ident $operator:tt),*) => {$(
            impl core::ops::$of_trait for Word {
                type Output = Self;
                fn $method(self, other: Self) -> Self {
                    Word(self.0 $operator other.0)
                }
            }
        )*};
    }
    operators!(Add add +, Shl shl <<, BitXor bitxor ^);

    macro_rules! bit_field {
        ($visibility:vis $name:ident: $ty:ty = $low:literal..$high:literal) => {
            $visibility fn $name(self) -> $ty {
                (self.0 >> $low & ((1 << ($high - $low)) - 1)) as $ty & <$ty>::MAX
            }
        };
    }

    impl Word {
        bit_field!(pub low: u8 = 0..4);
        bit_field!(high: u16 = 4..16);
    }

    macro_rules! shapes {
        ($name:ident { $($variant:ident => [$($side:expr),*]),* }) => {
            enum $name { $($variant),* }
            impl $name {
                const COUNT: u32 = [$($name::$variant),*].len() as u32;
                fn perimeter(&self) -> u32 {
                    match self { $($name::$variant => 0 $(+ $side)*),* }
                }
            }
        };
    }
    shapes!(Shape { Point => [], Triangle => [3, 4, 5] });

    macro_rules! rule {
        (<) => {
            1
        };
        (<<) => {
            2
        };
        (< <) => {
            3
        };
        ($l:lifetime) => {
            4
        };
        ($i:ident) => {
            5
        };
        ($l:literal) => {
            6
        };
        ($e:expr) => {
            7
        };
        ($($t:tt)*) => {
            8
        };
    }

    macro_rules! version {
        () => {
            1
        };
    }
    fn before() -> u32 {
        version!()
    }
    macro_rules! version {
        () => {
            2
        };
    }

    fn hygiene(x: u32) -> [u32; 3] {
        let mut total = x;
        macro_rules! add_twice {
            ($amount:expr) => {
                let x = 2;
                total += x * $amount;
            };
        }
        macro_rules! declare {
            ($name:ident) => {
                let $name = total;
            };
        }
        let total = 1000;
        add_twice!(x + total);
        declare!(kept);
        macro_rules! thrice {
            ($body:block) => {
                'again: for round in 0.. {
                    if round == 3 {
                        break 'again;
                    }
                    $body
                }
            };
        }
        let mut rounds = 0;
        'again: for round in 1..9 {
            thrice!({
                rounds += round;
                if rounds > x {
                    break 'again;
                }
            });
        }
        [x + total, kept, rounds]
    }

    fn early_return(x: u32) -> Option<u32> {
        macro_rules! steps {
            ($($step:stmt);* => $pattern:pat) => {
                $($step)*
                if let $pattern = x {
                    return None;
                }
            };
        }
        steps!(let y: u32 = x + 1; let z = y * 2 => 3 | 5..=7);
        Some(z)
    }

    pub fn all(x: u32) -> [u32; 11] {
        let word = (Word(x) + Word(1)) << Word(3) ^ Word(5);
        let [unshadowed, kept, rounds] = hygiene(x);
        let rest = 7;
        let rules = [
            rule!(<),
            rule!(<<),
            rule!(< <),
            rule!('a),
            rule!(x),
            rule!(-1),
            rule!(x + 1),
            rule!(let x),
        ];
        assert_eq!(rules.iter().fold(0, |digits, rule| digits << 4 | rule), 0x1_2_3_4_5_6_7_8);
        let shape = if x > 4 { Shape::Triangle } else { Shape::Point };
        [
            square!(x + 1),
            largest!(rest, x, 3,),
            word.0,
            word.low().into(),
            word.high().into(),
            shape.perimeter() + Shape::COUNT,
            before() * 10 + version!(),
            unshadowed,
            kept,
            rounds,
            early_return(x).unwrap_or(0),
        ]
    }

    #[kernel(workgroup_size = 16)]
    pub fn below_ten(t: Thread) {
        macro_rules! require {
            ($value:expr) => {
                let i = $value * 2;
                assert!(i < 20, "twice is {i}");
            };
        }
        let i = t.global_index().min(10);
        require!(i);
    }
}

#[gpu]
mod importer {
    use super::inside::all;
    use laneguard::prelude::*;

    #[kernel(workgroup_size = 16)]
    pub fn run(t: Thread, out: &mut [[u32; 11]]) {
        out[t.global_index()] = all(t.global_index() as u32);
    }
}

#[test]
fn a_modules_macros_expand_as_on_the_host() -> Result<(), Error> {
    let gpu = gpu();
    let mut out = gpu.zeroed(32)?;
    importer::run(gpu.threads(32), &mut out)?;
    assert_eq!(out.read()?, Vec::from_iter((0..32).map(inside::all)));
    Ok(())
}

#[test]
fn a_format_string_names_its_own_macros_variable() -> Result<(), Error> {
    let gpu = gpu();
    inside::below_ten(gpu.threads(16))?;
    let message = gpu.wait().unwrap_err().to_string();
    assert!(message.ends_with("twice is 20"), "{message}");
    Ok(())
}

macro_rules! map_kernel {
    ($name:ident, $label:lifetime, |$item:ident| $value:expr) => {
        #[kernel(workgroup_size = 4)]
        fn $name(t: Thread, items: &mut [u32]) {
            let i = t.global_index();
            let $item = items[i];
            items[i] = $label: {
                let inner = 'done: {
                    if i == 0 {
                        break 'done 0;
                    }
                    $value
                };
                inner + 100
            };
        }
    };
}

map_kernel!(doubled, 'done, |i| if i == 9 { break 'done 1 } else { i * 2 });

#[test]
fn a_macro_that_writes_a_kernel_keeps_its_names_apart_from_its_callers() -> Result<(), Error> {
    let gpu = gpu();
    let mut items = gpu.upload(&[3, 2, 9, 0])?;
    doubled(gpu.threads(4), &mut items)?;
    assert_eq!(items.read()?, [100, 104, 1, 100]);
    Ok(())
}

/// Each round declares an `x`, from the same place in the source but in an expansion of its own.
macro_rules! digits_kernel {
    ($digit:literal $($rest:literal)*; $($x:ident = $value:literal)*) => {
        digits_kernel!($($rest)*; $($x = $value)* x = $digit);
    };
    (; $($x:ident = $value:literal)*) => {
        #[kernel(workgroup_size = 1, workgroups = 1)]
        fn digits(_t: Thread, number: &mut u32) {
            $(let $x = $value;)*
            $(*number = *number * 10 + $x;)*
        }
    };
}

digits_kernel!(1 2 3;);

#[test]
fn a_recursive_macro_keeps_the_names_of_its_rounds_apart() -> Result<(), Error> {
    let gpu = gpu();
    let mut number = gpu.upload(&[0])?;
    digits(gpu.threads(1), &mut number)?;
    assert_eq!(number.read()?, [123]);
    Ok(())
}

macro_rules! stamp {
    ($sum:expr, $closure:expr, $low:literal, $choice:expr, $pattern:pat, $borrowed:ty) => {
        #[laneguard::gpu]
        mod stamped {
            pub const WIDTH: usize = $sum * 2;

            fn if_even(x: $borrowed) -> Option<$borrowed> {
                Some(x).filter(|&&x| x % 2 == 0)
            }

            fn choose() -> i32 {
                $choice * 10
            }

            pub fn row(x: i32) -> [i32; $sum * 2] {
                let class = match x {
                    $low..=0 => $low.abs(),
                    $pattern | 7 => -$sum,
                    8 => $sum,
                    _ => 9,
                };
                let is_even = if_even(&x).is_some();
                let mut six = $sum;
                six += $sum;
                assert!([six].map(|_| $sum)[0] * 2 == six && $sum * 2 == six);
                [$sum * x, x - $sum, $closure(x), class, choose(), i32::from(is_even)]
            }
        }

        #[laneguard::gpu]
        mod stamped_user {
            use super::stamped::row;
            use laneguard::prelude::*;

            #[kernel(workgroup_size = $sum * 2)]
            pub fn rows(t: Thread, out: &mut [[i32; $sum * 2]]) {
                out[t.global_index()] = row(t.global_index() as i32);
            }
        }
    };
}

stamp!(1 + 2, |x: i32| x + 1, -4i32, if WIDTH > 5 { 1 } else { 2 }, 1 | 2, &i32);

#[test]
fn the_fragments_of_a_macro_that_writes_a_module_stay_whole() {
    let classes = [4, -3, -3, 9, 9, 9];
    let expected: Vec<_> =
        (0..).zip(classes).map(|(x, class)| [3 * x, x - 3, x + 1, class, 10, 1 - x % 2]).collect();
    assert_eq!((0..6).map(stamped::row).collect::<Vec<_>>(), expected);

    let gpu = crate::support::gpu();
    let mut out = gpu.zeroed(stamped::WIDTH).unwrap();
    stamped_user::rows(gpu.workgroups(1), &mut out).unwrap();
    assert_eq!(out.read().unwrap(), expected);
}
