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
        footprint: &Footprint { variable_prefixes: &["CCACHE_"], ..Footprint::NONE },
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
];
