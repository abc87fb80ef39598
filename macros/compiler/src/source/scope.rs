//! Modules and blocks, and looking a name up in them.

use super::exports::is_mathematical;
use super::imports::{Import, Link};
use super::{Container, Def, LibraryModule, Need, name_of};
use crate::macro_rules::Macros;
use crate::program::Program;
use crate::ty::Scalar;
use naga::FastHashMap;
use std::cell::Cell;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScopeId(usize);

impl ScopeId {
    pub const LIBRARY: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Type,
    Value,
}

/// Whose code a scope holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A `#[kernel]` or a `#[gpu]` item outside any `#[gpu] mod`.
    LoneKernel,
    /// The module being compiled.
    Module,
    Imported,
    Library,
}

/// Where an item can be named.
#[derive(Clone, Copy)]
pub enum Reach {
    Everywhere,
    Within(ScopeId),
}

#[derive(Clone, Copy)]
pub enum Parent {
    None,
    /// The scope is a block, and sees the names of this one.
    Enclosing(ScopeId),
    /// The scope is a module, and calls this one `super`.
    Module(ScopeId),
}

/// The names that one module, or one block with items, declares or imports.
pub struct Scope {
    pub origin: Origin,
    pub parent: Parent,
    pub items: FastHashMap<(String, Namespace), (Def, Reach)>,
    pub imports: Vec<Rc<Import>>,
    /// The braces of a block.
    pub braces: Option<proc_macro2::Span>,
    /// What the paths that leave a `#[gpu] mod` lead to.
    pub links: Vec<(Link, ScopeId)>,
    /// What the unit being compiled writes for this one's `crate`, if it has a name for it.
    pub crate_path: Option<String>,
    pub is_lone_item: bool,
    /// Those in scope after the items that have been added so far.
    pub macros: Macros,
}

impl Scope {
    pub fn new(origin: Origin, parent: Parent) -> Self {
        Self {
            origin,
            parent,
            items: FastHashMap::default(),
            imports: Vec::new(),
            links: Vec::new(),
            crate_path: None,
            is_lone_item: false,
            braces: None,
            macros: Macros::default(),
        }
    }

    pub fn library() -> Self {
        Self::new(Origin::Library, Parent::None)
    }
}

impl Program {
    pub fn add_scope(&self, origin: Origin, parent: Parent) -> ScopeId {
        let mut scopes = self.scopes.borrow_mut();
        scopes.push(Scope::new(origin, parent));
        ScopeId(scopes.len() - 1)
    }

    pub fn with_scope<T>(&self, scope: ScopeId, access: impl FnOnce(&mut Scope) -> T) -> T {
        access(&mut self.scopes.borrow_mut()[scope.0])
    }

    pub fn origin(&self, scope: ScopeId) -> Origin {
        self.scopes.borrow()[scope.0].origin
    }

    pub fn macros(&self, scope: ScopeId) -> Macros {
        self.scopes.borrow()[scope.0].macros.clone()
    }

    pub(super) fn parent(&self, scope: ScopeId) -> Parent {
        self.scopes.borrow()[scope.0].parent
    }

    pub(super) fn module_of(&self, mut scope: ScopeId) -> ScopeId {
        while let Parent::Enclosing(outer) = self.parent(scope) {
            scope = outer;
        }
        scope
    }

