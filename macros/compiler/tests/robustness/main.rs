//! The compiler survives any source: it does not panic or hang, and what it writes is valid WGSL.
//!
//! `LANEGUARD_MUTANTS` sets how many mutants to try, and `LANEGUARD_FIRST_MUTANT` where to start.

use laneguard_compiler::{Input, Unit, compile, limits};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use proc_macro2::{Group, TokenStream, TokenTree};

const SEEDS: &str = include_str!("seeds.rs");

/// Tokens that the seeds may lack.
const EXTRAS: &str = "0 1 31 32 4294967295 2147483648 0.0 1e38 1e-45 true u8 i8 i16 u32 i32 u64 i64 f32 f64 f16 bool \
    usize _ self Self break continue return loop MAX MIN NAN INFINITY + - * / % ^ ! & < >";

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 32) as usize % bound
    }
}

fn every_token(tokens: TokenStream, all: &mut Vec<TokenTree>) {
    for token in tokens {
        all.push(token.clone());
        if let TokenTree::Group(group) = token {
            every_token(group.stream(), all);
        }
    }
}

/// Changes the token that `countdown` reaches: mostly for one of its kind, which often still parses.
fn mutate(
    tokens: TokenStream,
    countdown: &mut isize,
    pool: &[TokenTree],
    random: &mut Random,
) -> TokenStream {
    let kind = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() as usize,
        TokenTree::Ident(_) => 10,
        TokenTree::Punct(_) => 11,
        TokenTree::Literal(_) => 12,
    };
    let each = |token: TokenTree| {
        *countdown -= 1;
        match token {
            _ if *countdown == -1 => {
                let alike: Vec<_> =
                    pool.iter().filter(|other| kind(other) == kind(&token)).collect();
                match random.below(10) {
                    0 => Vec::new(),
                    1 => vec![pool[random.below(pool.len())].clone(), token],
                    2 => vec![pool[random.below(pool.len())].clone()],
                    _ => vec![alike[random.below(alike.len())].clone()],
                }
            }
            TokenTree::Group(group) if *countdown >= 0 => {
                vec![
                    Group::new(group.delimiter(), mutate(group.stream(), countdown, pool, random))
                        .into(),
                ]
            }
            other => vec![other],
        }
    };
    tokens.into_iter().flat_map(each).collect()
}

/// How many shaders the source gave, or `None` if it does not parse.
fn survives(source: &TokenStream) -> Option<usize> {
    limits::check_nesting(source.clone()).ok()?;
    let unit = Unit {
        id: String::new(),
        items: syn::parse2::<syn::File>(source.clone()).ok()?.items,
        links: Vec::new(),
    };
    let output = compile(Input {
        crate_name: "laneguard".into(),
        unit,
        is_lone_kernel: false,
        imported: Vec::new(),
        dump: false,
        known: Default::default(),
    });
    let mut count = 0;
    for instance in output.kernels.iter().flat_map(|kernel| &kernel.instances) {
        let Some(compiled) = &instance.compiled else {
            assert!(!output.diagnostics.is_empty(), "refused without a message");
            continue;
        };
        for wgsl in
            compiled.variants.iter().map(|variant| &variant.wgsl).chain([&compiled.portable])
        {
            let wgsl = wgsl.replace("enable subgroups;", "");
            let module = naga::front::wgsl::parse_str(&wgsl)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)));
            let validated =
                Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
            validated.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&wgsl)));
            count += 1;
        }
    }
    Some(count)
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("not a number"))
}

#[test]
fn mutated_kernels_never_break_the_compiler() {
    // As much stack as rustc gives a macro.
    let run = || {
        let mut seeds = Vec::new();
        for token in SEEDS.parse::<TokenStream>().unwrap() {
            if let TokenTree::Group(body) = token
                && body.delimiter() == proc_macro2::Delimiter::Brace
            {
                assert!(survives(&body.stream()) >= Some(2), "this seed does not compile: {body}");
                seeds.push(body.stream());
            }
        }
        let (first, wanted) =
            (setting("LANEGUARD_FIRST_MUTANT", 0), setting("LANEGUARD_MUTANTS", 300));
        let (mut parsed, mut compiled, mut failures) = (0, 0, Vec::new());
        for number in first..first + wanted {
            let mut random = Random(number);
            let (mut source, mut pool) = (seeds[random.below(seeds.len())].clone(), Vec::new());
            every_token(source.clone(), &mut pool);
            let size = pool.len();
            pool.extend(EXTRAS.repeat(3).parse::<TokenStream>().unwrap());
            for _ in 0..=random.below(2) {
                source = mutate(source, &mut (random.below(size) as isize), &pool, &mut random);
            }
            match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| survives(&source))) {
                Ok(shaders) => {
                    (parsed, compiled) = (
                        parsed + u64::from(shaders.is_some()),
                        compiled + u64::from(shaders > Some(0)),
                    )
                }
                Err(_) => failures.push(format!("mutant {number}: {source}")),
            }
        }
        println!(
            "{wanted} mutants: {parsed} parsed, {compiled} compiled, {} broke the compiler",
            failures.len()
        );
        assert!(failures.is_empty(), "{}", failures.join("\n\n"));
        assert!(wanted < 100 || compiled > 0, "no mutant reached the back end");
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn input_past_the_limits_gets_an_error() {
    let kernel = |body: String| {
        format!(
            "#[kernel(workgroup_size = 1, workgroups = 1)] fn k(t: Thread, x: &mut u32) {{ {body} }}"
        )
    };
    let calls = |each: &str, count: usize| {
        let functions = (0..count).map(|i| {
            format!("fn f{i}(x: u32) -> u32 {{ {} }}", each.replace("next", &format!("f{}", i + 1)))
        });
        kernel(format!(
            "{} fn f{count}(x: u32) -> u32 {{ x }} *x = f0(*x);",
            functions.collect::<String>()
        ))
    };
    let cases = [
        (kernel(format!("*x = {}1{};", "(".repeat(500), ")".repeat(500))), "nested too deeply"),
        (kernel(format!("*x = {}1;", "!".repeat(5000))), "nested too deeply"),
        (kernel(format!("*x = 1{};", " + *x".repeat(5000))), "too long"),
        (kernel(format!("*x = 1{};", " + 1".repeat(450))), "nested more than"),
        (kernel(format!("{} {{}}", "if *x == 1 { *x = 2 } else ".repeat(3000))), "too long"),
        (calls("next(x) + 1", 400), "nested more than"),
        (calls("next(x) ^ next(x + 1)", 30), "too large to compile"),
        (kernel("const N: u32 = loop {}; *x = N;".into()), "too large to evaluate"),
        (
            kernel("let big = [0u32; 1 << 20]; *x = big[*x as usize];".into()),
            "too large for one thread",
        ),
    ];
    let run = move || {
        for (source, expected) in cases {
            let tokens: TokenStream = source.parse().unwrap();
            let message = limits::check_nesting(tokens.clone())
                .err()
                .map(|error| error.to_string())
                .unwrap_or_else(|| {
                    let unit = Unit {
                        id: String::new(),
                        items: vec![syn::parse2(tokens).unwrap()],
                        links: Vec::new(),
                    };
                    let output = compile(Input {
                        crate_name: "laneguard".into(),
                        unit,
                        is_lone_kernel: true,
                        imported: Vec::new(),
                        dump: false,
                        known: Default::default(),
                    });
                    output.diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect()
                });
            assert!(message.contains(expected), "wanted `{expected}`, got `{message}`");
        }
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(run).unwrap().join().unwrap();
}
