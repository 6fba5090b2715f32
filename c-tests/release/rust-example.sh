#!/bin/sh
# rust-example.sh EXAMPLE CHECKOUT
# Runs the release's Rust example on the crates of the checkout.
set -eu
cd "$1"
# It shares its compiled dependencies with `make rust-example`, so it needs a name of its own.
sed -i -e 's/^name = .*/name = "released-example"/' -e "s|\"../core\"|\"$2/core\"|" Cargo.toml
cp "$2/Cargo.lock" .
# Cargo goes by the times of files, and those from git's archive are old.
touch src/main.rs
cd "$2"
cargo run --manifest-path "$1/Cargo.toml" --target-dir target/rust-example
