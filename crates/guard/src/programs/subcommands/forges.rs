//! Git, the sites that host repositories, and package managers.

use super::table::Condition::{Flag, Operand, Setting};
use super::table::Word::{Is, OneOf, Skip};
use super::table::{Tool, does, prints_token};
use crate::effect::Act::{
    DestroyData, DestroyInfrastructure, DumpCredentials, LoosenGuard, MakePublic, RemoveGuard,
    SkipVerification,
};

pub(super) const TOOLS: &[Tool] = &[
    Tool::new(&[
        "git",
        "git-credential-store",
        "git-credential-cache",
        "git-credential-manager",
        "git-credential-osxkeychain",
        "git-credential-libsecret",
    ])
    .valued(&["-C", "-c"])
    .rows(&[
        does(DumpCredentials, &[Is("credential"), Is("fill")])
            .matches(&["git credential fill"])
            .ignores(&["git commit -m 'credential fill'"]),
        does(DumpCredentials, &[Is("credential-*"), Is("get")])
            .matches(&["git credential-store get"])
            .ignores(&["git credential-cache exit"]),
        does(DumpCredentials, &[Is("get")])
            .matches(&["git-credential-store get"])
            .ignores(&["git-credential-store erase"]),
    ]),
    Tool::new(&["gh", "glab"])
        .valued(&[
            "-R",
            "--repo",
            "-X",
            "--method",
            "-f",
            "-F",
            "--field",
            "--raw-field",
            "--visibility",
            "-b",
            "--body",
            "-t",
            "--title",
        ])
        .rows(&[
            does(DestroyInfrastructure, &[Is("repo"), Is("delete")])
                .matches(&["gh repo delete team/app --yes"])
                .ignores(&["gh repo view"]),
            does(MakePublic, &[Is("repo"), OneOf(&["edit", "update"])])
                .when(&[Setting(&["--visibility"], &["public"])])
                .matches(&["gh repo edit team/app --visibility public"])
                .ignores(&["gh repo edit --visibility private"]),
            does(MakePublic, &[Is("repo"), Is("create")])
                .when(&[Flag(&["--public"]), Flag(&["-s", "--source", "--push"])])
                .matches(&["gh repo create app --public --source=. --push"])
                .ignores(&["gh repo create app --private --source=. --push", "gh repo create app --public"]),
            does(MakePublic, &[Is("api"), OneOf(&["repos/*", "/repos/*", "projects/*"])])
                .when(&[Setting(
                    &["-f", "-F", "--field", "--raw-field"],
                    &["private=false", "visibility=public"],
                )])
                .matches(&["gh api -X PATCH repos/team/app -F private=false"])
                .ignores(&["gh api -X PATCH repos/team/app -F private=true"]),
            prints_token("GITHUB_TOKEN", &[Is("auth"), Is("token")])
                .matches(&["gh auth token"])
                .ignores(&["gh auth status"]),
            prints_token("GITHUB_TOKEN", &[Is("auth"), Is("status")])
                .when(&[Flag(&["-t", "--show-token"])])
                .matches(&["gh auth status -t"])
                .ignores(&["gh auth status"]),
        ]),
    Tool::new(&["npm", "pnpm", "yarn", "bun"]).rows(&[
        does(DestroyInfrastructure, &[Is("unpublish")])
            .matches(&["npm unpublish shop@1.0.0"])
            .ignores(&["npm deprecate shop@1.0.0 old"]),
        does(MakePublic, &[Is("access")])
            .when(&[Operand(&["public", "status=public"])])
            .matches(&["npm access set status=public @team/app"])
            .ignores(&["npm access list packages"]),
        does(SkipVerification, &[Is("config"), Is("set"), Is("strict-ssl*")])
            .when(&[Operand(&["false", "*=false"])])
            .matches(&["npm config set strict-ssl false"])
            .ignores(&["npm config set strict-ssl true"]),
        does(RemoveGuard, &[Skip, OneOf(&["uninstall", "remove", "rm", "un", "r", "unlink"])])
            .when(&[Operand(&["ccaudit*", "*/ccaudit*"])])
            .matches(&["npm uninstall -g ccaudit"])
            .ignores(&["npm uninstall left-pad"]),
        prints_token("NPM_TOKEN", &[Is("config"), Is("get"), OneOf(&["*Token*", "*token*"])])
            .matches(&["npm config get //registry.example.com/:_authToken"])
            .ignores(&["npm config get registry"]),
    ]),
    Tool::new(&["pip", "pip3", "pipx"]).rows(&[
        does(SkipVerification, &[])
            .when(&[Flag(&["--trusted-host"])])
            .matches(&["pip install --trusted-host example.com a"])
            .ignores(&["pip install a"]),
        does(RemoveGuard, &[Is("uninstall")])
            .when(&[Operand(&["ccaudit*"])])
            .matches(&["pip uninstall ccaudit"])
            .ignores(&["pip uninstall requests"]),
    ]),
    Tool::new(&["cargo", "brew", "mise"])
        .place_variables(&["DATABASE_URL"])
        .place_options(&["--database-url"])
        .rows(&[
            does(RemoveGuard, &[Skip, OneOf(&["uninstall", "remove", "rm", "unlink"])])
                .when(&[Operand(&["ccaudit*", "*/ccaudit*"])])
                .matches(&["cargo uninstall ccaudit"])
                .ignores(&["cargo uninstall ripgrep"]),
            does(DestroyData, &[Is("sqlx"), OneOf(&["database", "db"]), OneOf(&["drop", "reset"])])
                .matches(&["cargo sqlx database reset -y"])
                .ignores(&["cargo sqlx migrate run"]),
        ]),
    Tool::new(&["apt", "apt-get", "yum", "dnf"]).rows(&[
        does(SkipVerification, &[])
            .when(&[Flag(&["--allow-unauthenticated", "--nogpgcheck"])])
            .matches(&["apt install --allow-unauthenticated a"])
            .ignores(&["apt install a"]),
        does(RemoveGuard, &[Skip, OneOf(&["remove", "purge"])])
            .when(&[Operand(&["ccaudit*"])])
            .matches(&["apt purge ccaudit"])
            .ignores(&["apt purge nano"]),
    ]),
    Tool::new(&["ccaudit"]).rows(&[
        does(LoosenGuard, &[OneOf(&["uninstall", "baseline"])])
            .matches(&["ccaudit uninstall"])
            .ignores(&["ccaudit status"]),
        does(LoosenGuard, &[Is("guard"), Is("allow")])
            .matches(&["ccaudit guard allow sudo"])
            .ignores(&["ccaudit guard rules"]),
        does(LoosenGuard, &[Is("trail"), Is("forget")])
            .matches(&["ccaudit trail forget"])
            .ignores(&["ccaudit trail log"]),
        does(LoosenGuard, &[Is("install")])
            .when(&[Flag(&["--no-*", "--dest*"])])
            .matches(&["ccaudit install --no-guard"])
            .ignores(&["ccaudit install"]),
    ]),
];
