//! Zooms in by two levels with time for three bakes a frame, and shows what stands in meanwhile.

use hypso_drape::tilecover::TileId;
use hypso_drape::{Content, PageBudget, PageCache};

fn main() {
    let budget = PageBudget::new(PageBudget::default_bytes([1280, 720]), 4, [1280, 720]);
    println!("{} pages of {} px", budget.slots, budget.side_px);

    // The fingerprint hashes whatever the engine would paint on that tile.
    let content = |_tile| Content::Complete { fingerprint: 1 };
    let (mut cache, focus) = (PageCache::new(budget.slots), [0.5, 0.5].into());
    cache.plan(&[TileId::ROOT], focus, 3, content);

    let leaves = Vec::from_iter((0..16).filter_map(|i| TileId::new(2, i % 4, i / 4)));
    for frame in 1.. {
        let plan = cache.plan(&leaves, focus, 3, content);
        // Here the engine paints each job's tile into its slot, and draws each leaf with its page.
        let sharp = plan.shown().iter().flatten().filter(|page| page.tile.z() == 2).count();
        println!("frame {frame}: {} bakes, {sharp} of 16 leaves are sharp", plan.jobs().len());
        assert!(plan.shown().iter().all(Option::is_some), "no leaf is ever blank");
        if plan.is_settled() {
            break;
        }
    }
}
