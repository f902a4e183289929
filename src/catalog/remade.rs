//! What tools leave in a workspace and can make again.

use std::ffi::OsStr;
use std::path::Path;

use super::Names;

/// History keeps nothing in a directory with one of these names.
#[rustfmt::skip]
const DIRECTORIES: Names = &[
    "node_modules", "bower_components", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".turbo",
    ".parcel-cache", ".angular", ".docusaurus", "__pycache__", ".mypy_cache", ".pytest_cache",
    ".ruff_cache", ".tox", ".nox", ".pixi", ".gradle", ".dart_tool", ".stack-work", "dist-newstyle",
    "_opam", "elm-stuff", ".zig-cache", "zig-cache", "DerivedData", ".ccache", ".terragrunt-cache",
];

/// Nor does it in one that holds one of these entries.
const MARKERS: Names = &[
    "CACHEDIR.TAG",
    "pyvenv.cfg",
    "conda-meta",
    "CMakeCache.txt",
    "meson-private",
];

/// These entries show that a directory holds sources too, as after a build in the source tree.
const SOURCES: Names = &[
    ".git",
    "CMakeLists.txt",
    "pyproject.toml",
    "setup.py",
    "package.json",
    "Cargo.toml",
];

/// Builds often replace what is in these. It is kept, but its loss is not news.
#[rustfmt::skip]
const OUTPUT_DIRECTORIES: Names = &[
    "build", "_build", "dist", "out", "target", "obj", "coverage", "htmlcov", "_site", ".cache",
    ".output", ".build", ".deps", "autom4te.cache", "test-results",
];
#[rustfmt::skip]
const OUTPUT_ENDINGS: Names = &[
    ".o", ".a", ".d", ".so", ".lo", ".la", ".obj", ".dll", ".exe", ".dylib", ".pyc", ".pyo", ".class",
    ".gcda", ".gcno", ".tsbuildinfo", ".aux", ".log", ".pid", ".lock", ".tmp", ".swp", "-journal",
    "-wal", "-shm", ".DS_Store", ".coverage",
];

pub fn has_remade_name(directory: &Path) -> bool {
    directory
        .file_name()
        .is_some_and(|name| is_among(DIRECTORIES, name))
}

/// Tells whether an entry of this name can make its directory a remade one.
pub fn is_marker(name: &OsStr) -> bool {
    is_among(MARKERS, name)
}

/// Tells whether a tool can make all of a directory again. It looks at the directory's entries.
pub fn is_remade(directory: &Path) -> bool {
    let has = |name: &&str| directory.join(name).symlink_metadata().is_ok();
    has_remade_name(directory) || (MARKERS.iter().any(has) && !SOURCES.iter().any(has))
}

/// Guesses from a path, relative to the workspace, that a build or a running program made the file.
pub fn looks_like_output(path: &Path) -> bool {
    let ends_so = |ending: &&str| {
        path.as_os_str()
            .as_encoded_bytes()
            .ends_with(ending.as_bytes())
    };
    OUTPUT_ENDINGS.iter().any(ends_so)
        || (path.parent())
            .is_some_and(|above| above.iter().any(|it| is_among(OUTPUT_DIRECTORIES, it)))
}

fn is_among(names: Names, name: &OsStr) -> bool {
    names.iter().any(|known| name == *known)
}
