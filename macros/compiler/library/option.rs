// `Option`, `Result`, and `bool`'s ways to make them.

#[derive(Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub enum Option<T> {
    None,
    Some(T),
}

#[derive(Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Result<T, E> {
    Ok(T),
    Err(E),
}

impl bool {
    pub fn then<T>(self, make: impl FnOnce() -> T) -> Option<T> { if self { Some(make()) } else { None } }
    pub fn then_some<T>(self, value: T) -> Option<T> { if self { Some(value) } else { None } }
}

impl<T> Option<T> {
    pub fn is_some(&self) -> bool { match self { Some(_) => true, None => false } }
    pub fn is_none(&self) -> bool { !self.is_some() }
    pub fn is_some_and(self, test: impl FnOnce(T) -> bool) -> bool { self.map_or(false, test) }
    pub fn is_none_or(self, test: impl FnOnce(T) -> bool) -> bool { self.map_or(true, test) }
    pub fn as_ref(&self) -> Option<&T> { match self { Some(value) => Some(value), None => None } }
    pub fn as_mut(&mut self) -> Option<&mut T> { match self { Some(value) => Some(value), None => None } }
    pub fn expect(self, message: &str) -> T { match self { Some(value) => value, None => panic!("{}", message) } }
    pub fn unwrap(self) -> T {
        match self { Some(value) => value, None => panic!("called `Option::unwrap()` on a `None` value") }
    }
    pub fn unwrap_or(self, default: T) -> T { match self { Some(value) => value, None => default } }
    pub fn unwrap_or_else(self, make: impl FnOnce() -> T) -> T { match self { Some(value) => value, None => make() } }
    pub fn unwrap_or_default(self) -> T { self.unwrap_or_else(|| <T as Default>::default()) }
    pub fn map<U>(self, f: impl FnOnce(T) -> U) -> Option<U> { match self { Some(value) => Some(f(value)), None => None } }
    pub fn map_or<U>(self, default: U, f: impl FnOnce(T) -> U) -> U {
        match self { Some(value) => f(value), None => default }
    }
    pub fn map_or_else<U>(self, default: impl FnOnce() -> U, f: impl FnOnce(T) -> U) -> U {
        match self { Some(value) => f(value), None => default() }
    }
    pub fn inspect(self, f: impl FnOnce(&T)) -> Option<T> {
        if let Some(value) = &self {
            f(value);
        }
        self
    }
    pub fn ok_or<E>(self, error: E) -> Result<T, E> { match self { Some(value) => Ok(value), None => Err(error) } }
    pub fn ok_or_else<E>(self, error: impl FnOnce() -> E) -> Result<T, E> {
        match self { Some(value) => Ok(value), None => Err(error()) }
    }
    pub fn and<U>(self, other: Option<U>) -> Option<U> { if self.is_some() { other } else { None } }
    pub fn and_then<U>(self, f: impl FnOnce(T) -> Option<U>) -> Option<U> {
        match self { Some(value) => f(value), None => None }
    }
    pub fn filter(self, keep: impl FnOnce(&T) -> bool) -> Option<T> {
        match self { Some(value) => keep(&value).then_some(value), None => None }
    }
    pub fn or(self, other: Option<T>) -> Option<T> { if self.is_some() { self } else { other } }
    pub fn or_else(self, other: impl FnOnce() -> Option<T>) -> Option<T> { if self.is_some() { self } else { other() } }
    pub fn xor(self, other: Option<T>) -> Option<T> { if self.is_some() != other.is_some() { self.or(other) } else { None } }
    pub fn zip<U>(self, other: Option<U>) -> Option<(T, U)> { Some((self?, other?)) }
    pub fn take(&mut self) -> Option<T> { replace(self, None) }
    pub fn take_if(&mut self, test: impl FnOnce(&mut T) -> bool) -> Option<T> {
        if self.as_mut().is_some_and(test) { self.take() } else { None }
    }
    pub fn replace(&mut self, value: T) -> Option<T> { replace(self, Some(value)) }
    pub fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        self.as_mut().unwrap()
    }
    pub fn get_or_insert(&mut self, value: T) -> &mut T { self.get_or_insert_with(|| value) }
    pub fn get_or_insert_default(&mut self) -> &mut T { self.get_or_insert_with(|| <T as Default>::default()) }
    pub fn get_or_insert_with(&mut self, make: impl FnOnce() -> T) -> &mut T {
        let value = self.take().unwrap_or_else(make);
        self.insert(value)
    }
    pub fn iter(&self) -> Once<&T> { Once { item: self.as_ref() } }
    pub fn iter_mut(&mut self) -> Once<&mut T> { Once { item: self.as_mut() } }
}

impl<T> Option<&T> {
    pub fn copied(self) -> Option<T> { self.map(|value| raw_copy(value)) }
    pub fn cloned(self) -> Option<T> { self.map(|value| <T as Clone>::clone(value)) }
}
impl<T> Option<Option<T>> {
    pub fn flatten(self) -> Option<T> { self? }
}
impl<A, B> Option<(A, B)> {
    pub fn unzip(self) -> (Option<A>, Option<B>) { (self.map(|pair| pair.0), self.map(|pair| pair.1)) }
}
impl<T, E> Option<Result<T, E>> {
    pub fn transpose(self) -> Result<Option<T>, E> {
        match self { Some(result) => result.map(|value| Some(value)), None => Ok(None) }
    }
}
impl<T> Default for Option<T> {
    fn default() -> Option<T> { None }
}
impl<T> From<T> for Option<T> {
    fn from(value: T) -> Option<T> { Some(value) }
}
impl<T> IntoIterator for Option<T> {
    type Item = T;
    type IntoIter = Once<T>;
    fn into_iter(self) -> Once<T> { Once { item: self } }
}
impl<T> IntoIterator for &Option<T> {
    type Item = &T;
    type IntoIter = Once<&T>;
    fn into_iter(self) -> Once<&T> { Once { item: self.as_ref() } }
}

