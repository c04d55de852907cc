//! Polite, cached requests.

mod cache;
mod gate;

use std::io::Read;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use http_cache_semantics::{AfterResponse, BeforeRequest, CacheOptions, CachePolicy};
use ureq::ResponseExt;
use ureq::http::{HeaderMap, Request, Response, StatusCode, header};
use url::Url;

use crate::{Error, Location};
use cache::{CACHE, Entry};

/// The most that a response may unpack to.
pub(crate) const MAX_BODY_BYTES: u64 = 256 << 20;

/// How often a server that says when to come back is asked.
const ATTEMPTS: u32 = 3;

static AGENT: LazyLock<ureq::Agent> = LazyLock::new(|| {
    let config = ureq::Agent::config_builder()
        .user_agent(concat!("hypso/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_idle_connections_per_host(gate::MAX_IN_FLIGHT)
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_recv_response(Some(Duration::from_secs(15)))
        .timeout_recv_body(Some(Duration::from_secs(60)))
        .timeout_global(Some(Duration::from_secs(120)));
    config.build().into()
});

/// What a server gave.
#[derive(Default)]
pub(crate) struct Body {
    pub(crate) bytes: Vec<u8>,
    pub(crate) etag: Option<String>,
    /// Where a redirect led, without its query.
    pub(crate) moved_to: Option<String>,
}

/// Carries that from a response.
#[derive(Clone)]
struct MovedTo(String);

/// Why a request failed.
pub(crate) enum Fault {
    Passing(String),
    Lasting(String),
}

impl Fault {
    pub(crate) fn of(self, location: &Location) -> Error {
        match self {
            Self::Passing(cause) => Error::transient(location, cause),
            Self::Lasting(cause) => Error::new(location, cause),
        }
    }
}

/// The body at `url`, or a range of it. `None` if the server says that there is none.
///
/// `version` is the ETag that the start of the file had. Ranges are cached under it.
pub(crate) fn get(
    url: &Url,
    range: Option<Range<u64>>,
    version: Option<&str>,
) -> Result<Option<Body>, Fault> {
    // The cache knows a request only by this name, so no key in a URL reaches the disk.
    let name = cache::name_of(&(url.as_str(), &range, version));
    let request = Request::get(format!("/{name}"))
        .body(())
        .map_err(|cause| Fault::Lasting(cause.to_string()))?;
    let (old, mut conditions) = (CACHE.read(&name), HeaderMap::new());
    // A redirect can lead elsewhere by now, and an archive's ranges must all be of one version.
    let may_have_changed = old.as_ref().is_some_and(|old| old.moved_to.is_some())
        || range.as_ref().is_some_and(|range| range.start == 0);
    let mut is_fresh = false;
    match old.as_ref().map(|old| old.policy.before_request(&request, SystemTime::now())) {
        Some(BeforeRequest::Fresh(_)) if !may_have_changed => {
            return Ok(old.and_then(Entry::into_body));
        }
        Some(BeforeRequest::Fresh(_)) => {
            is_fresh = true;
            let etag = old.as_ref().and_then(|old| old.etag.as_ref()?.parse().ok());
            conditions.extend(etag.map(|etag| (header::IF_NONE_MATCH, etag)));
        }
        Some(BeforeRequest::Stale { request, .. }) => conditions = request.headers,
        None => {}
    }

    let (response, now) = match fetch(url, range, &conditions) {
        Err(Fault::Passing(_)) if is_fresh => return Ok(old.and_then(Entry::into_body)),
        response => (response?, SystemTime::now()),
    };
    let entry = match old.filter(|_| response.status() == StatusCode::NOT_MODIFIED) {
        Some(old) => {
            let (AfterResponse::NotModified(policy, _) | AfterResponse::Modified(policy, _)) =
                old.policy.after_response(&request, &response, now);
            Entry { policy, ..old }
        }
        None => Entry {
            policy: CachePolicy::new_options(
                &request,
                &response,
                now,
                CacheOptions { shared: false, ..CacheOptions::default() },
            ),
            etag: response
                .headers()
                .get(header::ETAG)
                .and_then(|etag| Some(etag.to_str().ok()?.to_owned())),
            moved_to: response.extensions().get().map(|MovedTo(url)| url.clone()),
            length: response.body().len(),
            bytes: response.into_body(),
        },
    };
    if entry.policy.is_storable() {
        CACHE.write(&name, &entry);
    }
    Ok(entry.into_body())
}

/// A response of 200, 304 or 404. Only the first has a body.
fn fetch(
    url: &Url,
    range: Option<Range<u64>>,
    conditions: &HeaderMap,
) -> Result<Response<Vec<u8>>, Fault> {
    let mut attempts = 1..=ATTEMPTS;
    loop {
        let (pass, mut request) = (gate::enter(url)?, AGENT.get(url.as_str()));
        request.headers_mut().into_iter().for_each(|headers| headers.extend(conditions.clone()));
        if let Some(Range { start, end }) = &range {
            request = request
                .header(header::RANGE, format!("bytes={start}-{}", end - 1))
                .header(header::ACCEPT_ENCODING, "identity");
        }
        let fault = |cause: ureq::Error| {
            if matches!(cause, ureq::Error::Timeout(_)) {
                pass.stalled();
            }
            Fault::Passing(cause.to_string())
        };
        let response = request.call().map_err(fault)?;
        let moved_to = Url::parse(&response.get_uri().to_string())
            .ok()
            .filter(|last| (last.origin(), last.path()) != (url.origin(), url.path()));
        let (mut head, body) = response.into_parts();
        moved_to.into_iter().for_each(|url| {
            _ = head.extensions.insert(MovedTo(url.origin().ascii_serialization() + url.path()))
        });
        let text =
            |name| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let (sent_range, is_html) =
            (text(header::CONTENT_RANGE), text(header::CONTENT_TYPE).starts_with("text/html"));
        let (mut bytes, status) = (Vec::new(), head.status);
        let refusal = format!("the server answered {status}");
        match status.as_u16() {
            200 if range.as_ref().is_some_and(|range| range.start > 0) => {
                return Err(Fault::Lasting("the server does not support range requests".into()));
            }
            206 if range.as_ref().is_none_or(|range| {
                !sent_range.starts_with(&format!("bytes {}-", range.start))
            }) =>
            {
                return Err(Fault::Lasting(
                    "the server sent another range than was asked for".into(),
                ));
            }
            200 | 206 => {
                let most = range
                    .map_or(MAX_BODY_BYTES, |range| range.end - range.start)
                    .min(MAX_BODY_BYTES);
                body.into_reader()
                    .take(most)
                    .read_to_end(&mut bytes)
                    .map_err(|cause| fault(cause.into()))?;
                // A portal's login page, or an error page. Kept in the cache, it would outlast its cause.
                if is_html && matches!(bytes.trim_ascii_start(), [b'<', b'!' | b'h' | b'H', ..]) {
                    return Err(Fault::Passing("the server sent a web page in its place".into()));
                }
                if bytes.len() as u64 == MAX_BODY_BYTES {
                    return Err(Fault::Lasting("it is larger than 256 MiB".into()));
                }
                head.status = StatusCode::OK;
            }
            304 => {}
            204 | 404 | 410 => head.status = StatusCode::NOT_FOUND,
            429 | 503 => {
                pass.close_for(gate::retry_after(&head.headers));
                attempts
                    .next()
                    .filter(|&attempt| attempt < ATTEMPTS)
                    .ok_or(Fault::Passing(refusal))?;
                continue;
            }
            408 | 500.. => return Err(Fault::Passing(refusal)),
            _ => return Err(Fault::Lasting(refusal)),
        }
        pass.answered();
        // These can hold keys, and the cache has no use for them.
        for name in [header::SET_COOKIE, header::LOCATION, header::CONTENT_LOCATION, header::LINK] {
            head.headers.remove(name);
        }
        return Ok(Response::from_parts(head, bytes));
    }
}
