//! Bad shaders and launches get errors that name the cause.

use laneguard_sim::{Binding, Config, Mode, Program, Texture, TextureFormat};

use crate::{Shader, parse};

#[test]
fn shaders_that_cannot_run() {
    let error = |items: &str, size: u32, body: &str, entry: &str| {
        let source = format!("{items} @compute @workgroup_size({size}) fn main() {{ {body} }}");
        Program::new(&parse(&source), entry).unwrap_err().to_string()
    };
    assert_eq!(error("", 1, "", "other"), "the shader has no compute entry point `other`");
    assert!(error("", 2048, "", "main").ends_with("workgroups of over 1024 threads"));
    assert!(error("override N: u32;", 1, "var n = N;", "main").ends_with("without a default"));
    assert!(error("", 1, "var n: array<u32, 9000000>;", "main").ends_with("once inlined"));
    let cube = "@group(0) @binding(0) var t: texture_cube<f32>;";
    assert!(error(cube, 1, "let s = textureDimensions(t);", "main").ends_with("3-D ones"));
    assert!(error("var<storage> n: u32;", 1, "", "main").starts_with("the shader is not valid"));
}

#[test]
fn launches_that_cannot_start() {
    let Shader { program, .. } = Shader::new(1, "", "data[0] = 1u;");
    let fast = Config::new(Mode::Fast);
    let error = |binding, grid, config| program.run(&mut [binding], grid, &config).unwrap_err();
    let message = |binding| error(binding, [1; 3], fast).to_string();
    assert_eq!(message(Binding::read(5, &[])), "the binding of `data` is missing");
    assert!(message(Binding::read(0, &[])).contains("read-only"));
    let texture = Texture::new(0, 0, TextureFormat::R32Uint);
    assert!(message(Binding::read_write(0, &mut []).texture(texture)).ends_with("not a buffer"));
    let empty = || Binding::read_write(0, &mut []);
    assert!(error(empty(), [1 << 16, 1 << 16, 1], fast).to_string().contains("2^32"));
    assert!(error(empty(), [1; 3], fast.with_subgroup_size(12)).to_string().contains("size 12"));
    for mode in crate::every_mode() {
        assert!(program.run(&mut [empty()], [0, 3, 1], &Config::new(mode)).is_ok());
    }
}

#[test]
fn a_program_may_be_shared_between_threads() {
    let shader = Shader::new(1, "", "data[0] = 1u;");
    let run = || shader.run(1, Mode::Fast).data[0];
    assert_eq!(std::thread::scope(|scope| scope.spawn(run).join().unwrap()), 1);
}
