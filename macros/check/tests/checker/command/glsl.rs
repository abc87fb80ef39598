//! GLSL through glslang, and SPIR-V.

use std::process::Command;

use super::{Project, expect, outcome};

const HEADER: &str = "#version 450
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_vote : enable
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint given[]; };
layout(binding = 1) coherent buffer Out { uint made[]; };
layout(binding = 2) buffer Counter { uint count; };
layout(push_constant) uniform Size { uint width; uint pitch; };
shared uint tile[64];
#define LANE gl_LocalInvocationID.x
#define ID gl_GlobalInvocationID.x
";

/// Without glslang these tests are skipped, except in CI.
fn has_glslang() -> bool {
    let is_there = Command::new("glslangValidator").arg("--version").output().is_ok();
    assert!(is_there || std::env::var_os("CI").is_none(), "these tests need glslang");
    is_there
}

fn shaders(bodies: &[&str]) -> Project {
    let file = |(at, body)| (format!("{at}.comp"), format!("{HEADER}{body}"));
    let files = Vec::from_iter(bodies.iter().enumerate().map(file));
    Project::new(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))))
}

#[track_caller]
fn draw_their_marks(bodies: &[&str]) {
    if has_glslang() {
        shaders(bodies).draws_its_marks(bodies.len(), &["."]);
    }
}

#[test]
fn a_memory_barrier_only_adds_to_a_control_barrier() {
    draw_their_marks(&[
        "void main() {
            tile[LANE] = given[ID];
            if (LANE == 0) memoryBarrierShared();
            made[ID] = tile[63 - LANE]; //~ data_race
        }",
        "void main() {
            made[ID] = 1; memoryBarrierBuffer(); barrier(); tile[LANE] = made[ID ^ 1];
        }",
        "void main() {
            made[ID] = 1; barrier();
            tile[LANE] = made[ID ^ 1]; //~ data_race
        }",
    ]);
}

#[test]
fn a_barrier_may_depend_on_what_all_threads_read_alike() {
    draw_their_marks(&[
        "uint row; void find() { row = gl_WorkGroupID.x; }
        void main() {
            find();
            if (row >= width) return;
            if (LANE == 0) tile[0] = given[row];
            barrier();
            for (uint i = 0; i < tile[0]; i++) barrier();
        }",
        "uint row = 0; void find() { if (LANE == 0) row = 1; }
        void main() {
            for (uint i = 0; i < width; i++) {
                if (row == 0) barrier(); //~ divergent_barrier
                find();
            }
            tile[LANE] = given[ID];
            if (tile[LANE] > 0) barrier(); //~ divergent_barrier
        }",
    ]);
}

#[test]
fn a_barrier_is_only_a_warning_if_the_id_cancels_out() {
    let run = |end| {
        let body = format!(
            "void main() {{ for (uint at = LANE; at < {end}; at += pitch) {{ barrier(); }} }}"
        );
        shaders(&[&body]).run(&["."])
    };
    if has_glslang() {
        expect(run("width + LANE"), 0, "warning: [divergent_barrier]");
        expect(run("width + 2 * LANE"), 1, "error: [divergent_barrier]");
        expect(run("width"), 1, "error: [divergent_barrier]");
    }
}

#[test]
fn a_missing_macro_is_named_as_the_likely_cause() {
    if has_glslang() {
        let project = shaders(&["shared ITEM row[64]; void main() { made[ID] = row[LANE]; }"]);
        expect(project.run(&["."]), 2, "give it with `-D`");
        expect(project.run(&[".", "-D", "ITEM=uint"]), 0, "1 proved");
    }
}

