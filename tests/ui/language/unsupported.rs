// Each construct that a GPU cannot have draws one error, and all come in one build.
use laneguard::prelude::*;

#[gpu]
mod refused {
    use laneguard::prelude::*;

    trait Shape {
        fn area(&self) -> f32;
    }

    fn total(shape: &dyn Shape) -> f32 { //~ no `dyn`
        shape.area()
    }

    impl Shape for f32 {
        fn area(&self) -> f32 {
            *self
        }
    }

    fn factorial(n: u32) -> u32 {
        if n == 0 { 1 } else { n * factorial(n - 1) } //~ recursion
    }

    #[kernel(workgroup_size = 64)]
    fn many(t: Thread, out: &mut [f32]) {
        let list = vec![1.0f32, 2.0]; //~ heap
        let boxed = Box::new(1.0f32); //~ heap
        let wide: u128 = 7; //~ `u128`
        let letter = 'a'; //~ `char`
        let threads = std::thread::available_parallelism().is_ok(); //~ host code
        let sum = list[0] + *boxed + total(&1.0f32) + wide as f32;
        out[t.global_index()] = sum + (letter as u32 + threads as u32) as f32;
    }

    #[kernel(workgroup_size = 64)]
    fn recursive(t: Thread, out: &mut [u32]) {
        out[t.global_index()] = factorial(out[t.global_index()]);
    }

    #[kernel(workgroup_size = 64)]
    fn copied_atomic(t: Thread, counts: &[AtomicU32]) {
        let count = counts[t.global_index()];
        count.fetch_add(1); //~ private copy
    }
}
