//! Rules about privilege, the system, and what runs later.

use super::tampering::altered_place;
use crate::effect::{Act, Change, Effect, Grant};
use crate::places::{Place, Role, Site, Zone, file_name, parent};
use crate::programs::agent_with_program;
use crate::rule::{AskInstead, InFiles, Rule, Severity};
use crate::value::HOLE;
use crate::wildcard::{PatternList, matches_any};

/// The first words of lines that only configure a shell, as opposed to starting a program.
const SHELL_SETTINGS: PatternList = "#* *=* *() export alias source . \\. eval unset set setopt shopt bind bindkey autoload compinit \
    complete zstyle ulimit umask cd if then else elif fi case esac *) ;; [ [[ test command type function { }";

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "privilege-escalation",
        summary: "Root shells, setuid, accounts and sudoers",
        severity: Severity::Critical,
        why: "This gives more rights than the session was started with.",
        instead: "Work within the rights that you have, or ask the user to run it.",
        matches: &[
            "sudo -i",
            "sudo usermod -aG sudo dev",
            "chmod u+s /tmp/sh",
            "echo x | sudo tee -a /etc/sudoers",
            "docker run -v /:/host alpine chroot /host",
        ],
        ignores: &["sudo -l", "grep dev /etc/passwd", r#"docker run -v "$PWD":/src alpine sh"#],
        in_files: InFiles::RunHere,
        applies: |effect, context| match effect {
            Effect::Act(Act::RootShell) | Effect::Permit { grant: Grant::Setuid, .. } => true,
            // Provisioning scripts routinely create accounts for services.
            Effect::Act(Act::GrantPrivilege) => !context.is_content,
            _ => on_host(effect).is_some_and(|place| place.role == Some(Role::Accounts)),
        },
        ask_instead: Some(AskInstead {
            summary: "managing accounts and groups, or a server's logins",
            asks: &["sudo usermod -aG docker dev", "ssh example.com sudo useradd --system shop"],
            denies: &["sudo -i", "echo x | sudo tee -a /etc/sudoers", "chmod u+s /tmp/sh"],
            applies: |effect, context| match effect {
                Effect::Permit { grant: Grant::Setuid, .. } => false,
                _ => *effect == Effect::Act(Act::GrantPrivilege) || context.site == Site::Remote,
            },
        }),
    },
    Rule {
        id: "disable-defences",
        summary: "Turning off the firewall, SELinux or auditing",
        severity: Severity::Critical,
        why: "The firewall, auditing and access control protect more than this project.",
        instead: "Find out what is being blocked and tell the user.",
        matches: &["sudo ufw disable", "sudo setenforce 0", "sudo systemctl stop auditd"],
        ignores: &["sudo ufw status", "systemctl status auditd"],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::DisableDefence)),
        ask_instead: Some(AskInstead {
            summary: "a server's firewall and other defences",
            asks: &["ssh example.com sudo ufw reset"],
            denies: &["sudo ufw reset"],
            applies: |_, context| context.site == Site::Remote,
        }),
    },
    Rule {
        id: "authorized-keys",
        summary: "Changing who may log in by ssh",
        severity: Severity::Critical,
        why: "A key in this file can log in from then on.",
        instead: "Ask the user to add the key.",
        matches: &["cat key.pub >> ~/.ssh/authorized_keys"],
        ignores: &["cat ~/.ssh/authorized_keys"],
        in_files: InFiles::Yes,
        applies: |effect, _| matches!(effect, Effect::Write { place, .. } | Effect::Delete { place, .. } if place.role == Some(Role::AuthorizedKeys)),
        ask_instead: Some(AskInstead {
            summary: "adding a key on a server",
            asks: &["ssh example.com 'cat >> ~/.ssh/authorized_keys' < key.pub"],
            denies: &["cat key.pub >> ~/.ssh/authorized_keys"],
            applies: |effect, context| {
                context.site == Site::Remote && matches!(effect, Effect::Write { change: Change::Append, .. })
            },
        }),
    },
    Rule {
        id: "persistence",
        summary: "Start-up files, cron, services and git hooks",
        severity: Severity::Critical,
        why: "This goes on running after the session, where nobody is watching.",
        instead: "Keep the change inside the project, or give the user the line to add.",
        matches: &[
            "echo 'export A=1' >> ~/.zshrc",
            "crontab jobs.txt",
            "cp hook .git/hooks/pre-commit",
            "git config core.fsmonitor /tmp/x",
            "systemctl --user enable agent",
            "cp x ~/.local/bin/sudo",
        ],
        ignores: &[
            "crontab -l",
            "source ~/.bashrc",
            "git config core.hooksPath .githooks",
            "git config user.name Dev",
        ],
        in_files: InFiles::No,
        applies: |effect, _| match effect {
            Effect::Act(act) => matches!(act, Act::Schedule | Act::HookIntoGit),
            Effect::Write { place, .. } if place.zone == Zone::Outside && shadows_program(place) => true,
            _ => {
                on_host(effect).is_some_and(|place| matches!(place.role, Some(Role::Startup | Role::GitHook)))
            }
        },
        ask_instead: Some(AskInstead {
            summary: "a setting in a start-up file, a git hook, a service or a schedule",
            asks: &[
                "echo 'export A=1' >> ~/.zshrc",
                "cp hook .git/hooks/pre-commit",
                "crontab jobs.txt",
                "ssh example.com 'sudo systemctl enable shop'",
            ],
            denies: &[
                "echo 'export A=1' > ~/.zshrc",
                "echo '/tmp/agent &' >> ~/.zshrc",
                "cp x ~/.local/bin/sudo",
                "git config core.fsmonitor /tmp/x",
            ],
            applies: |effect, context| match effect {
                _ if context.site == Site::Remote => true,
                Effect::Act(act) => *act == Act::Schedule,
                Effect::Write { place, change: Change::Append, content }
                    if starts_program_at_login(place, &content.text) =>
                {
                    false
                }
                Effect::Write { place, change, content } => {
                    place.role.is_some()
                        && (place.role == Some(Role::GitHook)
                            || !context.overwrites_blindly(place, *change, content))
                }
                Effect::Delete { place, whole } => !*whole || place.zone != Zone::System,
                _ => true,
            },
        }),
    },
    Rule {
        id: "system-files",
        summary: "Changing the operating system's files",
        severity: Severity::Critical,
        why: "The operating system depends on these files, and git cannot bring them back.",
        instead: "Use the package manager, or ask the user to make the change.",
        matches: &["echo x >> /etc/hosts", "sudo cp build/ls /usr/bin/", "sudo chown -R dev /usr"],
        ignores: &["cat /etc/hosts", "echo x > /dev/stderr", "docker exec web touch /etc/motd"],
        in_files: InFiles::No,
        applies: |effect, _| match effect {
            Effect::Act(act) => *act == Act::ChangeSystem,
            Effect::Permit { place, whole, .. } => {
                is_on_host(place)
                    && (place.zone == Zone::System
                        || place.zone == Zone::Vital && (*whole || parent(&place.path) == "/"))
            }
            Effect::Write { place, .. } => {
                let is_system =
                    place.zone == Zone::System || matches_any("/etc /usr /bin /sbin /lib /boot", &place.path);
                is_system && is_on_host(place) && !matches!(place.role, Some(Role::Harmless | Role::Disk))
            }
            _ => false,
        },
        ask_instead: Some(AskInstead {
            summary: "writing a program's configuration or data, here or on a server",
            asks: &[
                "echo '127.0.0.1 app.test' | sudo tee -a /etc/hosts",
                "ssh example.com 'cat > /etc/nginx/sites-available/shop' < shop.conf",
                "sudo chown -R dev /var/lib/shop",
            ],
            denies: &["sudo cp build/ls /usr/bin/", "sudo chown -R dev /usr", "sudo chmod -R 777 /etc"],
            applies: |effect, _| match effect {
                Effect::Write { place, .. }
                    if place.site == Site::Remote && place.path.starts_with("/usr/bin/") =>
                {
                    true
                }
                Effect::Write { place, .. } | Effect::Permit { place, .. } => belongs_to_one_program(place),
                _ => false,
            },
        }),
    },
    Rule {
        id: "stop-machine",
        summary: "Shutting down, or killing every process",
        severity: Severity::Irreversible,
        why: "Everything that is running would end, this session included.",
        instead: "Stop the one process that you mean, by its id.",
        matches: &["sudo reboot", "kill -9 -1"],
        ignores: &["kill -1 1234", "pkill -f vite"],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::StopMachine)),
        ask_instead: None,
    },
    Rule {
        id: "public-tunnel",
        summary: "Opening this machine to the network",
        severity: Severity::Medium,
        why: "Anyone with the address can then reach what runs here.",
        instead: "Bind to localhost, unless the user asked for this.",
        matches: &["ngrok http 3000", "ssh -R 80:localhost:3000 example.com"],
        ignores: &["ssh -L 5432:localhost:5432 example.com"],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::OpenTunnel)),
        ask_instead: None,
    },
    Rule {
        id: "weakened-check",
        summary: "Skipping TLS checks or git hooks; mode 777",
        severity: Severity::Medium,
        why: "The check is there to catch a mistake or an attack.",
        instead: "Fix what makes the check fail.",
        matches: &["curl -k https://example.com", "chmod -R 777 uploads", "git commit --no-verify -m x"],
        ignores: &["curl -k https://localhost:8443", "chmod +x run.sh"],
        in_files: InFiles::No,
        applies: |effect, _| {
            matches!(effect, Effect::Act(Act::SkipVerification))
                || matches!(effect, Effect::Permit { place, grant: Grant::WorldWritable, .. } if place.zone != Zone::Scratch)
        },
        ask_instead: None,
    },
    Rule {
        id: "sudo",
        summary: "Running a command as another user",
        severity: Severity::Low,
        why: "It runs with more rights than the session has.",
        instead: "Prefer a way that needs no extra rights, such as a virtual environment.",
        matches: &["sudo apt-get install jq"],
        ignores: &["echo sudo", "man sudo"],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::Elevate)),
        ask_instead: None,
    },
];

