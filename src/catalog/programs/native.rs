//! These rows describe compilers, build tools and debuggers for native code.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["cc"],
        footprint: &Footprint {
            variables: &["CC", "CXX", "CPP", "AR", "AS", "LD", "FC", "CFLAGS", "CXXFLAGS",
                "CPPFLAGS", "LDFLAGS", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                "LIBRARY_PATH"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["nvcc"],
        footprint: &Footprint { variable_prefixes: &["CUDA_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["make", "gmake"],
        role: Role::Subcommands,
        valued: &["-C", "-f", "--directory", "--file"],
        footprint: &Footprint { variables: &["MAKEFLAGS"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["just"],
        role: Role::Subcommands,
        valued: &["-C", "-f", "--directory", "--file"],
        ..PLAIN
    },
    Program {
        names: &["cmake"],
        footprint: &Footprint { variable_prefixes: &["CMAKE_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["pkg-config"],
        footprint: &Footprint { variable_prefixes: &["PKG_CONFIG_"], ..Footprint::NONE },
        ..PLAIN
    },
    Program {
        names: &["ccache"],
        runs: &[Runs { operands: Operands::Command(0), ..Runs::NOTHING }],
        footprint: &Footprint {
            caches: &["$CCACHE_DIR", "$CCACHE_TEMPDIR", "$XDG_RUNTIME_DIR/ccache-tmp"],
            optional_caches: &["~/.ccache"],
            places: &[("CCACHE_DIR", None), ("CCACHE_TEMPDIR", None)],
            variable_prefixes: &["CCACHE_"],
            shared_caches: &["ccache"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["xcrun"],
        runs: &[Runs { operands: Operands::Command(0), ..Runs::NOTHING }],
        footprint: &Footprint {
            variables: &["SDKROOT", "DEVELOPER_DIR", "MACOSX_DEPLOYMENT_TARGET"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["gdb"],
        runs: &[Runs { operands: Operands::CommandAfter(&["--args"]), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["lldb"],
        runs: &[Runs { operands: Operands::CommandAfter(&["--"]), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["perf"],
        runs: &[
            Runs { under: &[&["stat", "record", "trace"]], valued: &["-e", "-o", "-p", "-r", "-F",
                "-C", "--event", "--output"], operands: Operands::Command(0), ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["strace", "ltrace"],
        role: Role::Runner,
        valued: &["-a", "-b", "-e", "-E", "-I", "-o", "-O", "-p", "-P", "-s", "-S", "-u", "-X"],
        runs: &[Runs { operands: Operands::Command(0), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["valgrind"],
        role: Role::Runner,
        valued: &["-s", "-n"],
        runs: &[Runs { operands: Operands::Command(0), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program { names: &["nm", "objdump", "readelf", "ldd", "otool"], output: Output::Data, ..PLAIN },
    Program {
        names: &["zig"],
        footprint: &Footprint {
            caches: &["$ZIG_GLOBAL_CACHE_DIR"],
            places: &[("ZIG_GLOBAL_CACHE_DIR", None)],
            variable_prefixes: &["ZIG_"],
            shared_caches: &["zig"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["bazel", "bazelisk"],
        footprint: &Footprint {
            caches: &["$BAZELISK_HOME"],
            places: &[("BAZELISK_HOME", None)],
            variables: &["USE_BAZEL_VERSION"],
            variable_prefixes: &["BAZEL"],
            shared_caches: &["bazel", "bazelisk"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["conan"],
        footprint: &Footprint {
            caches: &["$CONAN_HOME/p"],
            places: &[("CONAN_HOME", Some("~/.conan2"))],
            variable_prefixes: &["CONAN_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["vcpkg"],
        footprint: &Footprint {
            caches: &["$VCPKG_DOWNLOADS", "$VCPKG_DEFAULT_BINARY_CACHE"],
            places: &[("VCPKG_DOWNLOADS", None), ("VCPKG_DEFAULT_BINARY_CACHE", None)],
            variable_prefixes: &["VCPKG_"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
];
