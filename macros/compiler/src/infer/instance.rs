//! Inferring one instance of a function.

use super::mutability::Mutability;
use super::table::Table;
use super::traits::Callee;
use super::tree::{Expr, Kind, LabelId, Pattern, Variable, VariableId};
use super::{Env, Solver, parameters};
use crate::diagnostic::{Extent, Severity};
use crate::macro_rules::{InScope, Macros, Mark, without_marks};
use crate::program::Program;
use crate::referee::Claim;
use crate::source::{Def, Origin, Receiver};
use crate::ty::{Head, Ty};
use proc_macro2::Span;
use std::rc::Rc;

/// A function with settled types for all its generic and `impl Trait` parameters.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct InstanceKey {
    function: usize,
    types: Vec<Ty>,
}

impl InstanceKey {
    pub fn new(callee: &Callee, parameters: &[Ty]) -> Self {
        Self {
            function: callee.function.id,
            types: callee.types().chain(parameters).cloned().collect(),
        }
    }
}

/// The typed tree of one instance of a function. The types in it belong to its own table, so each
/// must go through [`Self::resolve`] before it is used.
pub struct Body {
    pub origin: Origin,
    pub parameters: Vec<(Pattern, Ty)>,
    pub value: Expr,
    pub variables: Vec<Variable>,
    /// It has errors, and cannot be lowered.
    pub broken: bool,
    table: Table,
}

impl Body {
    pub fn resolve(&self, ty: &Ty) -> Ty {
        self.table.resolve(ty)
    }

    /// A variable's name and its settled type.
    pub fn variable(&self, id: VariableId) -> (&str, Ty) {
        let variable = &self.variables[id.0];
        (&variable.name, self.resolve(&variable.ty))
    }

    pub fn resolve_callee(&self, callee: &Callee) -> Callee {
        callee.resolved(&self.table)
    }
}

/// Something that encloses an expression and can be left early.
pub(super) struct Exit {
    pub label: LabelId,
    pub kind: ExitKind,
    pub name: Option<syn::Ident>,
    pub ty: Ty,
    pub taken: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ExitKind {
    Function,
    Loop,
    Block,
}

/// The state of inferring one body.
pub(super) struct Inference<'p> {
    pub solver: Solver<'p>,
    pub program: &'p Program,
    pub env: Rc<Env>,
    pub variables: Vec<Variable>,
    /// The variables in scope, innermost last.
    pub visible: Vec<VariableId>,
    /// Every use of a variable so far, from which closures learn what they capture.
    pub mentions: Vec<VariableId>,
    pub exits: Vec<Exit>,
    pub macros: Macros,
    /// Each call of one so far, with what its definition could see.
    pub expansions: Vec<(Mark, InScope)>,
    /// Control cannot reach this point.
    pub diverged: bool,
    /// How many blocks are open, if this is a kernel.
    pub kernel_depth: Option<usize>,
    pub callees: Vec<(Callee, Ty, Extent)>,
    pub reads_atomic_loosely: bool,
    /// What rustc is to confirm.
    pub claims: Vec<Claim>,
    /// rustc can confirm the types in the body, as it is the unit's own and is not generic.
    confirms_types: bool,
}

impl<'p> Inference<'p> {
    fn new(solver: Solver<'p>, env: Env, macros: Macros) -> Self {
        Self {
            program: solver.program,
            solver,
            env: Rc::new(env),
            variables: Vec::new(),
            visible: Vec::new(),
            mentions: Vec::new(),
            exits: Vec::new(),
            macros,
            expansions: Vec::new(),
            diverged: false,
            kernel_depth: None,
            callees: Vec::new(),
            reads_atomic_loosely: false,
            claims: Vec::new(),
            confirms_types: false,
        }
    }

    pub fn declare(&mut self, spelling: &str, span: Span, ty: Ty, mutable: bool) -> VariableId {
        let (id, name) = (VariableId(self.variables.len()), without_marks(spelling.into()));
        let (spelling, scope) = (spelling.into(), self.env.scope);
        self.variables.push(Variable { name, spelling, span, scope, ty, mutable, reference: None });
        self.visible.push(id);
        id
    }

