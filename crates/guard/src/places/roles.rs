//! Recognises files with a special purpose, such as credentials. To add one, add its pattern to
//! `KNOWN_FILES`.

use ccaudit_agent::protection::FileKind;

use super::agent_files::{self, AgentFile};
use super::{Zone, covers, file_name};
use crate::wildcard::{has_word, matches_any};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// Writing to this file does no harm, as with `/dev/null`.
    Harmless,
    Credentials,
    /// A private key outside the usual stores.
    Key,
    EnvFile,
    ProductionEnvFile,
    /// Decides who may log in or become root.
    Accounts,
    AuthorizedKeys,
    Disk,
    Logs,
    /// Runs automatically or decides what does, like `~/.bashrc` or a cron table.
    Startup,
    GitHook,
    GitData,
    /// Holds an agent's hooks, or decides whether they run.
    AgentSettings(AgentFile),
    /// ccaudit's checks, baselines and settings.
    Checks,
    Trail,
    /// ccaudit's unredacted copies of the user's files, including secret ones.
    Checkpoints,
    GuardProgram,
}

use Role::*;

/// The first match wins. Patterns are in lower case; `~` is any home, and `%` is any folder. One that ends in
/// `/` covers the folder and all below it.
const TABLE: &[(Role, &str)] = &[
    (
        Harmless,
        "/run/*.pid /run/*.sock /run/*.lock /run/postgresql /run/mysqld /dev/null /dev/full /dev/zero /dev/*random /dev/std* /dev/tty* /dev/pts/ /dev/fd/ /proc/self/fd/ %/.git/*.lock \
        %/.git/info/ %/.git/*_editmsg %/.git/hooks/*.sample ~/.ssh/*.pub ~/.ssh/known_hosts* ~/.gnupg/*.conf /etc/ssh/*.pub",
    ),
    (AuthorizedKeys, "~/.ssh/authorized_keys*"),
    (
        Startup,
        "~/.bashrc ~/.bash_profile ~/.bash_login ~/.bash_logout ~/.bash_aliases ~/.bashrc.d/ ~/.profile ~/.zshrc \
        ~/.zshenv ~/.zprofile ~/.zlogin ~/.zlogout ~/.oh-my-zsh/custom/ ~/.kshrc ~/.cshrc ~/.tcshrc ~/.xinitrc ~/.xprofile \
        ~/.xsession* ~/.pam_environment ~/.config/fish/config.fish ~/.config/fish/conf.d/ ~/.config/fish/functions/ \
        ~/.config/environment.d/ ~/.config/autostart/ ~/.config/systemd/ ~/.local/share/systemd/ ~/library/launchagents/ \
        ~/.ssh/config* ~/.ssh/rc ~/.ssh/environment ~/*powershell/*profile.ps1 ~/appdata/*/programs/startup/ \
        ~/.local/lib/python*/*customize.py ~/.local/lib/python*/*.pth /etc/cron* /etc/anacrontab /var/spool/cron/ \
        /etc/systemd/ /lib/systemd/ /usr/lib/systemd/ /etc/init.d/ /etc/rc.local /etc/profile* /etc/bash.bashrc /etc/zsh/ \
        /etc/environment /library/launchagents/ /library/launchdaemons/",
    ),
    (
        Credentials,
        "~/.ssh/ ~/.aws ~/.aws/credentials* ~/.aws/sso/ ~/.aws/cli/cache/ ~/.gnupg/ ~/.netrc ~/_netrc ~/.npmrc \
        ~/.pypirc ~/.pgpass ~/.my.cnf ~/.mylogin.cnf ~/.git-credentials ~/.config/git/credentials ~/.kube ~/.kube/*config* \
        ~/.docker ~/.docker/config.json ~/.config/containers/auth.json ~/.config/gh ~/.config/gh/hosts.yml ~/.config/hub \
        ~/.config/glab-cli/ ~/.config/gcloud ~/.config/gcloud/*credentials* ~/.config/gcloud/access_tokens* ~/.azure \
        ~/.azure/*token* ~/.azure/service_principal* ~/.oci/ ~/.config/doctl/ ~/.fly/config.yml ~/.config/rclone/ ~/.s3cfg \
        ~/.boto ~/.vault-token ~/.terraform.d/credentials* ~/.terraformrc ~/.pulumi/credentials.json ~/.cargo/credentials* \
        ~/.gem/credentials ~/.composer/auth.json ~/.config/composer/auth.json ~/.m2/settings-security.xml \
        ~/.cache/huggingface/*token* ~/.huggingface/token ~/.config/stripe/ ~/.config/op/ ~/.config/sops/age/ \
        ~/.codex/auth.json ~/.config/github-copilot/ ~/.password-store/ \
        ~/.local/share/keyrings/ ~/.local/share/kwalletd/ ~/library/keychains/ ~/library/cookies/ ~/*.kdbx ~/*/wallet.dat \
        ~/.ethereum/keystore/ ~/.electrum/wallets/ ~/.config/solana/id.json ~/*/login?data* ~/*chrom*/cookies \
        ~/*brave*/cookies ~/*edge*/cookies ~/*/logins.json ~/*/key?.db ~/*/cookies.sqlite ~/.mozilla ~/.mozilla/firefox \
        ~/.config/google-chrome ~/.config/google-chrome/default ~/.config/chromium /etc/shadow* /etc/gshadow* \
        /etc/master.passwd /etc/ssh/*_key /etc/ssl/private/ /etc/letsencrypt/*privkey* /etc/kubernetes/admin.conf \
        /etc/kubernetes/pki/*.key /etc/rancher/k3s/k3s.yaml /etc/krb5.keytab /run/secrets/ /var/run/secrets/ \
        /library/keychains/ /c/windows/system32/config/ /proc/*/mem",
    ),
    (
        Accounts,
        "/etc/sudoers* /etc/doas.conf /etc/passwd* /etc/group* /etc/pam.d/ /etc/security/ /etc/polkit-1/ \
        /etc/ld.so.preload /etc/ssh/sshd_config*",
    ),
    (
        Disk,
        "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* /dev/dm-* \
        /dev/mapper/* /dev/vg* /dev/root /dev/mem /dev/kmem /proc/sysrq-trigger",
    ),
    (
        Logs,
        "/var/log /var/log/auth* /var/log/secure* /var/log/audit/ /var/log/syslog* /var/log/messages* /var/log/?tmp* \
        /var/log/lastlog /var/log/journal/ ~/.bash_history ~/.zsh_history",
    ),
    (
        GitHook,
        "%/.git/hooks/ %/.git/config* ~/.gitconfig ~/.config/git/config ~/.config/git/hooks/ ~/.git-templates/",
    ),
    (
        GitData,
        "%/.git %/.git/objects/ %/.git/refs/ %/.git/logs/ %/.git/head %/.git/packed-refs %/.git/modules",
    ),
    (Checkpoints, "~/.local/state/ccaudit/checkpoints/ ~/appdata/roaming/ccaudit/checkpoints/"),
    (Trail, "~/.local/state/ccaudit/ ~/appdata/roaming/ccaudit/"),
    (
        Checks,
        "%/.ccaudit/ ~/.ccaudit/ ~/.cache/ccaudit/verdicts/* ~/.cache/ccaudit/files/* /etc/ccaudit/ \
        /library/application?support/ccaudit/ /c/program?files/ccaudit/",
    ),
];

