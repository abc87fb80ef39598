//! Turns items into definitions.

use super::scope::Parent;
use super::{
    Adt, Alias, Builtin, Def, Function, Origin, Receiver, ScopeId, Unit, find_attribute, imports,
    name_of,
};
use crate::diagnostic::Extent;
use crate::macro_rules::{self, InScope, Macros, unmarked};
use crate::program::Program;
use crate::ty::AdtId;
use std::rc::Rc;
use syn::Item;

pub fn attributes_of(item: &Item) -> &[syn::Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Static(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => &[],
    }
}

pub(super) fn only_in_tests(attributes: &[syn::Attribute]) -> bool {
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.flat_map(syn::Attribute::parse_args::<syn::Ident>).any(|word| word == "test")
        || find_attribute(attributes, "test").is_some()
}

/// Whether an item exists only in the host's tests, and so is none of a kernel's business.
pub fn is_for_tests(item: &Item) -> bool {
    only_in_tests(attributes_of(item))
}

/// In the order of [`Output::kernels`](crate::output::Output::kernels).
pub fn kernels_among(items: &[Item]) -> impl Iterator<Item = &syn::ItemFn> {
    items.iter().filter(|item| !is_for_tests(item)).filter_map(|item| match item {
        Item::Fn(function) => find_attribute(&function.attrs, "kernel").and(Some(function)),
        _ => None,
    })
}

impl Program {
    /// Adds a unit and those that it imports. Returns its scope and its own items.
    pub fn add_units(&self, own: Unit, origin: Origin, imported: Vec<Unit>) -> (ScopeId, Vec<Def>) {
        let origins = std::iter::repeat_n(Origin::Imported, imported.len()).chain([origin]);
        let units: Vec<(Unit, ScopeId)> = (imported.into_iter().chain([own]).zip(origins))
            .map(|(unit, origin)| (unit, self.add_scope(origin, Parent::None)))
            .collect();
        self.link(&units);
        let mut own = (ScopeId::LIBRARY, Vec::new());
        for (unit, scope) in units {
            let items = unit.items.into_iter().filter_map(|item| self.add_item(scope, item));
            own = (scope, items.collect());
        }
        own
    }

    /// The scope for the inside of a block: a new one if the block has items.
    pub fn block_scope(&self, outer: ScopeId, macros: &Macros, block: &syn::Block) -> ScopeId {
        let (mut items, spent) = (Vec::new(), self.expanded_tokens.get());
        self.gather_items(&mut macros.clone(), &block.stmts, &mut items);
        // Inference expands the same calls again.
        self.expanded_tokens.set(spent);
        if items.is_empty() {
            return outer;
        }
        let scope = self.add_scope(self.origin(outer), Parent::Enclosing(outer));
        let braces = Some(block.brace_token.span.join());
        self.with_scope(scope, |scope| (scope.macros, scope.braces) = (macros.clone(), braces));
        items.into_iter().for_each(|item| drop(self.add_item(scope, item)));
        scope
    }

    /// An item is in scope in its whole block, even if a macro has written it.
    fn gather_items(&self, macros: &mut Macros, block: &[syn::Stmt], items: &mut Vec<Item>) {
        for statement in block {
            match statement {
                syn::Stmt::Item(item) => {
                    if let Item::Macro(definition) = item {
                        macros.define(definition, InScope::default());
                    }
                    items.push(item.clone());
                }
                syn::Stmt::Macro(call)
                    if let Some(definition) = macros.find(&call.mac)
                        && let Some(_level) = self.descend(|| Extent::of(&call.mac.path))
                        && let Some((inner, _)) =
                            self.expand(&definition, &call.mac, syn::Block::parse_within) =>
                {
                    self.gather_items(macros, &inner, items);
                }
                syn::Stmt::Macro(_) | syn::Stmt::Local(_) | syn::Stmt::Expr(..) => {}
            }
        }
    }

    pub fn body_scope(&self, function: &Function) -> ScopeId {
        let make = || {
            function.block().map_or(function.scope, |body| {
                self.block_scope(function.scope, &function.macros, body)
            })
        };
        *function.body_scope.get_or_init(make)
    }

