//! One run finds a race, whether or not it changed the result.

use laneguard_sim::AccessKind::{Read, Write};
use laneguard_sim::{Binding, Config, Mode, Program, Race, Step, Suspect, Texture, TextureFormat};

use crate::{Shader, seeds};

const SHARED: &str = "var<workgroup> tile: array<u32, 64>;";

fn race(workgroups: u32, body: &str) -> Option<Race> {
    let shader = Shader::new(8, SHARED, body);
    let race = shader.run(workgroups, Mode::DetectRaces).report.race;
    for mode in seeds(12) {
        assert_eq!(shader.run(workgroups, mode).report.race.is_some(), race.is_some(), "{mode:?}");
    }
    race
}

#[test]
fn a_race_names_both_accesses_and_the_run_goes_on() {
    let shader = Shader::new(
        8,
        "struct Row { pad: u32, items: array<vec2<u32>, 4> } var<workgroup> rows: array<Row, 3>;",
        "if lane == 5u { rows[2].items[lane - 4u].x = 1u; }
        if lane == 2u { data[0] = rows[lane].items[1].y; }
        data[1u + lane] = 7u;",
    );
    let outcome = shader.run(1, Mode::DetectRaces);
    let Race { variable, path, first, second, .. } = outcome.report.race.unwrap();
    assert_eq!(variable, "rows");
    assert_eq!(path, [Step::Index(2), Step::Member("items".into()), Step::Index(1)]);
    assert_eq!((first.thread.local_index, first.kind), (5, Write));
    assert_eq!((second.thread.local_index, second.kind), (2, Read));
    assert!(shader.line(first.span).starts_with("if lane == 5u"));
    assert!(shader.line(second.span).starts_with("if lane == 2u"));
    assert_eq!(outcome.data[1..9], [7; 8]);
    assert_eq!(shader.run(1, Mode::Fast).report.race, None);
}

#[test]
fn each_barrier_orders_only_its_own_memory() {
    let swap = |memory: &str, barrier: &str| {
        race(
            1,
            &format!("{memory}[lane] = 1u; {barrier}(); data[64u + lane] = {memory}[lane ^ 1u];"),
        )
    };
    assert_eq!(swap("tile", "workgroupBarrier"), None);
    assert_eq!(swap("data", "storageBarrier"), None);
    assert_eq!(swap("tile", "storageBarrier").unwrap().variable, "tile");
    assert_eq!(swap("data", "workgroupBarrier").unwrap().variable, "data");
}

#[test]
fn a_write_races_with_any_earlier_read() {
    for memory in ["tile", "data"] {
        for writer in 0..8 {
            let body = format!("let x = {memory}[3]; if lane == {writer}u {{ {memory}[3] = x; }}");
            let race = race(1, &body).unwrap();
            assert_eq!((race.first.kind, race.second.thread.local_index), (Read, writer));
            assert_ne!(race.first.thread, race.second.thread);
        }
        assert!(race(1, &format!("let x = {memory}[lane + 1u]; {memory}[lane] = x;")).is_some());
        assert_eq!(race(1, &format!("{memory}[lane] += 1u; {memory}[lane] *= 2u;")), None);
    }
}

#[test]
fn nothing_orders_two_workgroups() {
    let late_write = "let x = data[9]; storageBarrier(); if id.x == WRITER { data[9] = x; }";
    for (writer, group) in [("0u", 0), ("8u", 1), ("23u", 2)] {
        let race = race(3, &late_write.replace("WRITER", writer)).unwrap();
        let write = if race.first.kind == Write { race.first } else { race.second };
        assert_eq!((write.thread.workgroup_index, race.path), (group, vec![Step::Index(9)]));
        assert_ne!(race.first.thread.workgroup_index, race.second.thread.workgroup_index);
    }
    assert_eq!(race(1, &late_write.replace("WRITER", "0u")), None);
    let published = "if id.x == 0u { data[0] = 1u; } storageBarrier(); atomicStore(&cells[0], 1u);
        if id.x == 8u { data[1] = data[0] + atomicLoad(&cells[0]); }";
    assert!(race(2, published).is_some());
}

#[test]
fn workgroups_share_no_workgroup_memory() {
    assert_eq!(race(5, "tile[(lane + group.x) % 8u] = data[0];"), None);
}

