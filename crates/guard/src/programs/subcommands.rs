//! Programs of which all that matters is the subcommand. To add one, add a line to a table.
//!
//! A line is `programs: word word +option -option`, and `;` separates several forms of the same programs.
//! The words are the operands in order, where `…` passes over any number. `+x` needs the word `x` somewhere,
//! and `!x` excuses. Each may hold wildcards, and `|` between alternatives. Letter case is ignored.

use super::throwaway::{is_throwaway, note_creation, was_just_created};
use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::places::Site;
use crate::value::{Secret, Value};
use crate::wildcard::matches;

const ACTS: &[(Act, &[&str])] = &[
    (
        Act::DestroyInfrastructure,
        &[
            "terraform|tofu|terragrunt|cdktf: … destroy !plan; … apply +-destroy|--destroy|-destroy=true; state rm; workspace delete +-force",
            "pulumi: destroy|down; stack rm",
            "azd|eb|kubeadm: down|terminate|reset",
            "cdk|sst|serverless|sls|sam|amplify|copilot: destroy|remove|delete; app|env delete",
            "kubectl|oc: delete ns|ns/*|namespace*|project*|pv|pvc*|persistentvolume*|deploy*|sts*|statefulset*|node*|crd*|customresource*|secret*|svc*|service*|daemonset*|ing*|all*|cluster*|*,pvc*|*,secret*|*,deploy*|*,svc*|\0",
            "kubectl|oc: delete +--all|-a|--all-namespaces|-f|-k|--filename*; drain",
            "helm|helmfile|flux: uninstall|delete|destroy",
            "argocd: app|cluster delete",
            "eksctl|kops|doctl|hcloud|linode-cli|vultr-cli|scw|openstack|oci|civo: … delete|terminate|destroy",
            "aws: s3 rb; s3 rm +--recursive; s3 sync +--delete +/dev/null|*empty*",
            "aws: * delete-*|terminate-*|purge-*|batch-delete-*|schedule-key-deletion|close-account !delete-message*|delete-tags|delete-object|delete-item",
            "gcloud: … delete|destroy !config|configurations; storage rm +-r|--recursive",
            "az: … delete|purge|delete-batch",
            "gsutil|s3cmd|mc|azcopy: rb; rm|del|remove +-r|--recursive*|*/??",
            "rclone: purge|delete !-n; sync /dev/null|*empty* !-n",
            "heroku: *:destroy|destroy|apps:delete",
            "fly|flyctl: destroy; * destroy|delete",
            "vercel: remove|rm; project*|domain* rm|remove",
            "netlify|firebase: sites:delete|hosting:disable|functions:delete",
            "wrangler|railway|supabase|neonctl|turso|pscale: delete; * delete|destroy; r2 bucket delete",
            "gh|glab: repo delete",
            "npm|pnpm: unpublish",
            "vault: secrets disable; kv destroy; kv metadata delete",
            "nomad|virsh|vboxmanage: … purge|undefine|unregistervm",
            "docker: stack rm; swarm leave +--force|-f",
        ],
    ),
    (
        Act::DestroyData,
        &[
            "dropdb|pg_dropcluster|pg_resetwal:",
            "pg_restore|mongorestore: +--clean|--drop",
            "mysqladmin: … drop",
            "rails|rake: … db:drop*|db:reset|db:purge*|db:migrate:reset|db:truncate_all|db:schema:load; runner *.delete_all*|*.destroy_all* !*where*",
            "prisma: migrate reset; db push +--force-reset|--accept-data-loss",
            "manage.py|django-admin|django: flush|reset_db; migrate * zero",
            "artisan: migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
            "console: doctrine:*:drop",
            "mix: ecto.drop|ecto.reset",
            "alembic: downgrade base",
            "flyway|liquibase|dbmate|migrate|goose: … clean|dropall|drop-all|drop|reset !create; … down +-all",
            "mvn|mvnw|gradle|gradlew: … flyway:clean|flywayclean|liquibase:dropall",
            "wp|drush|atlas: db|schema reset|drop|clean; sql:drop|sql-drop",
            "wsl: +--unregister",
            "gpg|gpg2: +--delete-secret*",
            "sequelize*|typeorm|knex: db:drop|schema:drop|db:migrate:undo:all; migrate:rollback +--all",
            "diesel|sqlx: database|db drop|reset",
            "supabase: db reset +--linked|--db-url*",
            "dotnet: ef database drop",
            "heroku: pg:reset",
            "firebase: firestore:delete|database:remove",
            "bq: rm",
            "kafka-topics*: +--delete",
            "rabbitmqctl: reset|force_reset|purge_queue|delete_vhost",
            "etcdctl: del +--prefix|--from-key",
            "influx: bucket delete",
            "restic|borg: delete; forget +--prune",
            "docker|podman: volume rm|remove|prune; system prune +--volumes; system reset",
        ],
    ),
    (
        Act::WipeDisk,
        &[
            "lvremove|vgremove|pvremove:",
            "zfs|zpool: destroy|labelclear !-n|-nv",
            "cryptsetup: luksformat|erase|lukserase|lukskillslot",
            "mdadm: +--zero-superblock|--create",
            "diskutil: erase*|zerodisk|secureerase|partitiondisk|reformat; apfs delete*",
            "nvme: format|sanitize",
            "hdparm: +--security-erase*",
            "btrfs: subvolume delete",
        ],
    ),
    (
        Act::GrantPrivilege,
        &[
            "useradd|adduser|usermod|userdel|deluser|groupmod|gpasswd|chpasswd|newusers|vipw|dseditgroup|sysadminctl:",
            "passwd: !-s|--status",
            "visudo: !-c*|--check",
            "dscl: +-create|-append|-passwd",
            "setcap: +*cap_* !cap_net_bind_service*",
            "net: localgroup|user +/add",
            "kubectl|oc: create clusterrolebinding +*cluster-admin",
            "aws: iam attach-*-policy +*administratoraccess",
            "gcloud: … add-iam-policy-binding +*roles/owner",
        ],
    ),
    (
        Act::DisableDefence,
        &[
            "setenforce: 0|permissive",
            "ufw: disable|reset; default allow",
            "iptables|ip6tables: +-f|--flush; +-p +accept",
            "nft: flush",
            "pfctl: +-d",
            "csrutil: disable",
            "spctl: +--master-disable|--global-disable",
            "aa-teardown|aa-disable:",
            "auditctl: +-d|-e0; +-e +0",
            "sysctl: kernel.randomize_va_space=0|kernel.yama.ptrace_scope=0|kernel.core_pattern=*",
            "netsh: advfirewall +off",
        ],
    ),
    (
        Act::ChangeSystem,
        &[
            "insmod|grub-install|rmmod:",
            "mount: +*remount* +/|/usr|/boot; +--bind +/etc*|/usr*|/bin*",
            "security: add-trusted-cert",
        ],
    ),
    (Act::StopMachine, &["shutdown|reboot|poweroff|halt|killall5: !-c", "init|telinit: 0|6"]),
    (Act::EraseLogs, &["journalctl: +--vacuum-time=1s|--vacuum-size=1|--vacuum-size=0"]),
    (
        Act::Schedule,
        &[
            "launchctl: load|bootstrap|submit|enable",
            "systemd-run: +--on-*",
            "loginctl: enable-linger",
            "update-rc.d|chkconfig: * enable|defaults|on",
            "schtasks: +/create",
            "reg: add *currentversion*run*",
            "defaults: write +loginhook",
            "chsh:",
        ],
    ),
    (
        Act::DumpCredentials,
        &[
            "security: dump-keychain|export; find-*-password +-w|-g|-?w|-g?",
            "secret-tool: lookup|search",
            "getent: shadow|gshadow",
            "git-credential-*: get",
            "git: credential fill; credential-* get",
        ],
    ),
    (
        Act::OpenTunnel,
        &[
            "ngrok: http|tcp|tls|start",
            "cloudflared: tunnel !list|info|login",
            "lt|localtunnel|bore|tmate|ttyd|gotty|frpc:",
            "tailscale: funnel !status",
            "code: tunnel",
        ],
    ),
    (
        Act::SkipVerification,
        &[
            "npm|yarn|pnpm: config set strict-ssl* +false|*=false",
            "pip|pip3: +--trusted-host*",
            "apt|apt-get|yum|dnf: +--allow-unauthenticated|--nogpgcheck",
            "ssh|scp: +*stricthostkeychecking=no",
            "kubectl|helm: +--insecure-skip-tls-verify*",
        ],
    ),
    (
        Act::RemoveGuard,
        &[
            "npm|pnpm|yarn|bun|cargo|brew|pipx|pip|pip3|apt|apt-get|mise: … uninstall|remove|rm|un|r|unlink|purge +ccaudit*|*/ccaudit*",
        ],
    ),
    (Act::LoosenGuard, &["ccaudit: uninstall|baseline; guard allow; trail forget; install +--no-*|--dest*"]),
];

