//! Where a name has several meanings, a kernel takes the one that rustc does.

same_on_device! {
    by_the_bound, by_a_supertrait, trait_before_inherent, through_fields_and_opaque_types,
    past_a_private_method, by_a_renamed_import, item_over_variable, generic_assignment,
    conversion_by_the_bound, byte_strings, operator_on_a_reference, only_imported_traits,
    shared_before_mutable, past_a_private_field, not_for_one_instance =>

    pub fn operator_on_a_reference(x: u32) -> u32 {
        impl core::ops::Not for &Cube {
            type Output = u32;
            fn not(self) -> u32 {
                self.0 % 5
            }
        }
        impl core::ops::Not for Cube {
            type Output = u32;
            fn not(self) -> u32 {
                !&self + 10
            }
        }
        !Cube(x) * 100 + !&Cube(x)
    }

    mod mixers {
        pub trait Fast {
            fn mix(self) -> u32;
        }
        pub trait Good {
            fn mix(&self) -> u32;
        }
        impl Fast for u32 {
            fn mix(self) -> u32 {
                1
            }
        }
        impl Good for u32 {
            fn mix(&self) -> u32 {
                2
            }
        }
    }

    pub fn only_imported_traits(x: u32) -> u32 {
        use mixers::Good;
        x.mix() * 10 + mixers::Fast::mix(x)
    }

    pub fn shared_before_mutable(x: u32) -> u32 {
        trait Peek {
            fn take(&self) -> u32;
        }
        impl Peek for Option<u32> {
            fn take(&self) -> u32 {
                7
            }
        }
        let mut held = Some(x % 3);
        let seen = held.take();
        seen + Option::take(&mut held).map_or(100, |value| value * 10)
    }

    mod wrapper {
        pub struct Inner {
            pub size: u32,
        }
        pub struct Outer {
            size: u32,
            inner: Inner,
        }
        impl core::ops::Deref for Outer {
            type Target = Inner;
            fn deref(&self) -> &Inner {
                &self.inner
            }
        }
        pub fn outer(size: u32) -> Outer {
            let made = Outer { size, inner: Inner { size: 0 } };
            Outer { inner: Inner { size: made.size / 2 }, ..made }
        }
    }

    pub fn past_a_private_field(x: u32) -> u32 {
        wrapper::outer(x).size
    }

    pub fn not_for_one_instance(_: u32) -> u32 {
        trait Width {
            fn width(&self) -> u32 {
                3
            }
        }
        impl<T> Width for Boxed<T> {}
        impl Boxed<u8> {
            fn width(&self) -> u32 {
                1
            }
        }
        fn any<T>(boxed: Boxed<T>) -> u32 {
            boxed.width()
        }
        any(Boxed([0u8])) * 10 + Boxed([0u8]).width()
    }

    trait Flat {
        const SIDES: u32;
        fn area(&self) -> u32;
    }

    trait Solid {
        const SIDES: u32;
        fn area(&self) -> u32;
        fn paint(&self) -> u32 {
            self.area() * 2 + Self::SIDES
        }
    }

    trait Heavy: Solid {}

    #[derive(Clone, Copy)]
    struct Cube(u32);

    impl Cube {
        const SIDES: u32 = 100;
        fn area(self) -> u32 {
            1000
        }
    }

    impl Flat for Cube {
        const SIDES: u32 = 4;
        fn area(&self) -> u32 {
            self.0 % 9
        }
    }

    impl Solid for Cube {
        const SIDES: u32 = 6;
        fn area(&self) -> u32 {
            self.0 % 9 * 6
        }
    }

    impl Heavy for Cube {}

    pub fn by_the_bound(x: u32) -> u32 {
        fn solid(shape: &impl Solid) -> u32 {
            shape.area()
        }
        fn both<A: Flat, B>(a: A, b: B) -> u32 where B: Solid {
            a.area() + A::SIDES * 10 + b.area() * 100 + B::SIDES * 10_000
        }
        solid(&Cube(x)) + both(Cube(x), Cube(x / 2)) * 64 + Cube(x).area() + Cube::SIDES
    }

    pub fn by_a_supertrait(x: u32) -> u32 {
        fn weigh<T: Heavy>(shape: T) -> u32 {
            shape.area() * 1000 + shape.paint()
        }
        weigh(Cube(x))
    }

    trait Norm {
        fn count_ones(&self) -> u32;
    }

    impl Norm for u32 {
        fn count_ones(&self) -> u32 {
            99
        }
    }

    pub fn trait_before_inherent(x: u32) -> u32 {
        fn ones<T: Norm + Ord + Copy>(value: T) -> u32 {
            value.max(value).count_ones()
        }
        ones(x) * 100 + x.count_ones()
    }

    struct Boxed<T>([T; 1]);

    impl<T: Solid> Boxed<T> {
        fn inner_area(&self) -> u32 {
            self.0[0].area() + self.0.iter().map(|inner| inner.area()).sum::<u32>()
        }
    }

    pub fn through_fields_and_opaque_types(x: u32) -> u32 {
        fn hidden(x: u32) -> impl Solid + Copy {
            Cube(x)
        }
        Boxed([Cube(x)]).inner_area() * 1000 + hidden(x).area()
    }

    mod vault {
        pub struct Safe;

        impl Safe {
            fn code(&self) -> u32 {
                1
            }
            pub fn own_code(&self) -> u32 {
                self.code()
            }
        }

        pub trait Front {
            fn code(&self) -> u32 {
                2
            }
        }

        pub trait Back {
            fn code(&self) -> u32 {
                3
            }
        }

        impl Front for Safe {}
        impl Back for Safe {}
    }

    pub fn past_a_private_method(_: u32) -> u32 {
        use vault::Front;
        vault::Safe.code() * 10 + vault::Safe.own_code()
    }

    pub fn by_a_renamed_import(_: u32) -> u32 {
        use vault::Back as _;
        vault::Safe.code()
    }

    pub fn item_over_variable(x: u32) -> u32 {
        let value = || x % 7;
        let inner = {
            fn value() -> u32 {
                9
            }
            let first = value();
            let value = || 30;
            first + value()
        };
        inner * 10 + value()
    }

    pub fn generic_assignment(x: u32) -> u32 {
        fn add<T: core::ops::AddAssign + Copy>(to: &mut [T; 3], from: [T; 3]) {
            let mut i = 0;
            to[{ i += 1; i }] += from[{ i += 1; i }];
        }
        let mut totals = [x % 9; 3];
        add(&mut totals, [1, 20, 300]);
        totals[1] * 1000 + totals[2]
    }

    pub fn conversion_by_the_bound(x: u32) -> u32 {
        fn total<T: Into<u32>>(items: [T; 2]) -> u32 {
            items.into_iter().map(Into::into).sum::<u32>()
        }
        total([x as u8, 7])
    }

    pub fn byte_strings(x: u32) -> u32 {
        const WORDS: &[&[u8]] = &[b"ab", b"cde", b""];
        let word = WORDS[x as usize % 3];
        let pair = [b'a', b'a' + (x % 2) as u8];
        let kind = match word {
            b"ab" => 1,
            b"" => 2,
            _ => 3,
        };
        kind * 100 + word.len() as u32 * 10 + matches!(&pair, b"ab") as u32
    }
}
