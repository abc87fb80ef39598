//! What a name can stand for.

use super::Namespace;
use super::{Intrinsic, LibraryModule, Reach, ScopeId, attribute_name};
use crate::diagnostic::Extent;
use crate::infer::Header;
use crate::interface::TextureShape;
use crate::macro_rules::Macros;
use crate::ty::{AdtId, Scalar};
use naga::FastHashMap;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

/// What a name resolves to.
#[derive(Clone)]
pub enum Def {
    Function(Rc<Function>),
    Const(Rc<Function>),
    Adt(Rc<Adt>),
    Variant(Rc<Adt>, usize),
    Alias(Rc<Alias>),
    Trait(Rc<Container>),
    Module(ScopeId),
    Library(LibraryModule),
    Scalar(Scalar),
    /// Something whose definition has been refused, so that its uses need no message.
    Refused,
}

/// A function, or a constant, which is one without parameters that runs at compile time.
pub struct Function {
    pub id: usize,
    pub name: syn::Ident,
    pub scope: ScopeId,
    pub macros: Macros,
    pub attributes: Vec<syn::Attribute>,
    pub generics: Rc<syn::Generics>,
    pub receiver: Option<Receiver>,
    pub inputs: Vec<syn::PatType>,
    pub output: Option<syn::Type>,
    /// `None` for an intrinsic, and where a trait leaves it out.
    pub body: Option<syn::Block>,
    /// What `body` stands for, if that is one verbatim item. Imported functions come unparsed.
    pub parsed_body: OnceCell<Option<syn::Block>>,
    pub intrinsic: Option<Intrinsic>,
    /// The scope of the items in the body.
    pub body_scope: OnceCell<ScopeId>,
}

impl Function {
    pub fn block(&self) -> Option<&syn::Block> {
        match &self.body.as_ref()?.stmts[..] {
            [syn::Stmt::Item(syn::Item::Verbatim(tokens))] => {
                self.parsed_body.get_or_init(|| syn::parse2(tokens.clone()).ok()).as_ref()
            }
            _ => None,
        }
        .or(self.body.as_ref())
    }
}

impl From<Function> for Def {
    fn from(function: Function) -> Self {
        Self::Function(Rc::new(function))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    Value { mutable: bool },
    Reference { mutable: bool },
}

impl Def {
    /// Where its name is declared. A struct is a value too if its name constructs it.
    pub fn namespaces(&self) -> &'static [Namespace] {
        match self {
            Def::Function(_) | Def::Const(_) => &[Namespace::Value],
            Def::Adt(adt)
                if !adt.is_enum && !matches!(adt.variants[0].fields, syn::Fields::Named(_)) =>
            {
                &[Namespace::Type, Namespace::Value]
            }
            Def::Refused => &[Namespace::Type, Namespace::Value],
            Def::Adt(_)
            | Def::Variant(..)
            | Def::Alias(_)
            | Def::Trait(_)
            | Def::Module(_)
            | Def::Library(_)
            | Def::Scalar(_) => &[Namespace::Type],
        }
    }
}

/// A struct, which has one variant, or an enum.
pub struct Adt {
    pub id: AdtId,
    pub name: syn::Ident,
    pub scope: ScopeId,
    pub attributes: Vec<syn::Attribute>,
    pub generics: Rc<syn::Generics>,
    pub is_enum: bool,
    pub variants: Vec<syn::Variant>,
    pub builtin: Option<Builtin>,
}

impl Adt {
    /// Whether it has an attribute such as `#[derive(..)]` with this word in its list.
    pub fn lists(&self, attribute: &str, word: &str) -> bool {
        let named = self.attributes.iter().filter(|own| attribute_name(own) == attribute);
        let lists = named.filter_map(|own| own.meta.require_list().ok());
        lists.flat_map(|list| list.tokens.clone()).any(|token| token.to_string() == word)
    }

    pub fn variant_named(&self, name: &str) -> Option<usize> {
        self.variants.iter().position(|variant| self.is_enum && variant.ident == name)
    }
}

/// The library's types that the compiler treats specially, recognised where they are declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Atomic,
    Append,
    Texture(TextureShape),
    Tensor,
    Offset,
    Vector,
    Matrix,
    Thread,
    Quaternion,
    Affine,
    Wrapping,
    Ordering,
}

