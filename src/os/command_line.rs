//! Windows gives a program one line of text, which each kind of program splits in its own way.

use std::io;

use super::{Family, ShellCall};

/// cmd takes what follows these as it is, between one pair of quotes.
const CMD_OPTIONS: [&str; 5] = ["/d", "/e:on", "/v:off", "/s", "/c"];
const POWERSHELL_OPTIONS: [&str; 4] = ["-NoLogo", "-NoProfile", "-NonInteractive", "-Command"];
/// PowerShell would otherwise turn every program's failure into 1.
const POWERSHELL_EXIT: &str = "\n\nif (!$?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }";
/// Both a command line and a variable hold 32,767 characters.
const PIECE_BYTES: usize = 30_000;

/// Says how `shell` is made to run exactly `text`, and read no start-up file.
pub fn shell_call(shell: &str, text: &str) -> io::Result<ShellCall> {
    let mut variables = Vec::new();
    let (options, last): (&[&str], _) = match &*Family::Windows.program_name(shell) {
        "cmd" if text.trim_end().contains(['\r', '\n']) => {
            return Err(refusal("cmd runs only one line. Join the lines with `&&`"));
        }
        "cmd" => (&CMD_OPTIONS, text.trim_end().to_owned()),
        "pwsh" | "powershell" => (&POWERSHELL_OPTIONS, format!("{text}{POWERSHELL_EXIT}")),
        // Git Bash halves the backslashes in its command line, and so would run other text than
        // was judged. It leaves variables alone.
        name @ ("bash" | "sh" | "dash") => {
            let (mut rest, mut names, mut values) = (text, String::new(), String::new());
            while !rest.is_empty() {
                let piece;
                (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
                let variable = format!("OARLOCK_SCRIPT_{}", variables.len());
                names += &format!("unset {variable}; ");
                values += &format!("${variable}");
                variables.push((variable, piece.to_owned()));
            }
            let options: &[&str] = match name {
                "bash" => &["--norc", "-c"],
                _ => &["-c"],
            };
            (options, format!("eval \"{names}{values}\""))
        }
        _ => (&["-c"], text.to_owned()),
    };
    let words = [shell].into_iter().chain(options.iter().copied());
    Ok(ShellCall {
        arguments: words.map(str::to_owned).chain([last]).collect(),
        variables,
    })
}

/// Only cmd can run a batch file.
pub fn is_batch_file(program: &str) -> bool {
    let name = program.trim_end_matches(['.', ' ']).to_ascii_lowercase();
    name.ends_with(".bat") || name.ends_with(".cmd")
}

/// Writes the line that gives `program` these arguments. A batch file's is a line for cmd.
pub fn command_line(program: &str, arguments: &[&str]) -> io::Result<String> {
    let for_cmd = |text: &str| format!("cmd.exe {} \"{text}\"", CMD_OPTIONS.join(" "));
    let mut line = format!("\"{program}\"");
    if is_batch_file(program) {
        // No quoting keeps cmd from acting on these.
        let is_unsafe = |word: &&str| word.contains(['"', '%', '\r', '\n']);
        if arguments.iter().chain([&program]).any(is_unsafe) {
            return Err(refusal(
                "a batch file cannot be given a quote, a percent sign or a line break safely",
            ));
        }
        arguments.iter().for_each(|it| push_quoted(&mut line, it));
        line = for_cmd(&line);
    } else if let Some((text, options)) = arguments.split_last()
        && options == CMD_OPTIONS
        && Family::Windows.program_name(program) == "cmd"
    {
        line = for_cmd(text);
    } else {
        arguments.iter().for_each(|it| push_quoted(&mut line, it));
    }
    match line.encode_utf16().count() {
        ..32_767 => Ok(line),
        _ => Err(refusal(
            "Windows takes no command line of 32,767 characters. Put the text in a file",
        )),
    }
}

/// Quotes a word by the C runtime's rules. All but plain words are quoted, since some programs
/// expand the rest.
fn push_quoted(line: &mut String, word: &str) {
    line.push(' ');
    let is_plain = |it: char| it.is_ascii_alphanumeric() || r"-_./:\+".contains(it);
    if !word.is_empty() && word.chars().all(is_plain) {
        return line.push_str(word);
    }
    line.push('"');
    let mut backslashes = 0;
    for character in word.chars() {
        if character == '"' {
            line.push_str(&"\\".repeat(backslashes + 1));
        }
        line.push(character);
        backslashes = if character == '\\' {
            backslashes + 1
        } else {
            0
        };
    }
    line.push_str(&"\\".repeat(backslashes));
    line.push('"');
}

fn refusal(reason: &'static str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line_of(shell: &str, text: &str) -> io::Result<String> {
        let call = shell_call(shell, text)?;
        let words: Vec<&str> = call.arguments.iter().map(String::as_str).collect();
        command_line(shell, &words[1..])
    }

    #[test]
    fn each_argument_stays_one() {
        let words = [
            "-v",
            "",
            "a b",
            r#"say "hi""#,
            r"a b\",
            r#"\""#,
            r"C:\x\",
            "*",
        ];
        assert_eq!(
            command_line(r"C:\a b\x.exe", &words).unwrap(),
            r#""C:\a b\x.exe" -v "" "a b" "say \"hi\"" "a b\\" "\\\"" C:\x\ "*""#
        );
    }

    #[test]
    fn a_batch_file_gets_no_text_that_cmd_would_act_on() {
        assert_eq!(
            command_line(r"C:\npm.CMD", &["run", "a&b", "x|y>z"]).unwrap(),
            r#"cmd.exe /d /e:on /v:off /s /c ""C:\npm.CMD" run "a&b" "x|y>z"""#
        );
        for word in ["\"&calc", "%PATH%", "a\nb", "a\rb"] {
            for program in ["x.bat", "x.cmd. ."] {
                assert!(command_line(program, &[word]).is_err(), "{word}");
            }
        }
    }

    #[test]
    fn cmd_gets_its_text_as_written() {
        assert_eq!(
            line_of(r"C:\Windows\CMD.EXE", "echo \"a  b\" & dir\r\n").unwrap(),
            r#"cmd.exe /d /e:on /v:off /s /c "echo "a  b" & dir""#
        );
        assert!(line_of("cmd.exe", "echo a\necho b").is_err());
    }

    #[test]
    fn too_long_a_line_is_refused() {
        let error = line_of("pwsh.exe", &"x".repeat(40_000)).unwrap_err();
        assert!(error.to_string().contains("32,767"));
    }

    #[cfg(unix)]
    #[test]
    fn bash_runs_a_long_script_from_variables_and_passes_none_on() {
        let padding = "é".repeat(PIECE_BYTES);
        let text = format!("# {padding}\nprintf %s 'a\\\\b \"c\"' ${{!OARLOCK_S*}}; exit 7");
        let call = shell_call("bash", &text).unwrap();
        assert_eq!(call.variables.len(), 3);
        let mut bash = std::process::Command::new("bash");
        bash.env_remove("OARLOCK_SANDBOX").envs(call.variables);
        let ended = bash.args(&call.arguments[1..]).output().unwrap();
        assert_eq!(ended.stdout, br#"a\\b "c""#);
        assert_eq!(ended.status.code(), Some(7));
    }
}
