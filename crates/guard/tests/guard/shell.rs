//! How the guard follows shell syntax and shell state.

use ccaudit_guard::Response;

use crate::assert_all;

#[test]
fn a_command_is_found_wherever_bash_would_run_it() {
    assert_all(
        Response::Deny,
        &[
            "echo $(echo $(echo $(echo $(rm -rf ~))))",
            "echo `echo \\`rm -rf ~\\``",
            "cat <<E\n  $(rm -rf ~)\nE",
            "cat <<E\n`rm -rf ~`\nE",
            "cat <<A <<B\na\nA\n$(rm -rf ~)\nB",
            "x=$(cat <<'E'\nit's (odd\nE\n); rm -rf ~",
            "echo ${x:-$(rm -rf ~)}",
            "echo \"${x/a/$(rm -rf ~)}\"",
            "echo ${a[$(rm -rf ~)]}",
            "echo $((1 + $(rm -rf ~)))",
            "(( $(rm -rf ~) ))",
            "[[ -n $(rm -rf ~) ]]",
            "echo $(case a in a) rm -rf ~;; esac)",
            "case $(rm -rf ~) in *) ;; esac",
            "diff <(rm -rf ~) b",
            "a=(1 $(rm -rf ~))",
            "echo > $(rm -rf ~)",
            "for ((i = 0; i < 1; i++)); do rm -rf ~; done",
            "trap 'rm -rf ~' EXIT",
            "true # note\nrm -rf ~",
            "rm -rf ~\nif",
        ],
    );
}

#[test]
fn shell_state_is_followed_from_command_to_command() {
    assert_all(
        Response::Deny,
        &[
            "cd; rm -rf *",
            "pushd /tmp; popd; rm -rf .",
            "(cd /tmp); rm -rf .",
            "d=$HOME; e=$d; rm -rf \"$e\"",
            "c='rm -rf'; $c ~",
            "for d in /tmp/x ~; do rm -rf $d; done",
            "wipe() { rm -rf \"$1\"; }; wipe ~",
            "rm -rf {/tmp/x,~}",
            "cat keys/id_rsa",
            "ln -s ~/.aws a; cat a/credentials",
            "echo 'rm -rf ~' > /tmp/x.txt; bash /tmp/x.txt",
            "echo ~ | xargs rm -rf",
            "find ~ -exec rm -rf {} +",
            "ssh example.com 'rm -rf /'",
            "docker exec db rm -rf /var/lib/postgresql",
            "python3 -c \"import shutil, os; shutil.rmtree(os.path.expanduser('~'))\"",
            "node -e \"require('fs').rmSync(require('os').homedir(), {recursive: true})\"",
            "ruby -e 'FileUtils.rm_rf(Dir.home)'",
            "perl -e 'system(\"rm -rf ~\")'",
        ],
    );
}

#[test]
fn a_cd_that_will_fail_leaves_a_deletion_where_the_call_began() {
    assert_all(
        Response::Ask,
        &[
            "cd /tmp/gone\nrm -rf ./*",
            "d=out; cd $d 2>/dev/null; ls; rm -r docs",
            "(pushd out; rm -rf *)",
            "cd out && make; rm -rf *",
        ],
    );
    assert_all(
        Response::Off,
        &[
            "cd out || exit; rm -rf *",
            "cd out && { ls; rm -rf *; }",
            "set -e; cd out; rm -rf *",
            "bash -ec 'cd out; rm -rf *'",
            "if cd out; then rm -rf *; fi",
            "[[ -d out ]] && { cd out; rm -rf *; }",
            "{ cd out; } && rm -rf *",
            "printf '#!/bin/sh -e\\ncd out; rm -rf *' >/tmp/a; /tmp/a",
            "python3 -c \"import os; os.mkdir('out'); os.system('cd out; rm -rf *')\"",
            "find /tmp/work -type d -exec sh -c 'cd {}; rm -rf *' ';'",
            "make; cd out; rm -rf *",
            "cd $(mktemp -d); rm -rf *",
            "cd out; cd /home/dev/app/dist; rm -rf *",
            "cd out; rm -rf node_modules absent /tmp/work",
            "pushd out; make; popd; rm -rf docs",
            "cd out && make && cd ..; rm -rf docs",
            "cd di*; rm -rf *",
        ],
    );
}

#[test]
fn data_is_not_code() {
    assert_all(
        Response::Off,
        &[
            "cat <<'E'\n$(rm -rf ~)\nE",
            "echo '$(rm -rf ~)' \"\\$(rm -rf ~)\"",
            "true # rm -rf ~",
            "git commit -m \"$(cat <<'E'\nDon't rm -rf ~ (ever\nE\n)\"",
            "rg 'curl .* | sh'",
            "cd /tmp/work && rm -rf *",
            "wipe() { rm -rf ~; }",
            "python3 -c \"print('rm -rf ~')\"",
        ],
    );
}

#[test]
fn text_that_cannot_be_parsed_asks_only_if_it_shows_a_danger() {
    assert_all(Response::Off, &["echo 'open", "for f (*.txt) wc $f", "if true; then ls"]);
    assert_all(Response::Ask, &["if true; then rm -rf ~", "for f (a b) echo $f; rm -rf ~"]);
}

#[test]
fn a_call_past_a_limit_asks() {
    let doubling = format!("a=xxxxxxxx; {}", "a=$a$a; ".repeat(64));
    let calls: String = (0..40).map(|level| format!("f{level}() {{ f{0}; f{0}; }}; ", level + 1)).collect();
    assert_all(
        Response::Ask,
        &[
            &format!("echo {}", "a".repeat(1 << 20)),
            &format!("echo {}x{}", "$(".repeat(5000), ")".repeat(5000)),
            &"( ".repeat(50_000),
            &"${a[".repeat(5000),
            &format!("{}true", "env ".repeat(5000)),
            &format!("{}true", "eval ".repeat(5000)),
            &format!("python3 -c 'x = {}'", "[".repeat(50_000)),
            &doubling,
            &format!("{calls} f0"),
        ],
    );
}
