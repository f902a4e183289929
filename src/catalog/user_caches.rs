//! The entries of the user's cache directory that jobs share with the user, if the user has them.
//!
//! Each belongs to a tool that reads it only when it is run. What a shell, a desktop or an editor
//! loads at its start must never be listed.

use super::Names;

/// These tools make hard links from their caches into a project.
pub const LINKED_CACHES: Names = &["uv", "rattler", "pdm", "deno", ".bun"];

pub fn shared_caches() -> impl Iterator<Item = &'static str> {
    let of_rows = super::programs().flat_map(|tool| tool.footprint.shared_caches);
    of_rows.chain(WITHOUT_ROW).copied()
}

/// These belong to tools of which nothing else is known.
#[rustfmt::skip]
const WITHOUT_ROW: Names = &[
    // Python
    "pip-tools", "virtualenv", "prek",
    "black", "pylint", "matplotlib", "torch", "whisper", "huggingface/hub",
    "huggingface/xet", "huggingface/datasets", "huggingface/assets", "huggingface/modules",
    // JavaScript
    "node", "node-gyp", "typescript", "prisma", "ms-playwright", "ms-playwright-go",
    "puppeteer", "Cypress", "selenium", "electron", "electron-builder", "mongodb-binaries",
    // Compiled languages
    "golangci-lint", "staticcheck",
    "vcpkg", "dune", "nim", "crystal", "shards", "org.swift.swiftpm", ".wasm-pack",
    // Others
    "rebar3", "mix", "luarocks", "R", "helm",
];