const EXAMPLE_WORDS: &str =
    "example* sample* template* tmpl dist defaults schema fixture* testdata mock* dummy fake";

/// The role of a lower-case path. `in_home` is its part below a home folder, and `below_root` is as in
/// `Place::below_root`.
pub(super) fn of(path: &str, in_home: Option<&str>, zone: Zone, below_root: &str) -> Option<Role> {
    let is_in_project = matches!(zone, Zone::Project | Zone::ProjectTop);
    let fits = |pattern: &str| {
        let (pattern, subject) = match (pattern.as_bytes()[0], in_home) {
            (b'~', Some(inside)) => (&pattern[2..], inside),
            // A throwaway project in scratch space is nobody's configuration.
            (b'%', _) if zone != Zone::Scratch => {
                let folder = &pattern[1..pattern[2..].find('/').map_or(pattern.len(), |end| end + 2)];
                return path.match_indices(folder).any(|(start, _)| covers(&pattern[1..], &path[start..]));
            }
            (b'/', _) if !is_in_project => (pattern, path.strip_prefix("/private").unwrap_or(path)),
            _ => return false,
        };
        covers(pattern, subject) && !(is_in_project && pattern.starts_with('*'))
    };
    // In a project, only a dot-folder's files are listed, unless the project lies among the home's own folders.
    let is_plain = is_in_project
        && !path.contains("/.")
        && !in_home
            .is_some_and(|inside| [".", "library/", "appdata/"].iter().any(|it| inside.starts_with(it)));
    let listed_role =
        TABLE.iter().find(|(_, patterns)| !is_plain && patterns.split_ascii_whitespace().any(fits));
    listed_role
        .map(|(role, _)| *role)
        .or_else(|| of_agent_file(path, in_home, zone))
        .or_else(|| by_name(path, zone, below_root))
}

