//! The panel and the orbit in the real window. Places are in its 1280x720 pixels.

use std::{fs, process::Command};

use image::RgbImage;

use crate::support::{window::Window, *};

#[test]
fn dragging_orbits_and_the_panel_never_moves_the_camera() {
    let mut window = Window::open("workbench");
    window.click(40, 600);
    let start = window.saved();

    // The fovy slider, dragged far out of the panel and back; then the wheel over the panel.
    window.change("mousemove 61 264, mousedown 1, mousemove_relative 500 100, mousemove_relative -- -480 -100, mouseup 1");
    window.xdotool("mousemove 250 222, click 4, click 4");
    let slid = window.saved();
    assert!(
        slid["fovy"].as_float().unwrap() > 80.0
            && slid["eye"] == start["eye"]
            && slid["at"] == start["at"]
    );

    window.change("mousemove 800 300, mousedown 1, mousemove_relative 60 10, mousemove_relative 60 10, mouseup 1");
    let orbited = window.saved();
    assert!(orbited["eye"] != start["eye"] && orbited["at"] == start["at"]);
    window.change("mousemove 800 300, mousedown 3, mousemove_relative 60 0, mouseup 3");
    assert_ne!(window.saved()["at"], start["at"]);
    window.change("mousemove 800 300, click 4, click 4");

    // Typing the eye's x moves the camera too, and loading brings back what was saved.
    window.change("mousemove 55 411, click 1, key minus 2, key Return");
    assert_eq!(window.saved()["eye"][0].as_float(), Some(-2.0));
    window.click_to_change(228, 15);
    window.click_to_change(82, 643);
    assert_eq!(window.saved()["eye"][0].as_float(), Some(-2.0));

    let files = window.folder.files();
    window.click(140, 643);
    window.until("the screenshot", |window| window.folder.files() > files);
}

#[test]
fn every_section_acts_and_odd_window_sizes_are_survived() {
    let mut window = Window::open("workbench");
    // Matrices, observer, far, near and orthographic; then lit, wire, and each shape.
    for (x, y) in
        [(110, 474), (110, 474), (33, 474), (33, 474), (53, 369), (100, 369), (68, 348), (150, 243)]
    {
        window.click_to_change(x, y);
    }
    window.click_to_change(228, 15);
    for (x, y) in [(229, 141), (105, 141), (249, 120), (114, 120), (191, 120), (60, 45), (138, 45)]
    {
        window.click_to_change(x, y);
    }
    // The transform's scale, and culling.
    window.click(50, 201);
    window.change("mousemove 55 243, click 1, key 2, key Return");
    window.click(50, 180);
    window.click_to_change(143, 201);

    window.xdotool("mousemove 800 300, mousedown 1, search --name lamplighter windowsize 1 1, mousemove_relative 9 9");
    window.xdotool(
        "search --name lamplighter windowunmap, mouseup 1, search --name lamplighter windowmap",
    );
    window.xdotool("search --name lamplighter windowsize 1280 720, sleep 1");
    // The drag has ended, so moving the pointer no longer orbits.
    let resting = window.at_rest();
    window.xdotool("mousemove 800 300, mousemove_relative 90 30, sleep 1");
    assert_alike(&window.picture(), &resting, 60.0, "released");
    // The disc, whose day runs, and so is never at rest.
    window.click(68, 15);
    window.until("the disc", |window| brightness(&window.picture()) < 0.25);
}

#[test]
fn the_sections_for_time_lamps_place_and_sky_act() {
    let mut window = Window::open(
        "disc --paused on --shading physical --time 12:00 --clouds 0 --resolution 0.25 --eye 0,6,30 --at 0,9,0",
    );
    let is_night = |window: &Window| brightness(&window.picture()) < 0.08;
    // Opens Sky and Place, and folds Lens away.
    [646, 625, 66].into_iter().for_each(|y| window.click(40, y));
    window.click(30, 255);
    window.until("midnight, from the plot", is_night);
    window.click(156, 255);
    window.until("noon", |window| !is_night(window));

    let is_blue = |window: &Window| mean(&window.picture()).z > mean(&window.picture()).x;
    window.click(235, 664);
    window.until("the alien sky", |window| !is_blue(window));
    window.click(88, 520);
    window.until("a sunrise after noon", is_night);
    window.click(172, 403);
    window.until("the heat map", |window| {
        window.picture().pixels().any(|it| it[2] > 130 && it[0] < 60)
    });
}

#[test]
fn the_wheel_scrolls_a_panel_that_is_too_long_and_leaves_the_picture_alone() {
    let mut window = Window::open("workbench --resolution 0.25");
    // Opens Keep, Picture, Sky and Place, from the bottom up.
    [600, 579, 558, 537].into_iter().for_each(|y| window.click(40, y));
    window.xdotool("mousemove 280 222, sleep 1");
    let (panel, picture) = (window.screen(0, 60), window.at_rest());
    window.xdotool("click 5, click 5, click 5");
    window.until("the panel to scroll", |window| psnr(&window.screen(0, 60), &panel) < 25.0);
    assert_eq!(window.at_rest(), picture);
    window.xdotool("click --repeat 9 4");
    window.until("its top again", |window| psnr(&window.screen(0, 60), &panel) > 35.0);
}

