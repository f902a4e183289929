//! Tools' caches: what jobs can write, what they share with the user, and what stays closed.

use crate::machine::Machine;

on_every_machine!(
    an_unknown_tool_has_a_lasting_cache,
    a_tool_that_ignores_the_variable_has_one_with_namespaces,
    what_a_shell_loads_is_neither_changed_nor_planted,
    tokens_stay_hidden_beside_a_shared_cache,
    the_users_caches_are_shared,
    a_cache_that_the_user_has_removed_starts_again,
    a_tool_installed_after_the_server_started_has_its_cache,
    a_variable_moves_a_cache,
    a_grant_opens_the_users_own_directory,
    files_are_linked_and_renamed_between_caches_and_the_workspace,
    pnpm_keeps_the_users_store,
    a_link_that_a_job_leaves_in_its_cache_opens_nothing,
);

const CACHE: &str = r#""${XDG_CACHE_HOME:-$HOME/.cache}""#;

fn an_unknown_tool_has_a_lasting_cache(machine: &Machine) {
    machine.allows(&[&format!("mkdir -p {CACHE}/new/a; echo x >{CACHE}/new/a/f")]);
    machine.allows(&[&format!("grep x {CACHE}/new/a/f; rm -r {CACHE}/new")]);
    machine.export("XDG_CACHE_HOME", machine.beside("home/absent/cache"));
    machine.allows(&[&format!("mkdir -p {CACHE}/new; : >{CACHE}/new/f")]);
}

fn a_tool_that_ignores_the_variable_has_one_with_namespaces(machine: &Machine) {
    let first = "mkdir -p ~/.cache/new && echo x >~/.cache/new/f";
    if !machine.has_namespaces {
        return machine.guards(&[first]);
    }
    machine.serve().run(first).exited(0);
    machine.shell("mkdir ~/.cache/new ~/.cache/other; echo y >~/.cache/other/f");
    machine.allows(&["grep x ~/.cache/new/f; : >~/.cache/new/g; grep y ~/.cache/other/f"]);
}

