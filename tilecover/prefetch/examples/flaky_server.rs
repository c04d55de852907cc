//! Loads five tiles from a server that fails each third request.

use std::time::Duration;

use hypso_prefetch::{Priority, Queue, TileId};

fn main() {
    let mut missing = Vec::from_iter((6..11).filter_map(|x| TileId::new(4, x, 5)));
    let (mut queue, mut now, mut requests) = (Queue::default(), Duration::ZERO, 0);
    queue.set_focus(missing[2].rect().center());

    while !missing.is_empty() {
        // Each frame says what it still lacks.
        queue.set_wanted(missing.iter().map(|&tile| (tile, Priority::Own)));
        now += Duration::from_millis(100);
        let Some(tile) = queue.pop(now) else { continue };
        requests += 1;
        if requests % 3 == 0 {
            println!("{now:>6?}: {tile} fails");
            queue.fail(tile, now);
        } else {
            println!("{now:>6?}: {tile} arrives");
            queue.finish(tile);
            missing.retain(|&other| other != tile);
        }
    }
    assert_eq!(requests, 7);
}