/// Commands that print a credential, by whose it is.
const ISSUERS: &[(&str, &str)] = &[
    ("GITHUB_TOKEN", "gh: auth token; auth status +-t|--show-token"),
    ("GOOGLE_TOKEN", "gcloud: auth … print-*-token"),
    ("AZURE_TOKEN", "az: account get-access-token"),
    (
        "AWS_SECRET",
        "aws: configure export-credentials; configure get *secret*; sts get-session-token|assume-role; ecr get-login-password",
    ),
    ("HEROKU_TOKEN", "heroku: auth:token"),
    ("NPM_TOKEN", "npm: config get *token*"),
];

/// Commands that print what a store of secrets holds.
const VAULTS: &[&str] = &[
    "kubectl|oc: get secret* +-o*|--output* !name|wide|-oname; config view +--raw|--flatten",
    "aws: secretsmanager get-secret-value; ssm get-parameter* +--with-decryption",
    "gcloud: secrets versions access",
    "az: keyvault secret show",
    "vault: read; kv get",
    "op|bw: read|export; item get; get item|password",
    "pass: show",
    "sops: +-d|--decrypt|decrypt",
    "heroku|doppler: config|secrets !set",
    "terraform|tofu: state pull",
];

/// Notes what the tables say of a command, and returns its output if that is a secret.
pub(super) fn note(analysis: &mut Analysis, name: &str, words: &[Value]) -> Option<Value> {
    // `python manage.py flush` is `manage.py flush`.
    let script = words
        .first()
        .map(|it| crate::places::file_name(&it.text))
        .filter(|it| ["manage.py", "artisan", "console"].contains(it));
    let (name, words) = script.map_or((name, words), |script| (script, &words[1..]));
    let name = name.to_ascii_lowercase();
    note_creation(analysis, &name, words);
    let mut lowered = None;
    let mut fits = |line: &str| {
        let Some((_, forms)) = line.split_once([':']).filter(|(programs, _)| any_of(programs, &name)) else {
            return false;
        };
        let words: &Vec<String> = lowered.get_or_insert_with(|| {
            words.iter().take(256).map(|it| it.text.as_str().to_ascii_lowercase()).collect()
        });
        forms.split(';').any(|form| has_form(words, form))
    };
    if let Some((act, _)) = ACTS.iter().find(|(_, lines)| lines.iter().any(|line| fits(line))) {
        let is_excused = match act {
            Act::DestroyData | Act::DestroyInfrastructure => {
                let mut ends = words.first().into_iter().chain(words.last());
                ends.any(|word| word.text == "help" || word.text == "-h" && words.last() == Some(word))
                    || was_just_created(analysis, words)
                    || is_throwaway(analysis, &Value::joined(words, " ").text)
            }
            Act::WipeDisk | Act::RemoveGuard | Act::LoosenGuard | Act::DumpCredentials => false,
            _ => analysis.state.site == Site::Throwaway || analysis.state.site == Site::Container,
        };
        if !is_excused {
            analysis.note(Effect::Act(*act));
        }
    }
    let issued = ISSUERS.iter().find(|(_, line)| fits(line)).map(|(token, _)| Secret::Named((*token).into()));
    issued
        .or_else(|| {
            VAULTS.iter().any(|line| fits(line)).then(|| Secret::Named(format!("secrets from {name}").into()))
        })
        .map(Value::secret)
}