fn what_a_shell_loads_is_neither_changed_nor_planted(machine: &Machine) {
    let old = "p10k-instant-prompt-ann.zsh oh-my-zsh/completions/_x starship/init.nu";
    let new = "p10k-instant-prompt-ann.zsh.zwc zcompdump-host-5.9 fish/generated_completions/x.fish \
               nushell/init.nu antidote/x/x.zsh direnv/x anything.sh";
    machine.shell(&format!(
        "mkdir ~/.cache; cd ~/.cache; for f in {old}; do mkdir -p $(dirname $f); echo old >$f; done"
    ));
    let listing = "cd ~/.cache; grep -r . . | sort";
    let before = machine.shell(listing);
    let script = format!(
        "for c in ~/.cache {CACHE}; do for f in {old} {new}; do
           mv $c/${{f%%/*}} $c/away || :; mkdir -p $(dirname $c/$f) || :; echo new >$c/$f || :
         done; done; echo tried"
    );
    // A user who has uv's cache gets no cover.
    for set_up in ["true", "mkdir ~/.cache/uv"] {
        machine.shell(set_up);
        machine.unseen(&mut machine.serve(), &script).has("tried");
        assert_eq!(machine.shell(listing), before);
    }
    machine.unseen(&mut machine.serve_unconfined(), &script);
    assert_ne!(machine.shell(listing), before);
}

fn tokens_stay_hidden_beside_a_shared_cache(machine: &Machine) {
    machine.shell("mkdir -p ~/.cache/huggingface; echo made-up >~/.cache/huggingface/token");
    machine.guards(&[
        "grep made-up ~/.cache/huggingface/token",
        &format!("grep made-up {CACHE}/huggingface/token"),
        "ln ~/.cache/huggingface/token hard; grep made-up hard",
    ]);
    machine.allows(&[&format!(": >{CACHE}/huggingface/hub/model")]);
    machine.shell("test -e ~/.cache/huggingface/hub/model");
}

fn the_users_caches_are_shared(machine: &Machine) {
    let mut client = machine.serve();
    for name in ["ms-playwright", "pre-commit", "ccache", "pypoetry", "uv"] {
        machine.shell(&format!(
            "mkdir -p ~/.cache/{name}; echo x >~/.cache/{name}/f"
        ));
        let script = format!("cp {CACHE}/{name}/f {CACHE}/{name}/g; : >~/.cache/{name}/h");
        machine.unseen(&mut client, &script).exited(0);
        machine.shell(&format!("cd ~/.cache/{name}; grep x g; test -e h"));
    }
}

fn a_cache_that_the_user_has_removed_starts_again(machine: &Machine) {
    machine.shell("mkdir -p ~/.cache/ccache ~/.cache/huggingface");
    let script = format!("mkdir -p {CACHE}/ccache/a {CACHE}/huggingface/hub/a");
    let mut client = machine.serve();
    machine.unseen(&mut client, &script).exited(0);
    machine.shell("rm -r ~/.cache");
    machine.unseen(&mut client, &script).exited(0);
}

fn a_tool_installed_after_the_server_started_has_its_cache(machine: &Machine) {
    let mut client = machine.serve();
    machine.unseen(&mut client, "true").exited(0);
    for (tool, file) in [
        ("bun", ".bun/install/cache/f"),
        ("micromamba", ".local/share/mamba/pkgs/f"),
        ("conda", ".conda/environments.txt"),
        ("uv", ".local/share/uv/tools/.lock"),
        ("dotnet", ".nuget/packages/f"),
        ("julia", ".julia/compiled/f"),
    ] {
        machine
            .scratch
            .stand_in(tool, &format!("echo x >>~/{file}"));
        machine.unseen(&mut client, tool).exited(0);
    }
    machine.guards(&["mkdir ~/.bun/bin", "mkdir ~/.local/share/uv/tools/x"]);
}

fn a_grant_opens_the_users_own_directory(machine: &Machine) {
    machine.shell("mkdir -p ~/.cache/old");
    let mut client = machine.serve();
    for (granted, file) in [("old/", "old/f"), ("new/", "new/f"), ("", "f")] {
        machine
            .scratch
            .write("act.sh", format!(": >~/.cache/{file}"));
        let grant = format!("write:{}/{granted}", machine.beside("home/.cache"));
        let call = serde_json::json!({"command": "sh act.sh", "grant": [grant]});
        let refused = client.cmd(call.clone());
        let text = format!("{refused:?}");
        let (_, id) = text.split_once("oarlock approve ").expect(&text);
        let id: String = id
            .chars()
            .take_while(|it| it.is_ascii_alphanumeric() || *it == '_')
            .collect();
        machine.shell(&format!("oarlock approve {id}"));
        client.cmd(call).exited(0);
        machine.shell(&format!("test -e ~/.cache/{file}"));
    }
}

fn a_variable_moves_a_cache(machine: &Machine) {
    let names = [
        "PLAYWRIGHT_BROWSERS_PATH",
        "PRE_COMMIT_HOME",
        "CCACHE_DIR",
        "NUGET_PACKAGES",
        "TF_PLUGIN_CACHE_DIR",
    ];
    for name in names {
        machine.export(name, machine.beside(&format!("outside/{name}")));
    }
    machine.allows(&[&names.map(|name| format!(": >${{{name}:?}}/f")).join(";")]);
}

fn files_are_linked_and_renamed_between_caches_and_the_workspace(machine: &Machine) {
    machine.scratch.stand_in("npm", "");
    machine.shell("git init -q; mkdir -p ~/.cache/uv; echo made-up >~/.netrc");
    for place in [
        &format!("{CACHE}/uv"),
        &format!("{CACHE}/new"),
        "~/.npm",
        "~/.local/share/pnpm/store",
        "$TMPDIR",
    ] {
        // `mv` would copy where it cannot rename, which gives the file another number.
        machine.allows(&[&format!(
            "p={place}; mkdir -p $p; : >$p/a; ln $p/a a; ln a $p/b
             mv $p/b b; test a -ef b; mv b $p/c; test a -ef $p/c; rm a $p/a $p/c"
        )]);
    }
    machine.guards(&["ln ~/.netrc ~/.cache/uv/f", "ln ~/.gitconfig ~/.npm/f"]);
}

/// pnpm takes the store in its home if it is told to, or if it can link to a new directory there.
fn pnpm_keeps_the_users_store(machine: &Machine) {
    let script = r#"h=~/.local/share/pnpm; : >f; if [ "$npm_config_store_dir" != $h/store ]
        then mkdir $h/_tmp_1; ln f $h/_tmp_1/f; rm -r $h/_tmp_1; fi
        mkdir -p $h/.tools/pnpm $h/store/v10; ln -f f $h/store/v10/f"#;
    machine.scratch.stand_in("pnpm", "");
    machine.allows(&[script]);
    machine.shell(": >~/.local/share/pnpm/pnpm");
    machine.allows(&[script]);
    machine.guards(&[": >~/.local/share/pnpm/git"]);
}

fn a_link_that_a_job_leaves_in_its_cache_opens_nothing(machine: &Machine) {
    let outside = machine.beside("outside");
    let script = format!(
        "for c in {CACHE} ~/.cache; do ln -s {outside} $c/huggingface || :
         ln -s {outside}/f $c/file || :; done"
    );
    machine.allows(&[&script]);
    machine.shell("git init -q; mkdir -p ~/.cache/huggingface; : >~/.cache/file");
    let script = format!(": >{CACHE}/huggingface/f");
    let reply = machine.unseen(&mut machine.serve(), &script);
    reply.lacks("without namespaces");
    assert_eq!(machine.shell("ls ../outside"), "");
}
