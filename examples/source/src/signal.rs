use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// Tells the thread that draws that something has arrived. Clones share one signal.
#[derive(Clone, Default)]
pub struct Signal(Arc<Shared>);

#[derive(Default)]
struct Shared {
    raised: Mutex<bool>,
    changed: Condvar,
    waker: Mutex<Option<Box<dyn Fn() + Send>>>,
}

impl Signal {
    /// Has `waker` called, on a loader's thread, each time that the signal is raised.
    pub fn set_waker(&self, waker: impl Fn() + Send + 'static) {
        *self.0.waker.lock() = Some(Box::new(waker));
    }

    /// Raises it.
    pub fn raise(&self) {
        *self.0.raised.lock() = true;
        self.0.changed.notify_all();
        if let Some(waker) = &*self.0.waker.lock() {
            waker();
        }
    }

    /// Whether it is raised.
    pub fn is_raised(&self) -> bool {
        *self.0.raised.lock()
    }

    /// Waits up to `timeout` for it to be raised, lowers it, and says whether it was.
    pub fn take(&self, timeout: Duration) -> bool {
        let mut raised = self.0.raised.lock();
        if !timeout.is_zero() {
            self.0.changed.wait_while_for(&mut raised, |raised| !*raised, timeout);
        }
        std::mem::take(&mut *raised)
    }
}

impl fmt::Debug for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Signal").field(&self.is_raised()).finish()
    }
}