    pub(super) fn add_item(&self, scope: ScopeId, item: Item) -> Option<Def> {
        if is_for_tests(&item) {
            return None;
        }
        let (name, visibility, def) = match item {
            Item::Fn(item) => (
                item.sig.ident.clone(),
                item.vis,
                self.function(scope, item.attrs, item.sig, Some(*item.block)).into(),
            ),
            Item::Const(item) => (
                item.ident.clone(),
                item.vis,
                self.constant(scope, item.ident, Some(*item.ty), Some(*item.expr)),
            ),
            Item::Type(item) => (item.ident, item.vis, alias(scope, item.generics, Some(*item.ty))),
            Item::Struct(item) => {
                let only = syn::Variant {
                    attrs: Vec::new(),
                    ident: item.ident.clone(),
                    fields: item.fields,
                    discriminant: None,
                };
                let def =
                    self.adt(scope, &item.ident, item.attrs, item.generics, false, vec![only]);
                (item.ident, item.vis, def)
            }
            Item::Enum(item) => {
                let variants = item.variants.into_iter().collect();
                let def = self.adt(scope, &item.ident, item.attrs, item.generics, true, variants);
                (item.ident, item.vis, def)
            }
            Item::Trait(item) => {
                (item.ident.clone(), item.vis.clone(), Def::Trait(self.add_trait(scope, item, &[])))
            }
            Item::Mod(item) => {
                let inner = self.add_scope(self.origin(scope), Parent::Module(scope));
                let macros = self.macros(scope);
                self.with_scope(inner, |inner| inner.macros = macros);
                for item in item.content.into_iter().flat_map(|(_, items)| items) {
                    self.add_item(inner, item);
                }
                (item.ident, item.vis, Def::Module(inner))
            }
            Item::Static(item) => {
                let advice = "kernels have no `static`; use a `const`, or pass a buffer";
                self.error(item.static_token.span, advice);
                (item.ident, item.vis, Def::Refused)
            }
            Item::Union(item) => {
                let advice = "kernels have no `union`; use an enum, or `to_bits` and `from_bits`";
                self.error(item.union_token.span, advice);
                (item.ident, item.vis, Def::Refused)
            }
            Item::Impl(item) => {
                self.add_impl(scope, item, &[]);
                return None;
            }
            Item::Macro(item) => {
                self.with_scope(scope, |scope| scope.macros.define(&item, InScope::default()));
                let _level = self.descend(|| Extent::of(&item.mac.path))?;
                for item in self.expand_items(scope, &item.mac) {
                    self.add_item(scope, item);
                }
                return None;
            }
            Item::Use(item) => {
                let imports =
                    imports::flatten(&item, self.reach(scope, &item.vis)).into_iter().map(Rc::new);
                self.with_scope(scope, |scope| scope.imports.extend(imports));
                return None;
            }
            _ => return None,
        };
        let reach = self.reach(scope, &visibility);
        for &namespace in def.namespaces() {
            self.with_scope(scope, |scope| {
                scope.items.insert((name_of(&name), namespace), (def.clone(), reach))
            });
        }
        Some(def)
    }

    /// Nothing, for a macro that kernels cannot see: only the host has its items.
    pub fn expand_items<T: syn::parse::Parse>(&self, scope: ScopeId, call: &syn::Macro) -> Vec<T> {
        let definition = self.macros(scope).find(call);
        let expansion = definition.and_then(|found| self.expand(&found, call, macro_rules::all));
        expansion.map_or(Vec::new(), |(items, _)| items)
    }

    fn adt(
        &self,
        scope: ScopeId,
        name: &syn::Ident,
        attributes: Vec<syn::Attribute>,
        generics: syn::Generics,
        is_enum: bool,
        mut variants: Vec<syn::Variant>,
    ) -> Def {
        for variant in &mut variants {
            variant.ident = unmarked(variant.ident.clone());
        }
        let builtin = Builtin::named(&name.to_string()).filter(|_| scope == ScopeId::LIBRARY);
        let mut adts = self.adts.borrow_mut();
        let (id, name, generics) = (AdtId(adts.len()), unmarked(name.clone()), Rc::new(generics));
        let adt =
            Rc::new(Adt { id, name, scope, attributes, generics, is_enum, variants, builtin });
        adts.push(adt.clone());
        Def::Adt(adt)
    }

    pub fn function(
        &self,
        scope: ScopeId,
        attributes: Vec<syn::Attribute>,
        signature: syn::Signature,
        body: Option<syn::Block>,
    ) -> Function {
        if let Some(token) = signature.asyncness {
            self.error(token.span, "kernels have no `async`; threads wait at `t.barrier()`");
        }
        let (mut receiver, mut inputs) = (None, Vec::new());
        for input in signature.inputs {
            match input {
                syn::FnArg::Typed(input) => inputs.push(input),
                syn::FnArg::Receiver(own) => {
                    receiver = Some(match &own.kind {
                        syn::ReceiverKind::Reference(_, _, mutable) => {
                            Receiver::Reference { mutable: mutable.is_some() }
                        }
                        syn::ReceiverKind::Typed(_, ty) if let syn::Type::Reference(ty) = &**ty => {
                            Receiver::Reference { mutable: ty.mutability.is_some() }
                        }
                        _ => Receiver::Value { mutable: own.mutability.is_some() },
                    });
                }
            }
        }
        let output = match signature.output {
            syn::ReturnType::Type(_, ty) => Some(*ty),
            syn::ReturnType::Default => None,
        };
        let generics = Rc::new(signature.generics);
        let blank = self.blank_function(scope, signature.ident);
        Function { attributes, generics, receiver, inputs, output, body, ..blank }
    }

    pub fn constant(
        &self,
        scope: ScopeId,
        name: syn::Ident,
        ty: Option<syn::Type>,
        value: Option<syn::Expr>,
    ) -> Def {
        let body = value.map(|value| syn::Block {
            brace_token: syn::token::Brace(name.span()),
            stmts: vec![syn::Stmt::Expr(value, None)],
        });
        Def::Const(Rc::new(Function { output: ty, body, ..self.blank_function(scope, name) }))
    }

    /// A function with nothing but a name.
    fn blank_function(&self, scope: ScopeId, name: syn::Ident) -> Function {
        Function {
            id: self.fresh_id(),
            name: unmarked(name),
            scope,
            macros: self.macros(scope),
            attributes: Vec::new(),
            generics: Rc::default(),
            receiver: None,
            inputs: Vec::new(),
            output: None,
            body: None,
            parsed_body: Default::default(),
            intrinsic: None,
            body_scope: Default::default(),
        }
    }
}

pub(super) fn alias(scope: ScopeId, generics: syn::Generics, ty: Option<syn::Type>) -> Def {
    Def::Alias(Rc::new(Alias { scope, generics: Rc::new(generics), ty }))
}
