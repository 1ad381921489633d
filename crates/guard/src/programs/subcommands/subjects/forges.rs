//! Git, the sites that host repositories, and package managers.

use crate::effect::Act::{
    DestroyData, DestroyInfrastructure, DumpCredentials, LoosenGuard, MakePublic, RemoveGuard,
    SkipVerification,
};
use crate::programs::subcommands::command_line::Word::{Is, Skip};
use crate::programs::subcommands::table::{
    Entry, does, flag, one_of, operand, prints_token, programs, setting,
};
use crate::rule::Rule;

/// Rules that judge only commands in this file.
pub(super) const RULES: &[Rule] = &[];

pub(super) const TOOLS: &[Entry] = &[
    programs(
        &[
            "git",
            "git-credential-store",
            "git-credential-cache",
            "git-credential-manager",
            "git-credential-osxkeychain",
            "git-credential-libsecret",
        ],
        |tool| {
            tool.value_options(["-C", "-c"]).rows([
                does(DumpCredentials, [Is("credential"), Is("fill")])
                    .matches(&["git credential fill"])
                    .ignores(&["git commit -m 'credential fill'"]),
                does(DumpCredentials, [Is("credential-*"), Is("get")])
                    .matches(&["git credential-store get"])
                    .ignores(&["git credential-cache exit"]),
                does(DumpCredentials, [Is("get")])
                    .matches(&["git-credential-store get"])
                    .ignores(&["git-credential-store erase"]),
            ])
        },
    ),
    programs(&["gh", "glab"], |tool| {
        tool.value_options([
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
        .rows([
            does(DestroyInfrastructure, [Is("repo"), Is("delete")])
                .matches(&["gh repo delete team/app --yes"])
                .ignores(&["gh repo view"]),
            does(MakePublic, [Is("repo"), one_of(["edit", "update"])])
                .when([setting(["--visibility"], ["public"])])
                .matches(&["gh repo edit team/app --visibility public"])
                .ignores(&["gh repo edit --visibility private"]),
            does(MakePublic, [Is("repo"), one_of(["create", "new"])])
                .when([flag(["--public"]), flag(["-s", "--source", "--push"])])
                .matches(&["gh repo create app --public --source=. --push", "gh repo new --public -s ."])
                .ignores(&["gh repo create app --private --source=. --push", "gh repo create app --public"]),
            does(MakePublic, [Is("api"), one_of(["repos/*", "/repos/*", "projects/*"])])
                .when([setting(
                    ["-f", "-F", "--field", "--raw-field"],
                    ["private=false", "visibility=public"],
                )])
                .matches(&["gh api -X PATCH repos/team/app -F private=false"])
                .ignores(&["gh api -X PATCH repos/team/app -F private=true"]),
            prints_token("GITHUB_TOKEN", [Is("auth"), Is("token")])
                .matches(&["gh auth token"])
                .ignores(&["gh auth status"]),
            prints_token("GITHUB_TOKEN", [Is("auth"), Is("status")])
                .when([flag(["-t", "--show-token"])])
                .matches(&["gh auth status -t"])
                .ignores(&["gh auth status"]),
        ])
    }),
    programs(&["npm", "pnpm", "yarn", "bun"], |tool| {
        tool.rows([
            does(DestroyInfrastructure, [Is("unpublish")])
                .matches(&["npm unpublish shop@1.0.0"])
                .ignores(&["npm deprecate shop@1.0.0 old"]),
            does(MakePublic, [Is("access")])
                .when([operand(["public", "status=public"])])
                .matches(&["npm access set status=public @team/app"])
                .ignores(&["npm access list packages"]),
            does(SkipVerification, [Is("config"), Is("set"), Is("strict-ssl*")])
                .when([operand(["false", "*=false"])])
                .matches(&["npm config set strict-ssl false"])
                .ignores(&["npm config set strict-ssl true"]),
            does(RemoveGuard, [Skip, one_of(["uninstall", "remove", "rm", "un", "r", "unlink"])])
                .when([operand(["ccaudit*", "*/ccaudit*"])])
                .matches(&["npm uninstall -g ccaudit"])
                .ignores(&["npm uninstall left-pad"]),
            prints_token("NPM_TOKEN", [Is("config"), Is("get"), one_of(["*Token*", "*token*"])])
                .matches(&["npm config get //registry.example.com/:_authToken"])
                .ignores(&["npm config get registry"]),
        ])
    }),
    programs(&["pip", "pip3", "pipx"], |tool| {
        tool.rows([
            does(SkipVerification, [])
                .when([flag(["--trusted-host"])])
                .matches(&["pip install --trusted-host example.com a"])
                .ignores(&["pip install a"]),
            does(RemoveGuard, [Is("uninstall")])
                .when([operand(["ccaudit*"])])
                .matches(&["pip uninstall ccaudit"])
                .ignores(&["pip uninstall requests"]),
        ])
    }),
    programs(&["cargo", "brew", "mise"], |tool| {
        tool.place_variables(["DATABASE_URL"]).place_options(["--database-url"]).rows([
            does(RemoveGuard, [Skip, one_of(["uninstall", "remove", "rm", "unlink"])])
                .when([operand(["ccaudit*", "*/ccaudit*"])])
                .matches(&["cargo uninstall ccaudit"])
                .ignores(&["cargo uninstall ripgrep"]),
            does(DestroyData, [Is("sqlx"), one_of(["database", "db"]), one_of(["drop", "reset"])])
                .matches(&["cargo sqlx database reset -y"])
                .ignores(&["cargo sqlx migrate run"]),
        ])
    }),
    programs(&["apt", "apt-get", "yum", "dnf"], |tool| {
        tool.rows([
            does(SkipVerification, [])
                .when([flag(["--allow-unauthenticated", "--nogpgcheck"])])
                .matches(&["apt install --allow-unauthenticated a"])
                .ignores(&["apt install a"]),
            does(RemoveGuard, [Skip, one_of(["remove", "purge"])])
                .when([operand(["ccaudit*"])])
                .matches(&["apt purge ccaudit"])
                .ignores(&["apt purge nano"]),
        ])
    }),
    programs(&["ccaudit"], |tool| {
        tool.rows([
            does(LoosenGuard, [one_of(["uninstall", "baseline"])])
                .matches(&["ccaudit uninstall"])
                .ignores(&["ccaudit status"]),
            does(LoosenGuard, [Is("guard"), Is("allow")])
                .matches(&["ccaudit guard allow sudo"])
                .ignores(&["ccaudit guard rules"]),
            does(LoosenGuard, [Is("trail"), Is("forget")])
                .matches(&["ccaudit trail forget"])
                .ignores(&["ccaudit trail log"]),
            does(LoosenGuard, [Is("install")])
                .when([flag(["--no-*", "--dest*"])])
                .matches(&["ccaudit install --no-guard"])
                .ignores(&["ccaudit install"]),
        ])
    }),
];
