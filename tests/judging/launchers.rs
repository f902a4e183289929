//! A rule holds behind the launchers, dashed names and option orders that the catalog describes.

use serde_json::json;

use crate::table::{expect, with_only, with_rules};

#[test]
fn a_denial_holds_behind_a_launcher() {
    let table = r#"
        deny:
        npx -c 'zap x'
        npx --yes -p a --call='true && zap x'
        npx zap@1.2 x
        npx @scope/zap@latest
        npm exec -c 'zap x'
        npm --call 'zap x' exec
        npm explore a -- zap x
        pnpm -c exec 'zap x'
        pnpm dlx zap@2
        yarn exec 'true; zap'
        bundle exec 'zap x'
        cross-env A=1 zap
        concurrently -n a,b 'sleep 1' 'zap x'
        nodemon --exec 'zap x'
        uvx zap==1.0
        uv tool run --from a zap
        uv run --with-requirements r.txt zap
        pipx run zap
        parallel zap ::: x
        parallel -j 4 'cd {} && zap' ::: a b
        parallel ::: true 'zap x'
        ls | parallel zap
        mise exec -- zap
        mise -C sub x node@20 -- zap
        mise exec node@20 -c 'zap x'
        asdf exec zap
        pyenv exec zap
        direnv exec . zap
        rustup run nightly zap
        cargo +nightly watch -s 'zap x'
        nix develop .#ci -c zap
        nix-shell -p a --run 'zap x'
        aws-vault exec dev -- zap
        hyperfine -w 3 true 'zap x'
        hyperfine --prepare zap true
        watchexec -e rs -- zap
        ls | entr -r zap
        systemd-run --user -p A=1 zap
        gdb -q --args zap x
        perf stat -e cycles zap
        tmux new-session -d -s a 'zap x'
        ssh -o proxycommand='zap x' host
        git difftool -x zap
        git -C sub difftool --extcmd=zap HEAD
        git clone -u zap a b
        git archive --remote=a --exec=zap HEAD
        git filter-branch --msg-filter zap
        git grep -Ozap x
        git grep --open-files-in-pager=zap x
        git submodule --quiet foreach --recursive zap
        git bisect run zap
        timeout 5 mise exec -- npx -c 'parallel zap ::: x'
        allow:
        npx eslint -c zap
        npx -p zap other
        npm install zap
        mise exec zap -- true
        mise exec -- grep -c zap a
        mise install zap
        parallel echo ::: zap
        parallel 'gzip {}' ::: zap
        hyperfine -n zap true
        direnv exec zap true
        ssh -o User=zap host
        git difftool zap
        git grep -O zap
        git push -u zap
        git clean -n -x zap
    "#;
    expect(&with_rules("deny zap **"), table);
}

#[test]
fn a_dashed_program_is_its_subcommand() {
    let table = "
        deny:
        /usr/lib/git-core/git-tag v1
        git-core/git-tag v1
        env git-tag
        git-rebase -x 'git tag v1'
        docker-compose -f a.yml down
        git -C sub lfs push origin
        kubectl-krew list
        ask:
        git-core/git-push --force
        git-reset --hard
        allow:
        git-core/git-status
        git lfs pull
        docker-compose up
        other-tag v1
        ./kubectl-setup.sh
    ";
    let rules =
        "deny git tag **\ndeny docker compose down **\ndeny git-lfs push **\ndeny kubectl **";
    expect(&with_rules(rules), table);
}

#[test]
fn a_denial_holds_with_options_between_the_words_of_a_subcommand() {
    let rules = "deny gh pr merge **\ndeny gh repo deploy-key add **\ndeny git remote add **\n\
        deny git stash drop\ndeny docker compose down ** -v **\ndeny docker system prune **\n\
        deny kubectl delete pod **\ndeny npm config set **\ndeny npm install **\n\
        deny cargo nextest run **\ndeny cargo test slow\ndeny aws s3 rm **\ndeny uv pip install **";
    let table = r#"
        deny:
        gh pr -R a/b merge
        gh pr --repo=a/b merge 1
        gh -R a/b pr --subject x merge 1
        gh repo -R a/b deploy-key -R a/b add k
        git remote -v add o url
        git -C sub stash -q drop
        docker compose -f a.yml --dry-run down -v
        docker --context c system --filter a=b prune
        kubectl delete -n a pod x
        kubectl delete --force pod x
        kubectl --as admin delete --grace-period 0 pod x
        npm config --global set a b
        npm --omit dev install
        cargo +nightly nextest --color never run
        aws --profile p s3 --region r rm s3://a
        uv pip --quiet install a
        ask:
        gh pr -R a/b "$(cat verb)"
        allow:
        gh pr -R a/b view 1
        gh pr -R merge view
        gh pr list --search merge
        git stash -m drop
        git remote -v show add
        docker compose -f down up -v
        kubectl delete -n pod service x
        cargo test -p slow
    "#;
    expect(&with_rules(rules), table);
}

#[test]
fn another_spelling_never_widens_an_allow_rule() {
    let table = "
        allow:
        gh pr view 1
        git status
        ask:
        gh pr --web view 1
        ./git-status
        mise exec -- git status
        git -c remote.origin.url=/elsewhere status
    ";
    expect(&with_only("allow gh pr view **\nallow git status"), table);
}

#[test]
fn the_shell_of_a_call_is_a_program_too() {
    let scratch = with_rules("deny zap **");
    let run = |shell: &str| {
        scratch.program(&scratch.path(shell), &format!("touch {shell}.ran"));
        let call = json!({"command": "true", "shell": format!("./{shell}")});
        let reply = scratch.serve().cmd(call);
        (reply, scratch.exists(&format!("{shell}.ran")))
    };
    let (reply, has_run) = run("zap");
    reply.has("deny zap **");
    assert!(!has_run);
    assert!(run("other").1);
}
