//! The table of architectures, their names, and the choice of a target.

use sycl_abi::{ArchCategory, Architecture, Target};

/// Each architecture, with the names of the targets that run on it, best first.
fn expectations() -> Vec<(Architecture, Vec<&'static str>)> {
    let lines = include_str!("selection.txt").lines().filter(|line| !line.starts_with('#'));
    let rows = lines.filter_map(|line| line.split_once(": "));
    rows.map(|(name, targets)| (name.parse().unwrap(), targets.split(' ').collect())).collect()
}

#[test]
fn every_target_runs_on_the_listed_architectures_alone_and_in_the_listed_order() {
    let expectations = expectations();
    for known in Architecture::all() {
        assert!(expectations.iter().any(|row| row.0 == known), "add {known} to selection.txt");
    }
    let targets = expectations.iter().map(|row| Target::from(row.0)).chain([Target::NVPTX64]);
    let forwards = Vec::from_iter(targets);
    let backwards = Vec::from_iter(forwards.iter().rev().copied());
    for (architecture, expected) in expectations {
        for mut offer in [forwards.clone(), backwards.clone()] {
            let mut chosen = Vec::new();
            while let Some(best) = Target::choose(offer.iter().copied(), architecture) {
                chosen.push(best.to_string());
                offer.retain(|&other| other != best);
            }
            assert_eq!(chosen, expected, "on {architecture}");
        }
    }
}

#[test]
fn each_row_is_later_than_the_one_before_and_has_a_name_that_parses_back() {
    let all = Vec::from_iter(Architecture::all());
    for (index, &architecture) in all.iter().enumerate() {
        assert_eq!(architecture.to_string().parse(), Ok(architecture));
        let target = Target::from(architecture);
        assert_eq!(
            (target.to_string().parse(), target.stored_name().parse()),
            (Ok(target), Ok(target))
        );
        for &earlier in &all[..index] {
            let are_related =
                earlier.category().is_some() && earlier.category() == architecture.category();
            assert_eq!(architecture.is_at_least(earlier), are_related, "{architecture}, {earlier}");
            assert!(!earlier.is_at_least(architecture), "{earlier}, {architecture}");
        }
    }
}

#[test]
fn a_name_is_read_as_people_type_it() {
    for (typed, name) in [
        (" NVIDIA-GPU-SM-90\r\n", "nvidia_gpu_sm_90"),
        ("nvidia_gpu_sm_90a", "nvidia_gpu_sm_90"),
        ("sm90", "nvidia_gpu_sm_90"),
        ("sm_130", "nvidia_gpu_sm_130"),
        ("GFX90A:sramecc+:xnack-", "amd_gpu_gfx90a"),
        ("amd gpu gfx130c", "amd_gpu_gfx130c"),
        ("intel_gpu_dg2_g10", "intel_gpu_acm_g10"),
        ("intel_gpu_12_60_7", "intel_gpu_pvc"),
        ("12.60.3", "intel_gpu_pvc"),
        ("intel_gpu_40_1_5", "intel_gpu_40_1_0"),
        ("emr", "intel_cpu_emr"),
        ("Sapphire Rapids", "intel_cpu_spr"),
        ("graniterapids", "intel_cpu_gnr"),
        ("sm_8.9", "nvidia_gpu_sm_89"),
        ("x86-64", "x86_64"),
        ("AMD64", "x86_64"),
    ] {
        assert_eq!(typed.parse::<Architecture>().unwrap().to_string(), name);
    }
    for (typed, name) in
        [("SPIR64", "spir64"), ("nvptx64-nvidia-cuda", "nvptx64"), ("x86_64", "spir64_x86_64")]
    {
        assert_eq!(typed.parse::<Target>().unwrap().to_string(), name);
    }
}

#[test]
fn a_wrong_name_gets_a_suggestion() {
    let error = |text: &str| text.parse::<Target>().unwrap_err().to_string();
    assert_eq!(error("nvidia_sm_90").split_once(". ").unwrap().0, "`nvidia_sm_90` is not a target");
    assert!(error("intel_gpu_pcv").ends_with("Did you mean `intel_gpu_pvc`?"));
    assert!(error("spirv64").ends_with("Did you mean `spir64`?"));
    assert!(error("lnl").ends_with("Did you mean `intel_gpu_lnl_m`?"));
    assert!(error("intel_gpu_bmg").ends_with("Did you mean `intel_gpu_bmg_g21`?"));
    let long = "9".repeat(1 << 20);
    for text in
        ["", "unknown", "sm_", "sm_+90", "gfx", "gfxé1", "amd_gpu_sm_90", "intel_gpu_spr", &long]
    {
        let error = error(text);
        assert!(error.len() < 250 && error.contains("is not a target. "), "{error}");
    }
    let error = "spir64".parse::<Architecture>().unwrap_err().to_string();
    assert!(error.contains("not an architecture. Give one such as x86_64"), "{error}");
}

#[test]
fn what_drivers_report_becomes_an_architecture() {
    use Architecture as A;
    let intel = |signature| A::from_cpuid(b"GenuineIntel", signature);
    for (found, expected) in [
        (intel(0x0008_06f8), A::INTEL_CPU_SPR),
        (intel(0x000c_06f2), A::INTEL_CPU_EMR),
        (intel(0x000a_06d1), A::INTEL_CPU_GNR),
        (intel(0x000a_06e1), A::INTEL_CPU_GNR),
        (intel(0x0040_0f10), A::INTEL_CPU_DMR),
        (intel(0x0005_0657), A::X86_64),
        (A::from_cpuid(b"AuthenticAMD", 0x0008_06f8), A::X86_64),
        (A::from_intel_ip_version(0x030f_0007), A::INTEL_GPU_PVC),
        (A::from_intel_ip_version(0x030f_0003), A::INTEL_GPU_PVC),
        (A::from_intel_ip_version(0x030d_c008), A::INTEL_GPU_ACM_G10),
        (A::from_intel_ip_version(0x0500_4004), A::INTEL_GPU_BMG_G21),
        (A::from_intel_ip_version(0), A::UNKNOWN),
        (A::from_compute_capability(10, 3), A::NVIDIA_GPU_SM_103),
        (A::from_gfx_name("gfx90a:sramecc+:xnack-"), A::AMD_GPU_GFX90A),
        (A::from_gfx_name(""), A::UNKNOWN),
    ] {
        assert_eq!(found, expected);
    }
    let future = A::from_compute_capability(13, 0);
    assert_eq!(future.category(), Some(ArchCategory::NvidiaGpu));
    assert!(future.is_at_least(A::NVIDIA_GPU_SM_121));
}