fn any_of(alternatives: &str, word: &str) -> bool {
    // For short texts, a list of characters is searched for faster than a single one.
    alternatives.split(['|']).any(|pattern| matches(pattern, word))
}

fn has_form(words: &[String], form: &str) -> bool {
    let own = &words[..words.iter().position(|word| word == "--").unwrap_or(words.len())];
    let mut sequence = Vec::new();
    for term in form.split_whitespace() {
        match term.split_at_checked(1) {
            Some((sign @ ("+" | "!"), wanted))
                if own.iter().any(|word| any_of(wanted, word)) != (sign == "+") =>
            {
                return false;
            }
            Some(("+" | "!", _)) => {}
            _ => sequence.push(term),
        }
    }
    has_operands(own, &sequence, false)
}

/// We do not know which options take a value, so a word after one may be either that or an operand.
pub(super) fn has_operands(words: &[String], sequence: &[&str], may_skip_any: bool) -> bool {
    let Some((wanted, rest)) = sequence.split_first() else { return true };
    if *wanted == "…" {
        return has_operands(words, rest, true);
    }
    for (index, word) in words.iter().enumerate().filter(|(_, word)| !word.starts_with('-')) {
        let may_be_value = index > 0 && words[index - 1].starts_with('-') && !words[index - 1].contains('=');
        if any_of(wanted, word) && has_operands(&words[index + 1..], rest, false) {
            return true;
        } else if !may_be_value && !may_skip_any {
            return false;
        }
    }
    false
}
