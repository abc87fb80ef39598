use laneguard::Error;
use laneguard::prelude::*;

// ANCHOR: scene
#[gpu]
mod tracer {
    use laneguard::prelude::*;

    pub struct Scene<'a> {
        pub centres: &'a [f32],
        pub radii: &'a [f32],
        pub count: usize,
    }

    #[kernel(workgroup_size = 64)]
    pub fn far(t: Thread, scene: Scene<'_>, out: &mut [f32]) {
        let i = t.global_index();
        if i < scene.count {
            out[i] = scene.centres[i] + scene.radii[i];
        }
    }
}

fn far_sides(gpu: &Gpu) -> Result<Vec<f32>, Error> {
    let (centres, radii) = (gpu.upload(&[10.0, 20.0])?, gpu.upload(&[1.0, 2.0])?);
    let scene = Host::<tracer::Scene> { centres: &centres, radii: &radii, count: 2 };
    let mut out = gpu.zeroed(2)?;
    tracer::far(gpu.threads(2), scene, &mut out)?;
    out.read()
}
// ANCHOR_END: scene

#[test]
fn a_scene_is_one_argument() {
    assert_eq!(far_sides(&crate::support::gpu()).unwrap(), [11.0, 22.0]);
}