#[test]
fn at_twice_the_scale_the_panel_is_twice_as_wide_and_takes_clicks() {
    let mut window = Window::open_scaled("workbench --resolution 0.25", "2");
    window.xdotool("search --name lamplighter windowsize 1280 720 windowmove 0 0, sleep 1");
    // It is now too narrow for the panel, which has folded away.
    window.click_to_change(24, 24);
    // The panel ends at 600, where the workbench's grey begins.
    let picture = window.at_rest();
    assert!(picture.get_pixel(62, 20)[0] < 90 && picture.get_pixel(68, 20).0 == [179; 3]);
    window.change("mousemove 900 300, mousedown 1, mousemove_relative 90 10, mouseup 1");
    window.click(2 * 68, 2 * 15);
    window.until("the disc", |window| window.picture().get_pixel(68, 20)[0] < 120);
}

impl Window {
    /// What the open Keep section saves.
    fn saved(&mut self) -> toml::Table {
        let path = self.folder.path("lamplighter.toml");
        fs::remove_file(&path).ok();
        self.click(42, 643);
        self.until("the settings file", |_| path.exists());
        fs::read_to_string(path).unwrap().parse().unwrap()
    }

    /// Clicks a number and types, with no Enter.
    fn type_at(&self, (x, y): (u32, u32), text: &str) {
        self.xdotool(&format!("mousemove {x} {y}, click 1, sleep 0.5, type -- {text}"));
    }

    /// Types a value, and waits for a reason that Escape then closes.
    fn is_refused(&mut self, field: (u32, u32), text: &str) {
        self.type_at(field, text);
        self.xdotool("key Return");
        self.until(text, |window| window.says(ERROR));
        self.xdotool("key Escape");
        self.until("Escape to close the reason", |window| !window.says(ERROR));
    }

    /// Whether the panel has text in the colour of an error, or of a warning.
    fn says(&self, color: [u8; 3]) -> bool {
        let pixels = self.pixels();
        let rows = pixels.as_chunks::<4>().0.chunks(1280);
        let is_it =
            |[b, g, r, _]: [u8; 4]| [r, g, b].iter().zip(color).all(|(a, b)| a.abs_diff(b) < 30);
        rows.flat_map(|row| &row[..300]).filter(|&&pixel| is_it(pixel)).count() > 20
    }
}

const ERROR: [u8; 3] = [255, 170, 150];
const WARNING: [u8; 3] = [255, 143, 0];
const FOVY: (u32, u32) = (162, 264);
const ASPECT: (u32, u32) = (162, 306);
const NEAR: (u32, u32) = (162, 348);
const FAR: (u32, u32) = (162, 369);

#[test]
fn a_field_takes_what_a_person_types_or_keeps_its_value_and_says_why() {
    let mut window = Window::open("workbench --aspect window --resolution 0.25");
    window.click(40, 600);
    let start = window.saved();
    for (field, text) in [(FOVY, "200"), (NEAR, "10"), (FAR, "-3"), (ASPECT, "0"), (FAR, "1.2.3")] {
        window.is_refused(field, text);
    }
    window.type_at(FOVY, "30");
    window.xdotool("key Escape, mousemove 162 306, click 1, mousemove 280 222, click 1");
    assert_eq!(window.saved(), start);

    // Past the sliders' ends, and left by a click on the next field.
    for (field, text) in [(NEAR, "0.001"), (FAR, "1e7"), (ASPECT, "16:8"), (FOVY, "45")] {
        window.type_at(field, text);
    }
    window.xdotool("key Return");
    let typed = window.saved();
    let values = ["near", "far", "aspect", "fovy"].map(|key| typed[key].as_float().unwrap());
    assert_eq!(values, [0.001, 1e7, 2.0, 45.0]);
    // Preset 3.
    window.type_at(FOVY, "20");
    window.click(138, 45);
    assert_eq!(window.saved()["fovy"].as_float(), Some(60.0));
}

#[test]
fn the_panel_names_the_plane_that_hides_everything_and_f_brings_it_back() {
    let mut window = Window::open("workbench --aspect window --resolution 0.25");
    let whole = window.at_rest();
    assert!(!window.says(WARNING));
    window.type_at(FAR, "0.5");
    window.change("key Return");
    window.until("the explanation", |window| window.says(WARNING));
    window.change("key f");
    assert_alike(&window.at_rest(), &whole, 60.0, "framed");

    window.change("key ctrl+z");
    window.until("undo", |window| window.says(WARNING));
    window.change("key ctrl+y");

    // With dolly zoom, the cube would back out through the far plane.
    window.click(33, 285);
    window.type_at(FOVY, "30");
    window.change("key Return");
    let cube = |picture: &RgbImage| picture.pixels().filter(|it| it.0 != [179; 3]).count() as f32;
    let ratio = cube(&window.at_rest()) / cube(&whole);
    assert!((0.8..1.25).contains(&ratio), "{ratio}");
}

