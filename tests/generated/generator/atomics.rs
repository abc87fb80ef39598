//! Small kernels whose every access is atomic: correct protocols, mutants of them, and random steps.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Protocol,
    Mutant,
    Random,
}

/// An update's method, and its new value.
const OPERATIONS: [(&str, &str); 5] = [
    ("fetch_add", "OLD + x"),
    ("fetch_max", "OLD.max(x)"),
    ("fetch_min", "OLD.min(x)"),
    ("fetch_or", "OLD | x"),
    ("fetch_xor", "OLD ^ x"),
];

/// Bodies for `update(cell, x)`, which returns the old value.
const RIGHT_UPDATES: &[&str] = &[
    "cell.METHOD(x)",
    "cell.fetch_update(|old| Some(NEW(old))).unwrap_or(0)",
    "let mut old = READ; while let Err(found) = cell.compare_exchange_weak(old, NEW(old)) { old = found; } old",
    "loop { let old = READ; if cell.compare_exchange(old, NEW(old)).is_ok() { break old; } }",
];

const WRONG_UPDATES: &[&str] = &[
    "let old = READ; cell.store(NEW(old)); old",
    "let old = READ; cell.swap(NEW(old))",
    "let old = READ; if NEW(old) != old { cell.store(NEW(old)); } old",
    "let old = READ; cell.METHOD(x); old",
    "cell.METHOD(x); READ",
    "let old = READ; let _ = cell.compare_exchange(old, NEW(old)); old",
    "let old = READ; cell.compare_exchange(old, NEW(old)).unwrap_or(old)",
    "loop { let old = READ; if cell.compare_exchange(READ, NEW(old)).is_ok() { break old; } }",
    "let mut old = READ; let new = NEW(old); while let Err(found) = cell.compare_exchange(old, new) { old = found; } old",
    "let mut old = READ; loop { let (Ok(found) | Err(found)) = cell.compare_exchange_weak(old, NEW(old)); if found == old { break old; } old = found; }",
    "let mut old = READ; for _ in 0..9 { let found = cell.swap(NEW(old)); if found == old { break; } old = found; } old",
    "let mut kept = [0; 4]; kept[x as usize % 4] = READ; let old = kept[x as usize % 4]; cell.store(NEW(old)); old",
    "let old = READ; cell.fetch_update(|_| Some(NEW(old))).unwrap_or(0)",
    "let old = READ; let _ = cell.fetch_update(|now| Some(NEW(now))); old",
];

/// Bodies for `claim(cell, x)`, which stores in an empty cell and returns what that held.
const RIGHT_CLAIMS: &[&str] = &[
    "cell.compare_exchange(0, x).unwrap_or_else(|held| held)",
    "let held = READ; if held != 0 { held } else { cell.compare_exchange(0, x).err().unwrap_or(0) }",
    "cell.fetch_update(|held| (held == 0).then_some(x)).unwrap_or_else(|held| held)",
];

const WRONG_CLAIMS: &[&str] = &[
    "let held = READ; if held == 0 { cell.store(x); } held",
    "let held = READ; if held == 0 { cell.swap(x) } else { held }",
    "cell.compare_exchange_weak(0, x).unwrap_or_else(|held| held)",
    "let held = READ; if held == 0 { let _ = cell.compare_exchange(0, x); } held",
    "let held = READ; if held != 0 { held } else if cell.compare_exchange(0, x).is_ok() { 0 } else { u32::MAX }",
    "let held = cell.swap(x); if held != 0 { cell.store(held); } held",
    "let held = READ; if held == 0 { cell.fetch_max(x); } held",
];

/// Bodies for `take(cell, x)`, which subtracts if that much is left.
const RIGHT_TAKES: &[&str] = &[
    "cell.fetch_update(|left| left.checked_sub(x)).is_ok()",
    "let mut left = READ; while left >= x { match cell.compare_exchange(left, left - x) { Ok(_) => return true, Err(now) => left = now } } false",
];

const WRONG_TAKES: &[&str] = &[
    "if READ >= x { cell.fetch_sub(x); true } else { false }",
    "if cell.fetch_sub(x) >= x { true } else { cell.fetch_add(x); false }",
    "let mut left = READ; if left < x { return false; } while let Err(now) = cell.compare_exchange(left, left - x) { left = now; } true",
    "let left = READ; left >= x && cell.compare_exchange(left, left - x).is_ok()",
    "let left = READ; if left >= x { cell.store(left - x); } left >= x",
];

const READS: [&str; 4] = ["cell.load()", "cell.load()", "cell.fetch_add(0)", "cell.fetch_or(0)"];

