//! The arguments of `#[kernel(..)]`.

use crate::diagnostic::Extent;
use crate::infer::Env;
use crate::limits;
use crate::program::Program;
use syn::Token;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;

/// The most instances of one generic kernel.
const INSTANCE_LIMIT: usize = 256;

const SUBGROUP_SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];

#[derive(Default)]
pub struct Options {
    /// One for each axis.
    pub workgroup_size: Vec<syn::Expr>,
    pub workgroups: Option<syn::Expr>,
    subgroup_size: Option<syn::Expr>,
    instances: Vec<Choices>,
}

/// One entry of `instances(..)`: some generic parameters, and each list of arguments for them.
struct Choices {
    names: Vec<syn::Ident>,
    rows: Vec<Vec<syn::GenericArgument>>,
}

/// `(a, b)`, or else one alone.
fn one_or_tuple<T: Parse>(input: ParseStream, is_tuple: bool) -> syn::Result<Vec<T>> {
    if !is_tuple {
        return Ok(vec![input.parse()?]);
    }
    let inside;
    syn::parenthesized!(inside in input);
    Ok(Punctuated::<T, Token![,]>::parse_terminated(&inside)?.into_iter().collect())
}

impl Parse for Choices {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let is_tuple = input.peek(syn::token::Paren);
        let (names, mut rows) = (one_or_tuple::<syn::Ident>(input, is_tuple)?, Vec::new());
        input.parse::<Token![=]>()?;
        let inside;
        syn::bracketed!(inside in input);
        while !inside.is_empty() {
            let (span, row) = (inside.span(), one_or_tuple(&inside, is_tuple)?);
            if row.len() != names.len() {
                let message = format!(
                    "expected {} generic arguments, one for each name before the `=`",
                    names.len()
                );
                return Err(syn::Error::new(span, message));
            }
            rows.push(row);
            if !inside.is_empty() {
                inside.parse::<Token![,]>()?;
            }
        }
        Ok(Self { names, rows })
    }
}

impl Options {
    /// Reads as much as it can, so that the launch function has the right rank after an error.
    pub fn parse(program: &Program, attribute: &syn::Attribute) -> Self {
        let mut options = Self::default();
        let parsed = match attribute.meta {
            syn::Meta::Path(_) => Ok(()),
            _ => attribute.parse_nested_meta(|entry| options.add(&entry)),
        };
        match parsed {
            Err(error) => program.report(error.into()),
            Ok(()) if options.workgroup_size.is_empty() => program.error(
                Extent::of(attribute),
                "a kernel needs a `workgroup_size`, as in `#[kernel(workgroup_size = 256)]` or `#[kernel(workgroup_size = (16, 16))]`",
            ),
            Ok(()) => {}
        }
        options
    }

    fn add(&mut self, entry: &syn::meta::ParseNestedMeta) -> syn::Result<()> {
        if entry.path.is_ident("workgroup_size") {
            self.workgroup_size = match entry.value()?.parse()? {
                syn::Expr::Tuple(axes) if (1..=3).contains(&axes.elems.len()) => {
                    axes.elems.into_iter().collect()
                }
                syn::Expr::Tuple(_) | syn::Expr::Array(_) => {
                    return Err(
                        entry.error("a `workgroup_size` is a number, or a tuple of two or three")
                    );
                }
                only => vec![only],
            };
        } else if entry.path.is_ident("workgroups") {
            self.workgroups = Some(entry.value()?.parse()?);
        } else if entry.path.is_ident("subgroup_size") {
            self.subgroup_size = Some(entry.value()?.parse()?);
        } else if entry.path.is_ident("instances") {
            let inside;
            syn::parenthesized!(inside in entry.input);
            self.instances.extend(Punctuated::<Choices, Token![,]>::parse_terminated(&inside)?);
        } else {
            return Err(entry.error(
                "unknown option; a kernel takes `workgroup_size`, `workgroups`, `subgroup_size` and `instances`",
            ));
        }
        Ok(())
    }

