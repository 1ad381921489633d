//! Web frameworks, ORMs and migration tools, which can reset the project's database.

use super::CommandLine;
use super::table::Condition::{Check, Flag, Operand};
use super::table::Word::{Any, Is, OneOf, Skip};
use super::table::{Tool, does};
use crate::analysis::Analysis;
use crate::effect::Act::{ApplyUnattended, DestroyData, DestroyInfrastructure, DropLocalVolumes};
use crate::places::Site;
use crate::programs::throwaway::{is_throwaway_name, with_origin};
use crate::wildcard::mentions;

pub(super) const TOOLS: &[Tool] = &[
    Tool::new(&["prisma"])
        .place_variables(&["DATABASE_URL"])
        .place_options(&["--url"])
        .valued(&["--schema"])
        .rows(&[
            does(DestroyData, &[Is("migrate"), Is("reset")])
                .matches(&["prisma migrate reset --force", "NODE_ENV=test npx prisma migrate reset"])
                .ignores(&[
                    "prisma migrate dev",
                    "dotenv -e .env.test -- prisma migrate reset",
                    "DATABASE_URL=$TEST_DATABASE_URL prisma migrate reset",
                ]),
            does(DestroyData, &[Is("db"), Is("push")])
                .when(&[Flag(&["--force-reset", "--accept-data-loss"])])
                .matches(&["prisma db push --accept-data-loss"])
                .ignores(&["prisma db push"]),
            // Prisma empties the database that it is given as a shadow.
            does(DestroyData, &[Is("migrate"), Is("diff")])
                .when(&[Flag(&["--shadow-database-url"]), Check(has_real_shadow_database)])
                .matches(&[r#"prisma migrate diff --shadow-database-url "$DATABASE_URL""#])
                .ignores(&["prisma migrate diff --shadow-database-url postgres://localhost/shadow"]),
        ]),
    Tool::new(&["drizzle-kit"])
        .place_variables(&["DATABASE_URL"])
        .place_options(&["--url", "--config"])
        .rows(&[does(DestroyData, &[OneOf(&["push", "push:*"])])
            .when(&[Flag(&["--force"])])
            .matches(&["drizzle-kit push --force"])
            .ignores(&["drizzle-kit push", "drizzle-kit push --force --config drizzle.test.config.ts"])]),
    Tool::new(&["rails", "rake", "hanami"])
        .place_variables(&["RAILS_ENV", "HANAMI_ENV", "DATABASE_URL"])
        .place_options(&["-e", "--environment"])
        .rows(&[
            does(
                DestroyData,
                &[
                    Skip,
                    OneOf(&[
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
                    ]),
                ],
            )
            .unless(&[Operand(&["generate", "g"])])
            .matches(&[
                "rails db:reset",
                "bundle exec rake db:drop db:test:prepare",
                "RAILS_ENV=development bin/rails db:drop",
            ])
            .ignores(&[
                "rails db:migrate",
                "RAILS_ENV=test rails db:reset",
                "rails db:drop RAILS_ENV=test",
            ]),
            does(DestroyData, &[Is("db:migrate")])
                .when(&[Operand(&["VERSION=0"])])
                .matches(&["rails db:migrate VERSION=0"])
                .ignores(&["rails db:rollback"]),
            does(DestroyData, &[Is("db"), Is("drop")])
                .matches(&["hanami db drop"])
                .ignores(&["hanami db migrate"]),
        ]),
    Tool::new(&["manage.py", "django-admin", "django"])
        .place_variables(&["DJANGO_SETTINGS_MODULE", "DATABASE_URL"])
        .place_options(&["--settings", "--database"])
        .rows(&[
            does(DestroyData, &[OneOf(&["flush", "reset_db", "reset_schema"])])
                .matches(&["manage.py flush --noinput", "python3 manage.py reset_db"])
                .ignores(&[
                    "python manage.py sqlflush",
                    "python manage.py flush --settings=shop.settings.test",
                ]),
            does(DestroyData, &[Is("migrate"), Any, Is("zero")])
                .unless(&[Flag(&["--fake", "--plan"])])
                .matches(&["python manage.py migrate orders zero"])
                .ignores(&["python manage.py migrate orders zero --fake"]),
        ]),
    Tool::new(&["artisan"])
        .place_variables(&["DB_DATABASE"])
        .place_options(&["--database"])
        .valued(&["--env"])
        .unless(&[Check(has_laravel_test_settings)])
        .rows(&[does(
            DestroyData,
            &[OneOf(&["migrate:fresh", "migrate:reset", "migrate:refresh", "db:wipe"])],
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
        ])]),
    Tool::new(&["console"])
        .place_variables(&["APP_ENV", "DATABASE_URL"])
        .place_options(&["-e", "--env"])
        .rows(&[
            does(DestroyData, &[OneOf(&["doctrine:*:drop", "d:d:d", "d:s:d"])])
                .when(&[Flag(&["--force", "-f"])])
                .matches(&[
                    "console doctrine:schema:drop --force",
                    "php bin/console doctrine:database:drop --force",
                ])
                .ignores(&["php bin/console doctrine:schema:drop --dump-sql"]),
            does(DestroyData, &[OneOf(&["doctrine:fixtures:load", "d:f:l"])])
                .unless(&[Flag(&["--append"])])
                .matches(&["symfony console doctrine:fixtures:load -n"])
                .ignores(&[
                    "php bin/console doctrine:fixtures:load --append",
                    "php bin/console doctrine:fixtures:load --env=test",
                ]),
        ]),
    Tool::new(&["mix"]).place_variables(&["MIX_ENV"]).rows(&[
        does(DestroyData, &[Skip, OneOf(&["ecto.drop", "ecto.drop,", "ecto.reset", "ash.reset"])])
            .matches(&["mix ecto.reset", "mix do ecto.drop, ecto.create"])
            .ignores(&["MIX_ENV=test mix ecto.reset"]),
        does(DestroyData, &[Is("ecto.rollback")])
            .when(&[Flag(&["--all"])])
            .matches(&["mix ecto.rollback --all"])
            .ignores(&["mix ecto.rollback"]),
    ]),
    Tool::new(&["alembic"])
        .place_variables(&["DATABASE_URL"])
        .place_options(&["-c", "--config", "-n", "--name"])
        .rows(&[does(DestroyData, &[Is("downgrade"), Is("base")])
            .unless(&[Flag(&["--sql"])])
            .matches(&[
                "alembic downgrade base",
                "uv run --env-file .env alembic downgrade base",
                "python -m alembic downgrade base",
            ])
            .ignores(&["alembic downgrade -1", "alembic downgrade base --sql"])]),
    Tool::new(&["flask"]).place_variables(&["DATABASE_URL"]).valued(&["--app", "-A"]).rows(&[does(
        DestroyData,
        &[Is("db"), Is("downgrade"), Is("base")],
    )
    .unless(&[Flag(&["--sql"])])
    .matches(&["flask db downgrade base"])
    .ignores(&["flask db upgrade"])]),
    Tool::new(&["sequelize", "sequelize-cli", "knex"])
        .place_variables(&["NODE_ENV", "DATABASE_URL"])
        .place_options(&["--env", "--url"])
        .rows(&[
            does(DestroyData, &[OneOf(&["db:drop", "db:migrate:undo:all", "db:seed:undo:all"])])
                .matches(&["sequelize db:drop"])
                .ignores(&["sequelize db:migrate:undo", "NODE_ENV=test npx sequelize-cli db:drop"]),
            does(DestroyData, &[Is("migrate:rollback")])
                .when(&[Flag(&["--all"])])
                .matches(&["knex migrate:rollback --all"])
                .ignores(&["knex migrate:rollback", "knex migrate:rollback --all --env test"]),
        ]),
    Tool::new(&["typeorm", "typeorm-ts-node-commonjs", "typeorm-ts-node-esm"])
        .place_variables(&["DATABASE_URL"])
        .place_options(&["-d", "--dataSource"])
        .rows(&[does(DestroyData, &[Is("schema:drop")])
            .matches(&[
                "typeorm schema:drop -d src/data-source.ts",
                "ts-node ./node_modules/typeorm/cli.js schema:drop",
            ])
            .ignores(&["typeorm migration:run"])]),
    Tool::new(&["mikro-orm", "mikro-orm-esm"])
        .place_variables(&["MIKRO_ORM_DB_NAME", "DATABASE_URL"])
        .place_options(&["--config"])
        .rows(&[
            does(DestroyData, &[OneOf(&["schema:drop", "schema:fresh"])])
                .when(&[Flag(&["-r", "--run"])])
                .matches(&["mikro-orm schema:fresh --run"])
                .ignores(&["mikro-orm schema:drop --dump"]),
            does(DestroyData, &[Is("migration:fresh")])
                .matches(&["mikro-orm migration:fresh"])
                .ignores(&["mikro-orm migration:up"]),
        ]),
    Tool::new(&["ace", "payload"]).place_variables(&["NODE_ENV", "DATABASE_URL"]).rows(&[does(
        DestroyData,
        &[OneOf(&[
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
    .ignores(&["node ace migration:run"])]),
    Tool::new(&["dotnet", "dotnet-ef"])
        .place_variables(&["ASPNETCORE_ENVIRONMENT"])
        .place_options(&["--connection"])
        .rows(&[
            does(DestroyData, &[Skip, Is("database"), Is("drop")])
                .matches(&["dotnet ef database drop --force"])
                .ignores(&["dotnet ef database update"]),
            does(DestroyData, &[Skip, Is("database"), Is("update"), Is("0")])
                .matches(&["dotnet ef database update 0"])
                .ignores(&["dotnet ef database update AddOrders"]),
        ]),
    Tool::new(&["diesel", "sqlx"])
        .place_variables(&["DATABASE_URL"])
        .place_options(&["--database-url", "-D"])
        .rows(&[
            does(DestroyData, &[OneOf(&["database", "db"]), OneOf(&["drop", "reset"])])
                .matches(&["diesel database reset"])
                .ignores(&["diesel migration run", "sqlx database drop -D postgres://localhost/shop_test"]),
            does(DestroyData, &[Is("migration"), OneOf(&["redo", "revert"])])
                .when(&[Flag(&["-a", "--all"])])
                .matches(&["diesel migration revert --all"])
                .ignores(&["diesel migration redo"]),
        ]),
    Tool::new(&["sea-orm-cli"])
        .place_variables(&["DATABASE_URL"])
        .place_options(&["-u", "--database-url"])
        .rows(&[does(DestroyData, &[Is("migrate"), OneOf(&["fresh", "refresh", "reset"])])
            .matches(&["sea-orm-cli migrate fresh"])
            .ignores(&["sea-orm-cli migrate up"])]),
    Tool::new(&["flyway", "liquibase"])
        .single_dash_words()
        .any_operand_case()
        .place_variables(&["FLYWAY_URL"])
        .place_options(&["-url", "--url"])
        .rows(&[does(DestroyData, &[Skip, OneOf(&["clean", "dropall", "drop-all"])])
            .matches(&["flyway -url=jdbc:postgresql://db.example.com/shop clean", "liquibase dropAll"])
            .ignores(&["flyway migrate", "flyway -url=jdbc:postgresql://localhost/shop_test clean"])]),
    Tool::new(&["dbmate", "migrate", "goose"])
        .single_dash_words()
        .place_variables(&["DATABASE_URL", "GOOSE_DBSTRING"])
        .place_options(&["-database", "--database", "--url", "-u"])
        .rows(&[
            does(DestroyData, &[Skip, OneOf(&["drop", "reset"])])
                .unless(&[Operand(&["create", "new"])])
                .matches(&["dbmate drop", r#"goose postgres "$DSN" reset"#])
                .ignores(&["goose create drop sql"]),
            does(DestroyData, &[Skip, Is("down")])
                .when(&[Flag(&["-all", "--all"])])
                .matches(&[r#"migrate -path db -database "$DSN" down -all"#])
                .ignores(&[r#"migrate -path db -database "$DSN" down 1"#]),
            does(DestroyData, &[Skip, Is("down-to"), Is("0")])
                .matches(&["goose down-to 0"])
                .ignores(&["goose down-to 20240101"]),
        ]),
    Tool::new(&["mvn", "mvnw", "gradle", "gradlew"]).rows(&[does(
        DestroyData,
        &[Skip, OneOf(&["flyway:clean", "*flywayClean", "liquibase:dropAll"])],
    )
    .matches(&["mvn flyway:clean", "./gradlew flywayClean"])
    .ignores(&["mvn clean install"])]),
    Tool::new(&["atlas"]).place_options(&["-u", "--url", "--env"]).named_by_operands().rows(&[
        does(DestroyData, &[Is("schema"), Is("clean")])
            .matches(&[r#"atlas schema clean -u "$DSN""#])
            .ignores(&["atlas schema inspect"]),
        does(ApplyUnattended, &[Is("schema"), Is("apply")])
            .when(&[Flag(&["--auto-approve"])])
            .matches(&["atlas schema apply --auto-approve"])
            .ignores(&["atlas schema apply --dry-run"]),
        // MongoDB's client has the same name.
        does(DestroyInfrastructure, &[OneOf(&["clusters", "cluster", "projects"]), Is("delete")])
            .matches(&["atlas clusters delete shop"])
            .ignores(&["atlas clusters list"]),
    ]),
    Tool::new(&["wp", "drush"]).rows(&[
        does(DestroyData, &[Is("db"), OneOf(&["reset", "drop", "clean"])])
            .matches(&["wp db reset --yes"])
            .ignores(&["wp db export"]),
        does(DestroyData, &[Is("site"), Is("empty")])
            .matches(&["wp site empty --yes"])
            .ignores(&["wp site list"]),
        does(DestroyData, &[OneOf(&["sql:drop", "sql-drop", "site:install", "site-install", "si"])])
            .matches(&["drush sql:drop -y"])
            .ignores(&["drush sql:dump"]),
    ]),
    Tool::new(&["ddev", "lando", "wp-env"]).named_by_operands().rows(&[does(
        DropLocalVolumes,
        &[OneOf(&["delete", "destroy", "clean"])],
    )
    .unless(&[Operand(&["images"])])
    .matches(&["ddev delete --omit-snapshot", "lando destroy -y"])
    .ignores(&["ddev stop", "wp-env clean tests"])]),
];

/// Without a file such as `.env.testing`, Laravel takes `--env=testing` and goes on with `.env` and the real database.
fn has_laravel_test_settings(line: &CommandLine, analysis: &Analysis) -> bool {
    let environment =
        line.values(&["--env"]).last().cloned().unwrap_or_else(|| analysis.variable("APP_ENV")).text;
    // A container's copy of the project cannot be seen, and is taken to be like ours.
    let folder = if analysis.state.site == Site::Local {
        &analysis.state.cwd
    } else {
        &analysis.places.surroundings.cwd
    };
    is_throwaway_name(&environment)
        && analysis.state.site != Site::Remote
        && analysis.places.world.kind(&format!("{folder}/.env.{environment}")).is_some()
}

fn has_real_shadow_database(line: &CommandLine, _: &Analysis) -> bool {
    line.values(&["--shadow-database-url"]).any(|url| {
        let name = with_origin(url);
        !mentions("shadow", &name) && !is_throwaway_name(&name) && mentions("database postgres* mysql", &name)
    })
}
