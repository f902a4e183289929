//! The entries of the user's cache directory that jobs share with the user, if the user has them.
//!
//! Each belongs to a tool that reads it only when it is run. What a shell, a desktop or an editor
//! loads at its start must never be listed.

use super::Names;

/// These tools make hard links from their caches into a project.
pub const LINKED_CACHES: Names = &["uv", "rattler", "pdm", "deno", ".bun"];

#[rustfmt::skip]
pub const SHARED_CACHES: Names = &[
    // Python
    "pip", "pip-tools", "pipx", "pipenv", "pypoetry", "hatch", "virtualenv", "pre-commit", "prek",
    "black", "pylint", "matplotlib", "conda", "mamba", "torch", "whisper", "huggingface/hub",
    "huggingface/xet", "huggingface/datasets", "huggingface/assets", "huggingface/modules",
    // JavaScript
    "pnpm", "yarn", "node", "node-gyp", "typescript", "prisma", "ms-playwright", "ms-playwright-go",
    "puppeteer", "Cypress", "selenium", "electron", "electron-builder", "mongodb-binaries",
    // Compiled languages
    "go-build", "golangci-lint", "staticcheck", "ccache", "sccache", "zig", "bazel", "bazelisk",
    "vcpkg", "cabal", "dune", "nim", "crystal", "shards", "org.swift.swiftpm", ".wasm-pack",
    // Others
    "coursier", "composer", "gem", "rebar3", "mix", "luarocks", "R", "helm",
];
