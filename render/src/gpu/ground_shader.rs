use std::fmt::Write;

use super::{Filtering, PRELUDE_WGSL, RendererOptions};
use crate::plan::layout::{ShadedLayer, ShaderLayout, Shading};

/// The ground's shader, with exactly the layers of `layout` written out.
///
/// A software rasteriser runs both sides of every branch, so a general shader would cost the sum
/// of all the layers.
pub(super) fn source(layout: &ShaderLayout, options: &RendererOptions) -> String {
    let sample = |texture: &str| match options.filtering {
        Filtering::AnisotropicInShader => format!("sample_anisotropic({texture}, uv, layer)"),
        _ => format!("textureSample({texture}, hypso_sampler, uv, layer)"),
    };
    let mut body = format!("let page = {};\n", sample("hypso_pages"));
    body += if layout.mask_in_alpha {
        "var color = vec4f(page.rgb, 1.0);\n"
    } else {
        "var color = page;\n"
    };

    for run in layout.layers.chunk_by(|a, b| a.mask == b.mask) {
        let covered = match run[0].mask {
            None => "0.0".to_owned(),
            Some(0) if layout.mask_in_alpha => "page.a".to_owned(),
            Some(mask) => sample(&format!("hypso_mask_{mask}")) + ".r",
        };
        // What lies under a run is known exactly only if it is the backdrop.
        let under = if run[0].on_backdrop && run[0].mask.is_some() {
            "hypso_view.backdrop"
        } else {
            "color"
        };
        let shaded = run.iter().fold(under.to_owned(), |below, layer| {
            format!("over({}, {below})", color_of(layer, options.filtering, sample))
        });
        writeln!(body, "color += (1.0 - {covered}) * ({shaded} - {under});")
            .expect("a string has room");
    }

    let slope = if layout.has_true_slopes {
        format!("unpack_slope({}.xy)", sample("slopes_0"))
    } else {
        "vec2f(0.0)".into()
    };
    let finish = if layout.surface.is_some() {
        "saturate(surface(ground))"
    } else {
        "hypso_finish(ground, ground.color)"
    };
    let constants = [
        ("HAS_FOG", layout.has_fog),
        ("HAS_SUN", layout.has_sun),
        ("HAS_SURFACE", layout.surface.is_some()),
        ("HAS_TERRAIN_SHADOWS", layout.has_terrain_shadows),
        ("HAS_BUILDING_SHADOWS", layout.has_building_shadows),
    ];
    [
        layout.surface.as_deref().unwrap_or_default(),
        PRELUDE_WGSL,
        include_str!("surface.wgsl"),
        include_str!("ground.wgsl"),
        include_str!("slope.wgsl"),
        include_str!("contours.wgsl"),
        &constants.map(|(name, value)| format!("const {name} = {value};\n")).concat(),
        &format!("fn shade(uv: vec2f, layer: i32) -> vec4f {{\n{body}return saturate(color);\n}}"),
        &format!("fn slope_at(uv: vec2f, layer: i32) -> vec2f {{ return {slope}; }}"),
        &format!("fn finish(ground: HypsoSurface) -> vec4f {{ return {finish}; }}"),
    ]
    .join("\n")
}

/// `surface` and then every name that any ground shader has, to check it against.
pub(crate) fn with_every_name(surface: &str) -> String {
    let (color_format, depth_format) = (super::PAGE_FORMAT, wgpu::TextureFormat::Depth32Float);
    let options = RendererOptions {
        color_format,
        depth_format,
        sample_count: 1,
        filtering: Filtering::default(),
    };
    source(&ShaderLayout { surface: Some(surface.into()), ..ShaderLayout::default() }, &options)
}

fn color_of(layer: &ShadedLayer, filtering: Filtering, sample: impl Fn(&str) -> String) -> String {
    let row = layer.first_row;
    let Shading::Hillshade { table, plane } = layer.shading else {
        return format!("contours(uv, layer, {row})");
    };
    let at = format!("in_table({}, {row})", sample(&format!("slopes_{plane}")));
    match filtering {
        // A software rasteriser filters slopes to whole bytes, so there is nothing between texels.
        Filtering::Bilinear => format!("textureLoad(shade_tables, vec2i({at}), {table}, 0)"),
        _ => format!("textureSampleLevel(shade_tables, hypso_sampler, {at} / 256.0, {table}, 0.0)"),
    }
}
