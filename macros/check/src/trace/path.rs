//! Conjunctions that grow as a thread goes on, sharing their beginnings.

use std::rc::Rc;

use naga::FastHashMap;

use super::{Input, Node, Term, Terms};

/// How many of the latest conjuncts are searched for one that decides a test.
const LOOKBACK: usize = 48;

/// Conditions that all hold, in the order in which the thread came to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Path(u32);

impl Path {
    pub const EMPTY: Path = Path(0);
}

struct Link {
    parent: Path,
    term: Term,
    /// The lanes that pass every conjunct that depends on the lane alone.
    lanes: Rc<[u32]>,
}

pub(crate) struct Paths {
    links: Vec<Link>,
    interned: FastHashMap<(Path, Term), Option<Path>>,
}

impl Paths {
    pub fn new(lanes: u32) -> Self {
        let root = Link { parent: Path::EMPTY, term: Term::TRUE, lanes: (0..lanes).collect() };
        Paths { links: vec![root], interned: FastHashMap::default() }
    }

    pub fn lanes(&self, path: Path) -> Rc<[u32]> {
        Rc::clone(&self.links[path.0 as usize].lanes)
    }

    /// Whether the path plainly implies a test, or its opposite.
    pub fn decides(&self, terms: &Terms, mut path: Path, test: Term) -> Option<bool> {
        let (test, sense) = match terms[test].node {
            Node::Const(value) => return Some(value != 0),
            Node::Not(inner) => (inner, false),
            _ => (test, true),
        };
        let mut left = LOOKBACK;
        while path.0 != 0 && left > 0 {
            let link = &self.links[path.0 as usize];
            if link.term.0 == test.0 {
                return Some(sense);
            }
            if link.term.0 > test.0 && matches!(terms[link.term].node, Node::Not(x) if x == test) {
                return Some(!sense);
            }
            (path, left) = (link.parent, left - 1);
        }
        None
    }

    /// The path with one more condition, unless no thread can meet it.
    pub fn and(&mut self, terms: &mut Terms, mut path: Path, condition: Term) -> Option<Path> {
        let mut conjuncts = Vec::new();
        terms.conjuncts(condition, &mut conjuncts);
        for term in conjuncts {
            match self.decides(terms, path, term) {
                Some(true) => {}
                Some(false) => return None,
                None => path = self.link(terms, path, term)?,
            }
        }
        Some(path)
    }

    fn link(&mut self, terms: &mut Terms, parent: Path, term: Term) -> Option<Path> {
        if let Some(&known) = self.interned.get(&(parent, term)) {
            return known;
        }
        let mut lanes = self.lanes(parent);
        let mut path = Some(Path(self.links.len() as u32));
        if terms[term].input == Input::Lane {
            let (table, before) = (&*terms.table(term), &*lanes);
            let (mut passing, mut count, mut at) = (vec![0; before.len()], 0, 0);
            let out = &mut passing[..];
            while at < before.len() {
                out[count] = before[at];
                count += (table[before[at] as usize] != 0) as usize;
                at += 1;
            }
            if count == 0 || count == before.len() {
                path = (count > 0).then_some(parent);
            }
            lanes = passing[..count].into();
        }
        if path > Some(parent) {
            self.links.push(Link { parent, term, lanes });
        }
        self.interned.insert((parent, term), path);
        path
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// Keeps later paths apart from those made since there were `count`. A test that is repeated after
    /// a loop is about its last iteration, so passing it in another says nothing.
    pub fn retire(&mut self, count: usize, is_of_loop: impl Fn(Term) -> bool) {
        for link in self.links[count..].iter().filter(|link| is_of_loop(link.term)) {
            self.interned.remove(&(link.parent, link.term));
        }
    }

    /// The longest beginning that two paths share.
    pub fn common(&self, mut a: Path, mut b: Path) -> Path {
        while a.0 != b.0 {
            let later = if a.0 > b.0 { &mut a } else { &mut b };
            *later = self.links[later.0 as usize].parent;
        }
        a
    }

    pub fn starts_with(&self, mut path: Path, beginning: Path) -> bool {
        while path.0 > beginning.0 {
            path = self.links[path.0 as usize].parent;
        }
        path.0 == beginning.0
    }

    /// The conjuncts, newest first.
    pub fn iter(&self, mut path: Path) -> impl Iterator<Item = Term> + Clone {
        std::iter::from_fn(move || {
            let link = (path.0 != 0).then(|| &self.links[path.0 as usize])?;
            path = link.parent;
            Some(link.term)
        })
    }

    /// The conjuncts of `path` after it parts from `other`, oldest first.
    pub fn beyond(&self, mut path: Path, other: Path) -> Vec<Term> {
        let common = self.common(path, other);
        let mut conjuncts = Vec::new();
        while path.0 != common.0 {
            let link = &self.links[path.0 as usize];
            conjuncts.push(link.term);
            path = link.parent;
        }
        conjuncts.reverse();
        conjuncts
    }
}
