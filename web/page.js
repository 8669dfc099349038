// The page around the app: the download, messages, and what `src/bin/lamplighter/web.rs` calls.

const [canvas, loading, progress, message] = ["lamplighter", "loading", "progress", "message"].map((id) =>
  document.getElementById(id),
);

function tell(text) {
  message.textContent = text;
  message.hidden = false;
}

function fail(text) {
  loading.hidden = true;
  tell(text);
}

/** The hidden input by which bevy_egui brings up a phone's keyboard. It listens only on these devices. */
const keyboard = () => /Android|iPhone|iPad|iPod/.test(navigator.userAgent) && document.getElementById("egui_text_agent");

function press(key) {
  for (const type of ["keydown", "keyup"]) canvas.dispatchEvent(new KeyboardEvent(type, { key, code: key }));
}

let frames = 0;
let focus = { isTyping: false, isFirst: true, isLast: false };
globalThis.lamplighterPage = {
  tell,
  query: () => [...new URLSearchParams(location.search)].flat(),
  share(pairs) {
    const query = new URLSearchParams();
    for (let i = 0; i < pairs.length; i += 2) query.set(pairs[i], pairs[i + 1]);
    history.replaceState(null, "", `?${query}`);
    return location.href;
  },
  download(name, bytes) {
    const href = URL.createObjectURL(new Blob([bytes.slice()]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },
  focused(isTyping, isFirst, isLast) {
    // Left to itself, it would show only at the next tap.
    if (isTyping !== focus.isTyping && keyboard()) {
      keyboard().hidden = !isTyping;
      (isTyping ? keyboard() : canvas).focus();
    }
    focus = { isTyping, isFirst, isLast };
  },
  drawn(settled, lit) {
    loading.hidden = true;
    Object.assign(canvas.dataset, { frames: ++frames, settled, lit });
  },
};

async function fetchApp() {
  const response = await fetch("lamplighter_bg.wasm.gz");
  if (!response.ok) throw new Error(`the download failed with status ${response.status}`);
  // A host may mark the file as compressed, and the browser has then unpacked it already.
  const isUnpacked = response.headers.get("content-encoding") === "gzip";
  const total = Number(response.headers.get("content-length"));
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, next) {
      received += chunk.length;
      if (total && !isUnpacked) progress.value = received / total;
      next.enqueue(chunk);
    },
  });
  const body = response.body.pipeThrough(counter);
  const wasm = isUnpacked ? body : body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(wasm, { headers: { "content-type": "application/wasm" } });
}

/** The canvas would swallow every key, and these are the browser's. */
function isBrowsers({ key, altKey, ctrlKey, metaKey }) {
  const isEditing = /^([acvxyz]|Arrow.*|Backspace|Delete|Home|End|Control|Meta|Shift)$/i.test(key);
  return /^F\d+$/.test(key) || (altKey && key.startsWith("Arrow")) || ((ctrlKey || metaKey) && !altKey && !isEditing);
}

addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Escape") message.hidden = true;
    if (event.key === "Enter" && event.target === keyboard()) press("Enter");
    const leaves = event.key === "Tab" && (event.shiftKey ? focus.isFirst : focus.isLast);
    if (leaves) press("Escape");
    if (leaves || isBrowsers(event)) event.stopPropagation();
  },
  { capture: true },
);
message.addEventListener("click", () => (message.hidden = true));
canvas.addEventListener("contextmenu", (event) => event.preventDefault());
canvas.addEventListener("webglcontextlost", () =>
  fail("The browser took the graphics context away. Reload the page to start again."),
);

if (!document.createElement("canvas").getContext("webgl2")) {
  fail("This page needs WebGL2, which this browser does not have or has turned off.");
} else {
  try {
    const { default: init } = await import("./lamplighter.js");
    await init({ module_or_path: await fetchApp() });
  } catch (error) {
    fail(`The app could not start: ${error.message}`);
  }
}
