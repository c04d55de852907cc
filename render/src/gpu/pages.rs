use hypso_drape::{Job, MAX_MASKS};
use hypso_tilecover::TileId;

use super::blit::{self, Blitter, MASK_FORMAT, Place, begin_pass};
use super::texture_array::{Shape, TextureArray};
use super::{DrapePainter, Gpu, PAGE_FORMAT};
use crate::FramePlan;
use crate::plan::layout::PageLayout;
use crate::plan::page_data::{PageData, Step};

/// The textures of every page. Those that the layout has no use for are one texel.
#[derive(Debug)]
pub(super) struct Pages {
    pub(super) layout: Option<PageLayout>,
    pub(super) colors: DrawnPlane,
    pub(super) masks: [DrawnPlane; MAX_MASKS],
    pub(super) slopes: [TextureArray; 2],
    pub(super) heights: TextureArray,
    /// How many slots their views show.
    shown_slots: usize,
}

/// A texture array that is drawn into, with what it takes to read it back into itself.
#[derive(Debug)]
pub(super) struct DrawnPlane {
    pub(super) array: TextureArray,
    /// All its mip levels together, and then each but the last by itself.
    mips: Vec<wgpu::BindGroup>,
    /// No pass may read the array that it draws into, so seeds go through this.
    scratch: TextureArray,
    scratch_source: wgpu::BindGroup,
    copy: wgpu::RenderPipeline,
}

/// One job, with its images uploaded.
struct Baking<'a> {
    blitter: &'a Blitter,
    tile: TileId,
    steps: Vec<(&'a Step, Option<wgpu::BindGroup>)>,
}

impl Pages {
    pub(super) fn new(
        device: &wgpu::Device,
        blitter: &Blitter,
        layout: Option<PageLayout>,
    ) -> Self {
        let shape = |used: &dyn Fn(&PageLayout) -> bool| match layout.filter(used) {
            Some(layout) => Shape {
                size_px: [layout.budget.side_px; 2],
                layers: layout.budget.slots as u32,
                mip_levels: layout.mip_levels(),
            },
            None => Shape::single(1),
        };
        let mask = |mask| {
            let shape = shape(&|layout| layout.has_mask_texture(mask));
            DrawnPlane::new(device, blitter, "hypso masks", MASK_FORMAT, shape)
        };
        let slopes = |plane: usize| {
            let shape = shape(&|layout| layout.slope_dems[plane].is_some());
            TextureArray::new(device, "hypso slopes", wgpu::TextureFormat::Rg8Unorm, shape)
        };
        let heights = Shape { mip_levels: 1, ..shape(&|layout| layout.height_dem.is_some()) };
        Self {
            layout,
            shown_slots: 0,
            colors: DrawnPlane::new(device, blitter, "hypso pages", PAGE_FORMAT, shape(&|_| true)),
            masks: std::array::from_fn(mask),
            slopes: std::array::from_fn(slopes),
            heights: TextureArray::new(
                device,
                "hypso page heights",
                wgpu::TextureFormat::R32Float,
                heights,
            ),
        }
    }

    /// Has the views show at least the first `slots`, and says whether that replaced them.
    pub(super) fn show_slots(
        &mut self,
        device: &wgpu::Device,
        blitter: &Blitter,
        slots: usize,
    ) -> bool {
        // Each step takes new bind groups.
        let slots = slots.max(1).next_multiple_of(8);
        let has_grown = std::mem::replace(&mut self.shown_slots, slots) != slots;
        if has_grown {
            for plane in self.masks.iter_mut().chain([&mut self.colors]) {
                plane.array.show_layers(slots as u32);
                plane.mips = DrawnPlane::sources(device, blitter, &plane.array);
            }
            for array in self.slopes.iter_mut().chain([&mut self.heights]) {
                array.show_layers(slots as u32);
            }
        }
        has_grown
    }

    pub(super) fn run_jobs(
        &self,
        gpu: Gpu<'_>,
        encoder: &mut wgpu::CommandEncoder,
        blitter: &Blitter,
        plan: &FramePlan,
        painter: &mut dyn DrapePainter,
    ) {
        let Some(layout) = self.layout else { return };
        for (job, data) in plan.pages.last_plan().jobs().iter().zip(&plan.page_data) {
            let slot = job.page.slot as u32;
            self.upload(gpu.queue, slot, data);
            let baking = Baking::new(gpu, blitter, job.page.tile, data);
            let seeds = seed_places(plan, job);
            let seeds = (!seeds.is_empty())
                .then(|| (blit::places_buffer(gpu.device, &seeds), seeds.len() as u32));

            // Alpha counts only the layers in the first mask, if that is what it holds.
            let mut clear = plan.backdrop.0;
            let alpha_from = if layout.mask_in_alpha { plan.cuts.mask_starts()[0] } else { 0 };
            clear[3] = if layout.mask_in_alpha { 0.0 } else { clear[3] };
            self.colors.fill(encoder, blitter, slot, clear, seeds.as_ref(), |pass| {
                baking.paint(pass, 0, alpha_from, painter);
            });

            for (mask, &start) in plan.cuts.mask_starts().iter().enumerate() {
                if layout.has_mask_texture(mask) {
                    let target = self.colors.scratch.target(0, 0);
                    baking.paint(
                        &mut begin_pass(encoder, &target, [0.0; 4]),
                        start,
                        start,
                        painter,
                    );
                    self.masks[mask].fill(
                        encoder,
                        blitter,
                        slot,
                        [0.0; 4],
                        seeds.as_ref(),
                        |pass| {
                            blitter.fill(
                                pass,
                                &blitter.alpha_to_mask,
                                &self.colors.scratch_source,
                                0,
                            );
                        },
                    );
                }
            }
        }
    }

