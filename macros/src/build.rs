//! Compiles a unit whose imports are in, and writes what comes of it.

use crate::cache::{Cache, Shaders};
use crate::linking::{Request, Waiter, one_level_down};
use crate::manifest::RuntimeCrate;
use crate::source::Source;
use crate::{descriptor, exports, host, launch, messages, reemit, tracing};
use laneguard_compiler::output::{Fingerprint, Output};
use laneguard_compiler::{Diagnostic, DiagnosticKind, Input, Severity, Unit, kernels_among};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

/// One run of the compiler.
pub struct Build<'a> {
    runtime: &'a RuntimeCrate,
    pub unit: Unit,
    output: Output,
    shaders: HashMap<Fingerprint, Shaders>,
    started: Instant,
}

/// There is none while the compiler itself is being watched.
fn open_cache(unit: &Unit, imported: &[&Source], runtime: &RuntimeCrate) -> Option<Cache> {
    if kernels_among(&unit.items).next().is_none()
        || tracing::wants_dump()
        || tracing::wants_verification()
    {
        return None;
    }
    let own = Source::whole(unit);
    Cache::open(&unit.id, &quote!(#own #(#imported)*).to_string(), runtime)
}

impl<'a> Build<'a> {
    pub fn new(
        unit: Unit,
        imported: &[&Source],
        waiter: Waiter,
        runtime: &'a RuntimeCrate,
    ) -> Self {
        let started = Instant::now();
        let own =
            Unit { id: unit.id.clone(), items: unit.items.clone(), links: unit.links.clone() };
        let mut cache = open_cache(&unit, imported, runtime);
        let mut shaders =
            cache.as_mut().map(|it| std::mem::take(&mut it.entries)).unwrap_or_default();
        let compile = || {
            let imported = imported.iter().map(|source| source.to_unit());
            Ok::<_, syn::Error>(tracing::compile(Input {
                crate_name: runtime.name.clone(),
                unit: own,
                is_lone_kernel: matches!(waiter, Waiter::LoneKernel | Waiter::LoneItem),
                imported: imported.collect::<Result<_, _>>()?,
                dump: tracing::wants_dump(),
                known: shaders.keys().copied().collect(),
            }))
        };
        let failure = |diagnostic| Output { diagnostics: vec![diagnostic], ..Output::default() };
        // A bug of ours must not take the user's items, and with them every other message, down too.
        let output = match catch_unwind(AssertUnwindSafe(compile)) {
            Ok(output) => output.unwrap_or_else(|error| failure(error.into())),
            Err(cause) => {
                let cause = cause
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(cause.downcast_ref::<&str>().copied());
                let cause = cause.unwrap_or("no details");
                let message = format!(
                    "Laneguard has a bug and cannot compile this ({cause}); please report it"
                );
                failure(Diagnostic::error(Span::call_site(), message))
            }
        };
        let instances = output.kernels.iter().flat_map(|kernel| &kernel.instances);
        let (compiled, known) = (instances.filter_map(|it| it.compiled.as_ref()), shaders.len());
        for it in compiled.clone() {
            tracing::record_variants(it);
            shaders.entry(it.fingerprint).or_insert_with(|| descriptor::shaders(it, &runtime.path));
        }
        // Only the checker can repeat a message, so a unit that has one is not kept.
        let is_final = output.diagnostics.is_empty() && output.wanted.is_empty();
        if let Some(cache) = cache.filter(|_| is_final && shaders.len() > known) {
            cache.save(compiled.map(|it| (it.fingerprint, &shaders[&it.fingerprint])));
        }
        Self { runtime, unit, output, shaders, started }
    }

    /// Whether a path in the unit may lead to one that has not been fetched.
    pub fn wants_more(&self) -> bool {
        !self.output.wanted.is_empty()
    }

    /// The call that fetches such a unit, unless all those paths have been tried.
    pub fn fetch_more(&self, request: &mut Request) -> Option<TokenStream> {
        request.ask(&self.output.wanted);
        request.next_call(self.runtime)
    }

    /// The functions that launch the kernels. `visibility` takes the place of their own.
    pub fn launches(&self, visibility: Option<&syn::Visibility>) -> TokenStream {
        let (names, compiled) = (
            kernels_among(&self.unit.items).map(|it| it.sig.ident.to_string()),
            &self.output.kernels,
        );
        let each = kernels_among(&self.unit.items).zip(compiled).map(|(function, kernel)| {
            launch::items(
                function,
                visibility.unwrap_or(&function.vis),
                kernel,
                &self.shaders,
                self.runtime,
            )
        });
        let launches = each.collect();
        let instances = compiled.iter().map(|kernel| kernel.instances.len()).sum();
        tracing::report_time(self.started, &Vec::from_iter(names), instances);
        launches
    }

    pub fn messages(&self) -> TokenStream {
        messages::emit_all(&self.output.diagnostics)
    }

    /// What has rustc confirm our inferences, and the host's twins of structs. These must stand beside
    /// the unit's own items.
    pub fn confirmations(&self) -> TokenStream {
        let twins = self.unit.items.iter().filter_map(|item| {
            let syn::Item::Struct(item) = item else { return None };
            let bundle = self.output.bundles.iter().find(|it| item.ident == it.name)?;
            Some(host::twin(item, bundle, &self.runtime.path))
        });
        let mut tokens = reemit::plain_rust(self.output.confirmations.clone(), self.runtime);
        tokens.extend(twins);
        tokens
    }

    /// Those of the user's items that pass a test, for rustc.
    pub fn items(&self, is_due: impl Fn(&syn::Item) -> bool) -> TokenStream {
        let has_lint = self.output.diagnostics.iter().any(|diagnostic| {
            diagnostic.severity == Severity::Error
                && matches!(diagnostic.kind, DiagnosticKind::Lint(_))
        });
        let is_loose =
            |name: &Ident| has_lint && self.output.loose_readers.iter().any(|it| name == it);
        let due = self.unit.items.iter().filter(|item| is_due(item));
        due.map(|item| reemit::item(item.clone(), self.runtime, &is_loose)).collect()
    }

    /// All that stands beside the items of a module, or of a lone kernel that has not had to wait.
    pub fn results(&self) -> TokenStream {
        [self.launches(None), self.messages(), self.confirmations()].into_iter().collect()
    }

    /// The contents of the module in which a lone kernel or item has waited.
    pub fn results_of_waiting(&self, imported: &[&Source]) -> TokenStream {
        let item = self.unit.items.first().and_then(exports::name_and_visibility);
        let product = match item.filter(|_| kernels_among(&self.unit.items).next().is_none()) {
            Some((name, _)) => exports::of_item(&self.unit, imported, name),
            None => one_level_down(self.launches(Some(&syn::parse_quote!(pub)))),
        };
        let (messages, confirmations) = (self.messages(), self.confirmations());
        quote! {
            #product
            #messages
            macro_rules! __laneguard_confirm { () => { #confirmations } }
            pub(super) use __laneguard_confirm as confirm;
        }
    }
}
