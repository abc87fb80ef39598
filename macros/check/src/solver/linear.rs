//! Fourier-Motzkin elimination over the integers, with each monomial taken for a variable.

use super::poly::{Monomial, Poly};
use super::{PremiseSet, Row};

/// More rows than this are not worth their cost. Dropping some only loses proofs.
const MAX_ROWS: usize = 160;

/// Removes from all other rows a monomial of each equation that can be solved for one.
pub(super) fn eliminate(equations: &[Row], inequalities: &[Row]) -> Result<Vec<Row>, PremiseSet> {
    let (mut equations, mut rows) = (equations.to_vec(), inequalities.to_vec());
    while let Some(mut equation) = equations.pop() {
        if !equation.normalise_equation()? {
            continue;
        }
        let Some(&(column, sign)) = equation.poly.terms.iter().find(|term| term.1.abs() == 1)
        else {
            rows.push(Row { poly: equation.poly.scaled(-1), ..equation });
            rows.push(equation);
            continue;
        };
        for list in [&mut equations, &mut rows] {
            list.retain_mut(|row| {
                let coefficient = row.poly.coefficient(column);
                if coefficient != 0 {
                    row.poly = row.poly.combine(1, &equation.poly, -coefficient * sign);
                    row.why |= equation.why;
                }
                coefficient == 0 || row.poly.is_tame()
            });
        }
    }
    Ok(rows)
}

/// Fails with the reasons if the rows are shown not all to be at least zero before `steps` passes
/// `limit`.
pub(super) fn consistent(
    input: Vec<Row>,
    steps: &mut usize,
    limit: usize,
) -> Result<(), PremiseSet> {
    let mut rows = Vec::with_capacity(input.len());
    let mut columns = Vec::new();
    for row in input {
        insert(&mut rows, &mut columns, row)?;
    }
    loop {
        *steps += rows.len();
        let Some(column) = cheapest(&columns).filter(|_| *steps <= limit) else { return Ok(()) };
        let (mut lower, mut upper) = (Vec::new(), Vec::new());
        let mut at = 0;
        while at < rows.len() {
            let coefficient = rows[at].poly.coefficient(column);
            if coefficient == 0 {
                at += 1;
                continue;
            }
            let row = rows.swap_remove(at);
            count(&mut columns, &row.poly, -1);
            if coefficient > 0 {
                lower.push((coefficient, row))
            } else {
                upper.push((-coefficient, row))
            }
        }
        for (a, low) in &lower {
            for (b, high) in &upper {
                *steps += 4;
                let row = Row::new(low.poly.combine(*b, &high.poly, *a), low.why | high.why);
                if row.poly.is_tame() && (rows.len() < MAX_ROWS || row.poly.terms.len() < 2) {
                    insert(&mut rows, &mut columns, row)?;
                }
            }
        }
    }
}

/// How often a monomial bounds rows from each side, and how often with a coefficient other than 1.
struct Column {
    monomial: Monomial,
    rows: [i32; 2],
    inexact: [i32; 2],
}

fn count(columns: &mut Vec<Column>, poly: &Poly, change: i32) {
    let (terms, mut term) = (&poly.terms[..], 0);
    while term < terms.len() {
        let (monomial, coefficient) = terms[term];
        let (known, mut at) = (&columns[..], 0);
        while at < known.len() && known[at].monomial != monomial {
            at += 1;
        }
        if at == known.len() {
            columns.push(Column { monomial, rows: [0; 2], inexact: [0; 2] });
        }
        let (column, side) = (&mut columns[at], (coefficient < 0) as usize);
        column.rows[side] += change;
        if coefficient != 1 && coefficient != -1 {
            column.inexact[side] += change;
        }
        term += 1;
    }
}

/// Eliminating a column loses nothing over the integers if one side has only unit coefficients.
fn cheapest(columns: &[Column]) -> Option<Monomial> {
    let (mut best, mut least, mut at) = (None, i32::MAX, 0);
    while at < columns.len() {
        let Column { monomial, rows: [lower, upper], inexact } = columns[at];
        let penalty = if inexact[0] > 0 && inexact[1] > 0 { 1000 } else { 0 };
        let cost = lower * upper - lower - upper + penalty;
        if lower + upper > 0 && cost < least {
            (best, least) = (Some(monomial), cost);
        }
        at += 1;
    }
    best
}

/// Adds a row, keeping only the tighter of two that differ in their constants.
fn insert(rows: &mut Vec<Row>, columns: &mut Vec<Column>, mut row: Row) -> Result<(), PremiseSet> {
    if row.poly.terms.is_empty() {
        return if row.poly.constant < 0 { Err(row.why) } else { Ok(()) };
    }
    row.poly.shrink(row.poly.content());
    let (new, known, mut at) = (&row.poly.terms[..], &mut rows[..], 0);
    let mut key = 0u64;
    while at < new.len() {
        key = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ new[at].0 ^ (new[at].1 as u64) << 24;
        at += 1;
    }
    row.key = key;
    at = 0;
    while at < known.len() {
        if known[at].key == key && known[at].poly.terms == new {
            if row.poly.constant < known[at].poly.constant {
                known[at] = row;
            }
            return Ok(());
        }
        at += 1;
    }
    count(columns, &row.poly, 1);
    rows.push(row);
    Ok(())
}