/// Bodies for `step(i, x, empty, full)`. Each is one step, as far as another thread can tell.
const PROTOCOLS: &[&str] = &[
    "update(&full[0], x)",
    "update(&full[x as usize % 2], i + 1); 0",
    "if update(&full[0], x) < 12 { empty[0].fetch_add(1); } 0",
    "(claim(&empty[0], i + 1) == 0) as u32",
    "match claim(&empty[x as usize % 2], i + 1) { 0 => i + 1, owner => owner }",
    "if claim(&empty[0], x) == 0 { full[0].fetch_add(x); } 0",
    "for slot in empty { let held = claim(slot, x); if held == 0 || held == x { break; } } 0",
    "take(&full[0], x) as u32",
    "if take(&full[1], x) { empty[0].fetch_add(x); } 0",
];

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

fn helpers(rng: &mut Rng, is_wrong: bool) -> String {
    let (method, new) = OPERATIONS[rng.usize(..OPERATIONS.len())];
    let lists =
        [[RIGHT_UPDATES, WRONG_UPDATES], [RIGHT_CLAIMS, WRONG_CLAIMS], [RIGHT_TAKES, WRONG_TAKES]];
    let [update, claim, take] = lists.map(|lists| pick(rng, lists[usize::from(is_wrong)]));
    let text = format!(
        "fn update(cell: &AtomicU32, x: u32) -> u32 {{ {update} }}
        fn claim(cell: &AtomicU32, x: u32) -> u32 {{ {claim} }}
        fn take(cell: &AtomicU32, x: u32) -> bool {{ {take} }}"
    );
    let with = |old: &str| format!("({})", new.replace("OLD", old));
    let text = text.replace("NEW(old)", &with("old")).replace("NEW(now)", &with("now"));
    text.replace("METHOD", method).replace("READ", pick(rng, &READS))
}

/// Two or three atomics, each of which may use or test what an earlier one found.
fn random_steps(rng: &mut Rng) -> String {
    let (mut text, count) = (String::new(), rng.usize(2..=3));
    let cells = [pick(rng, &["full[0]", "empty[0]", "full[x as usize % 2]"]), "empty[1]"];
    for step in 0..count {
        let earlier = |rng: &mut Rng| format!("v{}", rng.usize(..step));
        let value = |rng: &mut Rng| match rng.u8(..if step == 0 { 3 } else { 6 }) {
            0 => "1".to_owned(),
            1 | 2 => "x".to_owned(),
            3 => earlier(rng),
            _ => format!("{} + x", earlier(rng)),
        };
        let (cell, operand) = (cells[usize::from(rng.u8(..3) == 0)], value(rng));
        let mut call = match rng.u8(..9) {
            0..3 => format!("{cell}.load()"),
            3 => format!("{{ {cell}.store({operand}); 0u32 }}"),
            4 => format!("{cell}.swap({operand})"),
            5 => {
                let expected = if step == 0 || rng.bool() { "0".to_owned() } else { earlier(rng) };
                format!(
                    "{cell}.compare_exchange({expected}, {operand}).unwrap_or_else(|held| held)"
                )
            }
            _ => format!("{cell}.{}({operand})", OPERATIONS[rng.usize(..OPERATIONS.len())].0),
        };
        if step > 0 && rng.bool() {
            let test = pick(rng, &["== 0", "!= 0", "< x", "> x", "< 12"]);
            call = format!("if {} {test} {{ {call} }} else {{ 0 }}", earlier(rng));
        }
        text += &format!("let v{step} = {call}; ");
    }
    text + &if rng.bool() { "0".to_owned() } else { format!("v{}", rng.usize(..count)) }
}

/// Runs the threads one after another.
pub const IN_TURN: &str = "#[kernel(workgroup_size = 1, workgroups = 1)] \
    pub fn in_turn(_: Thread, order: &[u32], xs: &[u32], empty: &[AtomicU32], full: &[AtomicU32], out: &mut [u32]) { \
    for &i in order { out[i as usize] = step(i, xs[i as usize], empty, full); } }";

/// The items of a module.
pub fn generate(seed: u64) -> (Kind, String) {
    let rng = &mut Rng::with_seed(seed);
    let kind =
        [Kind::Protocol, Kind::Mutant, Kind::Mutant, Kind::Random, Kind::Random][seed as usize % 5];
    let (helpers, body) = match kind {
        Kind::Random => (String::new(), random_steps(rng)),
        _ => (helpers(rng, kind == Kind::Mutant), pick(rng, PROTOCOLS).to_owned()),
    };
    let is_called = |helper: &&str| {
        body.contains(helper.trim()[3..].split_inclusive('(').next().unwrap_or("?"))
    };
    let helpers: String = helpers.lines().filter(is_called).map(str::trim).collect();
    let items = format!(
        "use laneguard::prelude::*;
{helpers}
pub fn step(i: u32, x: u32, empty: &[AtomicU32], full: &[AtomicU32]) -> u32 {{ {body} }}
#[kernel(workgroup_size = 2)] pub fn run(t: Thread, xs: &[u32], empty: &[AtomicU32], full: &[AtomicU32], out: &mut [u32]) {{ \
out[t.global_index()] = step(t.global_index() as u32, xs[t.global_index()], empty, full); }}"
    );
    (kind, items)
}
