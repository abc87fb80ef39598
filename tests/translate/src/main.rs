//! Translates each WGSL file as wgpu would for Metal and DirectX 12, and has FXC and DXC compile it.
//!
//! Usage: laneguard-translate COMPILER.exe FILE.wgsl...
//!
//! `.ci/directx` builds the Windows program from `compiler.rs`, and runs this.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// FXC's complaints that the limits page names: too many indexed variables, and a barrier that it
/// cannot see every thread reach.
const KNOWN_COMPLAINTS: [&str; 3] = ["X4505", "X3663", "X4026"];
/// They must stay exceptions.
const LEAST_ACCEPTED_PER_EXCEPTION: usize = 100;
/// FXC needs many minutes for more expressions than this. The limits page names that too.
const MOST_FOR_FXC: usize = 50_000;
const SLOW: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug)]
enum Target {
    Fxc,
    Dxc,
    Metal,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Accepted,
    /// It needs a feature that the target lacks, so the runtime would take another variant.
    NotOffered,
    KnownException,
    Refused,
}

impl Target {
    fn capabilities(self) -> Capabilities {
        let modern =
            Capabilities::SUBGROUP | Capabilities::SHADER_INT64 | Capabilities::SHADER_FLOAT16;
        Capabilities::IMMEDIATES
            | match self {
                Self::Fxc => Capabilities::empty(),
                Self::Dxc => modern | Capabilities::SHADER_INT64_ATOMIC_ALL_OPS,
                Self::Metal => modern | Capabilities::SHADER_FLOAT32_ATOMIC,
            }
    }
}

fn hlsl_of(
    module: &naga::Module,
    info: &ModuleInfo,
    shader_model: hlsl::ShaderModel,
) -> Fallible<String> {
    let target = |space| Some(hlsl::BindTarget { space, ..Default::default() });
    let options = hlsl::Options {
        shader_model,
        immediates_target: target(1),
        special_constants_binding: target(2),
        force_loop_bounding: false,
        restrict_indexing: false,
        ..Default::default()
    };
    let mut text = String::new();
    hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None)?;
    Ok(text)
}

/// Sends one shader, and returns the compiler's complaint if it has one.
fn ask(compiler: &mut Child, target: Target, hlsl: &str) -> Fallible<Option<String>> {
    let (input, output) =
        compiler.stdin.as_mut().zip(compiler.stdout.as_mut()).ok_or("no pipes")?;
    let header = [u32::from(matches!(target, Target::Dxc)), hlsl.len().try_into()?];
    input.write_all(&[header.map(u32::to_le_bytes).as_flattened(), hlsl.as_bytes()].concat())?;
    let mut answer = Vec::new();
    BufReader::new(output).read_until(0, &mut answer)?;
    match &answer[..] {
        b"+\0" => Ok(None),
        [b'-', complaint @ .., 0] => Ok(Some(String::from_utf8_lossy(complaint).into_owned())),
        _ => Err("the compiler has stopped".into()),
    }
}

/// The expressions of the entry point, once each function with a result is inlined.
fn inlined_size(module: &naga::Module) -> usize {
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    let mut sizes: Vec<usize> = Vec::new();
    // A function comes after those that it calls.
    for function in module.functions.iter().map(|it| it.1).chain(entry_points) {
        let parts = function.expressions.iter().map(|(_, expression)| match expression {
            naga::Expression::CallResult(callee) => sizes[callee.index()],
            _ => 1,
        });
        sizes.push(parts.sum());
    }
    sizes.pop().unwrap_or_default()
}

fn judge(compiler: &mut Child, file: &str) -> Fallible<[Verdict; 3]> {
    let module = naga::front::wgsl::parse_str(&std::fs::read_to_string(file)?)?;
    let mut verdicts = [Verdict::NotOffered; 3];
    for target in [Target::Fxc, Target::Dxc, Target::Metal] {
        let mut validator = Validator::new(ValidationFlags::all(), target.capabilities());
        let Ok(info) = validator.validate(&module) else { continue };
        let start = Instant::now();
        let complaint = match target {
            Target::Fxc if inlined_size(&module) > MOST_FOR_FXC => {
                verdicts[target as usize] = Verdict::KnownException;
                continue;
            }
            Target::Fxc => {
                ask(compiler, target, &hlsl_of(&module, &info, hlsl::ShaderModel::V5_1)?)?
            }
            Target::Dxc => {
                ask(compiler, target, &hlsl_of(&module, &info, hlsl::ShaderModel::V6_6)?)?
            }
            Target::Metal => {
                let options = msl::Options { lang_version: (3, 1), ..Default::default() };
                let written = msl::write_string(&module, &info, &options, &Default::default());
                written.err().map(|error| error.to_string())
            }
        };
        if start.elapsed() > SLOW {
            println!("{target:?} took {:.0?} for {file}", start.elapsed());
        }
        verdicts[target as usize] = match complaint {
            None => Verdict::Accepted,
            Some(complaint) if KNOWN_COMPLAINTS.iter().any(|code| complaint.contains(code)) => {
                Verdict::KnownException
            }
            Some(complaint) => {
                let errors = complaint.lines().filter(|line| !line.contains("warning"));
                println!("{target:?} refuses {file}:\n{}", errors.collect::<Vec<_>>().join("\n"));
                Verdict::Refused
            }
        };
    }
    Ok(verdicts)
}

fn main() -> Fallible<ExitCode> {
    let mut arguments = std::env::args().skip(1);
    let program = arguments.next().ok_or("no compiler is named")?;
    let files = Mutex::new(arguments.collect::<Vec<_>>());
    let work = || -> Fallible<Vec<[Verdict; 3]>> {
        let mut wine = Command::new("wine");
        let mut compiler =
            wine.arg(&program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let verdicts = std::iter::from_fn(|| files.lock().ok()?.pop())
            .map(|file| {
                judge(&mut compiler, &file).map_err(|error| format!("{file}: {error}").into())
            })
            .collect();
        compiler.wait()?;
        verdicts
    };
    let cores = std::thread::available_parallelism()?.get();
    let verdicts = std::thread::scope(|scope| {
        let workers = Vec::from_iter((0..cores).map(|_| scope.spawn(work)));
        let results =
            workers.into_iter().map(|worker| worker.join().map_err(|_| "a worker panicked")?);
        results.collect::<Fallible<Vec<_>>>()
    })?
    .concat();
    let mut is_good = true;
    for target in [Target::Fxc, Target::Dxc, Target::Metal] {
        let kinds =
            [Verdict::Accepted, Verdict::NotOffered, Verdict::KnownException, Verdict::Refused];
        let [accepted, other, known, refused] =
            kinds.map(|kind| verdicts.iter().filter(|of| of[target as usize] == kind).count());
        println!(
            "{target:?}: {accepted} accepted, {other} not for it, {known} known exceptions, {refused} refused"
        );
        is_good &= accepted > known * LEAST_ACCEPTED_PER_EXCEPTION && refused == 0;
    }
    Ok(if is_good { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
