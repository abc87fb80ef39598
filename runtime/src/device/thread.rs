//! A thread's place in its launch, and its barrier.

use std::convert::Infallible;

/// One thread of a launch: a kernel's first parameter.
///
/// The host cannot make one, so it cannot call a function that takes one.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 4)]
/// fn reverse_groups(t: Thread, out: &mut [u32]) {
///     #[shared]
///     let mut tile: [u32; 4];
///
///     tile[t.local_index()] = t.global_index() as u32;
///     t.barrier();
///     out[t.global_index()] = tile[3 - t.local_index()];
/// }
///
/// # fn main() -> Result<(), laneguard::Error> {
/// let gpu = Gpu::new()?;
/// let mut out = gpu.zeroed::<u32>(8)?;
/// reverse_groups(gpu.workgroups(2), &mut out)?;
/// assert_eq!(out.read()?, [3, 2, 1, 0, 7, 6, 5, 4]);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Thread {
    pub(crate) on_host: Infallible,
}

/// Coordinates, or sizes, along three axes. On an axis that a kernel does not use, a coordinate is 0
/// and a size is 1.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = (2, 2))]
/// fn number(t: Thread, cells: &mut [[u32; 4]]) {
///     let Dim3 { x, y, .. } = t.global_id();
///     if x < 4 {
///         cells[y][x] = (10 * y + x) as u32;
///     }
/// }
///
/// let gpu = Gpu::new()?;
/// let mut cells = gpu.zeroed(2)?;
/// number(gpu.threads((4, 2)), &mut cells)?;
/// assert_eq!(cells.read()?, [[0, 1, 2, 3], [10, 11, 12, 13]]);
/// # Ok::<(), laneguard::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dim3 {
    /// Along the first axis, which varies fastest.
    pub x: usize,
    /// Along the second axis.
    pub y: usize,
    /// Along the third axis.
    pub z: usize,
}

macro_rules! dim3_into {
    ($($vector:ident($number:ty: $($axis:ident),*))*) => {$(
        #[doc = concat!("Takes `", stringify!($($axis),*), "`, each converted with `as`.")]
        impl From<Dim3> for glam::$vector {
            fn from(dim: Dim3) -> Self {
                Self::new($(dim.$axis as $number),*)
            }
        }
    )*};
}

dim3_into! {
    UVec3(u32: x, y, z) IVec3(i32: x, y, z) Vec3(f32: x, y, z)
    UVec2(u32: x, y) IVec2(i32: x, y) Vec2(f32: x, y)
}

impl From<glam::UVec3> for Dim3 {
    fn from(vector: glam::UVec3) -> Self {
        Self { x: vector.x as usize, y: vector.y as usize, z: vector.z as usize }
    }
}

/// `z` is 0, as in the coordinates of a 2-D launch.
impl From<glam::UVec2> for Dim3 {
    fn from(vector: glam::UVec2) -> Self {
        vector.extend(0).into()
    }
}

impl Thread {
    /// This thread's place in the whole launch: `workgroup_index() * workgroup_size() + local_index()`.
    ///
    /// A launch rounds up to whole workgroups, so compare it with the length of your data.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 2)]
    /// fn places(t: Thread, out: &mut [[u32; 2]]) {
    ///     out[t.global_index()] = [t.workgroup_index() as u32, t.local_index() as u32];
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut out = gpu.zeroed(4)?;
    /// places(gpu.threads(4), &mut out)?;
    /// assert_eq!(out.read()?, [[0, 0], [0, 1], [1, 0], [1, 1]]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn global_index(self) -> usize {
        match self.on_host {}
    }

    /// This thread's place in its workgroup, counting along x first.
    pub fn local_index(self) -> usize {
        match self.on_host {}
    }

    /// This workgroup's place in the launch, counting along x first.
    pub fn workgroup_index(self) -> usize {
        match self.on_host {}
    }

    /// The number of threads in a workgroup.
    pub fn workgroup_size(self) -> usize {
        match self.on_host {}
    }

    /// The number of workgroups in the launch.
    pub fn workgroup_count(self) -> usize {
        match self.on_host {}
    }

    /// The number of threads in the launch, which is the stride of a loop that shares out a slice.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 2)]
    /// fn sign(t: Thread, out: &mut [u32]) {
    ///     for i in (t.global_index()..out.len()).step_by(t.thread_count()) {
    ///         out[i] = t.global_index() as u32;
    ///     }
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut out = gpu.zeroed(7)?;
    /// sign(gpu.workgroups(2), &mut out)?;
    /// assert_eq!(out.read()?, [0, 1, 2, 3, 0, 1, 2]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn thread_count(self) -> usize {
        match self.on_host {}
    }

    /// This thread's coordinates in the whole launch.
    pub fn global_id(self) -> Dim3 {
        match self.on_host {}
    }

    /// This thread's coordinates in its workgroup.
    pub fn local_id(self) -> Dim3 {
        match self.on_host {}
    }

    /// This workgroup's coordinates in the launch.
    pub fn workgroup_id(self) -> Dim3 {
        match self.on_host {}
    }

    /// The number of threads in a workgroup, along each axis.
    pub fn workgroup_dims(self) -> Dim3 {
        match self.on_host {}
    }

    /// The number of workgroups in the launch, along each axis.
    pub fn grid_dims(self) -> Dim3 {
        match self.on_host {}
    }

    /// Waits for all the threads of the workgroup, which then see each other's earlier writes to
    /// shared memory and to buffers.
    ///
    /// Every thread of the workgroup must reach it. Nothing orders two workgroups.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4, workgroups = 1)]
    /// fn rotate(t: Thread, values: &mut [u32]) {
    ///     let next = values[(t.local_index() + 1) % 4];
    ///     t.barrier();
    ///     values[t.local_index()] = next;
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut values = gpu.upload(&[1, 2, 3, 4])?;
    /// rotate(gpu.workgroups(1), &mut values)?;
    /// assert_eq!(values.read()?, [2, 3, 4, 1]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    pub fn barrier(self) {
        match self.on_host {}
    }

    /// Thread 0's `value`, for the whole workgroup.
    ///
    /// The result is uniform, so it may decide whether a barrier runs. This is itself a
    /// [`barrier`](Self::barrier).
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 2)]
    /// fn from_first(t: Thread, values: &mut [u32]) {
    ///     let own = values[t.global_index()];
    ///     values[t.global_index()] = own - t.broadcast(own);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut values = gpu.upload(&[10, 13, 20, 27])?;
    /// from_first(gpu.workgroups(2), &mut values)?;
    /// assert_eq!(values.read()?, [0, 3, 0, 7]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    #[must_use]
    pub fn broadcast<T: Copy>(self, value: T) -> T {
        let _ = value;
        match self.on_host {}
    }
}