    fn upload(&self, queue: &wgpu::Queue, slot: u32, data: &PageData) {
        for (array, mips) in self.slopes.iter().zip(&data.slopes) {
            (0..).zip(mips).for_each(|(mip, texels)| array.write(queue, slot, mip, texels));
        }
        if !data.heights_m.is_empty() {
            self.heights.write(queue, slot, 0, &data.heights_m);
        }
    }
}

fn seed_places(plan: &FramePlan, job: &Job) -> Vec<Place> {
    let places = plan.pages.last_plan().seeds(job).iter().map(|seed| {
        let rect = seed.tile.rect_in(job.page.tile);
        [rect.min.x, rect.min.y, rect.max.x - rect.min.x, seed.slot as f64]
            .map(|value| value as f32)
    });
    places.collect()
}

impl DrawnPlane {
    fn new(
        device: &wgpu::Device,
        blitter: &Blitter,
        label: &str,
        format: wgpu::TextureFormat,
        shape: Shape,
    ) -> Self {
        let array = TextureArray::new(device, label, format, shape);
        let scratch = TextureArray::new(
            device,
            "hypso scratch page",
            format,
            Shape::single(shape.size_px[0]),
        );
        Self {
            mips: Self::sources(device, blitter, &array),
            scratch_source: blitter.source(device, &scratch.view),
            copy: if format == MASK_FORMAT { &blitter.copy_mask } else { &blitter.copy_page }
                .clone(),
            array,
            scratch,
        }
    }

    fn sources(
        device: &wgpu::Device,
        blitter: &Blitter,
        array: &TextureArray,
    ) -> Vec<wgpu::BindGroup> {
        let each = (1..array.texture.mip_level_count()).map(|mip| array.mip_view(mip - 1));
        [array.view.clone()]
            .into_iter()
            .chain(each)
            .map(|view| blitter.source(device, &view))
            .collect()
    }

    /// Clears a slot, paints it, copies any seeds over that, and builds its mipmaps.
    fn fill(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        blitter: &Blitter,
        slot: u32,
        clear: [f32; 4],
        seeds: Option<&(wgpu::Buffer, u32)>,
        paint: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        if let Some((places, count)) = seeds {
            let mut pass = begin_pass(encoder, &self.scratch.target(0, 0), clear);
            paint(&mut pass);
            blit::draw(&mut pass, &self.copy, &self.mips[0], places, 0..*count);
            drop(pass);
            encoder.copy_texture_to_texture(
                self.scratch.place(0, 0),
                self.array.place(slot, 0),
                self.scratch.texture.size(),
            );
        } else {
            paint(&mut begin_pass(encoder, &self.array.target(slot, 0), clear));
        }
        for (mip, finer) in (1..).zip(&self.mips[1..]) {
            blitter.fill(
                &mut begin_pass(encoder, &self.array.target(slot, mip), [0.0; 4]),
                &self.copy,
                finer,
                slot,
            );
        }
    }
}

impl<'a> Baking<'a> {
    fn new(gpu: Gpu<'_>, blitter: &'a Blitter, tile: TileId, data: &'a PageData) -> Self {
        let upload = |texels: &Vec<[u8; 4]>| {
            let shape = Shape::single(texels.len().isqrt() as u32);
            let image = TextureArray::new(gpu.device, "hypso tint", PAGE_FORMAT, shape);
            image.write(gpu.queue, 0, 0, texels);
            blitter.source(gpu.device, &image.view)
        };
        let steps = data.steps.iter().map(|step| (step, step.texels.as_ref().map(upload)));
        Self { blitter, tile, steps: steps.collect() }
    }

    /// Paints the layers from index `first` up. Those from `alpha_from` up add to the alpha.
    fn paint(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        first: usize,
        alpha_from: usize,
        painter: &mut dyn DrapePainter,
    ) {
        for (step, image) in self.steps.iter().filter(|(step, _)| step.layers.start >= first) {
            let adds_alpha = step.layers.start >= alpha_from;
            pass.set_blend_constant(if adds_alpha {
                wgpu::Color::WHITE
            } else {
                wgpu::Color::TRANSPARENT
            });
            match image {
                Some(image) => self.blitter.fill(pass, &self.blitter.blend_page, image, 0),
                None => painter.paint(pass, self.tile, step.layers.clone()),
            }
        }
    }
}
