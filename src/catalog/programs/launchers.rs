//! These rows describe programs whose job is to run another.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["nohup", "setsid", "busybox", "unbuffer", "chronic", "linux32", "linux64"],
        role: Role::Launcher(0),
        ..PLAIN
    },
    Program { names: &["nice"], role: Role::Launcher(0), valued: &["-n", "--adjustment"], ..PLAIN },
    Program {
        names: &["ionice"],
        role: Role::Launcher(0),
        valued: &["-c", "-n", "--class", "--classdata"],
        ..PLAIN
    },
    Program {
        names: &["stdbuf"],
        role: Role::Launcher(0),
        valued: &["-i", "-o", "-e", "--input", "--output", "--error"],
        ..PLAIN
    },
    Program {
        names: &["time"],
        role: Role::Launcher(0),
        valued: &["-f", "-o", "--format", "--output"],
        ..PLAIN
    },
    Program { names: &["caffeinate"], role: Role::Launcher(0), valued: &["-t", "-w"], ..PLAIN },
    Program {
        names: &["timeout", "gtimeout"],
        role: Role::Launcher(1),
        valued: &["-k", "-s", "--kill-after", "--signal"],
        ..PLAIN
    },
    Program {
        names: &["flock"],
        role: Role::Launcher(1),
        valued: &["-w", "-E", "--timeout", "--wait", "--conflict-exit-code"],
        ..PLAIN
    },
    Program { names: &["taskset", "chrt"], role: Role::Launcher(1), ..PLAIN },
    Program {
        names: &["env"],
        role: Role::Env,
        valued: &["-u", "-C", "-S", "-a", "--unset", "--chdir", "--split-string", "--argv0"],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["xargs"],
        role: Role::Xargs,
        valued: &["-e?", "-i?", "-l?", "-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s", "--arg-file",
            "--delimiter", "--max-args", "--max-procs", "--max-chars", "--process-slot-var"],
        ..PLAIN
    },
    Program {
        names: &["xvfb-run", "prlimit", "setpriv", "unshare", "fakeroot"],
        role: Role::Runner,
        valued: &["-s", "-n"],
        runs: &[Runs { operands: Operands::Command(0), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["setarch"],
        role: Role::Runner,
        runs: &[Runs { operands: Operands::CommandAfterOptionalOperand, ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["chroot"],
        role: Role::Runner,
        runs: &[Runs { operands: Operands::Command(1), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["nsenter", "ld.so", "ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"],
        role: Role::Runner,
        valued: &["-t", "--target", "--library-path"],
        runs: &[Runs { operands: Operands::Command(0), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["sudo", "doas", "pkexec", "run0"],
        role: Role::Launcher(0),
        valued: &["-u", "-g", "-h", "-p", "-C", "-D", "-R", "-r", "-t", "-T", "-U", "--user",
            "--group", "--host", "--prompt", "--chdir", "--chroot", "--role", "--type"],
        hazard: Some(Hazard::ChangesUser),
        ..PLAIN
    },
    Program {
        names: &["su", "runuser"],
        role: Role::CommandOption,
        valued: &["-c", "-s", "-g", "-u", "--command", "--shell"],
        hazard: Some(Hazard::ChangesUser),
        ..PLAIN
    },
    Program {
        names: &["script", "sg"],
        role: Role::CommandOption,
        valued: &["-c", "--command"],
        ..PLAIN
    },
    Program { names: &["watch"], role: Role::Eval, valued: &["-n", "--interval"], ..PLAIN },
    Program {
        names: &["parallel", "sem"],
        runs: &[
            Runs { valued: &["-j", "-P", "-n", "-N", "-L", "-a", "-d", "-I", "-S", "-C", "--jobs",
                "--max-args", "--arg-file", "--delimiter", "--colsep", "--sshlogin", "--joblog",
                "--results", "--halt", "--timeout", "--delay", "--retries", "--workdir", "--env",
                "--id"], operands: Operands::Template, ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["hyperfine"],
        runs: &[
            Runs { valued: &["-w", "-m", "-M", "-r", "-n", "-u", "-S", "-L", "-P", "--warmup",
                "--runs", "--min-runs", "--max-runs", "--command-name", "--shell", "--export-json",
                "--export-csv", "--export-markdown"], operands: Operands::Scripts, scripts: &["-p",
                "-s", "-c", "--prepare", "--setup", "--cleanup", "--conclude"], ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["entr"],
        runs: &[Runs { operands: Operands::CommandOrScript, ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["watchexec"],
        runs: &[
            Runs { valued: &["-e", "-w", "-i", "-f", "-d", "--exts", "--watch", "--ignore",
                "--filter", "--debounce"], operands: Operands::Script(0), ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["systemd-run"],
        runs: &[
            Runs { valued: &["-u", "-p", "-E", "-M", "-H", "--unit", "--property", "--setenv",
                "--slice", "--description", "--uid", "--gid", "--working-directory"],
                operands: Operands::Command(0), ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["dbus-run-session", "catchsegv", "eatmydata", "rlwrap", "torsocks", "firejail",
            "numactl", "arch", "tini", "dumb-init"],
        runs: &[Runs { operands: Operands::Command(0), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["proxychains", "proxychains4"],
        runs: &[
            Runs { valued: &["-f", "-p", "-d"], operands: Operands::Command(0), ..Runs::NOTHING },
        ],
        ..PLAIN
    },
    Program {
        names: &["gosu", "su-exec", "faketime"],
        runs: &[Runs { operands: Operands::Command(1), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["bwrap"],
        runs: &[Runs { operands: Operands::CommandAfter(&["--"]), ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["tmux"],
        valued: &["-L", "-S", "-f"],
        runs: &[
            Runs { under: &[&["new", "new-session", "new-window", "neww", "split-window", "splitw",
                "run", "run-shell"]], valued: &["-s", "-n", "-t", "-c", "-e", "-x", "-y", "-l",
                "-F"], operands: Operands::Script(0), ..Runs::NOTHING },
        ],
        ..PLAIN
    },
];
