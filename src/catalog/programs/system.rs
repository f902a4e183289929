//! These rows describe the utilities of a Unix system.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["find"],
        destroys: &[FILES],
        role: Role::Find,
        readers: &[
            Reader { unsafe_options: &["-exec", "-execdir", "-ok", "-okdir", "-delete", "-fprint",
                "-fprint0", "-fprintf", "-fls", "-files0-from", "-follow"], ..Reader::FILES },
        ],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["fd"],
        role: Role::Fd,
        code_options: &["-x", "-X", "--exec", "--exec-batch"],
        output: Output::Data,
        ..PLAIN
    },
    Program { names: &["fdfind"], role: Role::Fd, output: Output::Data, ..PLAIN },
    Program {
        names: &["sed"],
        role: Role::Sed,
        valued: &["-i?", "-e", "-f", "-l", "--expression", "--file", "--line-length"],
        readers: &[
            Reader { reads: Reads::BySedScript, unsafe_options: &["-i", "-e", "-f", "--in-place",
                "--expression", "--file"], ..Reader::FILES },
        ],
        writer: Some(&Writer { writes: Writes::InPlace, valued: &["-i?", "-e", "-f", "-l",
            "--expression", "--file"] }),
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["gsed"],
        role: Role::Sed,
        valued: &["-i?", "-e", "-f", "-l", "--expression", "--file", "--line-length"],
        ..PLAIN
    },
    Program {
        names: &["tar", "gtar", "bsdtar"],
        role: Role::Tar,
        valued: &["-b", "-C", "-f", "-g", "-H", "-K", "-L", "-N", "-T", "-V", "-X",
            "--checkpoint-action"],
        runs: &[
            Runs { scripts: &["-I", "-F", "--to-command", "--use-compress-program", "--info-script",
                "--new-volume-script"], helpers: &["--rsh-command"], ..Runs::NOTHING },
        ],
        data_arguments: &["-t", "-tf", "-tvf", "-tzf", "-tzvf", "-tvzf", "-ztvf", "-tjf", "-tJf",
            "tf", "tvf", "tzf", "tzvf"],
        ..PLAIN
    },
    Program {
        names: &["rg"],
        valued: &["-e", "-g", "-t", "-T"],
        runs: &[Runs { scripts: &["--hostname-bin"], helpers: &["--pre"], ..Runs::NOTHING }],
        readers: &[
            Reader { valued: &["-e", "-g", "-t", "-T"], unsafe_options: &["--pre", "--hostname-bin",
                "-L", "--follow"], ..Reader::FILES },
        ],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["split", "gsplit"],
        runs: &[Runs { scripts: &["--filter"], ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["sort"],
        valued: &["-k", "-t"],
        runs: &[Runs { scripts: &["--compress-program"], ..Runs::NOTHING }],
        readers: &[
            Reader { valued: &["-k", "-t"], unsafe_options: &["-o", "-T", "--output",
                "--temporary-directory", "--compress-program", "--files0-from"], ..Reader::FILES },
        ],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["gsort"],
        valued: &["-k", "-t"],
        runs: &[Runs { scripts: &["--compress-program"], ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["rsync"],
        valued: &["-B", "-f", "-M", "-T"],
        runs: &[Runs { helpers: &["-e", "--rsh"], ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["zip"],
        runs: &[Runs { helpers: &["--unzip-command"], ..Runs::NOTHING }],
        ..PLAIN
    },
    Program {
        names: &["man"],
        valued: &["-L", "-M", "-S"],
        runs: &[Runs { scripts: &["-P", "--pager"], ..Runs::NOTHING }],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["curl"],
        role: Role::Downloader,
        writer: Some(&Writer { writes: Writes::Values(&["-o", "--output"]), valued: &["-o", "-H",
            "-d", "-X", "-u", "-A", "--output"] }),
        output: Output::Data,
        footprint: &Footprint {
            secret_files: &["~/.netrc"],
            variables: &["CURL_CA_BUNDLE"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["wget"],
        role: Role::Downloader,
        writer: Some(&Writer { writes: Writes::Values(&["-O", "--output-document"]), valued: &["-O",
            "--output-document"] }),
        ..PLAIN
    },
    Program { names: &["fetch", "https", "aria2c"], role: Role::Downloader, ..PLAIN },
    Program { names: &["http"], role: Role::Downloader, output: Output::Data, ..PLAIN },
    Program {
        names: &["wc"],
        role: Role::Counter,
        readers: &[Reader { unsafe_options: &["--files0-from"], ..Reader::FILES }],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["nproc"],
        role: Role::Counter,
        readers: &[Reader { reads: Reads::Nothing, ..Reader::FILES }],
        ..PLAIN
    },
    Program {
        names: &["seq", "id"],
        role: Role::Counter,
        readers: &[Reader { reads: Reads::Nothing, ..Reader::FILES }],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["date"],
        role: Role::Counter,
        readers: &[
            Reader { reads: Reads::Listing(&["+%s", "+%F", "+%Y", "+%Y-%m-%d"]), valued: &["-d",
                "--date"], unsafe_options: &["-s", "--set"], ..Reader::FILES },
        ],
        output: Output::Data,
        ..PLAIN
    },
    Program { names: &["bc", "getconf", "pgrep"], role: Role::Counter, ..PLAIN },
    Program {
        names: &["systemctl", "loginctl", "init", "telinit"],
        role: Role::Subcommands,
        valued: &["-H", "-M", "-t", "-p"],
        ..PLAIN
    },
    Program {
        names: &["rm"],
        destroys: &[FILES],
        role: Role::Remove,
        writer: Some(&Writer { writes: Writes::Removed, valued: &[] }),
        output: Output::Nothing,
        ..PLAIN
    },
    Program { names: &["dd"], role: Role::Dd, ..PLAIN },
    Program {
        names: &["tee"],
        role: Role::Overwrite,
        writer: Some(&Writer { writes: Writes::Operands, valued: &[] }),
        ..PLAIN
    },
    Program { names: &["shred"], destroys: &[FILES], role: Role::Overwrite, ..PLAIN },
    Program {
        names: &["cp"],
        role: Role::Overwrite,
        writer: Some(&Writer { writes: Writes::Destination, valued: &["-t", "-S", "-m", "-o", "-g",
            "--target-directory", "--suffix", "--mode", "--owner", "--group"] }),
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["mkfs", "mke2fs", "mkswap", "wipefs", "blkdiscard", "mkdosfs", "newfs"],
        hazard: Some(Hazard::FormatsDisk),
        ..PLAIN
    },
    Program {
        names: &["shutdown", "reboot", "halt", "poweroff"],
        hazard: Some(Hazard::ShutsDown),
        ..PLAIN
    },
    Program {
        names: &["oarlock"],
        role: Role::Oarlock,
        valued: &["-c", "--workspace", "--project", "--token", "--config", "--profile", "--tools",
            "--policy-dir", "--policies", "--sandbox", "--network", "--timeout", "--cwd",
            "--shell"],
        output: Output::Data,
        ..PLAIN
    },
    Program { names: &["dircolors"], set_up: &["-s", "-k", "-b"], ..PLAIN },
    Program {
        names: &["sleep"],
        readers: &[Reader { reads: Reads::Nothing, ..Reader::FILES }],
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["tr", "basename", "dirname", "which", "whoami", "uname"],
        readers: &[Reader { reads: Reads::Nothing, ..Reader::FILES }],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["ls", "cat", "head", "tail", "nl", "tac", "cut", "paste", "comm", "cmp", "stat",
            "df", "realpath", "readlink", "od"],
        readers: &[Reader::FILES],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["du"],
        readers: &[Reader { unsafe_options: &["--files0-from"], ..Reader::FILES }],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["grep", "egrep", "fgrep"],
        readers: &[
            Reader { valued: &["-e"], unsafe_options: &["-R", "--dereference-recursive"],
                ..Reader::FILES },
        ],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["diff"],
        readers: &[Reader { unsafe_options: &["-r", "--recursive"], ..Reader::FILES }],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["uniq"],
        readers: &[Reader { reads: Reads::OneFile, valued: &["-f", "-s", "-w"], ..Reader::FILES }],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["tree"],
        readers: &[Reader { unsafe_options: &["-o", "-R", "-l"], ..Reader::FILES }],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["touch"],
        writer: Some(&Writer { writes: Writes::Operands, valued: &["-d", "-r", "-s", "-t", "--date",
            "--reference", "--size"] }),
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["truncate"],
        writer: Some(&Writer { writes: Writes::Operands, valued: &["-d", "-r", "-s", "-t", "--date",
            "--reference", "--size"] }),
        ..PLAIN
    },
    Program {
        names: &["mkdir"],
        writer: Some(&Writer { writes: Writes::Directories, valued: &["-m", "--mode"] }),
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["mv", "ln"],
        writer: Some(&Writer { writes: Writes::Destination, valued: &["-t", "-S", "-m", "-o", "-g",
            "--target-directory", "--suffix", "--mode", "--owner", "--group"] }),
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["install"],
        writer: Some(&Writer { writes: Writes::Destination, valued: &["-t", "-S", "-m", "-o", "-g",
            "--target-directory", "--suffix", "--mode", "--owner", "--group"] }),
        ..PLAIN
    },
    Program {
        names: &["rmdir"],
        writer: Some(&Writer { writes: Writes::Removed, valued: &[] }),
        output: Output::Nothing,
        ..PLAIN
    },
    Program {
        names: &["unlink"],
        destroys: &[FILES],
        writer: Some(&Writer { writes: Writes::Removed, valued: &[] }),
        ..PLAIN
    },
    Program {
        names: &["bat", "less", "more", "awk", "gawk", "join", "column", "fold", "fmt", "rev",
            "colordiff", "ag", "ack", "locate", "eza", "exa", "file", "jq", "yq", "xq", "xmllint",
            "xxd", "hexdump", "strings", "base64", "zcat", "bzcat", "xzcat", "zgrep", "iconv",
            "md5sum", "sha1sum", "sha256sum", "whereis", "printenv", "ps", "lsof", "ss", "netstat",
            "free", "hostname", "info", "yes", "dig", "sqlite3", "duckdb", "cloc", "tokei",
            "zipinfo", "lsblk", "lscpu", "getent", "pdftotext"],
        output: Output::Data,
        ..PLAIN
    },
    Program { names: &["chmod"], destroys: &[PERMISSIONS], output: Output::Nothing, ..PLAIN },
    Program { names: &["chown", "chgrp"], destroys: &[PERMISSIONS], ..PLAIN },
    Program { names: &["unzip"], data_arguments: &["-t", "-l", "-p"], ..PLAIN },
];
