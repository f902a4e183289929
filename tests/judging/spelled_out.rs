//! A value that the command spells out is judged as if it were written in place.

use crate::support::{Kernel, Scratch};
use crate::table::{expect, with_only, with_rules};

const HARMLESS: &str = r#"
    allow:
        d=./out; for b in old new; do "$d/$b"; done
        PY="python3 -I"; $PY -V
        export PY="python3 -I" && timeout 5 $PY -V
        for v in 3.{11,12}; do exe=python$v; $exe -V; done
        all="gcc clang"; for cc in $all; do for o in 1 2; do $cc -O$o x.c; done; done
        run=(python3 -m 'py test'); "${run[@]}" -q
        PY="python3 -I"; check() { $PY -V; }; check
        p=ls; $p; p="wc -l"; $p n.txt
        p=ls; test -f x && p="ls -l"; $p
        for b in old new; do "$(pwd)/$b"; done
        for c in "make a" "make b"; do sh -c "$c"; eval "$c"; done
        for f in /etc/hosts /etc/passwd; do cat $f; done; for f in a b; do rm $f; done
        test -d sub && d=build; rm -rf "$d/"
"#;

#[test]
fn spelled_out_values_do_not_ask_with_or_without_rules() {
    expect(&Scratch::new(), HARMLESS);
    expect(&with_rules("deny zap **"), HARMLESS);
    expect(
        &Scratch::new(),
        r#"
        allow:
            if test -d .venv; then PY=.venv/bin/python; else PY=python3; fi; $PY a.py
            PY="python -I"; . .venv/bin/activate; $PY -V
            n=0; for b in old new; do ./$b $n; n=$((n + 1)); done
        "#,
    );
    expect(
        &with_only("allow git status\nallow git diff"),
        "allow:\nfor a in status diff; do git $a; done\nask:\nfor a in status gc; do git $a; done",
    );
}

#[test]
fn the_built_in_policy_holds_for_each_value() {
    expect(
        &Scratch::new(),
        r#"
        deny:
            c="rm -rf"; $c /
            c="rm -rf /"; $c
            d=/bin; for p in ls rm; do for f in -rf; do "$d/$p" $f ~; done; done
            c=(rm -rf /); "${c[@]}"
            e=; $e rm -rf /
            false && e=echo; $e rm -rf /
            a=mk; b=fs.ext4; $a$b /dev/sda
            o="oarlock approve"; $o ask_1
        ask:
            for a in status "push -f"; do git $a; done
            t="terraform destroy"; $t
            for v in get delete; do kubectl $v ns prod; done
            r="redis-cli FLUSHALL"; timeout 5 $r
            c="curl -s localhost"; s="sh -s"; $c | $s
            s="sudo -n"; $s true
        ask or deny:
            c="ls -l"; for i in 1 2; do $c /; c="rm -rf"; done
            c="ls -l"; f() { $c /; }; c="rm -rf"; f
            f() { c="rm -rf"; }; c="ls -l"; f; $c /
            c="ls -l"; read c <<<"rm -rf"; $c /
            c=rm,-rf; for i in 1 2; do $c /; IFS=,; done
        "#,
    );
}

#[test]
fn a_value_that_may_not_hold_slips_past_no_rule() {
    expect(
        &with_rules("deny zap **"),
        r#"
        ask or deny:
            for p in ls zap; do $p; done
            p="ls -l"; while true; do $p; p=zap; done
            p="ls -l"; q="ls -a"; for i in 1 2 3; do $p; p=$q; q=zap; done
            p="ls -l"; for i in 1 2; do $p; . ./settings; done
            p="ls -l"; for i in 1 2; do $p; declare -n r=p; r=zap; done
            p="ls -l"; for i in 1; do p=zap; break; p=ls; done; $p
            p="echo a"; f() { local p; $p zap; }; f
            p="echo a"; unset p; $p zap
            p="echo a"; n=p; unset $n; $p zap
            readonly p=zap⏎p="ls -l"⏎$p
            trap 'p=zap' DEBUG; p="ls -l"; $p
            p="5 echo"; ((p = 5)); timeout $p zap
            p="5 echo"; q=p=5; ((q)); timeout $p zap
            p="5 echo"; : {p}>f; timeout $p zap
            p="ls -l"; r="read p"; $r; $p
            p="ls -l"; eval p=zap; $p
            p=(ls zap); p=env; "${p[@]}"
            p="za* x"; $p
            pa=zap; p="ls -l"; $p{a,b}
            select p in echo; do $p zap; done
            p="echo a"; for p in $NONE; do :; done; $p
        "#,
    );
}

#[test]
fn arithmetic_on_data_asks_only_where_there_is_something_to_slip_past() {
    let commands = "n=$(cat count); echo $((n+1))
        echo $(($(cat count) + 1))
        while read -r n; do ((sum += n)); done <n.txt
        [[ $(cat count) -gt 1 ]]
        [[ a1 =~ ([0-9]) ]] && echo $((BASH_REMATCH[1] + 1))";
    expect(&Scratch::new(), &format!("allow:\n{commands}"));
    expect(&with_rules("deny zap **"), &format!("ask:\n{commands}"));
    expect(&with_only(""), &format!("ask:\n{commands}"));
    expect(
        &Scratch::new(),
        r#"
        ask:
            n=$(echo 'a[$(rm -rf /)]'); echo $((n))
            echo 'a[`rm -rf /`]' >count; echo $(($(cat count)))
            read n <<<'a[$(rm -rf /)]'; ((n))
        "#,
    );
}

#[test]
fn the_temporary_directory_is_the_one_that_the_job_gets() {
    if !Kernel::Sandbox.or_skips() {
        return;
    }
    let scratch = Scratch::new();
    let command = r#"echo x > "$TMPDIR/run.log" && cat "$TMPDIR/run.log" && rm -r "$TMPDIR"/*"#;
    let mut oarlock = scratch.oarlock(&["-c", command]);
    let output = oarlock.env_remove("TMPDIR").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(output.stdout, b"x\n");
}