#[test]
fn each_aspect_shows_its_frame_and_a_screenshot_has_no_bars() {
    let mut window = Window::open("workbench --resolution 0.25");
    window.click(40, 600);
    for aspect in [0.6, 1.0, 1.2] {
        window.type_at(ASPECT, &aspect.to_string());
        window.xdotool("key Return");
        // The picture is 720 pixels tall, and every fourth pixel is read.
        window.until("the frame", |window| {
            let top = window.picture().rows().next().unwrap().filter(|it| it.0 == [179; 3]).count();
            (top as f32 - 180.0 * aspect).abs() < 3.0
        });
    }
    window.click(140, 643);
    let shot = |window: &Window| {
        let files = window.folder.path("").read_dir().unwrap().map(|it| it.unwrap().path());
        files.into_iter().find(|it| it.extension().is_some_and(|it| it == "png"))
    };
    window.until("the screenshot", |window| shot(window).is_some());
    assert_eq!(image::image_dimensions(shot(&window).unwrap()).unwrap(), (216, 180));
}

#[test]
fn a_time_can_be_typed_while_it_runs_and_other_scenes_keep_what_was_set() {
    // The clock runs on until it is paused, so frames must be short.
    let mut window = Window::open(
        "town --latitude 60 --date 2026-12-21 --time 12:00 --day-length 1440 --resolution 0.25 \
        --sky-visibility off --bounce off",
    );
    window.type_at((162, 360), "06:30");
    window.xdotool("sleep 1.5, key Return");
    window.click(33, 486);
    // The town again, and then the city, with no cars and fewer lamps.
    [27, 187].into_iter().for_each(|x| window.click(x, 15));
    for (y, text) in [(57, "0"), (36, "100")] {
        window.xdotool("sleep 2");
        window.type_at((144, y), text);
        window.xdotool("sleep 1, key Return");
    }
    // It is midnight blue where there is no city.
    window.until("the city to fill the frame", |window| {
        window.picture().pixels().filter(|it| it[0] > it[2]).count() > 235 * 170 / 5
    });
    window.click(128, 15);
    window.until("the workbench", |window| brightness(&window.picture()) > 0.2);
    window.click(40, 600);
    let saved = window.saved();
    let keys = ["date", "latitude", "paused", "cars", "lamps"].map(|key| saved[key].to_string());
    assert_eq!(keys, ["\"2026-12-21\"", "60.0", "true", "0", "100"]);
    assert!(saved["time"].as_str().unwrap().starts_with("06:3"), "{}", saved["time"]);
}

#[test]
fn a_view_with_no_up_is_refused_and_a_name_with_no_ending_is_saved_as_toml() {
    let mut window = Window::open("workbench --eye 0,3,1 --resolution 0.25");
    window.click(40, 600);
    let start = window.saved();
    // The y of up, and the z of the eye.
    [(115, 453), (181, 411)].into_iter().for_each(|field| window.is_refused(field, "0"));
    assert_eq!(window.saved(), start);

    window.xdotool("mousemove 200 622, click 1, keydown ctrl, key a, keyup ctrl, type my, key space, type view");
    window.click(42, 643);
    window.until("my view.toml", |window| window.folder.path("my view.toml").exists());
}

#[test]
fn a_bad_time_or_date_is_refused_and_long_frames_do_not_slow_the_day() {
    let mut window =
        Window::open("disc --date 2026-02-10 --time 12:00 --day-length 86400 --resolution 0.25");
    window.is_refused((162, 360), "18.30");
    window.is_refused((120, 486), "2026-02-31");
    // Opens Keep, and folds View away.
    [688, 234].into_iter().for_each(|y| window.click(40, y));
    let seconds = |window: &mut Window| {
        let saved = window.saved();
        assert_eq!(saved["date"].as_str(), Some("2026-02-10"));
        let time = bevy_lamplighter::panel::time_of_day(saved["time"].as_str().unwrap());
        time.unwrap().as_secs_f32() - 12.0 * 3600.0
    };
    let before = seconds(&mut window);
    let id = window.process_id();
    succeed(Command::new("sh").args(["-c", &format!("kill -STOP {id}; sleep 4; kill -CONT {id}")]));
    let after = seconds(&mut window);
    assert!(before < 600.0 && after - before > 4.0, "{before} s and then {after} s");
}

#[test]
fn at_half_the_resolution_the_matrices_ring_the_windows_pixel() {
    let mut window = Window::open("town --paused on --time 12:00 --at 0,40,0 --resolution 0.5");
    window.click(110, 318);
    // The point looked at is in the middle of what the two panels leave.
    let centre = ((300 + 1280 - 350) / 2 - 340) / 4;
    window.until("the ring", |window| {
        let around = crop(&window.picture(), centre - 3, (360 - 40) / 4 - 3, 7, 7);
        around.pixels().any(|it| it[0] > 220 && it[2] < 80)
    });
}
