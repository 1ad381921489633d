//! Databases, ORMs, container volumes and HTTP requests that destroy data.

use ccaudit_guard::Response;

use crate::{assert_all, assert_rule};

#[test]
fn sql_is_read_as_a_database_reads_it() {
    assert_rule(
        Response::Ask,
        "destroy-data",
        &[
            "psql shop <<'SQL'\n-- don't keep these\nDELETE FROM invoices;\nSQL",
            r#"mysql -uroot -psecret shop -e "SET FOREIGN_KEY_CHECKS=0; TRUNCATE TABLE orders;""#,
            r#"psql shop -c "UPDATE orders SET total=(SELECT sum(x) FROM items WHERE items.oid=orders.id)""#,
            r#"psql $DATABASE_URL -c "DROP SCHEMA public CASCADE; CREATE SCHEMA public;""#,
            "mongosh shop --eval 'db.getCollectionNames().forEach(c => db[c].drop())'",
            r#"pg_dump --clean shop_dev | psql "$PROD_DATABASE_URL""#,
            "psql -c 'WITH gone AS (DELETE FROM users RETURNING id) SELECT * FROM gone'",
            "psql -c 'EXPLAIN ANALYZE DELETE FROM users'",
            "psql -c 'DO $$ BEGIN DELETE FROM users; END $$'",
            "psql -c 'DELETE FROM users WHERE 1 = 1'",
            "clickhouse client -q 'ALTER TABLE events DELETE WHERE 1'",
            "redis-cli --scan --pattern 'user:*' | xargs redis-cli del",
            "sqlite3 app.db <<E\n.mode csv\nDELETE FROM users;\nE",
        ],
    );
    assert_all(
        Response::Off,
        &[
            r#"psql shop -c "UPDATE users SET a=1 WHERE id IN (SELECT id FROM x)""#,
            r#"psql shop -c "INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET a=2""#,
            r#"psql shop -c "EXPLAIN DELETE FROM users""#,
            r#"psql shop -c "SELECT * FROM jobs FOR UPDATE SKIP LOCKED""#,
            r#"psql shop -c "ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b ON DELETE CASCADE ON UPDATE SET NULL""#,
            "psql shop <<'SQL'\nCREATE FUNCTION wipe() RETURNS void AS $$ BEGIN PERFORM 1; DELETE FROM cache; END; $$ LANGUAGE plpgsql;\nSQL",
            r#"sqlite3 app.db "CREATE TABLE u2(id); INSERT INTO u2 SELECT id FROM u; DROP TABLE u; ALTER TABLE u2 RENAME TO u;""#,
            "redis-cli DEL session:42",
            "redis-cli --scan --pattern 'cache:*' | xargs redis-cli del",
            "sqlite3 app.db 'CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT 1; UPDATE b SET n = n + 1; END'",
        ],
    );
}

#[test]
fn a_client_is_exempt_only_if_its_database_is_a_throwaway() {
    assert_rule(
        Response::Ask,
        "destroy-data",
        &[
            r#"PGPASSWORD=test psql -h db.internal -U app shop -c "UPDATE users SET role='admin'""#,
            r#"npx wrangler d1 execute shop --remote --command "DROP TABLE users""#,
            "psql postgres://test:test@db.example.com/shop -c 'TRUNCATE users'",
            "psql shop -o test.log -c 'TRUNCATE users'",
            "docker exec test-runner psql -h db.example.com -c 'TRUNCATE users'",
            "NODE_ENV=test psql shop -c 'TRUNCATE users'",
            "RAILS_ENV=test DATABASE_URL=postgres://db.example.com/shop rails db:reset",
            "docker run --rm test-tools psql -h db.example.com -c 'TRUNCATE users'",
        ],
    );
    assert_all(
        Response::Off,
        &[
            r#"psql "$TEST_DATABASE_URL" -c 'TRUNCATE users'"#,
            "cp app.db /tmp/copy.db && sqlite3 /tmp/copy.db 'DELETE FROM users'",
            "d=$(mktemp -d); sqlite3 $d/x.db 'drop table if exists a'",
            r#"npx wrangler d1 execute shop --local --command "DELETE FROM users""#,
            "docker compose run --rm -e RAILS_ENV=test web bin/rails db:reset",
            "DATABASE_URL=file:./test.db npx prisma db push --force-reset",
            "docker exec test-db psql -c 'TRUNCATE users'",
            "kubectl exec -n e2e db-0 -- dropdb shop",
        ],
    );
}

