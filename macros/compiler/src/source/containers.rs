//! Turns traits and `impl` blocks into definitions.

use super::collect::{alias, only_in_tests};
use super::{Container, ContainerKind, Def, Membership, ScopeId, find_attribute, name_of};
use crate::diagnostic::Extent;
use crate::program::Program;
use std::rc::Rc;

impl Program {
    /// The members of an `impl`, with its macro calls expanded.
    fn impl_members(&self, scope: ScopeId, written: Vec<syn::ImplItem>) -> Vec<syn::ImplItem> {
        let expanded = written.into_iter().flat_map(|member| match member {
            syn::ImplItem::Macro(call) => match self.descend(|| Extent::of(&call.mac.path)) {
                Some(_level) => self.impl_members(scope, self.expand_items(scope, &call.mac)),
                None => Vec::new(),
            },
            other => vec![other],
        });
        expanded.collect()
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
        let associated = item.items.iter().filter_map(|member| match member {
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
        let members = item.items.into_iter().filter_map(|member| self.trait_member(scope, member));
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
                self.refuse_cfg(&item.attrs);
                let name = name_of(&item.sig.ident);
                (name, self.function(scope, item.attrs, item.sig, Some(item.block)).into())
            }
            syn::ImplItem::Const(item) => {
                self.refuse_cfg(&item.attrs);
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
        let members = self.impl_members(scope, item.items);
        let private = members.iter().filter_map(private_name).collect();
        let members = members.into_iter().filter_map(|member| self.impl_member(scope, member));
        let kind = ContainerKind::Impl { self_ty: item.self_ty, of_trait, fallback, private };
        self.container(scope, item.generics, kind, members, unparsed)
    }
}

fn private_name(member: &syn::ImplItem) -> Option<String> {
    let (visibility, name) = match member {
        syn::ImplItem::Fn(item) => (&item.vis, &item.sig.ident),
        syn::ImplItem::Const(item) => (&item.vis, &item.ident),
        _ => return None,
    };
    matches!(visibility, syn::Visibility::Inherited).then(|| name_of(name))
}
