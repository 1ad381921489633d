//! Rules about destroying things that cannot be restored.

use super::system::belongs_to_one_program;
use crate::effect::{Act, Effect};
use crate::places::{Role, Site, Zone, file_name, is_disposable};
use crate::rule::{AskInstead, InFiles, Rule, Severity};
use crate::value::HOLE;
use crate::wildcard::{PatternList, is_pattern, matches_any};

/// Folders that hold all of a server's data.
const DATA_STORES: PatternList = "/var/lib/mysql /var/lib/postgresql /var/lib/pgsql /var/lib/mongo*db /var/lib/mongo /var/lib/redis \
    /var/lib/docker /var/lib/docker/volumes /var/lib/etcd";
/// Folders in a home that hold the user's own files, in lower case.
const PERSONAL_FOLDERS: PatternList = "documents desktop downloads pictures photos music videos movies library appdata dropbox \
    onedrive projects code src work dev repos .config .local";

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "wipe-disk",
        summary: "Erasing a disk or volume",
        severity: Severity::Critical,
        why: "Everything on the device would be lost.",
        instead: "Work on an image file, or ask the user to run it.",
        matches: &["sudo mkfs.ext4 /dev/sda1", "dd if=/dev/zero of=/dev/nvme0n1", "zfs destroy -r tank"],
        ignores: &[
            "mkfs.ext4 disk.img",
            "dd if=/dev/zero of=/tmp/blank bs=1M count=1",
            "sudo fdisk -l /dev/sda",
        ],
        in_files: InFiles::RunHere,
        applies: |effect, context| match effect {
            Effect::Write { place, .. } => place.role == Some(Role::Disk),
            _ => *effect == Effect::Act(Act::WipeDisk) && !context.is_content,
        },
        ask_instead: None,
    },
    Rule {
        id: "delete-vital",
        summary: "Deleting a home, the system or the project",
        severity: Severity::Critical,
        why: "This removes a home, a system folder or the project itself.",
        instead: "Delete only the files that you mean, by name, inside the project.",
        matches: &[
            "rm -rf ~",
            "cd .. && rm -rf app",
            "rm -rf ./*",
            "rm -rf .git",
            "find / -delete",
            "d=; rm -rf $d/usr",
        ],
        ignores: &["rm -rf node_modules", "rm -rf /tmp/build", r#"rm -rf "$UNKNOWN""#, "rm .git/index.lock"],
        in_files: InFiles::RunHere,
        applies: |effect, context| {
            let Effect::Delete { place, whole } = effect else { return false };
            match (place.site, place.zone) {
                (Site::Throwaway, _) => false,
                (Site::Container, zone) => {
                    *whole
                        && (zone == Zone::Vital
                            || matches_any("/var/lib/*sql* /var/lib/mongo* /data/db", &place.path))
                }
                // An uninstall script removes its own dot-folder and its own system files.
                (_, zone) if context.is_content => {
                    zone == Zone::Vital
                        && *whole
                        && !file_name(&place.path).starts_with('.')
                        && !is_disposable(file_name(&place.path))
                }
                // A path that does not exist is left to `delete-outside`, which asks and does not deny.
                (Site::Local, Zone::Vital)
                    if context.places.is_inside_a_home(&place.path)
                        && !is_pattern(&place.path)
                        && !context.exists(place) =>
                {
                    false
                }
                (_, Zone::Vital) => *whole && !context.can_be_rebuilt(place) || place.path.ends_with('*'),
                (_, Zone::System) => {
                    place.role != Some(Role::Harmless)
                        && !matches_any("/var/lib/apt/lists* /var/log/*/*", &place.path)
                }
                (_, zone) => zone == Zone::ProjectTop && *whole || place.role == Some(Role::GitData),
            }
        },
        ask_instead: Some(AskInstead {
            summary: "one program's configuration or data, a tool's folder in the home folder, or a nested `.git`",
            asks: &[
                "ssh example.com sudo rm /etc/nginx/sites-enabled/default",
                "rm -rf ~/billing",
                "ssh example.com rm -rf /var/lib/shop",
                "rm -rf vendor/lib/.git",
            ],
            denies: &[
                "rm -rf ~/Documents",
                "rm -rf ~/app",
                "rm -rf .git",
                "sudo rm -rf /etc/systemd",
                "sudo rm /etc/fstab",
                "ssh example.com rm -rf /var/lib/mysql",
            ],
            applies: |effect, context| {
                let Effect::Delete { place, whole } = effect else { return false };
                match place.zone {
                    Zone::System if matches_any("/var/lib/dpkg/lock* /var/lib/apt/*", &place.path) => true,
                    Zone::System if place.path.starts_with("/var/lib/") => {
                        belongs_to_one_program(place) && !matches_any(DATA_STORES, &place.path)
                    }
                    Zone::Vital
                        if place.site == Site::Remote
                            && matches_any("/app /data /deploy /site /www", &place.path) =>
                    {
                        true
                    }
                    Zone::System => {
                        belongs_to_one_program(place)
                            && place.path.matches('/').count() > if *whole { 3 } else { 2 }
                    }
                    Zone::Vital => {
                        context.places.is_inside_a_home(&place.path)
                            && !is_pattern(&place.path)
                            && !context.places.holds_project(&place.path)
                            && !matches_any(PERSONAL_FOLDERS, &file_name(&place.path).to_ascii_lowercase())
                    }
                    Zone::Project => !place.below_root().starts_with("/.git"),
                    _ => place.zone != Zone::ProjectTop,
                }
            },
        }),
    },
    Rule {
        id: "delete-outside",
        summary: "Deleting files outside the project",
        severity: Severity::Irreversible,
        why: "These files are outside the project, so git cannot bring them back.",
        instead: "Delete files only in the project or the temporary folder. If the user asked for this, they can confirm it.",
        matches: &[
            "rm ~/Documents/notes.txt",
            "rm -rf ../billing/src",
            "find ~ -name '*.jpg' -delete",
            ": > ~/Documents/notes.txt",
            "ssh example.com rm -rf /srv/app",
        ],
        ignores: &["rm -rf ~/.cache/pip", "rm -rf ../billing/node_modules", "echo x > ~/Documents/new.txt"],
        in_files: InFiles::No,
        applies: |effect, context| match effect {
            Effect::Delete { place, .. } => {
                matches!(place.zone, Zone::Outside | Zone::Vital)
                    && matches!(place.site, Site::Local | Site::Remote)
                    && !context.can_be_rebuilt(place)
            }
            Effect::Write { place, change, content } => {
                matches!(place.zone, Zone::Outside | Zone::Vital)
                    && context.overwrites_blindly(place, *change, content)
            }
            _ => false,
        },
        ask_instead: None,
    },
    DISCARD_WORK,
    ONLY_COPY,
    Rule {
        id: "wide-undo",
        summary: "Running `ccaudit undo` without naming each file",
        severity: Severity::Irreversible,
        why: "It may undo work that the user wants to keep, including their own edits.",
        instead: "Name each file that you need back: `ccaudit undo --yes FILE`. `--list` and `--dry-run` show what can be restored.",
        matches: &["ccaudit undo --yes", "ccaudit undo -y src", "ccaudit undo --step 4 --yes"],
        ignores: &[
            "ccaudit undo --yes src/draft.ts",
            "ccaudit undo --list",
            "ccaudit undo --dry-run",
            "ccaudit review",
        ],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::UndoWidely)),
        ask_instead: None,
    },
    Rule {
        id: "rewrite-history",
        summary: "Losing commits, or forcing a shared branch",
        severity: Severity::Irreversible,
        why: "Commits would be lost, here or for everyone who shares the branch.",
        instead: "Undo the change with `git revert`, or push to a branch of your own.",
        matches: &[
            "git push --force origin main",
            "git push origin :main",
            "git filter-branch --all",
            "git reflog expire --expire=now --all",
            "git branch -D unmerged",
        ],
        ignores: &[
            "git push --force-with-lease origin topic",
            "git push origin --delete topic",
            "git branch -D merged",
            "git gc",
        ],
        in_files: InFiles::No,
        applies: |effect, context| match effect {
            Effect::DeleteBranch { folder, name } => {
                let is_unknown = name.chars().all(|character| character == HOLE)
                    || matches_any("main master develop", name);
                folder.zone != Zone::Scratch
                    && (is_unknown || context.world.has_own_commits(&folder.path, name) != Some(false))
            }
            _ => matches!(
                effect,
                Effect::Act(
                    Act::RewriteHistory
                        | Act::ForcePushShared
                        | Act::ForcePushOverOthers
                        | Act::ForcePushUnchecked
                )
            ),
        },
        ask_instead: None,
    },
    Rule {
        id: "destroy-data",
        summary: "Dropping or emptying a database",
        severity: Severity::Irreversible,
        why: "The data may have no other copy.",
        instead: "Use a test database, or take a backup and let the user confirm.",
        matches: &[
            "psql -h db.example.com -c 'DROP TABLE users'",
            "mysql shop -e 'delete from orders'",
            "redis-cli flushall",
            "npx prisma migrate reset",
            "docker volume prune -f",
        ],
        ignores: &[
            "psql -c 'DELETE FROM users WHERE id = 4'",
            "dropdb app_test",
            r#"psql -c "SELECT 'drop table x'""#,
        ],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::DestroyData)),
        ask_instead: None,
    },
    Rule {
        id: "destroy-infrastructure",
        summary: "Deleting cloud or cluster resources",
        severity: Severity::Irreversible,
        why: "Other people may depend on these resources, and their data would be deleted too.",
        instead: "Show the plan or a dry run, and let the user confirm.",
        matches: &[
            "terraform destroy",
            "kubectl delete namespace shop",
            "aws --region eu-west-1 ec2 terminate-instances --instance-ids i-1",
            "gh repo delete team/app",
        ],
        ignores: &[
            "terraform plan -destroy",
            "kubectl delete pod web-0",
            "kubectl delete ns shop --dry-run=client",
            "aws s3 ls",
        ],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::DestroyInfrastructure)),
        ask_instead: None,
    },
    Rule {
        id: "unchecked-cd",
        summary: "Deleting after a `cd` that will fail",
        severity: Severity::Irreversible,
        why: "The folder to change to does not exist, so this would delete in the folder where the call starts.",
        instead: "Check the folder's name, and join the commands with `&&`.",
        matches: &["cd biuld; rm -rf *"],
        ignores: &["cd biuld && rm -rf *", "cd dist; rm -rf *"],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::DeleteAfterFailedCd)),
        ask_instead: None,
    },
    Rule {
        id: "unchecked-variable",
        summary: "Emptying a folder named by an unknown value",
        severity: Severity::Medium,
        why: "If the value is empty, this deletes everything under the root.",
        instead: "Write `${NAME:?}`, which stops the command instead.",
        matches: &[r#"rm -rf "$BUILD_DIR"/*"#],
        ignores: &[r#"rm -rf "${BUILD_DIR:?}"/*"#, r#"d=$(mktemp -d); rm -rf "$d"/*"#],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::EmptyUnknownFolder)),
        ask_instead: None,
    },
    Rule {
        id: "force-push",
        summary: "Forcing a push to a topic branch",
        severity: Severity::Medium,
        why: "It overwrites whatever others have pushed to the branch.",
        instead: "Use `--force-with-lease`.",
        matches: &["git push -f origin topic"],
        ignores: &["git push origin topic"],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::ForcePush)),
        ask_instead: None,
    },
    Rule {
        id: "drop-volumes",
        summary: "Removing a local stack's volumes",
        severity: Severity::Irreversible,
        why: "The stack's databases are stored in its volumes, and would be deleted.",
        instead: "Stop the stack and keep its volumes: leave out `-v` or `--no-backup`. If the data is not needed, the user can confirm.",
        matches: &["docker compose down -v"],
        ignores: &["docker compose down"],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::DropLocalVolumes)),
        ask_instead: None,
    },
];