#[test]
fn a_uniform_load_is_a_barrier_on_both_sides() {
    let body = "if lane == 3u { tile[0] = 4u; } data[id.x] = workgroupUniformLoad(&tile[0]);
        if lane == 5u { tile[0] = 0u; }";
    assert_eq!(race(2, body), None);
}

#[test]
fn a_race_between_cores_is_found() {
    let shader = Shader::new(64, "", "data[select(id.x, 300000u, id.x == 319999u)] = 1u;");
    let outcome = shader.run_on(vec![0; 320_000], 5000, Config::new(Mode::DetectRaces));
    assert_eq!(outcome.report.race.unwrap().path, [Step::Index(300_000)]);
}

#[test]
fn texels_race_without_a_texture_barrier() {
    let race = |barrier: &str| {
        let shader = Shader::whole(format!(
            "@group(0) @binding(0) var image: texture_storage_2d<r32uint, read_write>;
            @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) lane: u32) {{
                if lane == 0u {{ textureStore(image, vec2(2, 1), vec4(1u)); }}
                {barrier}();
                textureStore(image, vec2(lane, 0u), textureLoad(image, vec2(2, 1)));
            }}"
        ));
        let texture = Texture::new(3, 2, TextureFormat::R32Uint);
        let mut texels = [0; 6];
        let bindings = &mut [Binding::read_write(0, &mut texels).texture(texture)];
        shader.program.run(bindings, [1; 3], &Config::new(Mode::DetectRaces)).unwrap().race
    };
    assert_eq!(race("textureBarrier"), None);
    assert_eq!(race("storageBarrier").unwrap().path, [Step::Texel { x: 2, y: 1 }]);
}

#[test]
fn only_the_suspected_race_confirms_a_suspicion() {
    let shader = Shader::new(8, "", "data[lane / 2u] = 1u;");
    let confirms = |index, threads: [(u32, u32); 2]| {
        let threads = threads.map(|(group, lane)| ([group, 0, 0], lane));
        let suspect = Suspect { variable: "data".into(), path: vec![Step::Index(index)], threads };
        let (mut data, config) = ([0; 4], Config::new(Mode::DetectRaces));
        let bindings = &mut [Binding::read_write(0, &mut data)];
        shader.program.confirm(bindings, [2, 1, 1], &config, &suspect).unwrap().race.is_some()
    };
    assert!(confirms(3, [(0, 6), (0, 7)]) && confirms(3, [(0, 6), (1, 6)]));
    assert!(!confirms(2, [(0, 6), (0, 7)]) && !confirms(3, [(0, 5), (1, 6)]));
}

#[test]
fn a_stray_access_into_a_contiguous_one_names_the_right_thread() {
    let body = "data[id.x] += 1u; if lane == 1u { data[900u + group.x] = data[id.x + 4u]; }";
    let Race { path, first, second, .. } = race(1, body).unwrap();
    assert_eq!(path, [Step::Index(5)]);
    assert_eq!([first, second].map(|access| access.thread.local_index), [5, 1]);
    assert!(race(2, "data[group.x * 7u + lane] = 1u;").is_some());
    assert_eq!(race(2, "data[id.x] = 1u; if lane > 2u { data[id.x] = 2u; }"), None);
}

#[test]
fn bytes_of_a_packed_buffer_race_only_with_themselves() {
    let race = |written: &str, read: &str| {
        let mut shader = Shader::new(
            8,
            "",
            &format!(
                "let to = {written}; let at = {read};
                data[lane] = (atomicLoad(&cells[at / 4u]) >> (at % 4u * 8u)) & 255u;
                atomicAnd(&cells[to / 4u], ~(255u << (to % 4u * 8u)));
                atomicOr(&cells[to / 4u], lane << (to % 4u * 8u));"
            ),
        );
        let module = crate::parse(&shader.source);
        shader.program = Program::with_plain_buffers(&module, "main", &[1]).unwrap();
        shader.run(1, Mode::DetectRaces).report.race.map(|race| (race.first.kind, race.path))
    };
    assert_eq!(race("lane", "lane"), None);
    assert_eq!(race("lane * 2u", "lane * 2u + 1u"), None);
    assert_eq!(
        race("min(lane, 6u)", "lane + 8u"),
        Some((Write, vec![Step::Index(1), Step::Byte(2)]))
    );
    assert_eq!(race("lane", "lane + 7u"), Some((Read, vec![Step::Index(1), Step::Byte(3)])));
}
