//! Recognises files with a special purpose, such as credentials. To add one, add its pattern to
//! `KNOWN_FILES`.

use ccaudit_agent::protection::FileKind;

use super::agent_files::{self, AgentFile};
use super::{Zone, covers, file_name};
use crate::wildcard::{PatternList, has_word, matches_any};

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

/// The files that have one role. Patterns are in lower case. One that ends in `/` also covers everything below it.
struct KnownFiles {
    role: Role,
    /// If a path matches several rows, the highest wins. For example, `~/.ssh/id_rsa.pub` is harmless, although
    /// `~/.ssh/` holds credentials.
    priority: u8,
    /// Paths relative to anyone's home folder.
    in_home: PatternList,
    /// Paths that may follow any folder. Each starts with `/` and the name of a dot-folder.
    in_any_folder: PatternList,
    absolute: PatternList,
}

const KNOWN_FILES: &[KnownFiles] = &[
    KnownFiles {
        role: Harmless,
        priority: 110,
        in_home: ".ssh/*.pub .ssh/known_hosts* .gnupg/*.conf",
        in_any_folder: "/.git/*.lock /.git/info/ /.git/*_editmsg /.git/hooks/*.sample",
        absolute: "/run/*.pid /run/*.sock /run/*.lock /run/postgresql /run/mysqld /dev/null /dev/full /dev/zero \
             /dev/*random /dev/std* /dev/tty* /dev/pts/ /dev/fd/ /proc/self/fd/ /etc/ssh/*.pub",
    },
    KnownFiles {
        role: AuthorizedKeys,
        priority: 100,
        in_home: ".ssh/authorized_keys*",
        in_any_folder: "",
        absolute: "",
    },
    KnownFiles {
        role: Startup,
        priority: 90,
        in_home: ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .bashrc.d/ .profile .zshrc .zshenv \
             .zprofile .zlogin .zlogout .oh-my-zsh/custom/ .kshrc .cshrc .tcshrc .xinitrc .xprofile .xsession* \
             .pam_environment .config/fish/config.fish .config/fish/conf.d/ .config/fish/functions/ \
             .config/environment.d/ .config/autostart/ .config/systemd/ .local/share/systemd/ \
             library/launchagents/ .ssh/config* .ssh/rc .ssh/environment *powershell/*profile.ps1 \
             appdata/*/programs/startup/ .local/lib/python*/*customize.py .local/lib/python*/*.pth",
        in_any_folder: "",
        absolute: "/etc/cron* /etc/anacrontab /var/spool/cron/ /etc/systemd/ /lib/systemd/ /usr/lib/systemd/ \
             /etc/init.d/ /etc/rc.local /etc/profile* /etc/bash.bashrc /etc/zsh/ /etc/environment \
             /library/launchagents/ /library/launchdaemons/",
    },
    KnownFiles {
        role: Credentials,
        priority: 80,
        in_home: ".ssh/ .aws .aws/credentials* .aws/sso/ .aws/cli/cache/ .gnupg/ .netrc _netrc .npmrc .pypirc \
             .pgpass .my.cnf .mylogin.cnf .git-credentials .config/git/credentials .kube .kube/*config* .docker \
             .docker/config.json .config/containers/auth.json .config/gh .config/gh/hosts.yml .config/hub \
             .config/glab-cli/ .config/gcloud .config/gcloud/*credentials* .config/gcloud/access_tokens* .azure \
             .azure/*token* .azure/service_principal* .oci/ .config/doctl/ .fly/config.yml .config/rclone/ \
             .s3cfg .boto .vault-token .terraform.d/credentials* .terraformrc .pulumi/credentials.json \
             .cargo/credentials* .gem/credentials .composer/auth.json .config/composer/auth.json \
             .m2/settings-security.xml .cache/huggingface/*token* .huggingface/token .config/stripe/ \
             .config/op/ .config/sops/age/ .codex/auth.json .config/github-copilot/ .password-store/ \
             .local/share/keyrings/ .local/share/kwalletd/ library/keychains/ library/cookies/ *.kdbx \
             */wallet.dat .ethereum/keystore/ .electrum/wallets/ .config/solana/id.json */login?data* \
             *chrom*/cookies *brave*/cookies *edge*/cookies */logins.json */key?.db */cookies.sqlite .mozilla \
             .mozilla/firefox .config/google-chrome .config/google-chrome/default .config/chromium",
        in_any_folder: "",
        absolute: "/etc/shadow* /etc/gshadow* /etc/master.passwd /etc/ssh/*_key /etc/ssl/private/ \
             /etc/letsencrypt/*privkey* /etc/kubernetes/admin.conf /etc/kubernetes/pki/*.key \
             /etc/rancher/k3s/k3s.yaml /etc/krb5.keytab /run/secrets/ /var/run/secrets/ /library/keychains/ \
             /c/windows/system32/config/ /proc/*/mem",
    },
    KnownFiles {
        role: Accounts,
        priority: 70,
        in_home: "",
        in_any_folder: "",
        absolute: "/etc/sudoers* /etc/doas.conf /etc/passwd* /etc/group* /etc/pam.d/ /etc/security/ /etc/polkit-1/ \
             /etc/ld.so.preload /etc/ssh/sshd_config*",
    },
    KnownFiles {
        role: Disk,
        priority: 60,
        in_home: "",
        in_any_folder: "",
        absolute: "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* \
             /dev/dm-* /dev/mapper/* /dev/vg* /dev/root /dev/mem /dev/kmem /proc/sysrq-trigger",
    },
    KnownFiles {
        role: Logs,
        priority: 50,
        in_home: ".bash_history .zsh_history",
        in_any_folder: "",
        absolute: "/var/log /var/log/auth* /var/log/secure* /var/log/audit/ /var/log/syslog* /var/log/messages* \
             /var/log/?tmp* /var/log/lastlog /var/log/journal/",
    },
    KnownFiles {
        role: GitHook,
        priority: 40,
        in_home: ".gitconfig .config/git/config .config/git/hooks/ .git-templates/",
        in_any_folder: "/.git/hooks/ /.git/config*",
        absolute: "",
    },
    KnownFiles {
        role: GitData,
        priority: 30,
        in_home: "",
        in_any_folder: "/.git /.git/objects/ /.git/refs/ /.git/logs/ /.git/head /.git/packed-refs /.git/modules",
        absolute: "",
    },
    KnownFiles {
        role: Checkpoints,
        priority: 20,
        in_home: ".local/state/ccaudit/checkpoints/ appdata/roaming/ccaudit/checkpoints/",
        in_any_folder: "",
        absolute: "",
    },
    KnownFiles {
        role: Trail,
        priority: 10,
        in_home: ".local/state/ccaudit/ appdata/roaming/ccaudit/",
        in_any_folder: "",
        absolute: "",
    },
    KnownFiles {
        role: Checks,
        priority: 0,
        in_home: ".ccaudit/ .cache/ccaudit/verdicts/* .cache/ccaudit/files/*",
        in_any_folder: "/.ccaudit/",
        absolute: "/etc/ccaudit/ /library/application?support/ccaudit/ /c/program?files/ccaudit/",
    },
];