impl Builtin {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "Atomic" => Self::Atomic,
            "Append" => Self::Append,
            "Texture" => Self::Texture(TextureShape::D2),
            "Texture3d" => Self::Texture(TextureShape::D3),
            "TextureArray" => Self::Texture(TextureShape::D2Array),
            "Tensor" => Self::Tensor,
            "Offset" => Self::Offset,
            "Vector" => Self::Vector,
            "Matrix" => Self::Matrix,
            "Thread" => Self::Thread,
            "Quaternion" => Self::Quaternion,
            "PlaneAffine" | "SpaceAffine" => Self::Affine,
            "Wrapping" => Self::Wrapping,
            "Ordering" => Self::Ordering,
            _ => return None,
        })
    }
}

/// Which types have a trait. Only the library has traits that are not [`Self::ByImpl`].
#[derive(Clone, Copy)]
pub enum Membership {
    /// Those that an `impl` is for.
    ByImpl,
    /// The scalars that pass this test.
    Scalars(fn(Scalar) -> bool),
    /// Any that is asked about: rustc checks the trait, and it chooses nothing for us.
    Presumed,
    /// Closures and functions.
    Callable,
    /// Every type, by a fallback `impl`, though in Rust only those that derive it.
    Derived,
}

impl Membership {
    pub fn of_library_trait(name: &str) -> Self {
        match name {
            "Int" => Self::Scalars(Scalar::is_integer),
            "Signed" => Self::Scalars(Scalar::is_signed),
            "Unsigned" => Self::Scalars(|scalar| scalar.is_integer() && !scalar.is_signed()),
            "Float" => Self::Scalars(Scalar::is_float),
            "Number" => Self::Scalars(|scalar| scalar != Scalar::Bool),
            "Scalar" => Self::Scalars(|_| true),
            "Sized" | "Send" | "Sync" => Self::Presumed,
            "Fn" | "FnMut" | "FnOnce" => Self::Callable,
            "Clone" | "Copy" | "Debug" | "Default" | "Eq" | "Ord" | "PartialEq" | "PartialOrd"
            | "Pod" | "Zeroable" => Self::Derived,
            _ => Self::ByImpl,
        }
    }
}

/// A type alias or an associated type.
pub struct Alias {
    pub scope: ScopeId,
    pub generics: Rc<syn::Generics>,
    pub ty: Option<syn::Type>,
}

/// A trait or an `impl` block.
pub struct Container {
    pub id: usize,
    pub scope: ScopeId,
    pub generics: Rc<syn::Generics>,
    pub kind: ContainerKind,
    pub members: RefCell<FastHashMap<String, Def>>,
    /// The names and the text of the library's members, which are parsed when first asked for.
    pub unparsed: &'static [(&'static str, &'static str)],
    pub header: OnceCell<Rc<Header>>,
}

pub enum ContainerKind {
    Trait {
        name: String,
        membership: Membership,
        supertraits: Vec<syn::TypeParamBound>,
        /// Those of all its associated types.
        associated_bounds: Vec<syn::TypeParamBound>,
    },
    /// A `fallback` applies only where no other `impl` does.
    Impl {
        self_ty: Box<syn::Type>,
        of_trait: Option<syn::Path>,
        fallback: bool,
        /// Where each member can be named, if the `impl` is inherent.
        reaches: Vec<(String, Reach)>,
        /// A call in it of a macro that kernels cannot see, which may write more members.
        unseen_macro: Option<Extent>,
    },
}

impl Container {
    pub fn trait_name(&self) -> Option<&str> {
        match &self.kind {
            ContainerKind::Trait { name, .. } => Some(name),
            ContainerKind::Impl { .. } => None,
        }
    }

    pub fn membership(&self) -> Membership {
        match self.kind {
            ContainerKind::Trait { membership, .. } => membership,
            ContainerKind::Impl { .. } => Membership::ByImpl,
        }
    }

    pub fn is_inherent(&self) -> bool {
        matches!(self.kind, ContainerKind::Impl { of_trait: None, .. })
    }

    pub fn reach_of(&self, member: &str) -> Reach {
        let ContainerKind::Impl { reaches, .. } = &self.kind else { return Reach::Everywhere };
        reaches.iter().find(|(name, _)| name == member).map_or(Reach::Everywhere, |found| found.1)
    }

    pub fn is_fallback(&self) -> bool {
        matches!(self.kind, ContainerKind::Impl { fallback: true, .. })
    }
}
