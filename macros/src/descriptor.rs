//! A compiled kernel, as constants of the runtime's `kernel` and `layout` types.

use crate::cache::Shaders;
use laneguard_compiler::interface::{Buffer, ParameterKind, Shape};
use laneguard_compiler::output::{
    Compiled, Event, LaunchProof, Location, Piece, Precondition, Quantity, Scalar, Sum, Text,
    Variant, Watched,
};
use laneguard_interface::safeguard::{Goal, Input, Step};
use laneguard_interface::{Alternative, BufferFact, Choice, Claim, Named, Safeguard};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use std::ops::Range;

fn variant_name(value: &impl Named) -> Ident {
    format_ident!("{}", value.name())
}

pub fn layout(compiled: &Compiled, runtime: &TokenStream) -> TokenStream {
    let parameters = compiled.interface.parameters.iter().map(|parameter| {
        let kind = match &parameter.kind {
            ParameterKind::Value { offset, size, .. } => quote!(value(#offset, #size)),
            ParameterKind::Buffer(Buffer { binding, access, shape, element, length_offset, rank, .. }) => {
                let (access, shape, size) = (variant_name(access), variant_name(shape), element.size());
                quote!(buffer(#binding, l::Access::#access, l::Shape::#shape, #size, #length_offset, #rank))
            }
            ParameterKind::Texture { binding, access, format, shape, size_offset, .. } => {
                let (access, format, shape) = (variant_name(access), variant_name(format), variant_name(shape));
                quote!(texture(#binding, l::Access::#access, l::TextureFormat::#format, l::TextureShape::#shape, #size_offset))
            }
        };
        let name = &parameter.name;
        quote!(l::Parameter::new(#name, l::ParameterKind::#kind))
    });
    let (size, arguments_size) = (compiled.workgroup_size, compiled.interface.arguments_size);
    quote!({
        use #runtime::layout as l;
        l::Layout::new("main", [#(#size),*], #arguments_size, &[#(#parameters),*])
    })
}

/// What a cache keeps of a kernel. The rest is known after lowering.
pub fn shaders(compiled: &Compiled, runtime: &TokenStream) -> Shaders {
    let variants = compiled.variants.iter().map(variant);
    let preconditions = compiled.preconditions.iter().map(precondition);
    let facts = compiled.facts.iter().map(|BufferFact { binding, claim }| {
        let Claim { fact, size, signed, narrowed } = claim;
        let fact = tokens(&format!("k::Fact::{fact:?}"));
        let claim =
            quote!(k::Claim { fact: #fact, size: #size, signed: #signed, narrowed: #narrowed });
        quote!(k::BufferFact { binding: #binding, claim: #claim })
    });
    let sites = compiled.sites.iter().map(|location| site(location, runtime));
    let variables = compiled.variables.iter().map(|(wgsl, rust)| quote!((#wgsl, #rust)));
    let fields = quote! {
        variants: &[#(#variants),*],
        preconditions: &[#(#preconditions),*],
        facts: &[#(#facts),*],
        sites: &[#(#sites),*],
        variables: &[#(#variables),*],
    };
    Shaders { portable: compiled.portable.clone(), fields: fields.to_string() }
}

pub fn kernel(
    name: &Ident,
    compiled: &Compiled,
    shaders: &Shaders,
    layout: &TokenStream,
    runtime: &TokenStream,
) -> TokenStream {
    let name = laneguard_compiler::name_of(name);
    let max_workgroups = compiled.max_workgroups.map_or(quote!(None), |most| quote!(Some(#most)));
    let subgroup_size =
        (compiled.subgroup_size).map_or(quote!(None), |[least, most]| quote!(Some(#least..=#most)));
    let fields = shaders.fields.parse::<TokenStream>().unwrap_or_default();
    let plain_buffers = compiled.interface.buffers().filter_map(|(_, buffer)| {
        (!buffer.has_atomics && buffer.shape != Shape::Append).then_some(buffer.binding)
    });
    // The `unsafe` block holds none of the user's tokens, and has the macro's span, which rustc does
    // not hold against `forbid(unsafe_code)`. It is sound as the other fields are the compiler's.
    quote!({
        use #runtime::kernel as k;
        k::Kernel {
            name: #name,
            layout: #layout,
            max_workgroups: #max_workgroups,
            subgroup_size: #subgroup_size,
            #fields
            plain_buffers: &[#(#plain_buffers),*],
            seal: unsafe { k::Seal::new() },
        }
    })
}

fn safeguard(safeguard: Safeguard) -> String {
    match safeguard {
        Safeguard::Check(number) => format!("k::Safeguard::Check({number})"),
        Safeguard::Clamp(number) => format!("k::Safeguard::Clamp({number})"),
    }
}

/// As text, since rustc reads that much faster than an unoptimised macro makes tokens.
fn proof(LaunchProof { inputs, steps, goals }: &LaunchProof) -> String {
    let inputs = inputs.iter().map(|input| match input {
        Input::Argument(word) => format!("k::Input::Argument({word}),"),
        Input::Workgroups(axis) => format!("k::Input::Workgroups({axis}),"),
        Input::Words(binding) => format!("k::Input::Words({binding}),"),
    });
    let steps = steps.iter().map(|step| match *step {
        Step::Constant(numbers) => {
            let [stride, low, high] = numbers.parts();
            format!("Constant(k::Numbers::every({stride}, {low}, {high})),")
        }
        Step::Input(position) => format!("Input({position}),"),
        Step::Apply(operation, word, a, b) => {
            format!("Apply({}, {}, {a}, {b}),", operation.name(), word.name())
        }
        Step::Variable(word, first, next) => format!("Variable({}, {first}, {next}),", word.name()),
    });
    let goals = goals.iter().map(|&Goal(of, step)| format!("k::Goal({}, {step}),", safeguard(of)));
    let [inputs, steps, goals]: [String; 3] = [inputs.collect(), steps.collect(), goals.collect()];
    let names = "#[allow(unused_imports)] use k::{Operation::*, Step::*, Word::*};";
    format!("inputs: &[{inputs}], steps: {{ {names} &[{steps}] }}, goals: &[{goals}],")
}

fn choice(choice: Choice) -> String {
    match choice {
        Choice::Immediates => "Immediates".into(),
        Choice::NoStarts => "NoStarts".into(),
        Choice::IntegerRoutines => "IntegerRoutines".into(),
        Choice::DoubleRoutines => "DoubleRoutines".into(),
        Choice::ZeroShared => "ZeroShared".into(),
        Choice::ConstantTables => "ConstantTables".into(),
        Choice::LoopProbe => "LoopProbe".into(),
        Choice::Watch => "Watch".into(),
        Choice::Omit(of) => format!("Omit({})", safeguard(of)),
    }
}

fn tokens(text: &str) -> TokenStream {
    text.parse().unwrap_or_default()
}

fn variant(variant: &Variant) -> TokenStream {
    let Variant {
        needs,
        lane_order,
        wgsl,
        alternatives,
        line_sites,
        shared_size,
        uses_status,
        is_blind,
        ..
    } = variant;
    let alternatives = alternatives.iter().map(|alternative| {
        let Alternative { lines: Range { start, end }, wgsl, .. } = alternative;
        let place = tokens(&format!(
            "choice: k::Choice::{}, lines: {start}..{end}",
            choice(alternative.choice)
        ));
        quote!(k::Alternative { #place, wgsl: #wgsl })
    });
    let watched = variant.watched.iter().map(|watched| {
        let Watched { name, home, cells, is_read, has_barriers, sites } = watched;
        let home = tokens(&format!("k::Home::{home:?}"));
        quote!(k::Watched {
            name: #name, home: #home, cells: #cells, is_read: #is_read, has_barriers: #has_barriers, sites: &[#(#sites),*]
        })
    });
    let proof = tokens(&proof(&variant.proof));
    let (needs, lane_order) = (needs.iter().map(variant_name), variant_name(lane_order));
    let [line_sites, tables] = [line_sites, &variant.tables]
        .map(|words| tokens(&words.iter().map(|word| format!("{word},")).collect::<String>()));
    quote!(k::Variant {
        needs: &[#(k::Feature::#needs),*],
        lane_order: k::LaneOrder::#lane_order,
        wgsl: #wgsl,
        alternatives: &[#(#alternatives),*],
        line_sites: &[#line_sites],
        shared_size: #shared_size,
        uses_status: #uses_status,
        tables: &[#tables],
        is_blind: #is_blind,
        watched: &[#(#watched),*],
        #proof
    })
}

fn sum(terms: &Sum) -> TokenStream {
    let terms = terms.iter().map(|(coefficient, factors)| {
        let factors = factors.iter().map(|factor| match factor {
            Quantity::Unsigned(offset) => quote!(Unsigned(#offset)),
            Quantity::Signed(offset) => quote!(Signed(#offset)),
            Quantity::Workgroups(axis) => quote!(Workgroups(#axis)),
        });
        quote!(k::Term { coefficient: #coefficient, factors: &[#(k::Quantity::#factors),*] })
    });
    quote!(&[#(#terms),*])
}

fn precondition(Precondition { sums, site, description }: &Precondition) -> TokenStream {
    let sums = sums.iter().map(sum);
    quote!(k::Precondition { sums: &[#(#sums),*], site: #site, description: #description })
}

fn site(Location { file, line, event }: &Location, runtime: &TokenStream) -> TokenStream {
    let with_text = |name: TokenStream, message| {
        let message = text(message, runtime);
        quote!(#name(#message))
    };
    let event = match event {
        Event::None => quote!(None),
        Event::Index => quote!(Index),
        Event::EndlessLoop => quote!(EndlessLoop),
        Event::Precondition(condition) => quote!(Precondition(#condition)),
        Event::Panic(message) => with_text(quote!(Panic), message),
        Event::Print(message) => with_text(quote!(Print), message),
        Event::PrintError(message) => with_text(quote!(PrintError), message),
    };
    quote!(k::Site { file: #file, line: #line, event: k::Event::#event })
}

fn text(Text { pieces, words }: &Text, runtime: &TokenStream) -> TokenStream {
    let fixed = pieces
        .iter()
        .map(|piece| if let Piece::Fixed(text) = piece { Some(text.as_str()) } else { None });
    if let Some(fixed) = fixed.collect::<Option<String>>() {
        return quote!(k::Text::Fixed(#fixed));
    }
    let (words, formatted) = (*words as u32, formatted(pieces, runtime));
    quote!(k::Text::Formatted { words: #words, format: |words| #formatted })
}

/// A `format!` of the pieces, so that rustc itself carries out the user's format.
fn formatted(pieces: &[Piece], runtime: &TokenStream) -> TokenStream {
    let (mut template, mut values) = (String::new(), Vec::new());
    for piece in pieces {
        match piece {
            Piece::Fixed(text) => template += &text.replace('{', "{{").replace('}', "}}"),
            Piece::Scalar { scalar, word, style } => {
                template += &format!("{{:{style}}}");
                values.push(decoded(*scalar, *word, runtime));
            }
            Piece::Variant { word, cases } => {
                template += "{}";
                let (tags, texts): (Vec<u32>, Vec<TokenStream>) =
                    cases.iter().map(|(tag, pieces)| (*tag, formatted(pieces, runtime))).unzip();
                values.push(quote!(match words[#word] { #(#tags => #texts,)* _ => ::std::string::String::new() }));
            }
        }
    }
    quote!(::std::format!(#template #(, #values)*))
}

fn decoded(scalar: Scalar, word: usize, runtime: &TokenStream) -> TokenStream {
    let bits = if scalar.bits() == 64 {
        quote!((u64::from(words[#word + 1]) << 32 | u64::from(words[#word])))
    } else {
        quote!(words[#word])
    };
    let ty = format_ident!("{}", scalar.name());
    match scalar {
        Scalar::Bool => quote!(#bits != 0),
        Scalar::F16 => quote!(#runtime::half::f16::from_bits(#bits as u16)),
        Scalar::F32 | Scalar::F64 => quote!(#ty::from_bits(#bits)),
        Scalar::Isize => quote!(#bits as i32),
        _ => quote!(#bits as #ty),
    }
}