    /// A variable that the user's code cannot name, and the pattern that binds it.
    pub fn temporary(&mut self, name: &str, ty: Ty, mutable: bool) -> (VariableId, Pattern) {
        let variable = self.declare(name, Span::call_site(), ty, mutable);
        self.visible.pop();
        (variable, Pattern::variable(variable))
    }

    pub fn mention(&mut self, variable: VariableId, extent: Extent) -> Expr {
        self.mentions.push(variable);
        Expr::new(Kind::Variable(variable), self.variables[variable.0].ty.clone(), extent)
    }

    pub fn fresh(&mut self) -> Ty {
        self.solver.table.fresh()
    }

    /// A type whose outermost part decides what an expression means.
    pub fn known(&mut self, ty: &Ty) -> Ty {
        if self.solver.table.class(ty).is_some() {
            self.solver.solve();
        }
        self.solver.table.shallow(ty)
    }

    /// Has rustc confirm the type of a literal or a variable, if that turns out to be a number.
    pub fn claim_number(&mut self, token: Span, ty: &Ty) {
        if self.confirms_types {
            self.claims.push(Claim::Number { token, ty: ty.clone() });
        }
    }

    pub fn describe(&self, ty: &Ty) -> String {
        self.program.describe(&self.solver.table.resolve(ty))
    }

    pub fn refuse(&self, extent: Extent, message: impl Into<String>) -> Expr {
        self.program.error(extent, message);
        Expr::error(extent)
    }

    fn finish(mut self, parameters: Vec<(Pattern, Ty)>, value: Expr, failures: usize) -> Body {
        self.solver.finish();
        let broken = self.program.failures() > failures;
        if broken {
            // Lowering will not get to these, and their errors belong in this build too.
            for (callee, signature, extent) in &self.callees {
                let (callee, signature) =
                    (callee.resolved(&self.solver.table), self.solver.table.resolve(signature));
                let is_free = callee.owner.as_ref().is_none_or(|owner| owner.0.is_inherent());
                if is_free
                    && self.program.origin(callee.function.scope) != Origin::Library
                    && !signature.has_error()
                    && callee.arguments.is_empty()
                {
                    self.program.infer(&callee, &signature.arguments()[1..], *extent);
                }
            }
        }
        let settle = |ty: &Ty| {
            let table = &self.solver.table;
            Some(table.resolve(ty)).filter(|_| !table.mentions_parameter(ty))
        };
        let claims = self.claims.into_iter().filter_map(|claim| claim.settled(settle));
        self.program.claims.borrow_mut().extend(claims);
        let origin = self.program.origin(self.env.scope);
        let (variables, table) = (self.variables, self.solver.table);
        Body { origin, parameters, value, variables, broken, table }
    }
}

impl Program {
    /// The body of a function for settled types. `parameters` settles those that are `impl Trait`.
    pub fn instance(&self, callee: &Callee, parameters: &[Ty], call: Extent) -> Option<Rc<Body>> {
        let Some(body) = self.infer(callee, parameters, call) else {
            self.refuse_recursion(callee, call);
            return None;
        };
        if body.broken {
            self.fail();
        }
        Some(body).filter(|body| !body.broken)
    }

    pub fn refuse_recursion(&self, callee: &Callee, call: Extent) {
        let name = &callee.function.name;
        self.error(call, format!("recursion is not possible in a kernel, as a GPU has no call stack: `{name}` calls itself here; use a loop, with an array as the stack"));
    }

    /// `None` if that same instance is being inferred.
    pub fn infer(&self, callee: &Callee, parameters: &[Ty], call: Extent) -> Option<Rc<Body>> {
        let key = InstanceKey::new(callee, parameters);
        if let Some(body) = self.bodies.borrow().get(&key) {
            return body.clone();
        }
        let _level = self.descend(|| call)?;
        self.bodies.borrow_mut().insert(key.clone(), None);
        let reported = self.diagnostic_count();
        let body = Rc::new(self.infer_function(callee, parameters));
        if matches!(body.origin, Origin::Library | Origin::Imported) {
            let name = &callee.function.name;
            self.revise(reported, |diagnostic| {
                if body.origin == Origin::Imported {
                    diagnostic.related.push((diagnostic.extent, format!("in `{name}`")));
                } else if diagnostic.severity == Severity::Deferred {
                    let why = &diagnostic.message;
                    diagnostic.message =
                        format!("`{name}` is not supported for these types in kernels ({why})");
                }
                diagnostic.extent = call;
            });
        }
        self.bodies.borrow_mut().insert(key, Some(body.clone()));
        Some(body)
    }

