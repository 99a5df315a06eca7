//! Run-time choice of instruction set.
//!
//! Kernels are written once over `fearless_simd` and compiled for every level. The best one that
//! the CPU has is used, unless the environment variable `GRIDMILL_SIMD` names a lower one.

use std::sync::LazyLock;

#[doc(hidden)]
pub use fearless_simd::Level;

static CHOSEN: LazyLock<(&str, Level)> = LazyLock::new(|| {
    let levels = levels();
    let wanted = std::env::var("GRIDMILL_SIMD").unwrap_or_default();
    *levels.iter().find(|(name, _)| name.eq_ignore_ascii_case(&wanted)).unwrap_or(&levels[0])
});

/// The instruction set in use: `avx512`, `avx2`, `sse4.2`, `sse2`, `neon` or `portable`.
pub fn instruction_set() -> &'static str {
    CHOSEN.0
}

/// Says so if `GRIDMILL_SIMD` names no instruction set that this CPU has.
#[doc(hidden)]
pub fn ignored_choice() -> Option<String> {
    let wanted = std::env::var_os("GRIDMILL_SIMD").filter(|name| !name.is_empty())?;
    let names: Vec<_> = levels().into_iter().map(|(name, _)| name).collect();
    (!wanted.eq_ignore_ascii_case(instruction_set())).then(|| {
        format!("GRIDMILL_SIMD={} is ignored; this CPU has {}", wanted.display(), names.join(", "))
    })
}

#[doc(hidden)]
pub fn level() -> Level {
    CHOSEN.1
}

/// Every level that this CPU can run, best first.
#[doc(hidden)]
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let levels = [
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        best.as_avx512().map(|token| ("avx512", Level::Avx512(token))),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        best.as_avx2().map(|token| ("avx2", Level::Avx2(token))),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        best.as_sse4_2().map(|token| ("sse4.2", Level::Sse4_2(token))),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        best.as_sse2().map(|token| ("sse2", Level::Sse2(token))),
        #[cfg(target_arch = "aarch64")]
        best.as_neon().map(|token| ("neon", Level::Neon(token))),
        #[cfg(not(test))]
        best.is_fallback().then_some(("portable", best)),
        #[cfg(test)]
        Some(("portable", Level::Fallback(fearless_simd::Fallback::new()))),
    ];
    levels.into_iter().flatten().collect()
}

/// Asks for the cache line that holds `bytes[at]`, which may lie past the end.
#[inline(always)]
#[doc(hidden)]
pub fn prefetch(bytes: &[u8], at: usize) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: SSE is part of x86-64, and a prefetch neither reads nor faults at any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(bytes.as_ptr().wrapping_add(at).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (bytes, at);
}
