//! The app's real window, 1280x720, under Xvfb and driven by xdotool.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use image::{Rgb, RgbImage};
use x11rb::{
    connection::Connection,
    protocol::{
        Event,
        xproto::{ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt, EventMask},
    },
    rust_connection::RustConnection,
};

use super::{Folder, psnr, succeed};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub struct Window {
    app: Running,
    _server: Running,
    display: String,
    pub folder: Folder,
    connection: RustConnection,
    /// The X window, once there is one.
    id: u32,
}

impl Window {
    pub fn open(options: &str) -> Self {
        Self::open_scaled(options, "1")
    }

    pub fn open_scaled(options: &str, scale_factor: &str) -> Self {
        let folder = Folder::new();
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-screen", "0", "1280x720x24", "-nocursor", "-fbdir"])
            .arg(folder.path(""));
        let mut server = Running(
            server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"),
        );
        let number =
            BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let (connection, _) = RustConnection::connect(Some(&display)).unwrap();
        let mut app = folder.command(&format!("{options} --quality high"));
        app.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", scale_factor);
        let app = Running(app.stderr(Stdio::null()).spawn().unwrap());
        let mut window = Self { app, _server: server, display, folder, connection, id: 0 };
        window.until("the first picture", |window| {
            window.picture().pixels().any(|pixel| pixel.0 == [255, 0, 0] || pixel[0] > 200)
        });
        let found = window.run_xdotool("search --name lamplighter");
        window.id = found.trim().parse().unwrap();
        // There is no window manager, to hear its answers or to give it the keyboard.
        let answers = ChangeWindowAttributesAux::new().event_mask(EventMask::SUBSTRUCTURE_NOTIFY);
        let root = window.connection.setup().roots[0].root;
        window.connection.change_window_attributes(root, &answers).unwrap();
        window.xdotool("search --name lamplighter windowfocus");
        window
    }

    /// The screen to the right of the panel.
    pub fn picture(&self) -> RgbImage {
        self.screen(340, 235)
    }

    /// As BGRX. Xvfb keeps them in a file, after a header.
    pub fn pixels(&self) -> Vec<u8> {
        let mut file = fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        file.split_off(file.len() - 1280 * 720 * 4)
    }

    /// Every fourth pixel, from `left` on.
    pub fn screen(&self, left: u32, width: u32) -> RgbImage {
        let pixels = self.pixels();
        let pixels = pixels.as_chunks::<4>().0;
        RgbImage::from_fn(width, 170, |x, y| {
            let [b, g, r, _] = pixels[((40 + 4 * y) * 1280 + left + 4 * x) as usize];
            Rgb([r, g, b])
        })
    }

    pub fn until(&mut self, what: &str, mut is_so: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        while !is_so(self) {
            assert!(self.app.0.try_wait().unwrap().is_none(), "the app ended before {what}");
            assert!(start.elapsed().as_secs() < 45, "waited in vain for {what}");
            sleep(Duration::from_millis(100));
        }
    }

    pub fn process_id(&self) -> u32 {
        self.app.0.id()
    }

    /// Steps are separated by commas. Each is seen in a frame of its own, however long frames take.
    pub fn xdotool(&self, steps: &str) {
        for step in steps.split(',') {
            self.run_xdotool(step);
            self.let_frames_pass();
        }
    }

    /// One ends, the next takes the input, the third lays the panel out for it, and the last shows that.
    fn let_frames_pass(&self) {
        for _ in 0..4 {
            sleep(Duration::from_millis(75));
            self.wait_for_frame();
        }
    }

    fn run_xdotool(&self, step: &str) -> String {
        succeed(Command::new("xdotool").args(step.split_whitespace()).env("DISPLAY", &self.display))
    }

    /// Pings the window as a window manager would, which the app answers between two frames.
    fn wait_for_frame(&self) {
        let x = &self.connection;
        let atom =
            |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let ping = [atom("_NET_WM_PING"), 0, self.id, 0, 0];
        let ping = ClientMessageEvent::new(32, self.id, atom("WM_PROTOCOLS"), ping);
        x.send_event(false, self.id, EventMask::NO_EVENT, ping).unwrap().check().unwrap();
        let start = Instant::now();
        while !matches!(x.poll_for_event().unwrap(), Some(Event::ClientMessage(_))) {
            assert!(start.elapsed().as_secs() < 120, "the app has stopped answering");
            sleep(Duration::from_millis(5));
        }
    }

    pub fn click(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove {x} {y}, click 1"));
    }

    pub fn at_rest(&mut self) -> RgbImage {
        let mut before = self.picture();
        self.until("rest", |window| {
            window.let_frames_pass();
            std::mem::replace(&mut before, window.picture()) == before
        });
        before
    }

    /// Waits for the picture to come to rest, takes the steps, and waits for it to differ.
    pub fn change(&mut self, steps: &str) {
        let before = self.at_rest();
        self.xdotool(steps);
        self.until(steps, |window| psnr(&window.picture(), &before) < 45.0);
    }

    pub fn click_to_change(&mut self, x: u32, y: u32) {
        self.change(&format!("mousemove {x} {y}, click 1"));
    }
}
