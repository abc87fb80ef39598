//! Changes to a kernel that keep its meaning.

use std::cell::RefCell;

use laneguard_check::Dialect;

use crate::kernel::{Kernel, SIZES};
use crate::parse::parse;
use crate::print::excerpt;
use crate::tree::Expression::{self, Binary, Call, Name, Number, Place};
use crate::tree::{Block, Header, Statement, edits};

/// Gives one kernel for each place where it applies.
pub type Rewrite = fn(&Kernel) -> Vec<Kernel>;

pub const REWRITES: [(&str, Rewrite); 10] = [
    ("true assertion", true_assertion),
    ("unrolled loop", |kernel| kernel.edits(&|statement| Vec::from_iter(unrolled(statement)))),
    ("named subexpression", named_subexpression),
    ("asserted constant", asserted_constant),
    ("size from a buffer", size_from_buffer),
    ("commuted", |kernel| replaced(kernel, commuted)),
    ("reassociated", |kernel| replaced(kernel, reassociated)),
    ("product as a shift", |kernel| replaced(kernel, shifted)),
    ("early return", early_return),
    ("unrelated loop", unrelated_loop),
];

const MOST_UNROLLED: usize = 16;

fn replaced(kernel: &Kernel, edit: fn(&Expression) -> Option<Expression>) -> Vec<Kernel> {
    kernel
        .edits(&|statement| statement.edits(&edit).into_iter().map(|(new, _)| vec![new]).collect())
}

fn inserted(kernel: &Kernel, text: &str) -> Vec<Kernel> {
    let extra = parse(text);
    kernel.edits(&|statement| vec![[&extra, std::slice::from_ref(statement)].concat()])
}

fn true_assertion(kernel: &Kernel) -> Vec<Kernel> {
    let facts = ["me < threads", "lane <= me", "min(n, width) <= n", "height / 2 <= height"];
    facts.iter().flat_map(|fact| inserted(kernel, &format!("check({fact});"))).collect()
}

fn unrelated_loop(kernel: &Kernel) -> Vec<Kernel> {
    inserted(kernel, "for (var k = 0; k < n; k += 1) { atomic_add(spare[0], k); }")
}

fn unrolled(statement: &Statement) -> Option<Block> {
    let Statement::For(header, body) = statement else { return None };
    let Header { name, start: Number(start), test, end: Number(end), advance, step: Number(step) } =
        header
    else {
        return None;
    };
    let is_jump = |inner: &Statement| match inner {
        Statement::Jump("break" | "continue") => vec![Vec::new()],
        _ => Vec::new(),
    };
    let next = |value: &u32| match *advance {
        "+=" => Some(value + step),
        "*=" => Some(value * step),
        _ => Some(value / step),
    };
    let goes_on = |value: &u32| match *test {
        "<" => value < end,
        "<=" => value <= end,
        _ => value > end,
    };
    let values: Vec<_> = std::iter::successors(Some(*start), next).take_while(goes_on).collect();
    // Rust lets each copy shadow the names of the one before.
    let copy = |value| [parse(&format!("let {name} = {value};")), body.clone()].concat();
    (values.len() <= MOST_UNROLLED && edits(body, &is_jump).is_empty())
        .then(|| values.into_iter().flat_map(copy).collect())
}

fn named_subexpression(kernel: &Kernel) -> Vec<Kernel> {
    // Only what cannot panic may move ahead of the `&&` or `select` that guards it.
    let is_fixed = |part: &Expression| match part {
        Binary("/" | "%", operands) => !matches!(operands[1], Number(1..)),
        other => matches!(other, Place(..) | Call(..)),
    };
    let name = |part: &Expression| {
        (matches!(part, Binary(..)) && !part.any(&is_fixed)).then(|| Name("part".into()))
    };
    let declared =
        |(new, value)| vec![Statement::Let { name: "part".into(), is_mutable: false, value }, new];
    kernel.edits(&|statement| statement.edits(&name).into_iter().map(declared).collect())
}

fn asserted_constant(kernel: &Kernel) -> Vec<Kernel> {
    let pass = |part: &Expression| matches!(part, Number(_)).then(|| Name("constant".into()));
    let numbers = RefCell::new(Vec::new());
    let passed = |(new, number)| {
        numbers.borrow_mut().push(number);
        vec![new]
    };
    let mut all =
        kernel.edits(&|statement| statement.edits(&pass).into_iter().map(passed).collect());
    for (other, number) in all.iter_mut().zip(numbers.take()) {
        let fact = Expression::binary(Name("constant".into()), "==", number);
        other.body.insert(0, Statement::Call(Call("assert".into(), vec![fact])));
    }
    all
}

fn size_from_buffer(kernel: &Kernel) -> Vec<Kernel> {
    let text = excerpt(kernel, Dialect::Rust);
    let is_used = |size| text.split(|c: char| !c.is_alphanumeric()).any(|word| word == SIZES[size]);
    let loaded = |size| {
        let mut other = kernel.clone();
        other.from_buffer[size] = true;
        other
    };
    (0..SIZES.len())
        .filter(|&size| !kernel.from_buffer[size] && is_used(size))
        .map(loaded)
        .collect()
}

fn commuted(expression: &Expression) -> Option<Expression> {
    let Binary(operator @ ("+" | "*"), operands) = expression else { return None };
    let [x, y] = *operands.clone();
    Some(Expression::binary(y, operator, x))
}

fn reassociated(expression: &Expression) -> Option<Expression> {
    let Binary(operator @ ("+" | "*"), outer) = expression else { return None };
    let [Binary(first, inner), z] = *outer.clone() else { return None };
    let [x, y] = *inner;
    (first == *operator).then(|| Expression::binary(x, first, Expression::binary(y, first, z)))
}

fn shifted(expression: &Expression) -> Option<Expression> {
    let Binary("*", operands) = expression else { return None };
    let ([x, Number(factor)] | [Number(factor), x]) = *operands.clone() else { return None };
    (factor > 1 && factor.is_power_of_two())
        .then(|| Expression::binary(x, "<<", Number(factor.ilog2())))
}

fn early_return(kernel: &Kernel) -> Vec<Kernel> {
    match kernel.body.split_last() {
        Some((Statement::If(guard, [then, otherwise]), before)) if otherwise.is_empty() => {
            let fails = Call("not".into(), vec![guard.clone()]);
            let leave = Statement::If(fails, [parse("return;"), Vec::new()]);
            vec![Kernel { body: [before, &[leave], then].concat(), ..*kernel }]
        }
        _ => Vec::new(),
    }
}
