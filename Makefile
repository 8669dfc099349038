# `make run` opens the app, and `make test` runs the tests. docs/contributing.md has the rest.

TARGET := $(or $(CARGO_TARGET_DIR),target)
APP := $(TARGET)/debug/lamplighter
WEB := --no-default-features --features web --target wasm32-unknown-unknown
SITE := $(TARGET)/site
PORT := 8000

.PHONY: run build test test-extras lint bench soak pictures test-install web serve test-web

run: build
	@if [ "$$(uname)" = Linux ] && [ -z "$$DISPLAY" ]; then \
	    echo "There is no display, so here are dawn, noon, dusk and midnight as a picture."; \
	    $(APP) render --sheet --size 800x450 --out $(TARGET)/day.png $(ARGS) && realpath $(TARGET)/day.png; \
	else \
	    $(APP) $(ARGS); \
	fi

# Naming an example gives Bevy the features that it has in the tests, so that it is built only once.
build:
	@scripts/packages run
	cargo build --locked --bin lamplighter --example minimal

test:
	@scripts/packages run test
	cargo test --locked

# These need a GPU, or a Mesa that has binding arrays and 64-bit atomics, as 26 has.
test-extras:
	cargo test --locked --features test_extras --test all -- bevy_extras:: bevy_features:: own_materials::

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked --no-default-features -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --locked --no-deps --lib --example minimal
	scripts/check-dependencies

bench: build
	$(APP) bench --suite all --plot $(TARGET)/bench.svg $(ARGS)

soak: build
	cargo test --locked --test all -- --ignored --nocapture soak
	cargo test --locked --bin lamplighter -- --ignored --nocapture soak

pictures: build
	scripts/pictures $(APP)

test-install:
	@scripts/packages run
	scripts/test-install

web:
	@scripts/packages site
	scripts/with-wasm scripts/build-site $(SITE) $(WEB)

serve: web
	python3 -m http.server $(PORT) --bind 127.0.0.1 --directory $(SITE)

test-web: build web
	@scripts/packages web
	cd web/test && npm ci --no-audit --no-fund
	SITE=$(abspath $(SITE)) APP=$(abspath $(APP)) node --test web/test/browser.test.mjs
