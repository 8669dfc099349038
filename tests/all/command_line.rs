//! The command line: what it prints, and how it fails.

use std::fs;

use crate::support::*;

#[test]
fn the_almanac_agrees_with_the_reference_tables() {
    let folder = Folder::new();
    let almanac = |options: &str| -> serde_json::Value {
        serde_json::from_str(&succeed(&mut folder.command(&format!("almanac --json {options}"))))
            .unwrap()
    };
    for row in rows("sky_positions").iter().skip(20).take(5) {
        let page = almanac(&format!(
            "--time {} --latitude {} --longitude {}",
            row["utc"], row["latitude"], row["longitude"]
        ));
        for key in
            ["sun_elevation", "sun_azimuth", "moon_elevation", "moon_azimuth", "moon_lit_fraction"]
        {
            assert!(
                (page[key].as_f64().unwrap() as f32 - row.number(key)).abs() < 0.05,
                "{key} in {page}"
            );
        }
        assert_eq!(page["lamps_on"], row.number("sun_elevation") < -6.0);
    }
    // In the table, the sun sets at 06:08:53 UTC on that day, on the date line.
    let page = almanac("--date 1991-08-10 --time 12:00 --latitude 0 --longitude 180");
    assert!(
        page["sunset"].as_str().unwrap().starts_with("1991-08-10T18:08:5")
            && page["sunset"].as_str().unwrap().ends_with("+12:00")
    );
    // Reykjavik's midsummer sun sets a few minutes after midnight.
    let north =
        almanac("--date 2026-06-21 --latitude 64.15N --longitude 21.94W --utc-offset +0000");
    assert!(north["sunrise"].as_str().unwrap().starts_with("2026-06-21T0"), "{north}");
    assert!(north["sunset"].as_str().unwrap() > "2026-06-21T23:30", "{north}");
    let polar = almanac("--date 2026-06-21 --time 0:00 --latitude 80");
    assert!(polar["sunrise"].is_null() && polar["sunset"].is_null() && polar["phase"] == "day");
    assert!(
        succeed(&mut folder.command("almanac --time 7pm")).contains("2026-03-30T19:00:00+00:00")
    );
}

#[test]
fn a_bad_value_is_named_with_what_is_allowed_and_nothing_is_written() {
    let folder = Folder::new();
    for (options, words) in [
        ("--near 0", ["near is 0", "greater than 0"]),
        ("--near 5 --far 5", ["far is 5", "greater than near"]),
        ("--fovy 180", ["fovy is 180", "between 0 and 180"]),
        ("--fovy NaN", ["'NaN'", "finite number"]),
        ("--aspect -2", ["aspect is -2", "0.001"]),
        ("--eye 1,2,3 --at 1,2,3", ["eye is [1, 2, 3]", "different point"]),
        ("--eye 0,9,0 --at 0,0,0", ["up is [0, 1, 0]", "line of sight"]),
        ("--time 25:61", ["'25:61'", "18:30"]),
        ("--date 2026-02-30", ["'2026-02-30'", "date that exists"]),
        ("--date 3500-01-01", ["year is 3500", "2999"]),
        ("--latitude 91", ["latitude is 91", "-90 to 90"]),
        ("--day-length 0", ["day length is 0", "0.001"]),
        ("--size 0x10", ["'0x10'", "1 to 8192"]),
        ("--size 100000x10", ["'100000x10'", "1 to 8192"]),
        ("--frames 99999999999", ["'99999999999'", "1 to 10000"]),
        ("--frames 10000 --sheet", ["sheet would be", "16384"]),
        ("city --lamps 2000001", ["'2000001'", "1 to 2000000"]),
        ("--subdivisions 9", ["'9'", "0 to 8"]),
        ("--cull sideways", ["'sideways'", "`back`"]),
        ("--utc-offset 5.30", ["ambiguous", "5:30"]),
        ("--sunrise 6:30 --sunset 6:30", ["sunset is 06:30", "half an hour"]),
        ("town --lamps 500", ["--lamps is for `city`", "`town`"]),
        ("--cull back", ["for `workbench`", "`town`"]),
        ("--letterbox on", ["--letterbox", "--aspect"]),
        ("saved.toml", ["saved.toml", "--settings"]),
        ("village", ["'village'", "town, disc, workbench, city"]),
    ] {
        fail(&mut folder.command(&format!("render --out out.png {options}")), &words);
    }
    fail(&mut folder.command("town --out out.png"), &["lamplighter render"]);
    fail(&mut folder.command("render --out out.jpg"), &["out.jpg", ".png"]);
    fail(
        &mut folder.command("render --out nowhere/out.png"),
        &["cannot write", "no folder nowhere"],
    );
    assert_eq!(folder.files(), 0);
}

