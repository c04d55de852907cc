use std::sync::Arc;

use wgpu::naga;

/// The application's own WGSL function, which has the last word on the ground's colour.
///
/// ```
/// use hypso_render::SurfaceShader;
///
/// let mut snow = SurfaceShader::new(
///     "fn surface(ground: HypsoSurface) -> vec4f {
///          let is_snow = ground.height_m > ground.parameters[0].x && ground.normal.z > 0.7;
///          return hypso_finish(ground, select(ground.color, vec4f(1.0), is_snow));
///      }",
/// )?;
/// snow.parameters[0] = 1_800.0;
///
/// let error = SurfaceShader::new("fn surface(ground: HypsoSurface) -> vec4f {\n return snow;\n}");
/// assert_eq!(error.unwrap_err().line, Some(2));
/// # Ok::<(), hypso_render::ShaderError>(())
/// ```
///
/// It can call all of [`PRELUDE_WGSL`](crate::PRELUDE_WGSL), and is given this:
///
/// ```wgsl
#[doc = include_str!("../gpu/surface.wgsl")]
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SurfaceShader {
    pub(crate) source: Arc<str>,
    /// Its own numbers. Changing them compiles and bakes nothing.
    pub parameters: [f32; 16],
    /// Its clock.
    pub time_s: f32,
}

/// Why a [`SurfaceShader`] does not compile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct ShaderError {
    /// The line at fault, from 1. `None` if the fault is in no one line.
    pub line: Option<u32>,
    /// What is wrong.
    pub message: String,
}

const SIGNATURE: &str = "it needs a function `surface(ground: HypsoSurface) -> vec4f`";

impl SurfaceShader {
    /// Checks `source`. It needs no device.
    pub fn new(source: &str) -> Result<Self, ShaderError> {
        // The application's text comes first, so that its lines keep their numbers.
        let whole = crate::gpu::ground_shader::with_every_name(source);
        let fault = |spans: Vec<naga::Span>, message: String| {
            let own = spans
                .iter()
                .filter(|span| span.to_range().is_some_and(|range| range.start <= source.len()));
            let line = own.map(|span| span.location(&whole).line_number).max();
            ShaderError {
                line,
                message: if line.is_some() { message } else { format!("{message}; {SIGNATURE}") },
            }
        };
        let module = naga::front::wgsl::parse_str(&whole).map_err(|error| {
            fault(error.labels().map(|(span, _)| span).collect(), error.message().to_owned())
        })?;
        naga::valid::Validator::new(
            naga::valid::ValidationFlags::all(),
            naga::valid::Capabilities::empty(),
        )
        .validate(&module)
        .map_err(|error| {
            let causes =
                std::iter::successors(Some(error.as_inner() as &dyn std::error::Error), |cause| {
                    cause.source()
                });
            fault(
                error.spans().map(|(span, _)| *span).collect(),
                Vec::from_iter(causes.map(ToString::to_string)).join(": "),
            )
        })?;

        let bound =
            module.global_variables.iter().filter(|(_, variable)| variable.binding.is_some());
        let spans = bound.map(|(handle, _)| module.global_variables.get_span(handle));
        let spans = spans
            .chain(module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle)));
        match fault(
            spans.collect(),
            "it cannot have bindings or overrides of its own; use `parameters`".into(),
        ) {
            error @ ShaderError { line: Some(_), .. } => Err(error),
            _ => Ok(Self { source: source.into(), parameters: [0.0; 16], time_s: 0.0 }),
        }
    }

    /// Whether it names `time_s`, so that a still camera needs new frames.
    pub fn is_animated(&self) -> bool {
        self.source.contains("time_s")
    }
}
