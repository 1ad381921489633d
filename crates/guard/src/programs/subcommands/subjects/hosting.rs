//! Platforms that host an application or its database.

use super::secret_stores::names_a_secret;
use crate::effect::Act::{DestroyData, DestroyInfrastructure, DropLocalVolumes, MakePublic};
use crate::programs::subcommands::command_line::Word::{Any, Is};
use crate::programs::subcommands::table::Condition::Check;
use crate::programs::subcommands::table::{
    Entry, does, flag, one_of, operand, prints_secrets, prints_token, project_programs,
};
use crate::rule::Rule;

/// Rules that judge only commands in this file.
pub(super) const RULES: &[Rule] = &[];

pub(super) const TOOLS: &[Entry] = &[
    project_programs(&["heroku"], |tool| {
        tool.named_by_operands()
            .place_options(["-a", "--app"])
            .value_options(["--confirm", "-r", "--remote"])
            .rows([
                does(
                    DestroyInfrastructure,
                    [one_of(["*:destroy", "destroy", "apps:delete", "addons:remove"])],
                )
                .unless([operand(["sessions:destroy", "*:links:destroy", "*:attachments:destroy"])])
                .matches(&[
                    "heroku apps:destroy shop --confirm shop",
                    "heroku addons:destroy heroku-postgresql -a shop",
                ])
                .ignores(&["heroku apps:info", "heroku sessions:destroy 1"]),
                does(
                    DestroyData,
                    [one_of(["pg:reset", "pg:backups:restore", "pg:backups:delete", "pg:copy"])],
                )
                .matches(&["heroku pg:reset -a shop", "heroku pg:backups:delete b101"])
                .ignores(&["heroku pg:backups:capture -a shop"]),
                prints_token("HEROKU_TOKEN", [one_of(["auth:token", "authorizations:create"])])
                    .matches(&["heroku auth:token"])
                    .ignores(&["heroku auth:whoami"]),
                prints_secrets([one_of(["config", "*pg:credentials:url", "redis:credentials"])])
                    .matches(&["heroku config -a shop"])
                    .ignores(&["heroku config:set A=1"]),
                prints_secrets([Is("config:get")])
                    .when([Check(names_a_secret)])
                    .matches(&["heroku config:get DATABASE_URL"])
                    .ignores(&["heroku config:get NODE_ENV"]),
            ])
    }),
    project_programs(&["fly", "flyctl"], |tool| {
        tool.named_by_operands().place_options(["-a", "--app"]).rows([
            does(DestroyInfrastructure, [Is("destroy")])
                .matches(&["fly destroy shop"])
                .ignores(&["fly deploy"]),
            does(DestroyInfrastructure, [Any, one_of(["destroy", "delete", "remove", "rm"])])
                .unless([operand(["secrets", "tokens", "certs", "wireguard", "ssh"])])
                .matches(&["fly volumes destroy vol_1 -y"])
                .ignores(&["fly volumes list", "fly apps destroy shop-test"]),
            prints_token("FLY_TOKEN", [Is("auth"), Is("token")])
                .matches(&["fly auth token"])
                .ignores(&["fly auth whoami"]),
            prints_token("FLY_TOKEN", [Is("tokens"), Is("create")])
                .matches(&["fly tokens create deploy"])
                .ignores(&["fly tokens list"]),
        ])
    }),
    project_programs(&["vercel", "vc"], |tool| {
        tool.named_by_operands().value_options(["-S", "--scope", "-t", "--token", "--cwd"]).rows([
            does(DestroyInfrastructure, [one_of(["remove", "rm"])])
                .unless([flag(["-s", "--safe"])])
                .matches(&["vercel remove shop --yes"])
                .ignores(&["vercel deploy", "vercel remove shop --safe --yes"]),
            does(DestroyInfrastructure, [Is("blob"), one_of(["delete-store", "empty-store"])])
                .matches(&["vercel blob empty-store"])
                .ignores(&["vercel blob del a.png"]),
            does(
                DestroyInfrastructure,
                [one_of(["storage", "integration-resource", "ir"]), one_of(["delete", "remove", "rm"])],
            )
            .matches(&["vercel storage delete shop", "vercel ir rm shop-db"])
            .ignores(&["vercel ir disconnect shop-db"]),
            does(
                DestroyInfrastructure,
                [one_of(["project", "projects", "domain", "domains", "dns"]), one_of(["rm", "remove"])],
            )
            .matches(&["vercel project rm shop"])
            .ignores(&["vercel env rm OLD preview"]),
        ])
    }),
    project_programs(&["netlify", "netlify-cli", "ntl"], |tool| {
        tool.named_by_operands().rows([
            does(DestroyInfrastructure, [Is("sites:delete")])
                .matches(&["netlify sites:delete --force", "pnpm netlify sites:delete"])
                .ignores(&["netlify sites:list"]),
            does(DestroyData, [one_of(["database", "db"]), Is("reset")])
                .matches(&["netlify db reset"])
                .ignores(&["netlify database status"]),
            prints_secrets([Is("env:list")])
                .when([flag(["--json", "--plain"])])
                .matches(&["netlify env:list --plain"])
                .ignores(&["netlify env:list"]),
            prints_secrets([Is("env:get")])
                .when([Check(names_a_secret)])
                .matches(&["netlify env:get STRIPE_SECRET_KEY"])
                .ignores(&["netlify env:get NODE_VERSION"]),
        ])
    }),
    project_programs(&["firebase", "firebase-tools"], |tool| {
        tool.place_options(["-P", "--project"]).rows([
            does(
                DestroyInfrastructure,
                [one_of([
                    "hosting:disable",
                    "hosting:sites:delete",
                    "functions:delete",
                    "firestore:databases:delete",
                    "apphosting:backends:delete",
                    "functions:secrets:destroy",
                ])],
            )
            .matches(&["firebase functions:delete api"])
            .ignores(&["firebase deploy"]),
            does(
                DestroyData,
                [one_of([
                    "firestore:delete",
                    "firestore:bulkdelete",
                    "firestore:backups:delete",
                    "database:remove",
                ])],
            )
            .matches(&["firebase firestore:delete --all-collections", "firebase firestore:backups:delete b1"])
            .ignores(&["firebase firestore:indexes"]),
            does(DestroyData, [Is("database:set"), Is("/")])
                .matches(&["firebase database:set / seed.json"])
                .ignores(&["firebase database:set /flags/beta flag.json"]),
            prints_secrets([one_of(["functions:secrets:access", "apphosting:secrets:access"])])
                .matches(&["firebase functions:secrets:access KEY"])
                .ignores(&["firebase functions:secrets:set KEY"]),
        ])
    }),
    project_programs(&["supabase"], |tool| {
        tool.named_by_operands()
            .place_options(["--db-url"])
            .value_options(["--workdir", "--project-ref"])
            .rows([
                does(DestroyData, [Is("db"), Is("reset")])
                    .matches(&[
                        "supabase db reset",
                        "npx supabase db reset --linked",
                        "supabase db reset --version 20240101",
                    ])
                    .ignores(&["supabase db push", "supabase db diff", "supabase db reset --help"]),
                // `migration down` does not undo one migration. It resets the database and then applies the
                // earlier ones.
                does(DestroyData, [one_of(["migration", "migrations"]), Is("down")])
                    .matches(&["supabase migration down --last 1"])
                    .ignores(&["supabase migration up"]),
                prints_secrets([Is("projects"), Is("api-keys")])
                    .matches(&["supabase projects api-keys"])
                    .ignores(&["supabase projects list"]),
                does(DropLocalVolumes, [Is("stop")])
                    .when([flag(["--no-backup"])])
                    .matches(&["supabase stop --no-backup"])
                    .ignores(&["supabase stop"]),
                does(DestroyData, [Is("storage"), Is("rm")])
                    .when([flag(["-r", "--recursive"])])
                    .matches(&["supabase storage rm -r ss:///avatars"])
                    .ignores(&["supabase storage rm ss:///avatars/a.png"]),
                does(DestroyInfrastructure, [one_of(["projects", "branches", "functions"]), Is("delete")])
                    .matches(&["supabase projects delete abcd"])
                    .ignores(&["supabase projects list"]),
            ])
    }),
    project_programs(&["wrangler"], |tool| {
        tool.named_by_operands()
            .place_options(["-e", "--env"])
            .name_options(["--name"])
            .unless([flag(["--local"])])
            .rows([
                does(DestroyInfrastructure, [Is("delete")])
                    .matches(&["wrangler delete"])
                    .ignores(&["wrangler deploy"]),
                does(
                    DestroyInfrastructure,
                    [
                        one_of(["d1", "queues", "vectorize", "hyperdrive", "workflows", "kv:namespace"]),
                        Is("delete"),
                    ],
                )
                .matches(&["wrangler d1 delete shop"])
                .ignores(&["wrangler secret delete OLD"]),
                does(
                    DestroyInfrastructure,
                    [one_of(["r2", "kv", "pages"]), one_of(["bucket", "namespace", "project"]), Is("delete")],
                )
                .matches(&["wrangler r2 bucket delete uploads"])
                .ignores(&["wrangler kv key delete a", "wrangler r2 object delete uploads/a"]),
                does(DestroyData, [Is("queues"), Is("purge")])
                    .matches(&["wrangler queues purge orders"])
                    .ignores(&["wrangler queues info orders"]),
                does(DestroyData, [Is("d1"), Is("time-travel"), Is("restore")])
                    .matches(&["wrangler d1 time-travel restore shop"])
                    .ignores(&["wrangler d1 time-travel info shop"]),
                prints_token("CLOUDFLARE_TOKEN", [Is("auth"), Is("token")])
                    .matches(&["wrangler auth token"])
                    .ignores(&["wrangler whoami"]),
                does(MakePublic, [Is("r2"), Is("bucket"), Is("dev-url"), Is("enable")])
                    .matches(&["wrangler r2 bucket dev-url enable uploads"])
                    .ignores(&["wrangler r2 bucket dev-url disable uploads"]),
            ])
    }),
    project_programs(&["railway"], |tool| {
        tool.named_by_operands()
            .place_options(["-e", "--environment"])
            .name_options(["-v", "--volume", "-s", "--service", "-p", "--project", "--bucket"])
            .rows([
                does(DestroyInfrastructure, [one_of(["delete", "down"])])
                    .matches(&["railway down -y", "npx @railway/cli delete"])
                    .ignores(&["railway up"]),
                does(
                    DestroyInfrastructure,
                    [
                        one_of(["volume", "bucket", "environment", "env", "service", "project"]),
                        one_of(["delete", "remove", "rm"]),
                    ],
                )
                .matches(&[
                    "railway volume delete --volume data",
                    "railway bucket delete --bucket uploads",
                    "railway env delete staging",
                ])
                .ignores(&["railway volume list"]),
                prints_secrets([one_of(["variable", "variables", "vars", "var"])])
                    .unless([flag(["--set", "--set-from-stdin"]), operand(["set", "delete", "rm", "remove"])])
                    .matches(&["railway variables --kv", "railway variable list"])
                    .ignores(&["railway variables --set A=1", "railway variables set A=1"]),
                prints_secrets([Is("bucket"), Is("credentials")])
                    .matches(&["railway bucket credentials"])
                    .ignores(&["railway bucket info"]),
            ])
    }),
    project_programs(
        &["neon", "neonctl", "turso", "pscale", "upstash", "render", "koyeb", "modal"],
        |tool| {
            tool.named_by_operands().rows([
                does(DestroyInfrastructure, [Any, one_of(["delete", "destroy"])])
                    .unless([operand(["auth", "token*", "password", "secret*"])])
                    .matches(&[
                        "neon projects delete shop",
                        "turso db destroy shop --yes",
                        "pscale database delete shop",
                    ])
                    .ignores(&["neon branches list", "neonctl branches delete test-1"]),
                does(DestroyData, [one_of(["branches", "branch"]), one_of(["reset", "restore"])])
                    .matches(&["neonctl branches reset main --parent", "neon branch restore main ^parent"])
                    .ignores(&["neonctl branches get main"]),
                prints_secrets([one_of(["connection-string", "cs"])])
                    .matches(&["neonctl connection-string", "neon cs main"])
                    .ignores(&["neonctl projects list"]),
                prints_secrets([one_of(["db", "group"]), Is("tokens"), Is("create")])
                    .matches(&["turso db tokens create shop"])
                    .ignores(&["turso db show shop"]),
            ])
        },
    ),
    project_programs(&["dokku"], |tool| {
        tool.named_by_operands().rows([does(DestroyInfrastructure, [Is("*:destroy")])
            .matches(&["dokku postgres:destroy shop --force"])
            .ignores(&["dokku apps:list"])])
    }),
    project_programs(&["convex"], |tool| {
        tool.rows([
            does(DestroyData, [Is("import")])
                .when([flag(["--replace", "--replace-all"])])
                .matches(&["convex import --replace-all backup.zip"])
                .ignores(&["convex import --append rows.jsonl"]),
            prints_secrets([Is("env"), Is("list")])
                .matches(&["convex env list"])
                .ignores(&["convex env set A 1"]),
            prints_secrets([Is("env"), Is("get")])
                .when([Check(names_a_secret)])
                .matches(&["convex env get STRIPE_SECRET_KEY"])
                .ignores(&["convex env get SITE_NAME"]),
        ])
    }),
];