    /// Every combination of generic arguments.
    pub fn combinations(
        &self,
        program: &Program,
        generics: &syn::Generics,
    ) -> Vec<Vec<syn::GenericArgument>> {
        let names: Vec<&syn::Ident> =
            crate::infer::parameters(generics).map(|(name, _)| name).collect();
        let listed: Vec<&syn::Ident> =
            self.instances.iter().flat_map(|entry| &entry.names).collect();
        for stray in listed.iter().filter(|name| !names.contains(name)) {
            program.error(
                stray.span(),
                format!("`{stray}` is not a generic parameter of this kernel"),
            );
        }
        // Each maps a name to its argument. The first parameter changes most slowly.
        let mut combinations = vec![Vec::<(&syn::Ident, &syn::GenericArgument)>::new()];
        for name in &names {
            if combinations.iter().flatten().any(|(chosen, _)| chosen == name) {
                continue;
            }
            let Some(choices) =
                self.instances.iter().find(|it| it.names.contains(name) && !it.rows.is_empty())
            else {
                program.error(name.span(), format!("a generic kernel must list what to compile for: add `instances({name} = [..])` to `#[kernel(..)]`"));
                combinations.clear();
                continue;
            };
            if combinations.len() * choices.rows.len() > INSTANCE_LIMIT {
                program.error(
                    name.span(),
                    format!("a kernel can have at most {INSTANCE_LIMIT} instances"),
                );
                return Vec::new();
            }
            let pairs = combinations
                .iter()
                .flat_map(|earlier| choices.rows.iter().map(move |row| (earlier, row)));
            combinations = pairs
                .map(|(earlier, row)| {
                    earlier.iter().copied().chain(choices.names.iter().zip(row)).collect()
                })
                .collect();
        }
        let in_order = |chosen: &Vec<(&syn::Ident, &syn::GenericArgument)>| {
            let argument = |name| Some(chosen.iter().find(|(own, _)| own == name)?.1.clone());
            names.iter().filter_map(argument).collect()
        };
        combinations.iter().map(in_order).collect()
    }

    pub fn evaluate_size(&self, program: &Program, env: &Env) -> Option<[u32; 3]> {
        let mut size = [1; 3];
        for (axis, written) in size.iter_mut().zip(&self.workgroup_size) {
            *axis = positive(program, written, env, "a `workgroup_size`")?;
        }
        if size.iter().fold(1u32, |product, &axis| product.saturating_mul(axis))
            > limits::WORKGROUP_SIZE
        {
            let message = format!(
                "this `workgroup_size` is too large: no GPU runs more than {} threads in a workgroup, and 256 work on all",
                limits::WORKGROUP_SIZE
            );
            program.error(Extent::of(self.workgroup_size.first()?), message);
            return None;
        }
        Some(size)
    }

    pub fn evaluate_workgroups(&self, program: &Program, env: &Env) -> Option<u32> {
        positive(program, self.workgroups.as_ref()?, env, "`workgroups`")
    }

    /// The least and the most lanes that the kernel is written for.
    pub fn evaluate_subgroup_size(&self, program: &Program, env: &Env) -> Option<[u32; 2]> {
        let written = self.subgroup_size.as_ref()?;
        let lanes = |bound| positive(program, bound, env, "a `subgroup_size`");
        let (least, most) = match written {
            syn::Expr::Range(syn::ExprRange { start, limits, end, .. }) => {
                let beyond = u32::from(matches!(limits, syn::RangeLimits::HalfOpen(_)));
                let most = end.as_deref().map_or(Some(u32::MAX), |end| Some(lanes(end)? - beyond));
                (start.as_deref().map_or(Some(0), lanes)?, most?)
            }
            only => lanes(only).map(|size| (size, size))?,
        };
        let mut sizes = SUBGROUP_SIZES.into_iter().filter(|size| (least..=most).contains(size));
        let Some(least) = sizes.next() else {
            let message =
                "no device has subgroups of this size; they have 4, 8, 16, 32, 64 or 128 lanes";
            program.error(Extent::of(written), message);
            return None;
        };
        Some([least, sizes.next_back().unwrap_or(least)])
    }
}

fn positive(program: &Program, written: &syn::Expr, env: &Env, what: &str) -> Option<u32> {
    // rustc never sees an attribute's arguments, so every error in them is ours to show.
    let reported = program.diagnostic_count();
    let value = program.evaluate_integer(written, None, env.clone());
    program.revise(reported, |diagnostic| diagnostic.severity = crate::Severity::Error);
    let positive = u32::try_from(value?).ok().filter(|&value| value > 0);
    if positive.is_none() {
        program.error(
            Extent::of(written),
            format!("{what} must be at least 1, not zero or negative, and fit 32 bits"),
        );
    }
    positive
}