#[test]
fn exchanges_are_strong_and_components_are_apart() {
    draw_their_marks(&["shared vec2 pairs[32]; shared vec2 whole[64];
        void main() {
            uint found = count, guess;
            do { guess = found; found = atomicCompSwap(count, guess, guess * 3); } while (found != guess);
            pairs[LANE / 2][LANE % 2] = 1.0;
            whole[LANE] = vec2(1.0);
            made[ID] = uint(whole[63 - LANE].y); //~ data_race
        }"]);
}

#[test]
fn what_naga_lacks_has_a_stand_in() {
    draw_their_marks(&[
        "layout(binding = 3) uniform sampler2D photo;
        layout(binding = 4) uniform writeonly uimageBuffer texels;
        layout(constant_id = 0) const uint HALF = 1; const uint WHOLE = HALF * 2;
        void main() {
            uint carry, sum = uaddCarry(given[ID], uint(texelFetch(photo, ivec2(ID, 0), 0).x), carry);
            made[ID] = subgroupAllEqual(sum) ? carry : 0;
            imageStore(texels, int(ID / WHOLE), uvec4(sum)); //~ data_race
        }",
        "void main() {
            uvec4 votes = subgroupBallot(given[ID] > 3);
            uint start = 0;
            if (subgroupElect()) start = atomicAdd(count, subgroupBallotBitCount(votes));
            made[ID] = subgroupBroadcastFirst(start) + subgroupBallotExclusiveBitCount(votes);
        }",
    ]);
}

#[test]
fn an_order_that_is_not_followed_gives_a_warning() {
    if has_glslang() {
        let last = "void main() {
            if (LANE != 0) return;
            made[gl_WorkGroupID.x] = 1; memoryBarrierBuffer();
            if (atomicAdd(count, 1) == gl_NumWorkGroups.x - 1) { memoryBarrierBuffer(); tile[0] = made[0]; }
        }";
        let lanes = "void main() { tile[LANE] = 1; subgroupBarrier(); made[ID] = tile[LANE ^ 1]; }";
        expect(shaders(&[last, lanes]).run(&["."]), 0, "2 unproven");
        let bare = last.replace("memoryBarrierBuffer();", "");
        expect(shaders(&[&bare]).run(&["."]), 1, "[relaxed_publish]");
    }
}

#[test]
fn comments_conditions_and_includes_work_as_in_wgsl() {
    draw_their_marks(&[
        "// laneguard: distinct
        layout(binding = 3) readonly buffer Order { uint order[]; };
        void main() { made[order[ID]] = 1; }",
        "// laneguard: assume(pitch >= width)
        void main() { if (ID < width) made[gl_GlobalInvocationID.y * pitch + ID] = 1; }",
    ]);
    if has_glslang() {
        let main = format!("{HEADER}#include \"put.glsl\"\nvoid main() {{ put(ID); }}");
        let put =
            "void put(uint at) {\n#ifdef PAIRS\nat /= 2;\n#endif\nmade[at] = 1; //~ data_race\n}";
        let host = format!(
            "shader! {{ src: r\"{HEADER}void main() {{ made[0] = ID; }} //~ data_race\n\" }}"
        );
        Project::new(&[("a.comp", &main), ("put.glsl", put), ("a.rs", &host)])
            .draws_its_marks(2, &["."]);
    }
}

#[test]
fn spirv_from_hlsl_has_its_lines_and_its_names() {
    let source = "RWStructuredBuffer<uint> made; groupshared uint tile[64];
        [numthreads(64, 1, 1)] void main(uint3 id: SV_DispatchThreadID, uint lane: SV_GroupIndex) {
            tile[lane] = id.x;
            made[id.x] = tile[63 - lane]; //~ data_race
        }";
    if has_glslang() {
        let project = Project::new(&[("a.hlsl", source)]);
        for flags in ["-g -o lines.spv", "-o bare.spv"] {
            let mut glslang = Command::new("glslangValidator");
            glslang.current_dir(&project.folder).args("-D -V -S comp -e main a.hlsl".split(' '));
            expect(outcome(glslang.args(flags.split(' '))), 0, "");
        }
        project.draws_its_marks(1, &["lines.spv"]);
        expect(project.run(&["lines.spv"]), 1, "put `GroupMemoryBarrierWithGroupSync()` between");
        expect(project.run(&["bare.spv"]), 1, "for source lines, compile with `-g`");
    }
}

#[test]
fn glslangs_errors_and_its_absence_are_explained() {
    let project = shaders(&["void main() {\n gone(); }"]);
    expect(outcome(project.command(&["."]).env("PATH", "")), 2, "GLSL needs glslang");
    if has_glslang() {
        expect(project.run(&["."]), 2, "0.comp:13:");
    }
}

#[test]
fn the_tutorials_mistakes_are_caught() {
    if has_glslang() {
        let project = Project::new(&[
            ("best.comp", include_str!("../book/best.comp")),
            ("collect.comp", include_str!("../book/collect.comp")),
            ("float_sum.comp", include_str!("../book/float_sum.comp")),
            ("recurrence.comp", include_str!("../book/recurrence.comp")),
            ("tree.comp", include_str!("../book/tree.comp")),
        ]);
        project.draws_its_marks(5, &["."]);
        expect(project.run(&["float_sum.comp"]), 1, "loop on `atomicCompSwap(total, guess, new)`");
    }
}
