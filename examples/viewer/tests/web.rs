//! Sources on a server that the test starts on loopback.

mod common;

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use common::*;

type Answer = (&'static str, String, Vec<u8>);

/// Statuses that make the server say nothing, hang up, or send half of the body.
const STALL: &str = "stall";
const RESET: &str = "reset";
const TRUNCATE: &str = "200 Half";

struct Server {
    url: String,
    /// Each request's head, in lower case.
    log: Arc<Mutex<Vec<String>>>,
    folder: tempfile::TempDir,
}

impl Server {
    /// `answer` is given a request's head and its number, and gives a status, headers and a body.
    fn new(answer: impl Fn(&str, usize) -> Answer + Send + 'static) -> Self {
        let (listener, log) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(Vec::new())));
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            log: log.clone(),
            folder: tempfile::tempdir().unwrap(),
        };
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for (number, mut stream) in listener.incoming().flatten().enumerate() {
                let lines = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty());
                let head = Vec::from_iter(lines).join("\n").to_lowercase();
                let (status, headers, body) = answer(&head, number);
                log.lock().unwrap().push(head);
                if status == STALL {
                    stalled.push(stream);
                    continue;
                }
                if status == RESET {
                    continue;
                }
                let head = format!(
                    "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
                    body.len()
                );
                let sent = if status == TRUNCATE { body.len() / 2 } else { body.len() };
                let _ = stream.write_all(&[head.as_bytes(), &body[..sent]].concat());
            }
        });
        server
    }

    fn run(&self, line: &str) -> Run {
        let mut command = command(self.folder.path(), &line.replace("URL", &self.url));
        command.env("HYPSO_CACHE", "cache").env("HYPSO_CACHE_MB", "1").env("NO_PROXY", "127.0.0.1");
        run(command)
    }

    fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.log.lock().unwrap())
    }
}

/// A Terrain-RGB tile that is 1,000 m high.
fn tile() -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(64, 64, [1, 173, 176].into())
        .write_to(&mut file, image::ImageFormat::Png)
        .unwrap();
    file.into_inner()
}

fn cached(folder: &Path) -> Vec<Vec<u8>> {
    std::fs::read_dir(folder.join("cache"))
        .unwrap()
        .map(|file| std::fs::read(file.unwrap().path()).unwrap())
        .collect()
}

