//! The bare wgpu host draws what it says.

#[test]
fn the_host_paints_its_rings_and_stands_its_pylon_on_the_ground() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("volcano.png");
    assert!(
        std::process::Command::new(env!("CARGO_BIN_EXE_bare-wgpu"))
            .arg(&path)
            .status()
            .unwrap()
            .success()
    );
    let picture = image::open(path).unwrap().into_rgb8();

    let is_ring = |pixel: &&image::Rgb<u8>| pixel[0] < 60 && pixel[2] > 150;
    assert!(picture.pixels().filter(is_ring).count() > 5_000);
    // The camera looks at the pylon's foot, and 900 m is 58 px there.
    let rows: Vec<_> =
        (0..512).filter(|&y| picture[(256, y)][0] > 150 && picture[(256, y)][1] < 70).collect();
    let (tip, foot) = (rows[0], rows[rows.len() - 1]);
    assert!(
        (196..206).contains(&tip) && (254..264).contains(&foot),
        "it spans rows {tip} to {foot}"
    );
}
