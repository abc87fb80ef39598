//! Turns traits and `impl` blocks into definitions.

use super::collect::{alias, only_in_tests};
use super::{Container, ContainerKind, Def, Membership, ScopeId, find_attribute, name_of};
use crate::diagnostic::Extent;
use crate::program::Program;
use std::rc::Rc;

impl Program {
    /// The members of a trait or an `impl`, with their macro calls expanded. `unseen` gets the place
    /// of a call that cannot be.
    fn expand_members<T: syn::parse::Parse>(
        &self,
        scope: ScopeId,
        written: Vec<T>,
        as_call: fn(&T) -> Option<&syn::Macro>,
        unseen: &mut Option<Extent>,
    ) -> Vec<T> {
        let mut members = Vec::new();
        for member in written {
            let Some(call) = as_call(&member) else {
                members.push(member);
                continue;
            };
            if self.macros(scope).find(call).is_none() {
                *unseen = Some(Extent::of(&call.path));
            } else if let Some(_level) = self.descend(|| Extent::of(&call.path)) {
                let expansion = self.expand_items(scope, call);
                members.extend(self.expand_members(scope, expansion, as_call, unseen));
            }
        }
        members
    }

    fn container(
        &self,
        scope: ScopeId,
        generics: syn::Generics,
        kind: ContainerKind,
        members: impl Iterator<Item = (String, Def)>,
        unparsed: &'static [(&'static str, &'static str)],
    ) -> Rc<Container> {
        let members = std::cell::RefCell::new(members.collect());
        let (id, generics, header) = (self.fresh_id(), Rc::new(generics), Default::default());
        let container = Rc::new(Container { id, scope, generics, kind, members, unparsed, header });
        if scope != ScopeId::LIBRARY {
            self.containers.borrow_mut().push(container.clone());
        }
        container
    }

    pub(super) fn add_trait(
        &self,
        scope: ScopeId,
        item: syn::ItemTrait,
        unparsed: &'static [(&'static str, &'static str)],
    ) -> Rc<Container> {
        let as_call: fn(&syn::TraitItem) -> Option<&syn::Macro> = |member| match member {
            syn::TraitItem::Macro(call) => Some(&call.mac),
            _ => None,
        };
        let members = self.expand_members(scope, item.items, as_call, &mut None);
        let associated = members.iter().filter_map(|member| match member {
            syn::TraitItem::Type(ty) => Some(ty.bounds.iter().cloned()),
            _ => None,
        });
        let name = name_of(&item.ident);
        let membership = match scope == ScopeId::LIBRARY {
            true => Membership::of_library_trait(&name),
            false => Membership::ByImpl,
        };
        let kind = ContainerKind::Trait {
            name,
            membership,
            supertraits: item.supertraits.into_iter().collect(),
            associated_bounds: associated.flatten().collect(),
        };
        let members = members.into_iter().filter_map(|member| self.trait_member(scope, member));
        self.container(scope, item.generics, kind, members, unparsed)
    }

    pub(super) fn trait_member(
        &self,
        scope: ScopeId,
        member: syn::TraitItem,
    ) -> Option<(String, Def)> {
        Some(match member {
            syn::TraitItem::Fn(item) => (
                name_of(&item.sig.ident),
                self.function(scope, item.attrs, item.sig, item.default).into(),
            ),
            syn::TraitItem::Const(item) => (
                name_of(&item.ident),
                self.constant(scope, item.ident, Some(item.ty), item.default.map(|value| value.1)),
            ),
            syn::TraitItem::Type(item) => {
                (name_of(&item.ident), alias(scope, item.generics, item.default.map(|ty| ty.1)))
            }
            _ => return None,
        })
    }

    fn impl_member(&self, scope: ScopeId, member: syn::ImplItem) -> Option<(String, Def)> {
        Some(match member {
            syn::ImplItem::Fn(item) if !only_in_tests(&item.attrs) => {
                let name = name_of(&item.sig.ident);
                (name, self.function(scope, item.attrs, item.sig, Some(item.block)).into())
            }
            syn::ImplItem::Const(item) if !only_in_tests(&item.attrs) => {
                let name = name_of(&item.ident);
                (name, self.constant(scope, item.ident, Some(item.ty), Some(item.expr)))
            }
            syn::ImplItem::Type(item) => {
                (name_of(&item.ident), alias(scope, item.generics, Some(item.ty)))
            }
            _ => return None,
        })
    }

    pub(super) fn add_impl(
        &self,
        scope: ScopeId,
        item: syn::ItemImpl,
        unparsed: &'static [(&'static str, &'static str)],
    ) -> Rc<Container> {
        let of_trait = item.trait_.map(|(path, _)| path);
        if let Some(path) = &of_trait
            && path.segments.last().is_some_and(|last| name_of(&last.ident) == "Drop")
        {
            let advice = "kernels do not run `Drop`; call a method where the value ends";
            self.error(Extent::of(path), advice);
        }
        let fallback = find_attribute(&item.attrs, "fallback").is_some();
        let as_call: fn(&syn::ImplItem) -> Option<&syn::Macro> = |member| match member {
            syn::ImplItem::Macro(call) => Some(&call.mac),
            _ => None,
        };
        let mut unseen_macro = None;
        let members = self.expand_members(scope, item.items, as_call, &mut unseen_macro);
        let reaches = members.iter().filter_map(|member| match member {
            syn::ImplItem::Fn(item) => {
                Some((name_of(&item.sig.ident), self.reach(scope, &item.vis)))
            }
            syn::ImplItem::Const(item) => {
                Some((name_of(&item.ident), self.reach(scope, &item.vis)))
            }
            _ => None,
        });
        let reaches = reaches.collect();
        let members = members.into_iter().filter_map(|member| self.impl_member(scope, member));
        let kind = ContainerKind::Impl {
            self_ty: item.self_ty,
            of_trait,
            fallback,
            reaches,
            unseen_macro,
        };
        self.container(scope, item.generics, kind, members, unparsed)
    }
}
