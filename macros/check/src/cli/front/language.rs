//! The language that a shader was written in, and the checker's advice in that language.

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Language {
    Wgsl,
    /// Also SPIR-V that does not name its source.
    #[default]
    Glsl,
    /// Also Slang, which has the same names.
    Hlsl,
}

/// A phrase as the checker writes it for WGSL, then for GLSL and for HLSL. A phrase comes before
/// any that is part of it.
const PHRASES: &[[&str; 3]] = &[
    ["`workgroupBarrier()`", "`barrier()`", "`GroupMemoryBarrierWithGroupSync()`"],
    [
        "`storageBarrier()`",
        "`memoryBarrierBuffer(); barrier()`",
        "`DeviceMemoryBarrierWithGroupSync()`",
    ],
    [
        "`textureBarrier()`",
        "`memoryBarrierImage(); barrier()`",
        "`DeviceMemoryBarrierWithGroupSync()`",
    ],
    [
        "`workgroupUniformLoad`",
        "a `shared` variable and `barrier()`",
        "a `groupshared` variable and a barrier",
    ],
    [
        "`atomicCompareExchangeWeak` in a loop succeeds",
        "`atomicCompSwap` succeeds",
        "`InterlockedCompareExchange` succeeds",
    ],
    ["atomicCompareExchangeWeak(&", "atomicCompSwap(", "InterlockedCompareExchange("],
    ["atomicCompareExchangeWeak", "atomicCompSwap", "InterlockedCompareExchange"],
    ["atomicStore(&", "atomicExchange(", "InterlockedExchange("],
    ["`atomicAdd", "`atomicAdd", "`InterlockedAdd"],
    ["`atomicSub(&", "`atomicAdd(", "`InterlockedAdd("],
    ["`atomicMin", "`atomicMin", "`InterlockedMin"],
    ["`atomicMax", "`atomicMax", "`InterlockedMax"],
    ["`atomicAnd", "`atomicAnd", "`InterlockedAnd"],
    ["`atomicOr", "`atomicOr", "`InterlockedOr"],
    ["`atomicXor", "`atomicXor", "`InterlockedXor"],
    ["`atomicExchange", "`atomicExchange", "`InterlockedExchange"],
    [
        "whose `.exchanged` is true",
        "which finds the expected value",
        "which finds the expected value",
    ],
    [
        "on `.exchanged` alone",
        "only when the bits found are those expected",
        "only when the bits found are those expected",
    ],
    ["until `.exchanged`", "until it finds `guess`", "until it finds `guess`"],
    ["`result.old_value == key`", "the value found is the key", "the value found is the key"],
    ["`.old_value`", "the value found", "the value found"],
    ["`old_value`", "the value found", "the value found"],
    ["an `atomic<i32>`", "an `int`", "an `int`"],
    ["i32(round(", "int(round(", "int(round("],
    ["u32::MAX", "0xffffffffu", "0xffffffffu"],
    ["i32::MAX", "0x7fffffff", "0x7fffffff"],
    ["; browsers refuse the shader", "", ""],
    ["is filled with zeros when", "may hold zeros when", "may hold zeros when"],
    ["u32(", "uint(", "uint("],
    [
        "select(bits | 0x80000000u, ~bits, (bits >> 31u) == 1u)",
        "(bits >> 31) == 1u ? ~bits : bits | 0x80000000u",
        "(bits >> 31) == 1u ? ~bits : bits | 0x80000000u",
    ],
    [
        "subgroupAll(index == subgroupBroadcastFirst(index))",
        "subgroupAllEqual(index)",
        "WaveActiveAllEqual(index)",
    ],
    ["`if subgroup_invocation_id == 0u`", "`if (subgroupElect())`", "`if (WaveIsFirstLane())`"],
    [
        "`if local_invocation_index == 0u`",
        "`if (gl_LocalInvocationIndex == 0u)`",
        "`if (group_index == 0)`",
    ],
    ["`subgroup_invocation_id`", "`gl_SubgroupInvocationID`", "`WaveGetLaneIndex()`"],
    ["`subgroup_id`", "`gl_SubgroupID`", "the wave's index"],
    ["builtin `subgroup_size`", "builtin `gl_SubgroupSize`", "builtin `WaveGetLaneCount()`"],
    ["and `subgroup_size`", "and `gl_SubgroupSize`", "and `WaveGetLaneCount()`"],
    ["`local_invocation_index`", "`gl_LocalInvocationIndex`", "`SV_GroupIndex`"],
    ["global_id.", "gl_GlobalInvocationID.", "SV_DispatchThreadID."],
    ["local_id.", "gl_LocalInvocationID.", "SV_GroupThreadID."],
    ["workgroup_id.", "gl_WorkGroupID.", "SV_GroupID."],
    ["textureDimensions(", "imageSize(", "dimensions("],
    ["arrayLength(&", "length(", "length("],
    ["(&", "(", "("],
    // glslang's name for the contents of an HLSL buffer.
    [".@data", "", ""],
];

impl Language {
    pub fn translate(self, wgsl: &str) -> String {
        let column = match self {
            Language::Wgsl => return crate::cli::compose::unmangled(wgsl),
            Language::Glsl => 1,
            Language::Hlsl => 2,
        };
        // Neither language has an atomic subtraction.
        let text = if wgsl.contains("`atomicSub(") {
            wgsl.replace(", x)`", ", -x)`")
        } else {
            wgsl.into()
        };
        PHRASES.iter().fold(text, |text, phrase| text.replace(phrase[0], phrase[column]))
    }
}
