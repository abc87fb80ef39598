//! Paths that leave a unit: those that rustc has followed for us, and those that it is yet to.

use super::imports::leads_to_library;
use super::scope::Parent;
use super::{Def, Link, Namespace, Origin, ScopeId, Unit, name_of};
use crate::macro_rules::unmarked;
use crate::program::Program;
use syn::Ident;

/// A path that may lead to another `#[gpu]` module or item, as the unit being compiled would write it.
#[derive(Clone)]
pub struct Wanted {
    pub path: Vec<Ident>,
    pub need: Need,
}

/// How a path is used.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Item,
    /// It is more likely a misspelt variable.
    Variable,
    /// It may change what other names mean, as a glob does, so it matters even without an error.
    Scope,
}

fn crate_of(id: &str) -> &str {
    id.split('_').next().unwrap_or_default()
}

impl Program {
    /// Whether a scope is the top level of a unit.
    pub fn is_unit(&self, scope: ScopeId) -> bool {
        scope != ScopeId::LIBRARY && self.unit_of(scope) == scope
    }

    /// Gives each unit its links. The last is the one being compiled, and shares those of its links
    /// that start at another's `crate`.
    pub(super) fn link(&self, units: &[(Unit, ScopeId)]) {
        let Some((own, _)) = units.last() else { return };
        for (unit, scope) in units {
            let is_there = |link: &&Link| crate_of(&link.unit) == crate_of(&unit.id);
            let mut first_segments = own.links.iter().filter(is_there).map(|link| &link.path[0]);
            let crate_path = match crate_of(&unit.id) == crate_of(&own.id) {
                true => Some("crate".to_string()),
                false => first_segments.find(|name| *name != "crate" && *name != "super").cloned(),
            };
            let shared = own.links.iter().filter(|link| Some(&link.path[0]) == crate_path.as_ref());
            let shared = shared.cloned().map(|mut link| {
                link.path[0] = "crate".into();
                link
            });
            let links = unit.links.iter().cloned().chain(shared).filter_map(|link| {
                let target = units.iter().find(|(other, _)| other.id == link.unit)?.1;
                Some((link, target))
            });
            let links = links.collect();
            self.with_scope(*scope, |scope| {
                (scope.links, scope.crate_path) = (links, crate_path);
                scope.is_lone_item = unit.id.ends_with(Unit::LONE_ITEM);
            });
        }
    }

    /// The scope of the whole module, kernel or item that a scope is in.
    pub fn unit_of(&self, scope: ScopeId) -> ScopeId {
        self.ancestors(scope).last().unwrap_or(scope)
    }

    /// Whether a scope is in a lone `#[gpu]` item, whose own macro has compiled it already.
    pub fn is_lone_item(&self, scope: ScopeId) -> bool {
        self.with_scope(self.unit_of(scope), |unit| unit.is_lone_item)
    }

    /// How many segments at the start of a path only climb to the top of the unit.
    fn climbs(&self, scope: ScopeId, path: &[String]) -> usize {
        let modules =
            self.ancestors(scope).filter(|&it| matches!(self.parent(it), Parent::Module(_)));
        let own = usize::from(path.first().is_some_and(|first| first == "self"));
        own + path[own..].iter().take(modules.count()).take_while(|&name| name == "super").count()
    }

    /// Where the start of a path leads in another unit, and how many segments that takes.
    pub fn follow_link(
        &self,
        scope: ScopeId,
        path: &[String],
        namespace: Namespace,
    ) -> Option<(Def, usize)> {
        let climbs = self.climbs(scope, path);
        let (link, unit) = self.with_scope(self.unit_of(scope), |unit| {
            let leading =
                unit.links.iter().filter(|(link, _)| path[climbs..].starts_with(&link.path));
            leading.max_by_key(|(link, _)| link.path.len()).cloned()
        })?;
        let taken = climbs + link.path.len();
        let namespace = if taken == path.len() { namespace } else { Namespace::Type };
        let def = match &link.item {
            Some(item) => self.lookup_in_scope(unit, item, namespace, unit)?,
            None => Some(Def::Module(unit)).filter(|_| namespace == Namespace::Type)?,
        };
        Some((def, taken))
    }

    /// Notes a path that leads to nothing that we have, if rustc might find us more there.
    pub fn want(&self, scope: ScopeId, written: &[Ident], need: Need) {
        let names: Vec<String> = written.iter().map(name_of).collect();
        let (climbs, unit) = (self.climbs(scope, &names), self.unit_of(scope));
        let is_type = |name: &String| name.starts_with(char::is_uppercase);
        let end = names.iter().position(is_type).map_or(names.len(), |position| position + 1);
        let Some(first) = names[..end].get(climbs) else { return };
        let mut path: Vec<Ident> = written[climbs..end].iter().cloned().map(unmarked).collect();
        let leaves = match first.as_str() {
            "crate" => self.with_scope(unit, |unit| unit.crate_path.clone()).is_some_and(|name| {
                path[0] = Ident::new(&name, path[0].span());
                path.len() > 1
            }),
            _ if self.origin(scope) == Origin::Imported
                || self.origin(scope) == Origin::Library =>
            {
                false
            }
            "super" => names[end - 1] != "super",
            // A function may have the name of a crate, a module or a scalar, as `half` does.
            _ if names.len() == 1 && !is_type(first) => self.has_unseen_names(unit),
            _ if leads_to_library(&names[climbs..], &self.crate_name) => false,
            _ if self.lookup(scope, first, Namespace::Type).is_some() => false,
            _ => path.len() > 1 || self.has_unseen_names(unit),
        };
        if leaves {
            self.wanted.borrow_mut().push(Wanted { path, need });
        }
    }
}
