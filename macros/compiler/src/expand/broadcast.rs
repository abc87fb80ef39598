//! Gathers the slots of all broadcasts into one struct.
//!
//! Each `workgroupUniformLoad` costs two barriers, so a broadcast should need just one, however
//! many scalars it carries, and whether or not it also carries word of a panic.

use crate::ir::{Builder, Global, Id, Pointer, Root, Shader, Step, walk};
use naga::{AddressSpace, Scalar, Statement};

pub struct Slots {
    all: Global,
    /// The variables that have become its members.
    members: Vec<Root>,
}

impl Slots {
    /// `None` for a shader that broadcasts nothing.
    pub fn declare(builder: &mut Builder, shader: &Shader, carries_panics: bool) -> Option<Self> {
        let (mut members, mut fields) = (Vec::new(), Vec::new());
        walk::statements(&shader.function().body, &mut |statement| {
            if let Statement::WorkGroupUniformLoad { pointer, .. } = *statement
                && let Some(root @ Root::Global(global)) = walk::root(shader.function(), pointer)
                && !members.contains(&root)
            {
                members.push(root);
                fields.push(("slot".to_owned(), shader.module.global_variables[global].ty));
            }
        });
        if members.is_empty() {
            return None;
        }
        if carries_panics {
            fields.push(("panicked".into(), builder.scalar_type(Scalar::U32)));
        }
        let ty = builder.struct_type("Broadcast", fields);
        Some(Self {
            all: builder.add_global("broadcast", AddressSpace::WorkGroup, None, ty),
            members,
        })
    }

    pub fn redirect(&self, pointer: &mut Pointer) {
        if let Some(member) = self.members.iter().position(|&root| root == pointer.root) {
            pointer.root = Root::Global(self.all);
            pointer.path.insert(0, Step::Member(member as u32));
        }
    }

    pub fn load_all(&self, builder: &mut Builder) -> Id {
        builder.uniform_load(&Pointer::global(self.all))
    }

    fn panic_member(&self) -> u32 {
        self.members.len() as u32
    }

    /// The word that is 1 once a thread has panicked.
    pub fn announcement(&self) -> Pointer {
        Pointer::global(self.all).then(Step::Member(self.panic_member()))
    }

    pub fn has_panic(&self, builder: &mut Builder, all: Id) -> Id {
        let word = builder.member(all, self.panic_member());
        builder.binary_with(naga::BinaryOperator::NotEqual, word, 0)
    }
}