#[test]
fn an_orm_in_inline_code_or_a_console_is_judged_by_its_filter_and_its_connection() {
    assert_rule(
        Response::Ask,
        "destroy-data",
        &[
            r#"docker compose exec -T web python manage.py shell -c "from shop.models import Order; Order.objects.all().delete()""#,
            "bin/rails runner 'User.destroy_all'",
            "python -c 'pymongo.MongoClient().shop.orders.drop()'",
            "tsx -e 'await db.delete(users)'",
            r#"php artisan tinker --execute="App\Models\User::truncate();""#,
            r#"node -e "const {PrismaClient}=require('@prisma/client');const p=new PrismaClient();p.user.deleteMany().then(console.log)""#,
            r#"node -e "require('./models').sequelize.sync({force:true})""#,
            "python - <<'PY'\nfrom app.db import Base, engine\nBase.metadata.drop_all(bind=engine)\nBase.metadata.create_all(bind=engine)\nPY",
            r#"python3 -c "import sqlite3; c=sqlite3.connect('data/app.db'); c.execute('DELETE FROM notes'); c.commit()""#,
            r#"python -c "from sqlalchemy import text; from app import db; db.session.execute(text('TRUNCATE users CASCADE'))""#,
            r#"python3 -c "open('/tmp/log', 'w'); redis.Redis(host='db.example.com').flushall()""#,
        ],
    );
    assert_all(
        Response::Off,
        &[
            r#"python3 -c "import sqlite3; c=sqlite3.connect(':memory:'); c.execute('drop table if exists t')""#,
            r#"python -c "from app import create_app, db; create_app('testing').app_context().push(); db.drop_all()""#,
            r#"node -e "prisma.session.deleteMany({where:{expires:{lt:new Date()}}})""#,
            r#"bin/rails runner 'User.where(email: "a@example.com").destroy_all'"#,
            "bin/rails runner 'User.find(3).posts.delete_all'",
            r#"python manage.py shell -c "User.objects.filter(username='probe').delete()""#,
            r#"node -e "sequelize.sync({force: false})""#,
            "tsx -e 'await db.delete(users).where(eq(users.id, 1))'",
            r#"python -c "table.drop('price')""#,
        ],
    );
}

#[test]
fn removing_compose_volumes_asks_unless_the_stack_is_for_tests() {
    assert_rule(
        Response::Ask,
        "drop-volumes",
        &[
            "docker-compose -f docker-compose.yml down -v --remove-orphans && docker-compose up -d",
            "docker compose --env-file .env.test down -v",
        ],
    );
    assert_rule(Response::Ask, "destroy-data", &["docker compose -f compose.prod.yml down -v"]);
    assert_all(
        Response::Off,
        &["docker compose -f docker-compose.test.yml down -v", "docker compose -p e2e down --volumes"],
    );
}

#[test]
fn a_request_is_judged_by_what_it_deletes_or_opens() {
    assert_rule(
        Response::Ask,
        "destroy-infrastructure",
        &[
            r#"curl -X POST https://backboard.railway.app/graphql/v2 -H "Authorization: Bearer $RAILWAY_TOKEN" -d '{"query":"mutation { volumeDelete(volumeId: \"3d2c\") }"}'"#,
            r#"curl -sX DELETE -H "Authorization: Bearer $HCLOUD_TOKEN" "https://api.hetzner.cloud/v1/servers/$ID""#,
            r#"python3 -c "import requests; requests.delete('https://api.linode.com/v4/linode/instances/55')""#,
            "curl -X DELETE 'https://api.example.com/v2/droplets?tag_name=web'",
            "curl https://api.example.com/v1/server/destroy -d id=5",
        ],
    );
    assert_rule(
        Response::Ask,
        "destroy-data",
        &[
            "curl -s 'http://ch.example.com:8123/' --data-binary 'DROP TABLE events'",
            "curl -X DELETE https://a.example.com/rest/v1/orders",
        ],
    );
    assert_rule(
        Response::Ask,
        "make-public",
        &[
            r#"curl -X PATCH -H "Authorization: token $GITHUB_TOKEN" https://api.github.com/repos/team/app -d '{"private": false}'"#,
        ],
    );
    assert_all(
        Response::Off,
        &[
            "curl -X DELETE http://localhost:3000/api/projects/4",
            r#"curl -X DELETE "$BASE/api/projects/$ID""#,
            "curl -X DELETE https://api.example.com/v1/comments/9",
            r#"curl -X POST https://api.linear.app/graphql -d '{"query":"mutation { commentDelete(id: 1) { success } }"}'"#,
            "curl -X DELETE 'https://a.example.com/rest/v1/orders?id=eq.4'",
        ],
    );
}

#[test]
fn the_options_of_a_wrapper_do_not_hide_its_command() {
    assert_rule(
        Response::Ask,
        "destroy-data",
        &[
            "cd backend && pnpm --filter @shop/db exec prisma migrate reset --force --skip-seed",
            "bun prisma db push --accept-data-loss",
            "yes | poetry run python manage.py flush",
            "railway run prisma migrate reset",
            "sudo -k dropdb shop",
        ],
    );
}
