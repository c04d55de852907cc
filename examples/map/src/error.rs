/// Why a map could not be made or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A style, a source or a tile is at fault.
    #[error(transparent)]
    Input(#[from] hypso_source::Error),
    /// A camera value is out of range.
    #[error(transparent)]
    Camera(#[from] hypso_render::camera::CameraError),
    /// Tiles that a settled picture needs have failed.
    #[error("{}", list(.0))]
    Tiles(Vec<hypso_source::Error>),
    /// There is nothing to draw with.
    #[error(
        "no graphics adapter was found ({0}). Install a Vulkan or OpenGL driver. With no GPU, \
         Debian's and Ubuntu's `mesa-vulkan-drivers` draws on the CPU"
    )]
    NoAdapter(String),
    /// The adapter could not do what was asked.
    #[error("the graphics adapter failed: {0}")]
    Gpu(String),
}

fn list(errors: &[hypso_source::Error]) -> String {
    const SHOWN: usize = 5;
    let mut lines: Vec<_> = errors.iter().map(ToString::to_string).collect();
    lines.dedup();
    if lines.len() > SHOWN {
        let rest = lines.split_off(SHOWN).len();
        lines.push(format!("and {rest} more tiles failed"));
    }
    lines.join("\n")
}
