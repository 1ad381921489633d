//! Tab completion, typed into real shells.

use ccaudit_testkit::{Run, eventually};

use crate::sandbox;

#[test]
fn installed_completion_offers_audit_names_at_the_first_tab() {
    for (shell, start, set_up) in [
        ("bash", "bash --norc", "source /usr/share/bash-completion/bash_completion"),
        ("zsh", "zsh -f", "fpath+=(~/.local/share/zsh/site-functions); autoload compinit; compinit -u"),
        ("fish", "fish", "set fish_autosuggestion_enabled 0"),
    ] {
        let sandbox = sandbox();
        sandbox.audit("security", "");
        sandbox.shell(&format!(
            "SHELL=/bin/{shell} ccaudit completion --install; test $(find ~ -type f | wc -l) = 1"
        ));
        let tmux = |line: &str| sandbox.shell(&format!("tmux -S ../tmux {line}"));
        tmux(&format!("new -d -x 200 '{start}'; tmux -S ../tmux send-keys '{set_up}; echo rea\"\"dy' Enter"));
        eventually(shell, || tmux("capture-pane -p").contains("ready"));
        tmux("send-keys 'ccaudit run se' Tab");
        eventually(shell, || tmux("capture-pane -p").contains("ccaudit run security"));
        tmux("kill-server");
    }
}

#[test]
fn powershell_gets_instructions_and_a_script() {
    let sandbox = sandbox();
    let refused = sandbox.ccaudit("completion --install pwsh").ran();
    assert!(refused.code == Some(1) && refused.stderr.contains("$PROFILE"), "{refused}");
    assert!(sandbox.shell("ccaudit completion powershell").contains("Register-ArgumentCompleter"));
}