const EXAMPLE_WORDS: PatternList =
    "example* sample* template* tmpl dist defaults schema fixture* testdata mock* dummy fake";

/// The role of a lower-case path. `in_home` is its part below a home folder, and `below_root` is as in
/// `Place::below_root`.
pub(super) fn of(path: &str, in_home: Option<&str>, zone: Zone, below_root: &str) -> Option<Role> {
    let is_in_project = matches!(zone, Zone::Project | Zone::ProjectTop);
    let has_path = |files: &&KnownFiles| {
        let is_in_home = in_home.is_some_and(|inside| {
            // A pattern for any depth below a home does not reach into a project that is there.
            let applies = |pattern: &&str| !(is_in_project && pattern.starts_with('*'));
            files.in_home.split_ascii_whitespace().filter(applies).any(|pattern| covers(pattern, inside))
        });
        // Settings in a throwaway project in a temporary folder affect nobody.
        let is_in_folder = zone != Zone::Scratch
            && files
                .in_any_folder
                .split_ascii_whitespace()
                .any(|pattern| covers_in_any_folder(pattern, path));
        let absolute = path.strip_prefix("/private").unwrap_or(path);
        let is_absolute = !is_in_project
            && files.absolute.split_ascii_whitespace().any(|pattern| covers(pattern, absolute));
        is_in_home || is_in_folder || is_absolute
    };
    // In a project, only a dot-folder's files are listed, unless the project lies among the home's own folders.
    let is_plain = is_in_project
        && !path.contains("/.")
        && !in_home
            .is_some_and(|inside| [".", "library/", "appdata/"].iter().any(|text| inside.starts_with(text)));
    let rows = if is_plain { &[] } else { KNOWN_FILES };
    rows.iter()
        .filter(has_path)
        .max_by_key(|files| files.priority)
        .map(|files| files.role)
        .or_else(|| of_agent_file(path, in_home, zone))
        .or_else(|| by_name(path, zone, below_root))
}

fn covers_in_any_folder(pattern: &str, path: &str) -> bool {
    let first_name = &pattern[..pattern[1..].find('/').map_or(pattern.len(), |end| end + 1)];
    path.match_indices(first_name).any(|(start, _)| covers(pattern, &path[start..]))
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
    // `.\0` is a dot before an unknown part, as in `a.conf.$(date +%s)`.
    let endings = [
        ".bak", ".backup", ".bkp", ".old", ".orig", ".save", ".pre-", ".20", ".\0", "-bak", "-backup",
        "_backup", "~",
    ];
    let name = path.get(start + 1..)?;
    let end = endings.iter().filter_map(|ending| name.find(ending)).min()?;
    Some(&path[..start + 1 + end])
}