#[test]
fn tilejson_is_redirected_gzipped_sparse_and_cached_by_its_headers() {
    let server = Server::new(|head, _| match head.split(' ').nth(1).unwrap() {
        "/moved/from/old.json" => ("302 Found", "Location: /tiles.json\r\n".into(), Vec::new()),
        "/tiles.json" if head.contains("if-none-match: \"v1\"") => {
            ("304 Not Modified", "ETag: \"v1\"\r\n".into(), Vec::new())
        }
        "/tiles.json" => {
            let mut body = flate2::write::GzEncoder::new(Vec::new(), Default::default());
            body.write_all(br#"{"tiles": ["{z}/{x}/{y}.png?key=secret"], "maxzoom": 3}"#).unwrap();
            (
                "200 OK",
                "Content-Encoding: gzip\r\nCache-Control: no-cache\r\nETag: \"v1\"\r\n".into(),
                body.finish().unwrap(),
            )
        }
        path if path.starts_with("/3/") => {
            ("204 No Content", "Cache-Control: max-age=600\r\n".into(), Vec::new())
        }
        path if path.starts_with("/2/") => {
            ("404 Not Found", "Cache-Control: max-age=600\r\n".into(), b"sorry".into())
        }
        _ => ("200 OK", "Cache-Control: max-age=600\r\n".into(), tile()),
    });
    let height =
        || assert_eq!(server.run("height --dem URL/moved/from/old.json 20,20").ok(), "1000.00\n");
    height();
    let first = server.requests();
    assert!(
        first.len() == 5 && first.iter().all(|head| head.contains("user-agent: hypso/")),
        "{first:?}"
    );
    assert!(
        cached(server.folder.path()).iter().all(|file| !String::from_utf8_lossy(file)
            .lines()
            .next()
            .unwrap()
            .contains("secret"))
    );
    height();
    let second = server.requests();
    assert!(second.len() == 2 && second[1].contains("if-none-match"), "{second:?}");

    for file in std::fs::read_dir(server.folder.path().join("cache")).unwrap().flatten() {
        let whole = std::fs::read(file.path()).unwrap();
        std::fs::write(file.path(), &whole[..whole.len() - 1]).unwrap();
    }
    height();
    assert_eq!(server.requests().len(), 5);
}

#[test]
fn a_pause_that_the_server_asks_for_is_kept() {
    let started = Instant::now();
    let server = Server::new(move |_, number| {
        match number == 0 || started.elapsed() < Duration::from_secs(1) {
            true => ("429 Too Many Requests", "Retry-After: 1\r\n".into(), Vec::new()),
            false => ("200 OK", String::new(), tile()),
        }
    });
    assert_eq!(server.run("height --dem URL/{z}/{x}/{y}.png 20,20").ok(), "1000.00\n");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_failed_tile_is_named_without_its_key_and_no_picture_is_made() {
    let server = Server::new(|_, _| ("403 Forbidden", String::new(), Vec::new()));
    let run = server.run("render --dem URL/{z}/{x}/{y}.png?key=secret --center 20,20 --zoom 3 --size 64x64 --out a.png");
    assert!(!run.err.contains("secret") && !server.folder.path().join("a.png").exists());
    run.fails(1, &[&server.url, ".png", "403"]);
}

#[test]
fn a_style_on_the_web_cannot_read_local_files() {
    let style = br#"{"version": 8, "layers": [], "terrain": {"source": "a"}, "sources": {"a": {"type": "raster-dem", "url": "file:///a.tif"}}}"#;
    Server::new(|_, _| ("200 OK", String::new(), style.into()))
        .run("pick URL/style.json --at 1,1")
        .fails(1, &["`file:` URL"]);
}

#[test]
fn pmtiles_are_read_by_range_and_the_cache_stays_in_bounds() {
    let mut archive = Cursor::new(Vec::new());
    let mut writer = pmtiles::PmTilesWriter::new(pmtiles::TileType::Png)
        .min_zoom(0)
        .max_zoom(4)
        .create(&mut archive)
        .unwrap();
    let mut tiles = Vec::from_iter((0..16).map(|x| pmtiles::TileCoord::new(4, x, 7).unwrap()));
    tiles.sort_by_key(|&tile| pmtiles::TileId::from(tile));
    // Padding makes each tile large and different.
    tiles.iter().for_each(|&at| {
        writer.add_tile(at, &[tile(), vec![at.x() as u8; 200_000]].concat()).unwrap()
    });
    writer.finalize().unwrap();
    let archive = archive.into_inner();
    let server = Server::new(move |head, _| ranged(head, &archive));
    let places =
        String::from_iter((0..16).map(|x| format!(" {},10", -170.0 + 22.5 * f64::from(x))));
    assert_eq!(
        server.run(&format!("height --dem URL/a.pmtiles{places}")).ok(),
        "1000.00\n".repeat(16)
    );
    assert!((500_000..=1 << 20).contains(&cached(server.folder.path()).concat().len()));
}

/// Each kind of fault, and a word of its cause.
fn faults() -> [(Answer, &'static str); 5] {
    let html = "Content-Type: text/html\r\nCache-Control: max-age=600\r\n";
    [
        ((RESET, String::new(), Vec::new()), "disconnected"),
        ((TRUNCATE, "Cache-Control: max-age=600\r\n".into(), tile()), "disconnected"),
        (("500 Internal Server Error", String::new(), Vec::new()), "500"),
        (("429 Too Many Requests", "Retry-After: 0\r\n".into(), Vec::new()), "429"),
        (("200 OK", html.into(), b"<!DOCTYPE html><p>Log in".into()), "web page"),
    ]
}

const PICK: &str = "pick --dem URL/{z}/{x}/{y}.png --center 20,20 --zoom 9 --size 64x64 --at 32,32";

#[test]
fn a_fault_that_passes_is_got_over_and_one_that_lasts_is_named() {
    std::thread::scope(|scope| {
        for (answer, cause) in faults() {
            scope.spawn(move || {
                let once = answer.clone();
                let server = Server::new(move |_, number| {
                    if number == 0 { once.clone() } else { ("200 OK", String::new(), tile()) }
                });
                assert!(server.run(PICK).ok().ends_with(",1000.00\n"), "{cause}");
                Server::new(move |_, _| answer.clone()).run(PICK).fails(1, &[".png", cause]);
            });
        }
    });
}

#[test]
fn a_server_that_stalls_is_waited_for_once_and_not_for_every_tile() {
    let server = Server::new(|_, _| (STALL, String::new(), Vec::new()));
    server
        .run("pick --dem URL/{z}/{x}/{y}.png --center 20,20 --zoom 9 --pitch 70 --at 1,1")
        .fails(1, &[".png", "timed out"]);
    assert!(server.requests().len() <= 6);
}

#[test]
fn a_redirect_is_followed_again_however_long_its_target_may_be_kept() {
    let server = Server::new(|head, number| match head.split(' ').nth(1).unwrap() {
        "/latest/0/0/0.png" => ("302 Found", format!("Location: /{number}.png\r\n"), Vec::new()),
        _ => ("200 OK", "Cache-Control: max-age=600\r\n".into(), tile()),
    });
    std::fs::write(
        server.folder.path().join("a.json"),
        format!(r#"{{"tiles": ["{}/latest/{{z}}/{{x}}/{{y}}.png"], "maxzoom": 0}}"#, server.url),
    )
    .unwrap();
    for _ in 0..2 {
        assert_eq!(server.run("height --dem a.json 10,10").ok(), "1000.00\n");
        assert!(server.requests()[0].contains("/latest/"));
    }
}

#[test]
fn an_archive_that_is_replaced_is_not_mixed_with_its_cached_ranges() {
    let archive = |padding: usize, green: u8| {
        let (mut archive, mut file) = (Cursor::new(Vec::new()), Cursor::new(Vec::new()));
        image::RgbImage::from_pixel(64, 64, [1, green, 176].into())
            .write_to(&mut file, image::ImageFormat::Png)
            .unwrap();
        let mut writer = pmtiles::PmTilesWriter::new(pmtiles::TileType::Png)
            .max_zoom(0)
            .create(&mut archive)
            .unwrap();
        writer
            .add_tile(
                pmtiles::TileCoord::new(0, 0, 0).unwrap(),
                &[file.into_inner(), vec![0; padding]].concat(),
            )
            .unwrap();
        writer.finalize().unwrap();
        archive.into_inner()
    };
    let current = Arc::new(Mutex::new(archive(30_000, 173)));
    let served = current.clone();
    let server = Server::new(move |head, _| ranged(head, &served.lock().unwrap()));
    assert_eq!(server.run("height --dem URL/a.pmtiles 10,10").ok(), "1000.00\n");
    *current.lock().unwrap() = archive(40_000, 174);
    assert_eq!(server.run("height --dem URL/a.pmtiles 10,10").ok(), "1025.60\n");
}

/// The range of `file` that `head` asks for, to be kept for ten minutes.
fn ranged(head: &str, file: &[u8]) -> Answer {
    let range = head.split_once("range: bytes=").unwrap().1.lines().next().unwrap();
    let [first, last] = numbers(&range.replace('-', ","))[..] else { unreachable!() };
    let headers = format!(
        "Cache-Control: max-age=600\r\nETag: \"{}\"\r\nContent-Range: bytes {first}-{last}/*\r\n",
        file.len()
    );
    ("206 Partial Content", headers, file[first as usize..=last as usize].into())
}
