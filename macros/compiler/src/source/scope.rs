//! Modules and blocks, and looking a name up in them.

use super::imports::{Import, Link};
use super::{Container, Def, LibraryModule};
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
    /// A `#[kernel]` outside any `#[gpu] mod`.
    LoneKernel,
    /// The module being compiled.
    Module,
    Imported,
    Library,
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
    /// Each with whether it is visible outside.
    pub items: FastHashMap<(String, Namespace), (Def, bool)>,
    pub imports: Vec<Rc<Import>>,
    /// What the paths that leave a `#[gpu] mod` lead to.
    pub links: Vec<(Link, ScopeId)>,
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

    fn parent(&self, scope: ScopeId) -> Parent {
        self.scopes.borrow()[scope.0].parent
    }

    fn module_of(&self, mut scope: ScopeId) -> ScopeId {
        while let Parent::Enclosing(outer) = self.parent(scope) {
            scope = outer;
        }
        scope
    }

    fn is_within(&self, mut inner: ScopeId, outer: ScopeId) -> bool {
        while inner != outer {
            match self.parent(inner) {
                Parent::Enclosing(parent) | Parent::Module(parent) => inner = parent,
                Parent::None => return false,
            }
        }
        true
    }

    /// Whether a private item of the scope `home` can be named in `from`.
    pub fn sees_private(&self, from: ScopeId, home: ScopeId) -> bool {
        self.is_within(from, self.module_of(home))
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

    /// Whether a trait's methods can be called in a scope, under whatever name it is imported.
    pub fn has_trait(&self, mut scope: ScopeId, of_trait: &Container) -> bool {
        let is_it = |def| matches!(def, Some(Def::Trait(found)) if found.id == of_trait.id);
        if is_it(of_trait.trait_name().and_then(|name| self.lookup(scope, name, Namespace::Type))) {
            return true;
        }
        loop {
            let imports = self.with_scope(scope, |scope| scope.imports.clone());
            let mut renamed = imports.iter().filter(|import| {
                import.name.is_some() && import.name.as_ref() != import.path.last()
            });
            if renamed.any(|import| is_it(self.resolve_import(scope, import, Namespace::Type))) {
                return true;
            }
            let Parent::Enclosing(outer) = self.parent(scope) else { return false };
            scope = outer;
        }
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
        let mut scope = from;
        loop {
            if let Some(def) = self.lookup_in_scope(scope, name, namespace, from) {
                return Some(def);
            }
            let Parent::Enclosing(outer) = self.parent(scope) else { break };
            scope = outer;
        }
        if namespace == Namespace::Type {
            if let Some(scalar) = Scalar::named(name) {
                return Some(Def::Scalar(scalar));
            }
            if self.is_library_crate(name) {
                return Some(Def::Library(LibraryModule::Any));
            }
        }
        let inside = self.origin(from) == Origin::Library;
        let module = if inside { LibraryModule::Inside } else { LibraryModule::Prelude };
        self.library_def(module, name, namespace)
    }

    pub fn is_library_crate(&self, name: &str) -> bool {
        super::imports::is_library_crate(name, &self.crate_name)
    }

    /// The path of a `use` that brings a name from `core` or another library into a scope.
    pub fn library_import(&self, scope: ScopeId, name: &str) -> Option<String> {
        let imports = self.with_scope(scope, |scope| scope.imports.clone());
        if let Some(import) = imports.iter().find(|import| import.name.as_deref() == Some(name)) {
            return self.is_library_crate(&import.path[0]).then(|| import.path.join("::"));
        }
        let Parent::Enclosing(outer) = self.parent(scope) else { return None };
        self.library_import(outer, name)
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

    fn lookup_in_scope(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        from: ScopeId,
    ) -> Option<Def> {
        let visible = |public: bool| public || self.is_within(from, scope);
        let (item, imports) = self.with_scope(scope, |scope| {
            let item = (!scope.items.is_empty())
                .then(|| scope.items.get(&(name.into(), namespace)).cloned());
            (item.flatten(), scope.imports.clone())
        });
        if let Some((def, public)) = item {
            return visible(public).then_some(def);
        }
        let imports = imports.iter().filter(|import| visible(import.public));
        let mut named = imports.clone().filter(|import| import.name.as_deref() == Some(name));
        let by_name = |import: &Rc<Import>| {
            while_busy(&import.busy, || self.resolve_import(scope, import, namespace))
        };
        let through = |glob: &Import| match self.resolve_import(scope, glob, Namespace::Type)? {
            Def::Library(module) => self.library_def(module, name, namespace),
            Def::Scalar(_) if namespace == Namespace::Type => None,
            container => self.lookup_in(&container, name, namespace, scope),
        };
        let mut globs = imports.filter(|import| import.name.is_none());
        named
            .find_map(by_name)
            .or_else(|| globs.find_map(|glob| while_busy(&glob.busy, || through(glob))))
    }

    fn resolve_import(
        &self,
        mut scope: ScopeId,
        import: &Import,
        namespace: Namespace,
    ) -> Option<Def> {
        let mut path = &import.path[..];
        while path.first()? == "super"
            && let Parent::Module(parent) = self.parent(self.module_of(scope))
        {
            (scope, path) = (parent, &path[1..]);
            if path.is_empty() {
                return Some(Def::Module(scope));
            }
        }
        let namespace_with = |left: usize| if left == 0 { namespace } else { Namespace::Type };
        let mut root = scope;
        while let Parent::Enclosing(outer) | Parent::Module(outer) = self.parent(root) {
            root = outer;
        }
        let link = self.with_scope(root, |root| {
            let leading = root.links.iter().filter(|(link, _)| path.starts_with(&link.path));
            leading.max_by_key(|(link, _)| link.path.len()).cloned()
        });
        let (mut def, rest) = match link {
            Some((link, unit)) => {
                let rest = &path[link.path.len()..];
                let def = match &link.item {
                    Some(item) => {
                        self.lookup_in_scope(unit, item, namespace_with(rest.len()), unit)?
                    }
                    None if namespace_with(rest.len()) == Namespace::Type => Def::Module(unit),
                    None => return None,
                };
                (def, rest)
            }
            None if self.is_library_crate(&path[0]) && path.len() > 1 => {
                (Def::Library(LibraryModule::Any), &path[1..])
            }
            None => (self.lookup(scope, &path[0], namespace_with(path.len() - 1))?, &path[1..]),
        };
        for (index, segment) in rest.iter().enumerate() {
            def = self.lookup_in(&def, segment, namespace_with(rest.len() - index - 1), scope)?;
        }
        Some(def)
    }
}

/// Runs `resolve` unless it is already running, as it is when imports lead back to themselves.
fn while_busy(busy: &Cell<bool>, resolve: impl FnOnce() -> Option<Def>) -> Option<Def> {
    if busy.replace(true) {
        return None;
    }
    let def = resolve();
    busy.set(false);
    def
}