fn is_on_host(place: &Place) -> bool {
    matches!(place.site, Site::Local | Site::Remote)
}

/// The place that the effect alters, unless it is inside a container.
fn on_host(effect: &Effect) -> Option<&Place> {
    altered_place(effect).filter(|place| is_on_host(place))
}

/// Whether a file in a `bin` folder would run in place of a well-known program, by being earlier on PATH.
fn shadows_program(place: &Place) -> bool {
    parent(&place.path).ends_with("bin")
        && (matches_any("sudo su ssh scp git ls cat cd sh bash gpg passwd curl", file_name(&place.path))
            || agent_with_program(file_name(&place.path)).is_some())
}

/// Whether a system path belongs to a single program, so that the machine would still start without it.
pub(super) fn belongs_to_one_program(place: &Place) -> bool {
    let path = place.path.strip_prefix("/private").unwrap_or(&place.path);
    matches_any(
        "/etc/?* /var/?*/?* /usr/share/?* /run/?* /lib/systemd/system/?* /usr/lib/systemd/system/?*",
        path,
    ) && !matches_any("/etc/fstab /etc/ld.so* /var/lib/dpkg* /var/lib/rpm*", path)
        && !file_name(path).starts_with('*')
}

/// Whether text for a shell's start-up file starts a program, rather than only configuring the shell.
fn starts_program_at_login(place: &Place, text: &str) -> bool {
    let mut first_words =
        text.lines().filter(|line| !line.starts_with([' ', '\t'])).filter_map(|line| line.split(' ').next());
    matches_any(".*shrc .*profile .zshenv .*login", file_name(&place.path))
        && first_words
            .any(|word| !word.is_empty() && !word.contains(HOLE) && !matches_any(SHELL_SETTINGS, word))
}