#[test]
fn a_bad_file_is_named_and_an_earlier_picture_stays_whole() {
    let folder = Folder::new();
    let png = include_bytes!("../../assets/crate.png");
    fs::write(folder.path("cut.png"), &png[..png.len() / 2]).unwrap();
    image::GrayImage::new(9000, 1).save(folder.path("wide.png")).unwrap();
    fs::write(folder.path("bad.toml"), "fovy = 30\nneer = 1\n").unwrap();
    fs::write(folder.path("cut.glb"), b"glTF\x02\0\0\0\xff\0\0\0").unwrap();
    let draco = r#"{"asset":{"version":"2.0"},"extensionsUsed":["KHR_draco_mesh_compression"],"extensionsRequired":["KHR_draco_mesh_compression"]}"#;
    fs::write(folder.path("draco.gltf"), draco).unwrap();
    fs::write(
        folder.path("empty.GLTF"),
        r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{}]}"#,
    )
    .unwrap();
    fs::write(folder.path("out.png"), "earlier").unwrap();
    for (options, words) in [
        ("--texture missing.png", ["missing.png", "No such file"]),
        ("--texture cut.png", ["cut.png", "not a whole PNG"]),
        ("--texture wide.png", ["wide.png", "8192"]),
        ("--settings bad.toml", ["bad.toml: line 2, neer", "near"]),
        ("missing.glb", ["missing.glb", "No such file"]),
        ("cut.glb", ["cut.glb", "cannot show"]),
        ("draco.gltf", ["draco.gltf", "KHR_draco_mesh_compression"]),
        ("empty.GLTF", ["empty.GLTF", "no mesh"]),
    ] {
        fail(&mut folder.command(&format!("render --out out.png --size 32x32 {options}")), &words);
    }
    assert_eq!(
        (fs::read_to_string(folder.path("out.png")).unwrap().as_str(), folder.files()),
        ("earlier", 7)
    );
}

#[test]
fn options_override_a_settings_file() {
    let folder = Folder::new();
    fs::write(
        folder.path("saved.toml"),
        "\u{feff}scene = 'workbench'\r\nfovy = 30\r\neye = [-1, 2, 3]\r\n",
    )
    .unwrap();
    let expected = folder.render("workbench --size 64x64 --fovy 40 --eye -1,2,3");
    assert_eq!(folder.render("--size 64X64 --settings saved.toml --fovy 40"), expected);
    assert_ne!(folder.render("--size 64x64 --settings saved.toml"), expected);
    fs::write(folder.path("saved.toml"), "").unwrap();
    fail(&mut folder.command("render --out out.png --settings saved.toml"), &["no settings"]);
}

#[test]
#[cfg(target_os = "linux")]
fn no_adapter_no_display_and_a_full_disk_each_get_a_clear_message() {
    let folder = Folder::new();
    let drivers = [("VK_ICD_FILENAMES", "/nonexistent"), ("VK_DRIVER_FILES", "/nonexistent")];
    fail(folder.command("render --out out.png").envs(drivers), &["no graphics adapter"]);
    fail(folder.command("").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"), &["no display"]);

    // A limit on the size of files makes a write fail part-way, as a full disk does.
    fs::write(folder.path("out.png"), "earlier").unwrap();
    let earlier = || fs::read_to_string(folder.path("out.png")).unwrap();
    let save = "render workbench --out out.png";
    fail(&mut folder.limited("trap '' XFSZ; ulimit -f 2", save), &["cannot write", "out.png"]);
    assert_eq!((earlier().as_str(), folder.files()), ("earlier", 1));
    // Left untrapped, the signal ends the app in the middle of the write.
    assert_eq!(folder.limited("ulimit -c 0; ulimit -f 2", save).status().unwrap().code(), None);
    assert_eq!(earlier(), "earlier");

    let mut permissions = folder.path("out.png").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("out.png"), permissions).unwrap();
    fail(&mut folder.command(save), &["out.png", "read-only"]);
    fs::create_dir(folder.path("folder.png")).unwrap();
    fail(&mut folder.command("render --out folder.png"), &["folder.png", "not a plain file"]);
}

#[test]
#[cfg(target_os = "linux")]
fn input_past_a_limit_is_refused_within_600_mb_and_ten_seconds_of_cpu() {
    let folder = Folder::new();
    for name in ["huge.toml", "huge.png", "huge.glb"] {
        fs::File::create(folder.path(name)).unwrap().set_len(2 << 30).unwrap();
    }
    image::GrayImage::new(9000, 1).save(folder.path("wide.png")).unwrap();
    for (options, limit) in [
        ("--settings huge.toml", "1 MB"),
        ("--texture huge.png", "128 MB"),
        ("huge.glb", "1 GB"),
        ("--texture wide.png", "8192"),
        ("--size 8193x8192", "8192"),
        ("--frames 10001", "10000"),
        ("--frames 10000 --sheet", "16384"),
        ("city --lamps 2000001", "2000000"),
        ("city --cars 20001", "20000"),
        ("workbench --subdivisions 9", "0 to 8"),
    ] {
        let arguments = format!("render --out out.png {options}");
        fail(&mut folder.limited("ulimit -d 600000; ulimit -t 10", &arguments), &[limit]);
    }
}
