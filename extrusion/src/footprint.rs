use hypso_tilecover::glam::Vec2;

/// The plan of one part of a building.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Footprint {
    /// Its outer ring and then its holes, closed or not, and wound either way. The source tile's
    /// corners are `[0, 0]` and `[1, 1]`. Keep what lies in the tile's buffer: it decides the anchor.
    pub rings: Vec<Vec<Vec2>>,
    /// Joins it to other parts. Never give a feature's id: one feature can hold a whole town.
    pub building_id: Option<u64>,
    /// The host's own number for it, such as that of its paint.
    pub tag: u32,
}

impl Footprint {
    /// A footprint with no id, and the tag 0.
    pub fn new(rings: Vec<Vec<Vec2>>) -> Self {
        Self { rings, ..Self::default() }
    }

    /// With closed rings that have the building on their right. `None` if it has no area.
    pub(crate) fn tidied(mut self) -> Option<Self> {
        let is_sound = |ring: &Vec<Vec2>| {
            ring.iter().all(|point| point.abs().cmplt(Vec2::splat(64.0)).all()) && area(ring) != 0.0
        };
        self.rings.first().filter(|outer| is_sound(outer))?;
        self.rings.retain(is_sound);
        for (index, ring) in self.rings.iter_mut().enumerate() {
            ring.extend(Some(ring[0]).filter(|first| Some(first) != ring.last()));
            ring.dedup();
            if (area(ring) > 0.0) != (index == 0) {
                ring.reverse();
            }
        }
        Some(self)
    }

    /// Its corners that reach furthest in eight directions. Unlike a box's, they are all its own.
    pub(crate) fn supports(&self) -> [Vec2; 8] {
        let (mut reaches, mut supports) = ([f32::MIN; 8], [0_u32; 8]);
        for (index, &Vec2 { x, y }) in (0..).zip(&self.rings[0]) {
            // Clockwise from the east. With no branch, all eight go at once.
            let own = [x, x + y, y, y - x, -x, -x - y, -y, x - y];
            for way in 0..8 {
                supports[way] = if own[way] >= reaches[way] { index } else { supports[way] };
                reaches[way] = if own[way] >= reaches[way] { own[way] } else { reaches[way] };
            }
        }
        supports.map(|index| self.rings[0][index as usize])
    }
}

/// Twice the area, positive if the ring runs clockwise on the map.
fn area(ring: &[Vec2]) -> f32 {
    ring.array_windows().map(|[from, to]| (from - ring[0]).perp_dot(to - ring[0])).sum()
}
