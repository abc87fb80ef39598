//! What a module says of its source: the language, the files, and the line of each instruction.

use std::collections::HashMap;

use spirv::{Op, SourceLanguage};

use super::{Constants, Id, Instruction, Locate, Source, string};
use crate::cli::front::Language;
use crate::cli::text::Place;

const DEBUG_SET: &str = "NonSemantic.Shader.DebugInfo.100";
const DEBUG_SOURCE: u32 = 35;
const DEBUG_LINE: u32 = 103;

pub struct Debug<'a> {
    locate: Locate<'a>,
    pub language: Language,
    /// That of the instructions that come next.
    pub place: Option<Place>,
    strings: HashMap<Id, String>,
    sources: HashMap<Id, Source>,
    /// The source that an `OpSourceContinued` adds to.
    last_source: Id,
    /// The names of the sets of instructions that have no effect.
    inert_sets: HashMap<Id, String>,
}

impl<'a> Debug<'a> {
    pub fn new(locate: Locate<'a>) -> Self {
        let (language, place, strings, sources, last_source, inert_sets) = Default::default();
        Debug { locate, language, place, strings, sources, last_source, inert_sets }
    }

    /// Takes in an instruction, and returns whether it only describes the source.
    pub fn read(
        &mut self,
        Instruction { op, operands }: Instruction<'_>,
        constants: &Constants,
    ) -> bool {
        let mut find = |file, line: u32| (self.locate)(self.sources.get(&file)?, line as usize);
        match (op, operands) {
            (Op::Line, &[file, line, _]) => self.place = find(file, line),
            (Op::NoLine, _) => self.place = None,
            (Op::String, &[id, ref text @ ..]) => {
                self.sources.insert(id, Source { name: string(text), text: String::new() });
                self.strings.insert(id, string(text));
                return false;
            }
            (Op::Source, &[language, _, ref rest @ ..]) => {
                self.language = match SourceLanguage::from_u32(language) {
                    Some(SourceLanguage::HLSL | SourceLanguage::Slang) => Language::Hlsl,
                    _ => Language::Glsl,
                };
                if let &[file, ref text @ ..] = rest {
                    self.last_source = file;
                    self.sources.entry(file).or_default().text = string(text);
                }
            }
            (Op::SourceContinued, text) => {
                self.sources.entry(self.last_source).or_default().text += &string(text);
            }
            (Op::ExtInstImport, &[id, ref name @ ..])
                if string(name).starts_with("NonSemantic.") =>
            {
                self.inert_sets.insert(id, string(name));
            }
            (Op::ExtInst, &[_, id, set, number, ref rest @ ..])
                if let Some(set) = self.inert_sets.get(&set) =>
            {
                match (set == DEBUG_SET, number, rest) {
                    (true, DEBUG_LINE, &[source, line, ..]) => {
                        self.place = constants.values.get(&line).and_then(|&it| find(source, it));
                    }
                    (true, DEBUG_SOURCE, _) => {
                        let part = |at| rest.get(at).and_then(|id| self.strings.get(id)).cloned();
                        let [name, text] = [0, 1].map(|at| part(at).unwrap_or_default());
                        self.sources.insert(id, Source { name, text });
                    }
                    _ => {}
                }
            }
            (Op::FunctionEnd, _) => {
                self.place = None;
                return false;
            }
            _ => return false,
        }
        true
    }
}