    /// A scope and all that are around it, out to its unit.
    pub(super) fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| match self.parent(inner) {
            Parent::Enclosing(parent) | Parent::Module(parent) => Some(parent),
            Parent::None => None,
        })
    }

    /// A scope and those whose names it sees.
    pub(super) fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&inner| match self.parent(inner) {
            Parent::Enclosing(outer) => Some(outer),
            Parent::Module(_) | Parent::None => None,
        })
    }

    /// The reach of something with this visibility in `home`. Past its unit, that is everywhere.
    pub fn reach(&self, home: ScopeId, visibility: &syn::Visibility) -> Reach {
        let own = self.module_of(home);
        let syn::Visibility::Restricted(restricted) = visibility else {
            let is_private = matches!(visibility, syn::Visibility::Inherited);
            return if is_private { Reach::Within(own) } else { Reach::Everywhere };
        };
        let step = |module, segment: &syn::PathSegment| match self.parent(module) {
            _ if segment.ident == "self" => Some(module),
            Parent::Module(parent) if name_of(&segment.ident) == "super" => {
                Some(self.module_of(parent))
            }
            _ => None,
        };
        restricted.path.segments.iter().try_fold(own, step).map_or(Reach::Everywhere, Reach::Within)
    }

    pub fn reaches(&self, reach: Reach, from: ScopeId) -> bool {
        let Reach::Within(module) = reach else { return true };
        self.ancestors(from).any(|scope| scope == module)
    }

    /// Whether a block around `from`, but inside `outer`, has a function or a constant of this name.
    pub fn hides(&self, mut from: ScopeId, outer: ScopeId, name: &str) -> bool {
        while from != outer
            && let Parent::Enclosing(enclosing) = self.parent(from)
        {
            if self
                .lookup_in_scope(from, name, Namespace::Value, from)
                .is_some_and(|def| !matches!(def, Def::Adt(_)))
            {
                return true;
            }
            from = enclosing;
        }
        false
    }

    /// Whether a trait's methods can be called in a scope. That needs no name for the trait there.
    pub fn has_trait(&self, from: ScopeId, of_trait: &Container) -> bool {
        let name = of_trait.trait_name().unwrap_or_default();
        (of_trait.scope == ScopeId::LIBRARY && LibraryModule::StdPrelude.exports(name))
            || self.enclosing(from).any(|scope| {
                is_trait(self.lookup_in_scope(scope, name, Namespace::Type, from), of_trait)
                    || self.renames_trait(scope, of_trait, from)
            })
    }

    fn renames_trait(&self, scope: ScopeId, of_trait: &Container, from: ScopeId) -> bool {
        let imports = self.with_scope(scope, |scope| scope.imports.clone());
        imports.iter().filter(|import| self.reaches(import.reach, from)).any(|import| {
            let target = || self.resolve_import(scope, import, Namespace::Type);
            let brings = || match target()? {
                Def::Module(module) if import.name.is_none() => {
                    self.renames_trait(module, of_trait, scope).then_some(())
                }
                other => is_trait(Some(other), of_trait).then_some(()),
            };
            import.name.as_ref() != import.path.last() && while_busy(&import.busy, brings).is_some()
        })
    }

    /// Whether rustc may have names here from a place that we cannot see.
    pub fn has_unseen_names(&self, from: ScopeId) -> bool {
        self.enclosing(from).any(|scope| {
            let imports = self.with_scope(scope, |scope| scope.imports.clone());
            let is_unseen = |import: &Rc<Import>| match &import.name {
                None => self.resolve_import(scope, import, Namespace::Type).is_none(),
                Some(name) => {
                    scope != self.module_of(scope)
                        && import.may_bring_trait()
                        && !self.is_library_crate(&import.path[0])
                        && self.imports_unseen(scope, name)
                }
            };
            (self.origin(scope) == Origin::LoneKernel && matches!(self.parent(scope), Parent::None))
                || imports.iter().any(is_unseen)
        })
    }

    /// What the first segment of a path means in a scope.
    pub fn lookup(&self, from: ScopeId, name: &str, namespace: Namespace) -> Option<Def> {
        match name {
            "self" => return Some(Def::Module(self.module_of(from))),
            "super" => {
                return self.lookup_in(&Def::Module(self.module_of(from)), name, namespace, from);
            }
            _ => {}
        }
        if from == ScopeId::LIBRARY || self.origin(from) == Origin::Library {
            let own =
                self.enclosing(from).find_map(|it| self.lookup_in_scope(it, name, namespace, from));
            return own
                .or_else(|| self.primitive(name, namespace))
                .or_else(|| self.library_def(name, namespace));
        }
        for scope in self.enclosing(from) {
            if let Some(def) = self.lookup_in_scope(scope, name, namespace, from) {
                return Some(def);
            } else if scope != self.module_of(from) && self.imports_unseen(scope, name) {
                return None;
            }
        }
        let preludes = [LibraryModule::StdPrelude, LibraryModule::Prelude];
        self.primitive(name, namespace).or_else(|| {
            preludes.into_iter().find_map(|module| self.library_export(module, name, namespace))
        })
    }

    /// A scalar or a crate, which every scope can name.
    fn primitive(&self, name: &str, namespace: Namespace) -> Option<Def> {
        let library = || LibraryModule::of_crate(name, &self.crate_name).map(Def::Library);
        Scalar::named(name)
            .map(Def::Scalar)
            .or_else(library)
            .filter(|_| namespace == Namespace::Type)
    }

    /// Whether a scope imports something of this name that we cannot see, which hides what we can.
    fn imports_unseen(&self, scope: ScopeId, name: &str) -> bool {
        let imports = self.with_scope(scope, |scope| scope.imports.clone());
        imports.iter().any(|import| {
            let is_lost = |namespace| self.resolve_import(scope, import, namespace).is_none();
            import.name.as_deref() == Some(name)
                && import.path.len() > 1
                && !import.busy.get()
                && while_busy(&import.busy, || {
                    (is_lost(Namespace::Type) && is_lost(Namespace::Value)).then_some(())
                })
                .is_some()
        })
    }

    pub fn is_imported(&self, from: ScopeId, name: &str) -> bool {
        self.import_named(from, name).is_some()
    }

    fn import_named(&self, from: ScopeId, name: &str) -> Option<Rc<Import>> {
        let is_it = |import: &&Rc<Import>| import.name.as_deref() == Some(name);
        self.enclosing(from)
            .find_map(|scope| self.with_scope(scope, |it| it.imports.iter().find(is_it).cloned()))
    }

    pub fn is_library_crate(&self, name: &str) -> bool {
        LibraryModule::of_crate(name, &self.crate_name).is_some()
    }

    /// The path of a `use` that brings a name from `core` or another library into a scope.
    pub fn library_import(&self, scope: ScopeId, name: &str) -> Option<String> {
        let import = self.import_named(scope, name)?;
        self.is_library_crate(&import.path[0]).then(|| import.path.join("::"))
    }

    /// What `container::name` means, where `container` is a module or an enum.
    pub fn lookup_in(
        &self,
        container: &Def,
        name: &str,
        namespace: Namespace,
        from: ScopeId,
    ) -> Option<Def> {
        match container {
            &Def::Module(scope) if name == "super" => match self.parent(scope) {
                Parent::Module(parent) => Some(Def::Module(parent)),
                _ => None,
            },
            &Def::Module(scope) => self.lookup_in_scope(scope, name, namespace, from),
            &Def::Library(module) => self.library_path_segment(module, name, namespace),
            Def::Adt(adt) => adt.variant_named(name).map(|index| Def::Variant(adt.clone(), index)),
            &Def::Scalar(scalar) => self.scalar_module_member(scalar, name, namespace),
            Def::Refused => Some(Def::Refused),
            Def::Function(_) | Def::Const(_) | Def::Variant(..) | Def::Alias(_) | Def::Trait(_) => {
                None
            }
        }
    }

    pub(super) fn lookup_in_scope(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        from: ScopeId,
    ) -> Option<Def> {
        let (item, imports) = self.with_scope(scope, |scope| {
            let item = (!scope.items.is_empty())
                .then(|| scope.items.get(&(name.into(), namespace)).cloned());
            (item.flatten(), scope.imports.clone())
        });
        if let Some((def, reach)) = item {
            return self.reaches(reach, from).then_some(def);
        }
        let mut named = imports.iter().filter(|import| import.name.as_deref() == Some(name));
        let by_name = |import: &Rc<Import>| {
            let def = while_busy(&import.busy, || self.resolve_import(scope, import, namespace))?;
            Some((def, import.reach))
        };
        // An import that is out of reach still hides what a glob would bring.
        if let Some((def, reach)) = named.find_map(by_name) {
            return self.reaches(reach, from).then_some(def);
        }
        let through = |glob: &Import| match self.resolve_import(scope, glob, Namespace::Type)? {
            Def::Library(module) => self.library_export(module, name, namespace),
            Def::Scalar(_) if is_mathematical(name) => None,
            // A glob makes nothing more visible than it was.
            container => {
                self.lookup_in(&container, name, namespace, scope).filter(|_| match &container {
                    _ if self.module_of(from) == self.module_of(scope) => true,
                    Def::Adt(adt) if adt.scope != ScopeId::LIBRARY => self
                        .lookup_in_scope(adt.scope, &name_of(&adt.name), Namespace::Type, from)
                        .is_some(),
                    _ => self.lookup_in(&container, name, namespace, from).is_some(),
                })
            }
        };
        let mut globs =
            imports.iter().filter(|it| it.name.is_none() && self.reaches(it.reach, from));
        globs.find_map(|glob| while_busy(&glob.busy, || through(glob)))
    }

    fn resolve_import(&self, scope: ScopeId, import: &Import, namespace: Namespace) -> Option<Def> {
        let path = &import.path[..];
        let namespace_at =
            |index: usize| if index + 1 == path.len() { namespace } else { Namespace::Type };
        let own = || match LibraryModule::of_crate(&path[0], &self.crate_name) {
            Some(library) if path.len() > 1 => Some(Def::Library(library)),
            _ => self.lookup(scope, &path[0], namespace_at(0)),
        };
        let start = self.follow_link(scope, path, namespace).or_else(|| Some((own()?, 1)));
        let found = start.and_then(|(def, taken)| {
            let mut rest = path.iter().enumerate().skip(taken);
            rest.try_fold(def, |def, (index, name)| {
                self.lookup_in(&def, name, namespace_at(index), scope)
            })
        });
        if found.is_none() && scope != self.module_of(scope) {
            let need = if import.may_bring_trait() { Need::Scope } else { Need::Item };
            self.want(scope, &import.idents, need);
        }
        found
    }
}

fn is_trait(def: Option<Def>, wanted: &Container) -> bool {
    matches!(def, Some(Def::Trait(found)) if found.id == wanted.id)
}

/// Runs `resolve` unless it is already running, as it is when imports lead back to themselves.
fn while_busy<T>(busy: &Cell<bool>, resolve: impl FnOnce() -> Option<T>) -> Option<T> {
    if busy.replace(true) {
        return None;
    }
    let def = resolve();
    busy.set(false);
    def
}
