//! Has glibc's `malloc` give back what loading tiles leaves behind.

/// Call it before any thread starts.
///
/// By default a tile's triangles come from its loader's heap, and stay there as a hole once they
/// are uploaded. In a town the holes come to 100 MiB.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "no safe crate wraps `mallopt`")]
pub fn tune() {
    use nix::libc::{M_MMAP_THRESHOLD, M_TRIM_THRESHOLD, mallopt};
    // Blocks up to a 512 px grid are kept, and so are the 40 MB that a software rasteriser takes and
    // frees in each frame. These fixed limits replace those that `Device::new` nudges up.
    for (setting, bytes) in [(M_MMAP_THRESHOLD, 1_200_000), (M_TRIM_THRESHOLD, 64 << 20)] {
        // SAFETY: It takes two integers, and no other thread is allocating.
        unsafe { mallopt(setting, bytes) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn tune() {}