    fn infer_function(&self, callee: &Callee, given: &[Ty]) -> Body {
        let (function, failures) = (&callee.function, self.failures());
        let mut solver = Solver::new(self);
        let env = match self.origin(function.scope) {
            Origin::Library => solver.callee_env(callee),
            _ => solver.generic_env(callee),
        };
        let signature = solver.signature(callee, &env);
        for (declared, given) in signature.arguments()[1..].iter().zip(given) {
            solver.table.unify(declared, given);
        }
        let mut inference = Inference::new(solver, env, function.macros.clone());
        inference.kernel_depth =
            crate::source::find_attribute(&function.attributes, "kernel").map(|_| 0);
        inference.confirms_types =
            matches!(self.origin(function.scope), Origin::Module | Origin::LoneKernel)
                && callee.types().all(|ty| matches!(ty.head(), Head::Const(_)));
        let mut types = signature.arguments()[1..].iter().cloned();
        let mut parameters = Vec::new();
        if let Some(receiver) = function.receiver
            && let Some(ty) = types.next()
        {
            let mutable = receiver == Receiver::Value { mutable: true };
            let variable = inference.declare("self", Span::call_site(), ty.clone(), mutable);
            if let Receiver::Reference { mutable } = receiver {
                inference.variables[variable.0].reference = Some(Mutability::of(mutable));
            }
            parameters.push((Pattern::variable(variable), ty));
        }
        for (input, ty) in function.inputs.iter().zip(types) {
            if let Some(fact) = input.attrs.iter().find(|it| crate::facts::states_fact(it))
                && crate::source::find_attribute(&function.attributes, "kernel").is_none()
            {
                self.error(Extent::of(fact), "only a launch can check this; put it on the kernel's parameter, and it holds in every function that is given the table");
            }
            let pattern = inference.pattern(&input.pat, &ty);
            inference.hand_on(&pattern, Mutability::written(&input.ty));
            parameters.push((pattern, ty));
        }
        inference.env =
            Rc::new(Env { scope: self.body_scope(function), ..(*inference.env).clone() });
        let result = signature.argument(0);
        let value = inference.returning(&result, |inference| match function.block() {
            Some(block) => inference.statements(block, Some(&result)),
            None => Expr::error(function.name.span().into()),
        });
        let value = inference.linted(&function.attributes, value);
        if inference.reads_atomic_loosely {
            self.loose_readers.borrow_mut().push(function.name.to_string());
        }
        inference.finish(parameters, value, failures)
    }

    /// Looks up every name in an item, whatever its generic arguments will be.
    pub fn explore(&self, def: &Def) {
        let unknown = |generics| parameters(generics).map(|_| Ty::error()).collect::<Vec<_>>();
        match def {
            Def::Function(function) | Def::Const(function) => {
                let arguments = unknown(&function.generics);
                let callee = Callee { function: function.clone(), owner: None, arguments };
                self.infer(&callee, &[], function.name.span().into());
            }
            Def::Adt(adt) => {
                drop(self.composition(&Ty::new(Head::Adt(adt.id), unknown(&adt.generics))))
            }
            Def::Alias(alias) if let Some(ty) = &alias.ty => {
                let env = Env::new(alias.scope).with(&alias.generics, &unknown(&alias.generics));
                Solver::new(self).lower_type(ty, &env);
            }
            _ => {}
        }
    }

    /// The body of an expression that stands alone, such as an array's length.
    pub fn infer_expression(&self, value: &syn::Expr, ty: Option<Ty>, env: Env) -> Body {
        let failures = self.failures();
        let macros = self.macros(env.scope);
        let mut inference = Inference::new(Solver::new(self), env, macros);
        let ty = ty.unwrap_or_else(|| inference.fresh());
        let value = inference.expect(value, &ty);
        inference.finish(Vec::new(), value, failures)
    }
}
