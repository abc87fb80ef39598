//! `panic!` and `println!`: the shader records numbers, and the host formats them.

use super::value::{Place, Value};
use super::{Diverged, Flow, Lowerer};
use crate::diagnostic::Extent;
use crate::infer::tree::{Destination, Message, Part};
use crate::ir::{Id, Marker};
use crate::limits;
use crate::site::{Event, Piece, Text};
use crate::source::{Builtin, ScopeId, name_of};
use crate::ty::{Head, Scalar, Ty};
use naga::BinaryOperator as Op;

/// The words recorded for a message so far.
struct Record {
    words: Vec<Id>,
    limit: usize,
}

impl Record {
    /// Where the words are, if there is room for them.
    fn add(&mut self, words: &[Id]) -> Option<usize> {
        let start = Some(self.words.len()).filter(|start| start + words.len() <= self.limit)?;
        self.words.extend(words);
        Some(start)
    }
}

fn fixed(text: impl Into<String>) -> Vec<Piece> {
    vec![Piece::Fixed(text.into())]
}

impl Lowerer<'_> {
    pub fn format(
        &mut self,
        destination: Destination,
        message: &Message,
        at: Extent,
    ) -> Flow<Value> {
        let mut arguments = Vec::new();
        for argument in &message.arguments {
            arguments.push((self.place(argument, false)?, self.resolve(&argument.ty)));
        }

        self.at(at);
        let limit = if destination == Destination::Panic {
            limits::PANIC_WORDS
        } else {
            limits::PRINT_WORDS
        };
        let (mut record, mut pieces) = (Record { words: Vec::new(), limit }, Vec::new());
        for part in &message.parts {
            pieces.extend(match part {
                Part::Text(text) => fixed(text),
                Part::Argument(index, style) => arguments
                    .get(*index)
                    .map_or(Vec::new(), |(place, ty)| self.show(place, ty, style, &mut record)),
            });
        }
        let text = Text { pieces, words: record.words.len() };
        match destination {
            Destination::Panic => {
                let never = self.builder.bool(false);
                self.check(never, Event::Panic(text), &record.words);
                return Err(Diverged);
            }
            Destination::Print => self.announce(Event::Print(text)),
            Destination::PrintError => self.announce(Event::PrintError(text)),
        }
        self.builder.mark(Marker::Print, record.words);
        Ok(Value::UNIT)
    }

    fn words(&mut self, id: Id, scalar: Scalar) -> Vec<Id> {
        let builder = &mut self.builder;
        if scalar.bits() < 64 {
            return vec![if scalar.is_float() {
                builder.bitcast(id, naga::Scalar::U32)
            } else {
                builder.convert(id, naga::Scalar::U32)
            }];
        }
        let low = builder.bitcast(id, naga::Scalar::U64);
        let high = builder.binary_with(Op::ShiftRight, low, 32);
        [low, high].map(|half| builder.convert(half, naga::Scalar::U32)).into()
    }

    /// As `Debug` or `Display` would show a value. What does not fit the record becomes `..`.
    fn show(&mut self, place: &Place, ty: &Ty, style: &str, record: &mut Record) -> Vec<Piece> {
        if let Some(scalar) = self.program.scalar_in(ty) {
            let id = self.load_packed(place, ty);
            let words = self.words(id, scalar);
            return record.add(&words).map_or(fixed(".."), |word| {
                vec![Piece::Scalar { scalar, word, style: style.into() }]
            });
        }
        match (ty.head(), place, self.program.adt_of(ty)) {
            (Head::Ref, ..) => {
                let referent = self.load(place, ty).referent();
                self.show(&referent, &ty.argument(0), style, record)
            }
            (_, Place::Value(Value::Text(text)), _) => {
                fixed(if style.ends_with('?') { format!("{text:?}") } else { text.to_string() })
            }
            (Head::Array | Head::Slice, ..) => {
                let slice = self.as_slice(place.clone(), ty);
                let length = self.slice_parts(&slice).2;
                let Some(length) = self.builder.as_integer(length) else { return fixed("[..]") };
                let shown = length.min(record.limit as i128 + 1) as u32;
                let elements = (0..shown).map(|index| {
                    let index = self.builder.u32(index);
                    (String::new(), self.element(&slice, &ty.argument(0), index), ty.argument(0))
                });
                let elements = elements.collect();
                self.show_list(["[", "]"], elements, style, record)
            }
            (_, _, Some(adt)) if adt.is_enum => {
                let composition = self.program.composition(ty);
                let tag = self.load_packed(&place.field(0), &composition.tag_type().into());
                let tag = self.words(tag, composition.tag_type());
                let Some(word) = record.add(&tag[..1]) else { return fixed("..") };
                let cases = composition.variants.iter().enumerate().map(|(index, own)| {
                    (own.tag as u32, self.show_fields(place, ty, index, style, record))
                });
                vec![Piece::Variant { word, cases: cases.collect() }]
            }
            (_, _, Some(adt)) if adt.builtin == Some(Builtin::Wrapping) => {
                self.show(&place.field(0), &ty.argument(0), style, record)
            }
            (_, _, Some(adt)) if adt.scope == ScopeId::LIBRARY && adt.name == "bf16" => {
                let bits = self.load_packed(&place.field(0), &Scalar::U16.into());
                let single = self.builder.binary_with(Op::ShiftLeft, bits, 16);
                let piece = |word| Piece::Scalar { scalar: Scalar::F32, word, style: style.into() };
                record.add(&[single]).map_or(fixed(".."), |word| vec![piece(word)])
            }
            (Head::Tuple | Head::Adt(_), ..) => self.show_fields(place, ty, 0, style, record),
            _ => fixed("_"),
        }
    }

    fn show_fields(
        &mut self,
        place: &Place,
        ty: &Ty,
        variant: usize,
        style: &str,
        record: &mut Record,
    ) -> Vec<Piece> {
        let (composition, adt) = (self.program.composition(ty), self.program.adt_of(ty));
        let declared = adt.as_ref().and_then(|adt| adt.variants.get(variant));
        let range = composition
            .variants
            .get(variant)
            .map_or(0..composition.fields.len(), |own| own.fields.clone());
        let builtin = self.program.builtin(ty);
        let is_glam =
            matches!(builtin, Some(Builtin::Vector | Builtin::Matrix | Builtin::Quaternion));
        let fields = declared.into_iter().flat_map(|declared| &declared.fields);
        let mut names =
            fields.filter_map(|field| field.ident.as_ref().filter(|_| !is_glam)).peekable();
        let name = declared.map_or(String::new(), |declared| declared.ident.to_string());
        let (open, close) = match names.peek() {
            _ if is_glam && !style.ends_with('?') => ("[".into(), "]"),
            _ if is_glam => (format!("{}(", self.program.describe(ty)), ")"),
            _ if range.is_empty() && adt.is_some() => return fixed(name),
            Some(_) => (format!("{name} {{ "), " }"),
            None => {
                (format!("{name}("), if adt.is_none() && range.len() == 1 { ",)" } else { ")" })
            }
        };
        let fields = range.map(|index| {
            let label = names.next().map_or(String::new(), |name| format!("{}: ", name_of(name)));
            (label, place.field(index), composition.fields[index].1.clone())
        });
        self.show_list([&open, close], fields.collect(), style, record)
    }

    fn show_list(
        &mut self,
        [open, close]: [&str; 2],
        items: Vec<(String, Place, Ty)>,
        style: &str,
        record: &mut Record,
    ) -> Vec<Piece> {
        let mut pieces = fixed(open);
        for (index, (label, place, ty)) in items.into_iter().enumerate() {
            pieces.extend(fixed(if index == 0 { label } else { format!(", {label}") }));
            if record.words.len() == record.limit {
                pieces.extend(fixed(".."));
                break;
            }
            pieces.extend(self.show(&place, &ty, style, record));
        }
        pieces.extend(fixed(close));
        pieces
    }
}