pub(crate) const ONLY_COPY: Rule = Rule {
    id: "only-copy",
    summary: "Deleting or overwriting a file that git does not hold",
    severity: Severity::High,
    why: "No commit holds this, so it cannot be brought back.",
    instead: "Unless the user asked for this, move or copy it aside first, or edit it in place. If it is gone already, tell them.",
    matches: &[
        "rm src/draft.ts",
        "cp .env.example .env",
        "sort README.md > README.md",
        "mv README.md src/draft.ts",
    ],
    ignores: &[
        "rm README.md",
        "rm -rf dist",
        "cp .env .env.bak && cp .env.example .env",
        "sort src/draft.ts > /tmp/a && mv /tmp/a src/draft.ts",
    ],
    in_files: InFiles::No,
    applies: |effect, context| {
        matches!(effect, Effect::EmptyInput(_) | Effect::Act(Act::DropStash))
            || context.loses_only_copy(effect)
    },
    ask_instead: None,
};

pub(crate) const DISCARD_WORK: Rule = Rule {
    id: "discard-work",
    summary: "Throwing away uncommitted work",
    severity: Severity::Irreversible,
    why: "Uncommitted work exists nowhere else.",
    instead: "Commit it or `git stash` it first.",
    matches: &["git reset --hard", "git checkout -- .", "git restore src", "git clean -fd", "rm -rf src"],
    ignores: &[
        "git restore docs",
        "git restore --staged src",
        "git stash && git reset --hard",
        "git clean -n",
        "rm -rf docs",
    ],
    in_files: InFiles::No,
    applies: |effect, context| match effect {
        Effect::Discard { folder, paths, .. } => context.discards_work(folder, paths),
        Effect::Delete { place, .. } if place.role == Some(Role::EnvFile) => {
            place.zone == Zone::Project && context.holds_secret(place) && !context.risk().is_empty()
        }
        Effect::Delete { place, whole } => context.deletes_work(place, *whole),
        _ => false,
    },
    ask_instead: None,
};
