// Drives the built site in headless Chromium. `make test-web` sets SITE and APP.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

const { SITE, APP } = process.env;
const scratch = mkdtempSync(join(tmpdir(), "lamplighter-"));
const PANEL = 300;
/** A point on the workbench's fovy slider. */
const [FOVY_X, FOVY_Y] = [70, 264];
const PICTURE = { x: PANEL, y: 0, width: 400, height: 400 };

const server = createServer((request, response) => {
  const name = basename(new URL(request.url, "http://localhost").pathname) || "index.html";
  const type = { ".html": "text/html", ".js": "text/javascript" }[extname(name)] ?? "application/octet-stream";
  response.setHeader("content-type", type).end(readFileSync(join(SITE, name)));
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
after(() => browser.close().then(() => server.close()));

/** Opens the site, runs `use`, and fails on any console error. */
async function visit(query, use, prepare = () => {}, device = {}) {
  const page = await browser.newPage({ viewport: { width: PANEL + 400, height: 400 }, hasTouch: true, ...device });
  page.setDefaultTimeout(240_000);
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  await page.addInitScript(prepare);
  await page.goto(`http://127.0.0.1:${server.address().port}/?${query}`);
  try {
    return await use(page);
  } finally {
    await page.close();
    assert.deepEqual(errors, []);
  }
}

async function frames(page, count) {
  const now = () => Number(document.querySelector("canvas").dataset.frames ?? 0);
  const goal = (await page.evaluate(now)) + count;
  await page.waitForFunction(`(${now})() >= ${goal} && document.querySelector("canvas").dataset.settled === "true"`);
}

async function picture(page, clip = PICTURE) {
  await frames(page, 10);
  return PNG.sync.read(await page.screenshot({ clip }));
}

async function drag(page, from, to) {
  for (const step of [() => page.mouse.move(...from), () => page.mouse.down(), () => page.mouse.move(...to), () => page.mouse.up()]) {
    await step();
    await frames(page, 3);
  }
}

const colors = (png) => png.data.filter((_, index) => index % 4 < 3);
const mean = (png) => colors(png).reduce((sum, value) => sum + value, 0) / colors(png).length;

function psnr(a, b, only = () => true) {
  const [ours, theirs] = [a, b].map((png) => colors(png).filter(only));
  const squares = ours.reduce((sum, value, index) => sum + (value - theirs[index]) ** 2, 0);
  return 10 * Math.log10((255 * 255 * ours.length) / squares);
}

test("the download is under 9 MB", () => {
  assert.ok(statSync(join(SITE, "lamplighter_bg.wasm.gz")).size < 9e6);
});

test("the town is bright at noon, and dark with lit lamps at midnight", async () => {
  const at = (time) => visit(`time=${time}&paused=on&lamp-shadows=off`, picture);
  const [noon, midnight] = [await at("12:00"), await at("0:00")];
  assert.ok(mean(noon) > 110 && mean(noon) > 3 * mean(midnight), `${mean(noon)} and ${mean(midnight)}`);
  assert.ok(colors(midnight).filter((value) => value > 170).length > 200);
});

// Cars and clouds move in the page, so there are none.
const STILL_CITY = { scene: "city", cars: 0, clouds: 0, paused: "on", "lamp-shadows": "off", effects: "off", resolution: 1, "sky-visibility": "off", bounce: "off" };

function onDesktop(options) {
  const file = join(scratch, "desktop.png");
  const flags = Object.entries(options).map(([key, value]) => `--${key}=${value}`);
  execFileSync(APP, ["render", "--size=400x400", `--out=${file}`, ...flags]);
  return PNG.sync.read(readFileSync(file));
}

test("a city of 10,000 lamps matches the desktop's picture", async () => {
  const web = await visit(new URLSearchParams(STILL_CITY), picture);
  const likeness = psnr(web, onDesktop(STILL_CITY));
  console.log(`${likeness.toFixed(1)} dB`);
  assert.ok(likeness >= 30 && mean(web) > 15);
});

test("the inn is lit through its windows, as on the desktop", async () => {
  const inn = { time: "11:00", paused: "on", clouds: 0, "lamp-shadows": "off", effects: "off", resolution: 1, eye: "6.6,1.6,-32", at: "3.8,1.2,-26" };
  const web = await visit(new URLSearchParams(inn), async (page) => {
    await frames(page, 3);
    await page.waitForFunction(() => document.querySelector("canvas").dataset.lit === "true", null, { timeout: 600_000 });
    return picture(page);
  });
  const [on, off] = ["on", "off"].map((it) => psnr(web, onDesktop({ ...inn, "sky-visibility": it })));
  console.log(`${on.toFixed(1)} dB with the sky hidden and ${off.toFixed(1)} without`);
  assert.ok(on >= 25 && on > off + 6);
});

test("the page goes on drawing while a city of 100,000 lamps loads, and shows them all", async () => {
  const large = { ...STILL_CITY, lamps: 100_000 };
  const web = await visit(new URLSearchParams(large), async (page) => {
    await page.waitForFunction(() => {
      const { frames, settled } = document.querySelector("canvas").dataset;
      return frames >= 3 && settled === "false";
    });
    return picture(page);
  });
  const likeness = psnr(web, onDesktop(large));
  assert.ok(likeness >= 30 && mean(web) > 15, `${likeness} dB`);
});

test("lamp light stops at walls, as on the desktop", async () => {
  const street = { ...STILL_CITY, lamps: 100, eye: "3,30,40", at: "0,0,0" };
  const shadowed = { ...street, "lamp-shadows": "on" };
  const web = await visit(new URLSearchParams(shadowed), picture);
  const desktop = [shadowed, street].map(onDesktop);
  // Most of the picture is the same either way, so only what the shadows change is compared.
  const [dark, lit] = desktop.map(colors);
  const shaded = (_, index) => lit[index] - dark[index] > 8;
  const [on, off] = desktop.map((picture) => psnr(web, picture, shaded));
  assert.ok(on >= 30 && on > off + 3, `${on} dB with shadows and ${off} without`);
});

test("a drag and a touch orbit, a pinch zooms, a slider acts, and the canvas follows the window", () =>
  visit("scene=workbench&wireframe=on", async (page) => {
    const first = await picture(page);
    await drag(page, [500, 200], [540, 210]);
    await frames(page, 30);
    const dragged = await picture(page);
    assert.ok(psnr(first, dragged) < 30);

    const device = await page.context().newCDPSession(page);
    for (const [type, x] of [["touchStart", 500], ["touchMove", 500.5], ["touchMove", 520], ["touchMove", 550], ["touchEnd"]]) {
      await device.send("Input.dispatchTouchEvent", { type, touchPoints: x ? [{ x, y: 200 }] : [] });
      await frames(page, 3);
    }
    await frames(page, 30);
    const touched = await picture(page);
    assert.ok(psnr(dragged, touched) < 30);

    for (const [type, gap] of [["touchStart", 20], ["touchMove", 21], ["touchMove", 40], ["touchMove", 60], ["touchEnd"]]) {
      const touchPoints = gap ? [-gap, gap].map((x, id) => ({ x: 500 + x, y: 200, id })) : [];
      await device.send("Input.dispatchTouchEvent", { type, touchPoints });
      await frames(page, 3);
    }
    await frames(page, 30);
    const pinched = await picture(page);
    assert.ok(psnr(touched, pinched) < 30);

    await drag(page, [FOVY_X, FOVY_Y], [FOVY_X + 30, FOVY_Y]);
    assert.ok(psnr(pinched, await picture(page)) < 30);

    await page.setViewportSize({ width: 900, height: 500 });
    await frames(page, 5);
    assert.deepEqual(await page.locator("canvas").evaluate((canvas) => [canvas.width, canvas.height]), [900, 500]);
  }));

test("a bad value is shown as text, never as markup", () =>
  visit(`fovy=${encodeURIComponent("<img src=x onerror=alert(1)>")}`, async (page) => {
    assert.match(await page.locator("#message:visible").textContent(), /<img src=x onerror=alert\(1\)>.*fovy/);
    assert.equal(await page.locator("img").count(), 0);
  }));

test("an address with tracking and a bad value keeps its good options, and Escape closes the message", async () => {
  const clean = await visit("scene=workbench&fovy=30", picture);
  await visit("fbclid=x&scene=workbench&near=-1&fovy=30&utm_source=x", async (page) => {
    const text = await page.locator("#message:visible").textContent();
    assert.ok(/near=-1/.test(text) && !/fbclid|utm/.test(text), text);
    await page.keyboard.press("Escape");
    assert.ok(psnr(clean, await picture(page)) > 50);
  });
});

test("after a link, reset gives the scene's defaults", async () => {
  const plain = await visit("scene=workbench", picture);
  await visit("scene=workbench&fovy=30&shape=sphere", async (page) => {
    assert.ok(psnr(plain, await picture(page)) < 25);
    await drag(page, [228, 15], [228, 15]);
    // The buttons for undo have come up above the picture.
    assert.ok(psnr(plain, await picture(page), (_, index) => index > 3 * 400 * 30) > 50);
  });
});

test("the browser keeps its keys, and the app takes typing, the link and both downloads", () =>
  visit("scene=workbench", async (page) => {
    await page.setViewportSize({ width: 1100, height: 720 });
    const click = async (x, y) => {
      await frames(page, 3);
      await drag(page, [x, y], [x, y]);
    };
    await click(162, FOVY_Y);
    await page.keyboard.type("45");
    await page.keyboard.press("Enter");
    const swallowed = (options) => !document.querySelector("canvas").dispatchEvent(new KeyboardEvent("keydown", { ...options, bubbles: true, cancelable: true }));
    for (const keys of [{ key: "F5" }, { key: "r", ctrlKey: true }, { key: "+", ctrlKey: true }, { key: "ArrowLeft", altKey: true }]) {
      assert.equal(await page.evaluate(swallowed, keys), false, keys.key);
    }
    assert.ok(await page.evaluate(swallowed, { key: "ArrowLeft" }));

    await click(40, 600);
    await frames(page, 10);
    await click(78, 643);
    assert.equal(new URL(page.url()).searchParams.get("fovy"), "45.0");
    const download = async (x) => (await Promise.all([page.waitForEvent("download"), click(x, 643)]))[0];
    const settings = join(scratch, "saved.toml");
    await (await download(42)).saveAs(settings);
    assert.ok(psnr(onDesktop({ settings }), onDesktop({ scene: "workbench", fovy: 45 })) > 60);
    const shot = PNG.sync.read(readFileSync(await (await download(135)).path()));
    assert.ok(shot.width === shot.height && shot.width > 100, `${shot.width}x${shot.height}`);

    let tabs = 0;
    for (; tabs < 100 && (await page.evaluate(() => document.activeElement.id === "lamplighter")); tabs++) {
      await page.keyboard.press("Tab");
      await frames(page, 3);
    }
    assert.ok(tabs > 10 && tabs < 100, `the focus left after ${tabs} tabs`);
  }));

test("Shift+Tab leaves from the first control", () =>
  visit("scene=workbench", async (page) => {
    const press = (key) => page.keyboard.press(key).then(() => frames(page, 3));
    const isOnCanvas = () => page.evaluate(() => document.activeElement.id === "lamplighter");
    await frames(page, 3);
    await page.locator("canvas").focus();
    await press("Tab");
    await page.keyboard.down("Shift");
    await frames(page, 3);
    await press("Tab");
    await page.keyboard.up("Shift");
    assert.ok(!(await isOnCanvas()));
  }));

test("a script that fails to download gets a message", async () => {
  for (const script of ["lamplighter.js", "page.js"]) {
    const page = await browser.newPage();
    await page.route(`**/${script}`, (route) => route.abort());
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    assert.match(await page.locator("#message:visible").textContent(), /could not/);
    assert.ok(await page.locator("#loading").isHidden());
    await page.close();
  }
});

test("on a phone, a button opens the controls below the picture, and one tap brings the keyboard", () =>
  visit(
    "scene=disc&paused=on&time=12:00",
    async (page) => {
      const device = await page.context().newCDPSession(page);
      const tap = async (x, y) => {
        for (const [type, touchPoints] of [["touchStart", [{ x, y }]], ["touchEnd", []]]) {
          await frames(page, 1);
          await device.send("Input.dispatchTouchEvent", { type, touchPoints });
        }
        await frames(page, 5);
      };
      const half = (y) => picture(page, { x: 0, y, width: 390, height: 310 });
      const covered = await half(400);
      await tap(40, 35);
      assert.ok(psnr(covered, await half(400)) < 25);
      const before = await half(50);
      // The number beside fovy's slider.
      await tap(219, 550);
      assert.equal(await page.evaluate(() => document.activeElement.tagName), "INPUT");
      await page.keyboard.insertText("20");
      await frames(page, 3);
      await page.keyboard.press("Enter");
      assert.ok(psnr(before, await half(50)) < 25);
      assert.equal(await page.evaluate(() => document.activeElement.tagName), "CANVAS");
    },
    () => {},
    { viewport: { width: 390, height: 720 }, userAgent: "Mozilla/5.0 (Linux; Android 14) Mobile" },
  ));

test("without WebGL2 the page says so", () =>
  visit(
    "",
    async (page) => assert.match(await page.locator("#message:visible").textContent(), /needs WebGL2/),
    () => (HTMLCanvasElement.prototype.getContext = () => null),
  ));

test("a lost context is told in plain words", async () => {
  // The renderer has errors of its own to report by then, so the console is not checked.
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/?scene=workbench`);
  await frames(page, 2);
  await page.evaluate(() => document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext());
  assert.match(await page.locator("#message:visible").textContent(), /Reload the page/);
  await page.close();
});
