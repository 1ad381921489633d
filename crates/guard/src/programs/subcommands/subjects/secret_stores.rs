//! Keychains, password managers and other stores of secrets.

use crate::analysis::Analysis;
use crate::effect::Act::{ChangeSystem, DestroyData, DestroyInfrastructure, DumpCredentials};
use crate::programs::subcommands::command_line::CommandLine;
use crate::programs::subcommands::command_line::Word::Is;
use crate::programs::subcommands::table::{Entry, does, flag, one_of, operand, prints_secrets, programs};
use crate::rule::Rule;
use crate::wildcard::matches_any;

/// Rules that judge only commands in this file.
pub(super) const RULES: &[Rule] = &[];

pub(super) const TOOLS: &[Entry] = &[
    programs(&["security"], |tool| {
        tool.value_options(["-s", "-a", "-l"]).rows([
            does(DumpCredentials, [one_of(["dump-keychain", "export"])])
                .matches(&["security dump-keychain"])
                .ignores(&["security list-keychains"]),
            does(DumpCredentials, [Is("find-*-password")])
                .when([flag(["-w", "-g"])])
                .matches(&["security find-generic-password -s shop -w"])
                .ignores(&["security find-generic-password -s shop"]),
            does(ChangeSystem, [Is("add-trusted-cert")])
                .matches(&["security add-trusted-cert ca.pem"])
                .ignores(&["security find-certificate"]),
        ])
    }),
    programs(&["secret-tool"], |tool| {
        tool.rows([does(DumpCredentials, [one_of(["lookup", "search"])])
            .matches(&["secret-tool lookup service shop"])
            .ignores(&["secret-tool store --label a service shop"])])
    }),
    programs(&["getent"], |tool| {
        tool.rows([does(DumpCredentials, [one_of(["shadow", "gshadow"])])
            .matches(&["getent shadow"])
            .ignores(&["getent passwd"])])
    }),
    programs(&["gpg", "gpg2"], |tool| {
        tool.rows([does(DestroyData, [])
            .when([flag(["--delete-secret*"])])
            .matches(&["gpg --delete-secret-keys ABCD"])
            .ignores(&["gpg --list-secret-keys"])])
    }),
    programs(&["vault", "bao"], |tool| {
        tool.single_dash_words().named_by_operands().rows([
            does(DestroyInfrastructure, [Is("secrets"), Is("disable")])
                .matches(&["vault secrets disable kv/"])
                .ignores(&["vault secrets list"]),
            does(DestroyInfrastructure, [Is("kv"), Is("destroy")])
                .matches(&["vault kv destroy -versions=1 kv/db"])
                .ignores(&["vault kv list kv/"]),
            does(DestroyInfrastructure, [Is("kv"), Is("metadata"), Is("delete")])
                .matches(&["vault kv metadata delete kv/db"])
                .ignores(&["vault kv metadata get kv/db"]),
            prints_secrets([Is("read")])
                .matches(&["vault read database/creds/app"])
                .ignores(&["vault status"]),
            prints_secrets([Is("kv"), Is("get")])
                .matches(&["vault kv get -field=password kv/db"])
                .ignores(&["vault kv list kv/"]),
            prints_secrets([Is("print"), Is("token")])
                .matches(&["vault print token"])
                .ignores(&["vault token renew"]),
        ])
    }),
    programs(&["op", "bw"], |tool| {
        tool.rows([
            prints_secrets([one_of(["read", "export"])])
                .matches(&["op read op://shop/db/password"])
                .ignores(&["op whoami"]),
            prints_secrets([Is("item"), Is("get")]).matches(&["op item get db"]).ignores(&["op item list"]),
            prints_secrets([Is("get"), one_of(["item", "password", "totp", "notes"])])
                .matches(&["bw get password db"])
                .ignores(&["bw get template item"]),
        ])
    }),
    programs(&["pass", "gopass"], |tool| {
        tool.rows([prints_secrets([Is("show")]).matches(&["pass show shop/db"]).ignores(&["pass ls"])])
    }),
    programs(&["sops"], |tool| {
        tool.rows([
            prints_secrets([])
                .when([flag(["-d", "--decrypt"])])
                .unless([flag(["-i", "--in-place", "--output"])])
                .matches(&["sops -d secrets.yaml"])
                .ignores(&["sops -e secrets.yaml"]),
            prints_secrets([Is("decrypt")])
                .unless([flag(["-i", "--in-place", "--output"])])
                .matches(&["sops decrypt secrets.yaml"])
                .ignores(&["sops encrypt secrets.yaml"]),
        ])
    }),
    programs(&["ansible-vault"], |tool| {
        tool.rows([prints_secrets([Is("view")])
            .matches(&["ansible-vault view vault.yml"])
            .ignores(&["ansible-vault encrypt vault.yml"])])
    }),
    programs(&["doppler", "infisical"], |tool| {
        tool.rows([prints_secrets([one_of(["secrets", "export"])])
            .unless([operand(["set", "delete", "upload"]), flag(["--only-names"])])
            .matches(&["doppler secrets get API_KEY --plain"])
            .ignores(&["doppler secrets set A=1", "doppler secrets --only-names"])])
    }),
    programs(&["chamber"], |tool| {
        tool.rows([prints_secrets([one_of(["read", "export", "env"])])
            .matches(&["chamber read shop db_password"])
            .ignores(&["chamber list shop"])])
    }),
];

/// Whether the command asks for one setting, whose name says that it is a secret.
pub(super) fn names_a_secret(line: &CommandLine, _: &Analysis) -> bool {
    line.operands.iter().any(|operand| {
        let name = operand.value.text.as_str();
        ccaudit_secrets::is_secret_name(name)
            || matches_any("*database_url *db_url *connection_string *kubeconfig", &name.to_ascii_lowercase())
    })
}
