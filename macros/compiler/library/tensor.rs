// Buffers with a shape.

pub struct Tensor<T, const N: usize>;

impl<T, const N: usize> Tensor<T, N> {
    pub fn shape(&self) -> [usize; N] { *raw_tensor_shape(self) }
    pub fn contains(&self, index: [usize; N]) -> bool {
        let (shape, mut within) = (self.shape(), true);
        raw_unroll(N, |axis| within &= index[axis] < shape[axis]);
        within
    }
    pub fn get(&self, index: [usize; N]) -> Option<&T> {
        if self.contains(index) { Some(raw_tensor_element(self, index)) } else { None }
    }
    pub fn get_mut(&mut self, index: [usize; N]) -> Option<&mut T> { self.get(index) }
}

impl<T, const N: usize> Index<[usize; N]> for Tensor<T, N> {
    type Output = T;
    fn index(&self, index: [usize; N]) -> &T {
        let shape = self.shape();
        raw_unroll(N, |axis| {
            let (at, length) = (index[axis], shape[axis]);
            assert!(at < length, "index out of bounds on axis {}: the len is {} but the index is {}", axis, length, at);
        });
        raw_tensor_element(self, index)
    }
}
impl<T, const N: usize> IndexMut<[usize; N]> for Tensor<T, N> {
    fn index_mut(&mut self, index: [usize; N]) -> &mut T { self.index(index) }
}