impl<T, E> Result<T, E> {
    pub fn is_ok(&self) -> bool { match self { Ok(_) => true, Err(_) => false } }
    pub fn is_err(&self) -> bool { !self.is_ok() }
    pub fn is_ok_and(self, test: impl FnOnce(T) -> bool) -> bool { self.map_or(false, test) }
    pub fn is_err_and(self, test: impl FnOnce(E) -> bool) -> bool { match self { Ok(_) => false, Err(error) => test(error) } }
    pub fn ok(self) -> Option<T> { match self { Ok(value) => Some(value), Err(_) => None } }
    pub fn err(self) -> Option<E> { match self { Ok(_) => None, Err(error) => Some(error) } }
    pub fn as_ref(&self) -> Result<&T, &E> { match self { Ok(value) => Ok(value), Err(error) => Err(error) } }
    pub fn as_mut(&mut self) -> Result<&mut T, &mut E> { match self { Ok(value) => Ok(value), Err(error) => Err(error) } }
    pub fn map<U>(self, f: impl FnOnce(T) -> U) -> Result<U, E> {
        match self { Ok(value) => Ok(f(value)), Err(error) => Err(error) }
    }
    pub fn map_err<F>(self, f: impl FnOnce(E) -> F) -> Result<T, F> {
        match self { Ok(value) => Ok(value), Err(error) => Err(f(error)) }
    }
    pub fn map_or<U>(self, default: U, f: impl FnOnce(T) -> U) -> U { match self { Ok(value) => f(value), Err(_) => default } }
    pub fn map_or_else<U>(self, default: impl FnOnce(E) -> U, f: impl FnOnce(T) -> U) -> U {
        match self { Ok(value) => f(value), Err(error) => default(error) }
    }
    pub fn inspect(self, f: impl FnOnce(&T)) -> Result<T, E> {
        if let Ok(value) = &self {
            f(value);
        }
        self
    }
    pub fn inspect_err(self, f: impl FnOnce(&E)) -> Result<T, E> {
        if let Err(error) = &self {
            f(error);
        }
        self
    }
    pub fn expect(self, message: &str) -> T { match self { Ok(value) => value, Err(_) => panic!("{}", message) } }
    pub fn expect_err(self, message: &str) -> E { match self { Ok(_) => panic!("{}", message), Err(error) => error } }
    pub fn unwrap(self) -> T {
        match self { Ok(value) => value, Err(_) => panic!("called `Result::unwrap()` on an `Err` value") }
    }
    pub fn unwrap_err(self) -> E {
        match self { Ok(_) => panic!("called `Result::unwrap_err()` on an `Ok` value"), Err(error) => error }
    }
    pub fn unwrap_or(self, default: T) -> T { match self { Ok(value) => value, Err(_) => default } }
    pub fn unwrap_or_else(self, f: impl FnOnce(E) -> T) -> T { match self { Ok(value) => value, Err(error) => f(error) } }
    pub fn unwrap_or_default(self) -> T { self.unwrap_or_else(|_| <T as Default>::default()) }
    pub fn and<U>(self, other: Result<U, E>) -> Result<U, E> { match self { Ok(_) => other, Err(error) => Err(error) } }
    pub fn and_then<U>(self, f: impl FnOnce(T) -> Result<U, E>) -> Result<U, E> {
        match self { Ok(value) => f(value), Err(error) => Err(error) }
    }
    pub fn or<F>(self, other: Result<T, F>) -> Result<T, F> { match self { Ok(value) => Ok(value), Err(_) => other } }
    pub fn or_else<F>(self, f: impl FnOnce(E) -> Result<T, F>) -> Result<T, F> {
        match self { Ok(value) => Ok(value), Err(error) => f(error) }
    }
    pub fn iter(&self) -> Once<&T> { Once { item: self.as_ref().ok() } }
}

impl<T, E> Result<&T, E> {
    pub fn copied(self) -> Result<T, E> { self.map(|value| raw_copy(value)) }
    pub fn cloned(self) -> Result<T, E> { self.map(|value| <T as Clone>::clone(value)) }
}
impl<T, E> Result<Result<T, E>, E> {
    pub fn flatten(self) -> Result<T, E> { self.and_then(|inner| inner) }
}
impl<T, E> Result<Option<T>, E> {
    pub fn transpose(self) -> Option<Result<T, E>> {
        match self { Ok(option) => option.map(|value| Ok(value)), Err(error) => Some(Err(error)) }
    }
}
impl<T, E> IntoIterator for Result<T, E> {
    type Item = T;
    type IntoIter = Once<T>;
    fn into_iter(self) -> Once<T> { Once { item: self.ok() } }
}

// What `try_fold` needs of the types that `?` works on.
trait Try {
    type Output;
    fn from_output(value: Self::Output) -> Self;
    fn output(self) -> Option<Self::Output>;
}
impl<T> Try for Option<T> {
    type Output = T;
    fn from_output(value: T) -> Option<T> { Some(value) }
    fn output(self) -> Option<T> { self }
}
impl<T, E> Try for Result<T, E> {
    type Output = T;
    fn from_output(value: T) -> Result<T, E> { Ok(value) }
    fn output(self) -> Option<T> { self.ok() }
}
