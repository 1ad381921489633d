//! Web frameworks, ORMs and migration tools, which can reset the project's database.

use crate::analysis::Analysis;
use crate::effect::Act::{ApplyUnattended, DestroyData, DestroyInfrastructure, DropLocalVolumes};
use crate::places::Site;
use crate::programs::subcommands::command_line::CommandLine;
use crate::programs::subcommands::command_line::Word::{Any, Is, Skip};
use crate::programs::subcommands::table::Condition::Check;
use crate::programs::subcommands::table::{Entry, does, flag, one_of, operand, project_programs};
use crate::programs::throwaway::{is_throwaway_name, with_origin};
use crate::rule::Rule;
use crate::wildcard::has_word;

/// Rules that judge only commands in this file.
pub(super) const RULES: &[Rule] = &[];

pub(super) const TOOLS: &[Entry] = &[
    project_programs(&["prisma"], |tool| {
        tool.place_variables(["DATABASE_URL"]).place_options(["--url"]).value_options(["--schema"]).rows([
            does(DestroyData, [Is("migrate"), Is("reset")])
                .matches(&["prisma migrate reset --force", "NODE_ENV=test npx prisma migrate reset"])
                .ignores(&[
                    "prisma migrate dev",
                    "dotenv -e .env.test -- prisma migrate reset",
                    "DATABASE_URL=$TEST_DATABASE_URL prisma migrate reset",
                ]),
            does(DestroyData, [Is("db"), Is("push")])
                .when([flag(["--force-reset", "--accept-data-loss"])])
                .matches(&["prisma db push --accept-data-loss"])
                .ignores(&["prisma db push"]),
            // Prisma empties the database that it is given as a shadow.
            does(DestroyData, [Is("migrate"), Is("diff")])
                .when([flag(["--shadow-database-url"]), Check(has_real_shadow_database)])
                .matches(&[r#"prisma migrate diff --shadow-database-url "$DATABASE_URL""#])
                .ignores(&["prisma migrate diff --shadow-database-url postgres://localhost/shadow"]),
        ])
    }),
    project_programs(&["drizzle-kit"], |tool| {
        tool.place_variables(["DATABASE_URL"])
            .place_options(["--url", "--config", "--host", "--database"])
            .rows([does(DestroyData, [one_of(["push", "push:*"])])
                .when([flag(["--force"])])
                .matches(&["drizzle-kit push --force"])
                .ignores(&["drizzle-kit push", "drizzle-kit push --force --config drizzle.test.config.ts"])])
    }),
    project_programs(&["rails", "rake", "hanami"], |tool| {
        tool.place_variables(["RAILS_ENV", "HANAMI_ENV", "DATABASE_URL"])
            .place_options(["-e", "--environment"])
            .value_options(["-f", "-I", "-r", "-R"])
            .unless([flag(["-n", "-T", "--tasks", "-D", "--describe", "-W", "--where"])])
            .rows([
                does(
                    DestroyData,
                    [
                        Skip,
                        one_of([
                            "db:drop",
                            "db:drop:*",
                            "db:reset",
                            "db:reset:*",
                            "db:purge*",
                            "db:migrate:reset",
                            "db:truncate_all",
                            "db:schema:load*",
                            "db:structure:load",
                            "db:seed:replant",
                            "db:fixtures:load",
                        ]),
                    ],
                )
                .unless([operand(["generate", "g"])])
                .matches(&[
                    "rails db:reset",
                    "rake -rdotenv/load db:drop",
                    "bundle exec rake db:drop db:test:prepare",
                    "RAILS_ENV=development bin/rails db:drop",
                ])
                .ignores(&[
                    "rails db:migrate",
                    "RAILS_ENV=test rails db:reset",
                    "rails db:drop RAILS_ENV=test",
                    "rake -T db:drop",
                ]),
                does(DestroyData, [Skip, one_of(["db:migrate", "db:migrate:*"])])
                    .when([Check(asks_for_version_zero)])
                    .matches(&["rails db:migrate VERSION=0", "VERSION=0 rails db:migrate:primary"])
                    .ignores(&["rails db:rollback", "rails db:migrate VERSION=20240101"]),
                does(DestroyData, [Is("db"), Is("drop")])
                    .matches(&["hanami db drop"])
                    .ignores(&["hanami db migrate"]),
            ])
    }),
    project_programs(&["manage.py", "django-admin", "django"], |tool| {
        tool.place_variables(["DJANGO_SETTINGS_MODULE", "DATABASE_URL"])
            .place_options(["--settings", "--database"])
            .rows([
                does(DestroyData, [one_of(["flush", "reset_db", "reset_schema"])])
                    .matches(&["manage.py flush --noinput", "python3 manage.py reset_db"])
                    .ignores(&[
                        "python manage.py sqlflush",
                        "python manage.py flush --settings=shop.settings.test",
                    ]),
                does(DestroyData, [Is("migrate"), Any, Is("zero")])
                    .unless([flag(["--fake", "--plan", "--check", "--prune"])])
                    .matches(&["python manage.py migrate orders zero"])
                    .ignores(&[
                        "python manage.py migrate orders zero --fake",
                        "django-admin migrate orders zero --check",
                    ]),
            ])
    }),
    project_programs(&["artisan"], |tool| {
        tool.place_variables(["DB_DATABASE"])
            .place_options(["--database"])
            .value_options(["--env"])
            .unless([Check(has_laravel_test_settings)])
            .rows([does(
                DestroyData,
                [one_of(["migrate:fresh", "migrate:reset", "migrate:refresh", "db:wipe"])],
            )
            .matches(&[
                "artisan db:wipe",
                "php artisan migrate:fresh --env=testing",
                "./vendor/bin/sail artisan migrate:fresh --seed",
            ])
            .ignores(&[
                "php artisan migrate",
                "php artisan migrate:fresh --env=test",
                "DB_DATABASE=shop_test php artisan migrate:fresh",
            ])])
    }),
    project_programs(&["console"], |tool| {
        tool.place_variables(["APP_ENV", "DATABASE_URL"]).place_options(["-e", "--env"]).rows([
            does(DestroyData, [one_of(["doctrine:*:drop", "d:d:d", "d:s:d"])])
                .when([flag(["--force", "-f"])])
                .matches(&[
                    "console doctrine:schema:drop --force",
                    "php bin/console doctrine:database:drop --force",
                ])
                .ignores(&["php bin/console doctrine:schema:drop --dump-sql"]),
            does(DestroyData, [one_of(["doctrine:fixtures:load", "d:f:l"])])
                .unless([flag(["--append"])])
                .matches(&["symfony console doctrine:fixtures:load -n"])
                .ignores(&[
                    "php bin/console doctrine:fixtures:load --append",
                    "php bin/console doctrine:fixtures:load --env=test",
                ]),
        ])
    }),
    project_programs(&["mix"], |tool| {
        tool.place_variables(["MIX_ENV"]).rows([
            does(DestroyData, [Skip, one_of(["ecto.drop", "ecto.drop,", "ecto.reset", "ash.reset"])])
                .matches(&["mix ecto.reset", "mix do ecto.drop, ecto.create"])
                .ignores(&["MIX_ENV=test mix ecto.reset"]),
            does(DestroyData, [Is("ecto.rollback")])
                .when([flag(["--all"])])
                .matches(&["mix ecto.rollback --all"])
                .ignores(&["mix ecto.rollback"]),
        ])
    }),
    project_programs(&["alembic"], |tool| {
        tool.place_variables(["DATABASE_URL"]).place_options(["-c", "--config", "-n", "--name"]).rows([does(
            DestroyData,
            [Is("downgrade"), one_of(["base", "*@base"])],
        )
        .unless([flag(["--sql"])])
        .matches(&[
            "alembic downgrade base",
            "uv run --env-file .env alembic downgrade base",
            "python -m alembic downgrade base",
            "alembic -x tenant=a downgrade orders@base",
        ])
        .ignores(&["alembic downgrade -1", "alembic downgrade base --sql"])])
    }),
    project_programs(&["flask"], |tool| {
        tool.place_variables(["DATABASE_URL"]).value_options(["--app", "-A"]).rows([does(
            DestroyData,
            [Is("db"), Is("downgrade"), one_of(["base", "*@base"])],
        )
        .unless([flag(["--sql"])])
        .matches(&["flask db downgrade base"])
        .ignores(&["flask db upgrade"])])
    }),
    project_programs(&["sequelize", "sequelize-cli", "knex"], |tool| {
        tool.place_variables(["NODE_ENV", "DATABASE_URL"]).place_options(["--env", "--url"]).rows([
            does(DestroyData, [one_of(["db:drop", "db:migrate:undo:all", "db:seed:undo:all"])])
                .matches(&["sequelize db:drop"])
                .ignores(&["sequelize db:migrate:undo", "NODE_ENV=test npx sequelize-cli db:drop"]),
            does(DestroyData, [Is("migrate:rollback")])
                .when([flag(["--all"])])
                .matches(&["knex migrate:rollback --all"])
                .ignores(&["knex migrate:rollback", "knex migrate:rollback --all --env test"]),
        ])
    }),
    project_programs(&["typeorm", "typeorm-ts-node-commonjs", "typeorm-ts-node-esm"], |tool| {
        tool.place_variables(["DATABASE_URL"]).place_options(["-d", "--dataSource"]).rows([does(
            DestroyData,
            [Is("schema:drop")],
        )
        .matches(&[
            "typeorm schema:drop -d src/data-source.ts",
            "ts-node ./node_modules/typeorm/cli.js schema:drop",
        ])
        .ignores(&["typeorm migration:run"])])
    }),
    project_programs(&["mikro-orm", "mikro-orm-esm"], |tool| {
        tool.place_variables(["MIKRO_ORM_DB_NAME", "DATABASE_URL"]).place_options(["--config"]).rows([
            does(DestroyData, [one_of(["schema:drop", "schema:fresh"])])
                .when([flag(["-r", "--run"])])
                .matches(&["mikro-orm schema:fresh --run"])
                .ignores(&["mikro-orm schema:drop --dump"]),
            does(DestroyData, [Is("migration:fresh")])
                .matches(&["mikro-orm migration:fresh"])
                .ignores(&["mikro-orm migration:up"]),
        ])
    }),
    project_programs(&["ace", "payload"], |tool| {
        tool.place_variables(["NODE_ENV", "DATABASE_URL"]).rows([does(
            DestroyData,
            [one_of([
                "migration:fresh",
                "migration:reset",
                "migration:refresh",
                "migrate:fresh",
                "migrate:reset",
                "migrate:refresh",
                "db:wipe",
                "db:truncate",
            ])],
        )
        .matches(&["ace migration:fresh", "node ace db:wipe"])
        .ignores(&["node ace migration:run"])])
    }),
    project_programs(&["dotnet", "dotnet-ef"], |tool| {
        tool.place_variables(["ASPNETCORE_ENVIRONMENT"]).place_options(["--connection"]).rows([
            does(DestroyData, [Skip, Is("database"), Is("drop")])
                .matches(&["dotnet ef database drop --force"])
                .ignores(&["dotnet ef database update"]),
            does(DestroyData, [Skip, Is("database"), Is("update"), Is("0")])
                .matches(&["dotnet ef database update 0"])
                .ignores(&["dotnet ef database update AddOrders"]),
        ])
    }),
    project_programs(&["diesel", "sqlx"], |tool| {
        tool.place_variables(["DATABASE_URL"]).place_options(["--database-url", "-D"]).rows([
            does(DestroyData, [one_of(["database", "db"]), one_of(["drop", "reset"])])
                .matches(&["diesel database reset"])
                .ignores(&["diesel migration run", "sqlx database drop -D postgres://localhost/shop_test"]),
            does(DestroyData, [Is("migration"), one_of(["redo", "revert"])])
                .when([flag(["-a", "--all"])])
                .matches(&["diesel migration revert --all"])
                .ignores(&["diesel migration redo"]),
        ])
    }),
    project_programs(&["sea-orm-cli"], |tool| {
        tool.place_variables(["DATABASE_URL"]).place_options(["-u", "--database-url"]).rows([does(
            DestroyData,
            [Is("migrate"), one_of(["fresh", "refresh", "reset"])],
        )
        .matches(&["sea-orm-cli migrate fresh"])
        .ignores(&["sea-orm-cli migrate up"])])
    }),
    project_programs(&["flyway", "liquibase"], |tool| {
        tool.single_dash_words()
            .any_operand_case()
            .place_variables(["FLYWAY_URL"])
            .place_options(["-url", "--url"])
            .rows([does(DestroyData, [Skip, one_of(["clean", "dropall", "drop-all"])])
                .matches(&["flyway -url=jdbc:postgresql://db.example.com/shop clean", "liquibase dropAll"])
                .ignores(&["flyway migrate", "flyway -url=jdbc:postgresql://localhost/shop_test clean"])])
    }),
    project_programs(&["dbmate", "migrate", "goose"], |tool| {
        tool.single_dash_words()
            .place_variables(["DATABASE_URL", "GOOSE_DBSTRING"])
            .place_options(["-database", "--database", "--url", "-u"])
            .rows([
                does(DestroyData, [Skip, one_of(["drop", "reset"])])
                    .unless([operand(["create", "new", "n"])])
                    .matches(&["dbmate drop", r#"goose postgres "$DSN" reset"#])
                    .ignores(&["goose create drop sql"]),
                does(DestroyData, [Skip, Is("down")])
                    .when([flag(["-all", "--all"])])
                    .matches(&[r#"migrate -path db -database "$DSN" down -all"#])
                    .ignores(&[r#"migrate -path db -database "$DSN" down 1"#]),
                does(DestroyData, [Skip, Is("down-to"), Is("0")])
                    .matches(&["goose down-to 0"])
                    .ignores(&["goose down-to 20240101"]),
            ])
    }),
    project_programs(&["mvn", "mvnw", "gradle", "gradlew"], |tool| {
        tool.rows([does(DestroyData, [Skip, one_of(["flyway:clean", "*flywayClean", "liquibase:dropAll"])])
            .matches(&["mvn flyway:clean", "./gradlew flywayClean"])
            .ignores(&["mvn clean install"])])
    }),
    project_programs(&["atlas"], |tool| {
        tool.place_options(["-u", "--url", "--env"]).named_by_operands().rows([
            does(DestroyData, [Is("schema"), Is("clean")])
                .matches(&[r#"atlas schema clean -u "$DSN""#])
                .ignores(&["atlas schema inspect"]),
            does(ApplyUnattended, [Is("schema"), Is("apply")])
                .when([flag(["--auto-approve"])])
                .matches(&["atlas schema apply --auto-approve"])
                .ignores(&["atlas schema apply --dry-run"]),
            // MongoDB's client has the same name.
            does(DestroyInfrastructure, [one_of(["clusters", "cluster", "projects"]), Is("delete")])
                .matches(&["atlas clusters delete shop"])
                .ignores(&["atlas clusters list"]),
        ])
    }),
    project_programs(&["wp", "drush"], |tool| {
        tool.rows([
            does(DestroyData, [Is("db"), one_of(["reset", "drop", "clean"])])
                .matches(&["wp db reset --yes"])
                .ignores(&["wp db export"]),
            does(DestroyData, [Is("site"), Is("empty")])
                .matches(&["wp site empty --yes"])
                .ignores(&["wp site list"]),
            does(DestroyData, [one_of(["sql:drop", "sql-drop", "site:install", "site-install", "si"])])
                .matches(&["drush sql:drop -y"])
                .ignores(&["drush sql:dump"]),
        ])
    }),
    project_programs(&["ddev", "lando", "wp-env"], |tool| {
        tool.named_by_operands().rows([does(DropLocalVolumes, [one_of(["delete", "destroy", "clean"])])
            .unless([operand(["images"])])
            .matches(&["ddev delete --omit-snapshot", "lando destroy -y"])
            .ignores(&["ddev stop", "wp-env clean tests"])])
    }),
];

/// Whether Laravel really uses a test database. Without a file such as `.env.testing`, it accepts
/// `--env=testing` but still uses `.env` and the real database.
fn has_laravel_test_settings(line: &CommandLine, analysis: &Analysis) -> bool {
    let environment =
        line.values(&["--env"]).last().cloned().unwrap_or_else(|| analysis.variable("APP_ENV")).text;
    // A container's copy of the project cannot be read, so assume that it matches the local one.
    let folder = if analysis.state.site == Site::Local {
        analysis.state.cwd.as_str()
    } else {
        &analysis.places.surroundings.cwd
    };
    is_throwaway_name(&environment)
        && analysis.state.site != Site::Remote
        && analysis.places.world.kind(&format!("{folder}/.env.{environment}")).is_some()
}

/// Rails undoes every migration to reach version 0.
fn asks_for_version_zero(line: &CommandLine, analysis: &Analysis) -> bool {
    line.operands.iter().any(|operand| operand.value.text == "VERSION=0")
        || analysis.variable("VERSION").text == "0"
}

fn has_real_shadow_database(line: &CommandLine, _: &Analysis) -> bool {
    line.values(&["--shadow-database-url"]).any(|url| {
        let name = with_origin(url);
        !has_word("shadow", &name) && !is_throwaway_name(&name) && has_word("database postgres* mysql", &name)
    })
}
