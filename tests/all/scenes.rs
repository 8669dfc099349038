//! The app's scenes, through `lamplighter render`.

use crate::support::*;

#[test]
fn the_town_through_the_day_matches_its_reference() {
    let sheet = render("--sheet --size 240x136");
    assert_matches_reference(&sheet, "town");
    let [noon, midnight] = [0, 136].map(|y| brightness(&crop(&sheet, 240, y, 240, 136)));
    assert!(noon > 5.0 * midnight && midnight > 0.01, "{noon} {midnight}");
}

#[test]
fn the_sky_through_the_day_matches_its_reference() {
    let sheet = render(
        "disc --shading physical --date 2026-03-30 --time 0:00 --frames 9 --sheet --size 128x72 --eye 0,3,-30 --at 0,25,10 --fovy 100",
    );
    assert_matches_reference(&sheet, "sky");
}

#[test]
fn the_same_options_give_the_same_picture_and_a_seed_another() {
    let [first, second, other] =
        [3, 3, 4].map(|seed| render(&format!("--size 160x90 --time 19:00 --seed {seed}")));
    assert!(first == second && psnr(&first, &other) < 35.0);
}

#[test]
fn the_town_and_100_000_lamps_render_under_the_limits_of_webgl2() {
    let folder = Folder::new();
    for scene in ["town", "city --lamps 100000 --lamp-shadows off"] {
        let options = format!("{scene} --size 160x90 --time 23:00");
        succeed(
            folder
                .command(&format!("render --out limited.png {options}"))
                .env("WGPU_SETTINGS_PRIO", "webgl2"),
        );
        let limited = image::open(folder.path("limited.png")).unwrap().into_rgb8();
        assert_alike(&limited, &folder.render(&options), 35.0, "webgl2");
        assert!(brightness(&limited) > 0.01);
    }
}

/// WebGPU's limits have a software renderer bind the tables as a GPU does.
#[test]
fn the_town_is_the_same_under_the_limits_of_webgpu() {
    let (folder, options) = (Folder::new(), "--size 160x90 --time 23:00");
    let mut limited = folder.command(&format!("render --out limited.png {options}"));
    succeed(limited.env("WGPU_SETTINGS_PRIO", "webgpu"));
    let limited = image::open(folder.path("limited.png")).unwrap().into_rgb8();
    assert_alike(&limited, &folder.render(options), 50.0, "webgpu");
}

#[test]
fn the_city_matches_its_reference() {
    assert_matches_reference(&render("city --lamps 2000 --size 320x180"), "city");
}

#[test]
fn the_disc_has_the_classic_weights() {
    let from_above = |time| {
        render(&format!(
            "disc --size 200x200 --projection orthographic --height 50 --eye 0,40,0 --at 0,0,0 --up 0,0,-1 --time {time}"
        ))
    };
    let (night, lit) = (from_above("0:00"), from_above("7:00 --switch on"));
    let everywhere = from_above("0:00 --reach 2");
    // A metre is four pixels. The lamp is 1.5 m up and reaches 3 m, which is 2.6 m along the ground.
    let weight = |picture: &image::RgbImage, x| {
        f32::from(picture.get_pixel(x, 102)[1]) / f32::from(everywhere.get_pixel(x, 102)[1])
    };
    assert_eq!(weight(&night, 108), 1.0);
    assert_near(weight(&night, 112), 0.3, 0.02);
    // By day lamps add nothing. An hour into a twelve-hour day the sun is about 14° up.
    assert_near(weight(&lit, 108), 0.3 + 14.06f32.to_radians().sin(), 0.02);
}

#[test]
fn a_time_lapse_is_one_day_in_numbered_files() {
    let folder = Folder::new();
    succeed(
        &mut folder.command("render disc --time 12:00 --frames 2 --size 64x36 --out lapse.PNG"),
    );
    let [noon, midnight] = [1, 2].map(|frame| {
        image::open(folder.path(&format!("lapse-000{frame}.PNG"))).unwrap().into_rgb8()
    });
    assert!(folder.files() == 2 && brightness(&noon) > 2.0 * brightness(&midnight));
}

#[test]
fn the_citys_benchmark_reports_each_way_and_its_pictures_agree() {
    let folder = Folder::new();
    let json = succeed(&mut folder.command("bench --suite city --lamps 100 --view street --size 96x54 --shadows --json --save-frames frames"));
    let rows: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
    assert_eq!(
        (rows.len(), &rows[0]["lamps"], &rows[0]["view"]),
        (1, &100.into(), &"street".into())
    );
    for time in [
        "lamp_material",
        "standard",
        "lamps_off",
        "stock",
        "stock_tuned",
        "shadowed",
        "stock_shadowed",
    ] {
        assert!(rows[0][format!("{time}_ms")].as_f64().unwrap() > 0.0);
    }
    assert!(
        rows[0]["psnr"].as_f64().unwrap() >= 38.0
            && rows[0]["standard_psnr"].as_f64().unwrap() >= 38.0
    );
    let frame = |name| image::open(folder.path(&format!("frames/{name}.png"))).unwrap().into_rgb8();
    let [ours, standard, off, stock, shadowed] =
        ["lamp_material", "standard", "lamps_off", "stock_tuned", "shadowed"].map(frame);
    assert!(
        psnr(&ours, &stock) >= 38.0 && psnr(&standard, &stock) >= 38.0 && psnr(&off, &stock) < 25.0
    );
    assert!(brightness(&shadowed) < brightness(&ours));
}

#[test]
fn the_games_benchmark_is_like_for_like_and_its_level_never_changes() {
    let folder = Folder::new();
    let bench = "bench --lamps 300 --size 160x90 --json --save-frames frames --plot plot.svg";
    let rows: Vec<serde_json::Value> =
        serde_json::from_str(&succeed(&mut folder.command(bench))).unwrap();
    assert_eq!(rows.len(), 2);
    for (row, view) in rows.iter().zip(["street", "aerial"]) {
        let number = |side: &str, name: &str| row[side][name].as_f64().unwrap();
        for side in ["ours", "stock"] {
            assert!((1e-3..=number(side, "frame_ms")).contains(&number(side, "cpu_ms")));
            // Lamps of 18 m stand every 18 m along the streets.
            assert!((1.0..40.0).contains(&number(side, "lights_per_pixel")), "{row}");
        }
        let frame = |name| {
            image::open(folder.path(&format!("frames/{view}-300/{name}.png"))).unwrap().into_rgb8()
        };
        let [ours, stock, off, shipped] =
            ["ours", "stock_tuned", "lamps_off", "shipped"].map(frame);
        assert!(row["psnr"].as_f64().unwrap() >= 38.0 && psnr(&ours, &stock) >= 38.0);
        assert!(psnr(&off, &stock) < 30.0 && psnr(&shipped, &stock) < 38.0);
        assert_matches_reference(&stock, &format!("game-{view}"));
    }
    assert!(std::fs::read_to_string(folder.path("plot.svg")).unwrap().contains("as shipped"));
}
