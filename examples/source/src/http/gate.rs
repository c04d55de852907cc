//! Limits what is asked of each server, over all sources.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::{Condvar, Mutex};
use ureq::http::{HeaderMap, header};
use url::Url;

use super::Fault;

/// Requests in flight to one server, as browsers allow over HTTP/1.1.
pub(super) const MAX_IN_FLIGHT: usize = 6;

/// If a server asks for a longer pause than this, its requests fail until the pause is over.
const MAX_WAIT: Duration = Duration::from_secs(30);

/// After a server has stalled, its requests fail at once for this long. Or else a picture of a hundred
/// tiles would wait out a hundred timeouts.
const STALL_PAUSE: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Server {
    in_flight: usize,
    opens_at: Option<Instant>,
    answered_at: Option<Instant>,
    stalled_at: Option<Instant>,
}

static SERVERS: Mutex<BTreeMap<String, Server>> = Mutex::new(BTreeMap::new());
static FREED: Condvar = Condvar::new();

/// The right to one request: its server, and its start.
pub(super) struct Pass(String, Instant);

/// Waits for the turn of a request to `url`.
pub(super) fn enter(url: &Url) -> Result<Pass, Fault> {
    let (origin, mut servers) = (url.origin().ascii_serialization(), SERVERS.lock());
    loop {
        let server = servers.entry(origin.clone()).or_default();
        if server.stalled_at.is_some_and(|at| at.elapsed() < STALL_PAUSE) {
            return Err(Fault::Passing("the server has timed out".into()));
        }
        match server.opens_at.and_then(|at| at.checked_duration_since(Instant::now())) {
            Some(wait) if wait > MAX_WAIT => {
                return Err(Fault::Lasting(format!(
                    "the server asks for a pause of {} s",
                    wait.as_secs()
                )));
            }
            Some(wait) => drop(FREED.wait_for(&mut servers, wait)),
            None if server.in_flight >= MAX_IN_FLIGHT => FREED.wait(&mut servers),
            None => {
                server.in_flight += 1;
                return Ok(Pass(origin, Instant::now()));
            }
        }
    }
}

impl Pass {
    pub(super) fn answered(&self) {
        SERVERS
            .lock()
            .entry(self.0.clone())
            .and_modify(|server| server.answered_at = Some(Instant::now()));
    }

    /// Notes a timeout. It is the whole server's if that has answered nothing since this request began.
    pub(super) fn stalled(&self) {
        SERVERS.lock().entry(self.0.clone()).and_modify(|server| {
            if server.answered_at.is_none_or(|at| at < self.1 + Duration::from_secs(1)) {
                server.stalled_at = Some(Instant::now());
            }
        });
    }

    /// Holds back every request to its server.
    pub(super) fn close_for(&self, pause: Duration) {
        SERVERS.lock().entry(self.0.clone()).and_modify(|server| {
            server.opens_at = server.opens_at.max(Instant::now().checked_add(pause))
        });
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        SERVERS.lock().entry(self.0.clone()).and_modify(|server| server.in_flight -= 1);
        FREED.notify_all();
    }
}

/// The pause that a response asks for, in seconds or as a date, or else one second.
pub(super) fn retry_after(headers: &HeaderMap) -> Duration {
    let text =
        headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let until_date =
        || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    text.parse().ok().map(Duration::from_secs).or_else(until_date).unwrap_or(Duration::from_secs(1))
}