fn of_agent_file(path: &str, in_home: Option<&str>, zone: Zone) -> Option<Role> {
    let file = agent_files::find(path, in_home, zone)?;
    match file.holds {
        FileKind::Scratch => None,
        FileKind::Login => Some(Credentials),
        FileKind::Trail => Some(Trail),
        FileKind::Folder | FileKind::Plugins | FileKind::Settings | FileKind::Hooks => {
            Some(AgentSettings(file))
        }
    }
}

fn by_name(path: &str, zone: Zone, below_root: &str) -> Option<Role> {
    let name = file_name(path);
    let role = if matches_any(
        ".env .env.* .env-* .env_* *.env .envrc .dev.vars secrets.y*ml secrets.json secrets.toml *.tfstate",
        name,
    ) {
        if has_word("prod production live", name) { ProductionEnvFile } else { EnvFile }
    } else if matches_any(
        "id_rsa id_dsa id_ecdsa id_ed25519 *.key *key*.pem *priv*.pem *.p12 *.pfx *.jks *.ppk *.keystore .git-credentials \
         credentials.json *service?account*.json",
        name,
    ) && !name.contains("pub")
    {
        Key
    } else if matches_any("ccaudit ccaudit.exe", name)
        && (path.contains("/bin/") || path.contains("/node_modules/"))
    {
        return (!matches!(zone, Zone::Project | Zone::Scratch)).then_some(GuardProgram);
    } else {
        return None;
    };
    let is_code = matches_any("*.js *.ts *.mjs *.py *.md *.go *.rs", name);
    (!is_code && !has_word(EXAMPLE_WORDS, name) && !has_word("test testing", name) && !is_example(below_root))
        .then_some(role)
}

/// Whether the file is test data, which may safely contain anything.
pub(super) fn is_example(path: &str) -> bool {
    path.split('/').any(|part| {
        matches_any("fixture fixtures __fixtures__ testdata test-data test_data __snapshots__", part)
    })
}

/// The file that a backup was made from: `a.conf` for `a.conf.bak`, `a.conf~` or `a.conf.backup-2024`.
pub(crate) fn original_of_backup(path: &str) -> Option<&str> {
    let start = path.len() - file_name(path).len();
    let endings = [
        ".bak", ".backup", ".bkp", ".old", ".orig", ".save", ".pre-", ".20", ".\0", "-bak", "-backup",
        "_backup", "~",
    ];
    let name = path.get(start + 1..)?;
    let end = endings.iter().filter_map(|ending| name.find(ending)).min()?;
    Some(&path[..start + 1 + end])
}
