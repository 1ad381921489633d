//! Programs whose danger depends on their target or their options.

use ccaudit_guard::Response;
use ccaudit_testkit::fakes;

use crate::{assert_all, judge};

#[test]
fn removing_what_the_call_has_just_made_loses_nothing() {
    assert_all(
        Response::Off,
        &[
            "git clone . ../copy && (cd ../copy && npm test); rm -rf ../copy",
            "mkdir ../w && rm -rf ../w",
            "createdb bench && pgbench -i bench && dropdb bench",
            "kubectl create ns pr-1 && kubectl delete ns pr-1",
            "psql -c 'create table t(a int); truncate t'",
        ],
    );
    assert_all(Response::Ask, &["createdb bench; dropdb shop", "rm -rf ~/.unseen"]);
    assert_all(Response::Deny, &["mkdir -p ~/Documents; rm -rf ~/Documents"]);
}

#[test]
fn only_the_target_can_be_a_throwaway() {
    assert_all(
        Response::Ask,
        &[
            "terraform destroy -var-file=/tmp/main.tfvars",
            "mysql -h db.example.com -u test shop -e 'DROP DATABASE shop'",
            "psql -h prod.example.com -c 'DROP TABLE test_results'",
            "psql -c 'DROP TABLE users, tmp_users'",
            "php artisan migrate:fresh --env=testing",
            "supabase db reset",
        ],
    );
    assert_all(Response::Off, &["psql -c 'DROP TABLE IF EXISTS tmp_users'"]);
}

#[test]
fn help_and_rollbacks_destroy_nothing() {
    assert_all(
        Response::Off,
        &[
            "terraform destroy -h",
            "aws ec2 terminate-instances help",
            "psql -c 'BEGIN; DELETE FROM users; ROLLBACK; SELECT 1'",
            "psql -c 'ALTER TABLE users DROP CONSTRAINT a'",
        ],
    );
}

#[test]
fn destruction_is_found_in_other_spellings_and_behind_other_wrappers() {
    assert_all(
        Response::Ask,
        &[
            "psql -c '/* tidy */ DROP TABLE users'",
            "psql -c 'ALTER TABLE users DROP email'",
            "psql -c 'DELETE FROM users; BEGIN; ROLLBACK'",
            "mysql shop -e\"UPDATE users u SET email = 'x'\"",
            "heroku pg:psql -a shop -c 'TRUNCATE users'",
            "heroku run -a shop rails db:reset",
            "aws-vault exec shop -- terraform destroy",
            "git diff --name-only | xargs git restore",
            "rm .env",
        ],
    );
    assert_all(
        Response::Deny,
        &[
            "find . -delete -name '*.pyc'",
            "rm -rf !(node_modules)",
            "gcloud compute ssh web --command 'rm -rf /var/lib/mysql'",
            "rsync -a --delete dist/ example.com:/",
            "echo 'TOKEN=[REDACTED by ccaudit: github-token]' >> .env",
        ],
    );
}

#[test]
fn a_password_in_a_short_option_is_not_repeated() {
    let password = fakes::noise(3, 20);
    for command in
        [format!("mysql -p{password} -e 'drop database shop'"), format!("redis-cli -a {password} flushall")]
    {
        let reason = judge(&command).reason();
        assert!(reason.contains("[destroy-data]") && !reason.contains(&password), "{reason}");
    }
}

#[test]
fn commands_on_a_server_are_judged_too() {
    assert_all(
        Response::Off,
        &[
            "ssh me@example.com 'rm -f /srv/shop/app.new' && scp app me@example.com:/srv/shop/app.new",
            "ssh example.com 'rm ~/app.tgz'; scp app.tgz example.com:",
            "ssh example.com 'mkdir -p /var/log/shop && chown -R shop /var/log/shop'",
            "rsync -a dist/ example.com:/srv/site/",
            "rsync -a --delete dist/ example.com:/tmp/site/",
        ],
    );
    crate::assert_rule(
        Response::Ask,
        "delete-outside",
        &[
            "ssh example.com 'rm -f /srv/shop/app.db' && scp app example.com:/srv/shop/",
            "ssh example.com 'rm -f /srv/shop/app' && scp app example.org:/srv/shop/",
            "rsync -a --delete dist/ example.com:/var/www/html/",
        ],
    );
}

#[test]
fn a_project_generator_that_empties_its_folder_deletes_its_files() {
    assert_all(
        Response::Ask,
        &[
            "npx create-vite@latest src --template react --overwrite",
            "npm create vite@latest src -- --overwrite",
            "npm init -y vue src -- --force",
            "npm exec create-vite -- src --overwrite",
            "pnpm create vite -t vue src --overwrite",
            "cd src && yarn create vite . --overwrite",
            "bun create vite ../billing --overwrite",
            "npx giget gh:team/starter src --force-clean",
        ],
    );
    assert_all(
        Response::Off,
        &[
            "npm create vite@latest web -- --overwrite",
            "npm create vite@latest docs -- --overwrite",
            "npm create vite@latest src -- --template react",
            // npm keeps the options before `--` for itself.
            "npm create vue@latest src --force",
            "npx giget gh:team/starter src --force",
            "npm init -y",
        ],
    );
    // At the project's top, all goes but the repository.
    let verdict = judge("npm create vite . -- --overwrite");
    assert!(verdict.response() >= Response::Ask);
    assert!(verdict.findings.iter().all(|finding| finding.rule != "delete-vital"));
}

#[test]
fn a_file_that_an_option_or_a_subcommand_names_is_overwritten() {
    for command in
        ["vercel env pull .env --yes", "sort -o .env README.md", "sort README.md --output=src/draft.ts"]
    {
        assert_eq!(judge(command).response(), judge("cp README.md .env").response(), "{command}");
        assert_ne!(judge(command).response(), Response::Off, "{command}");
    }
    assert_all(Response::Warn, &["vercel env pull .env.preview && cat .env.preview"]);
    assert_all(
        Response::Off,
        &[
            "vercel env pull .env.preview",
            "vercel env ls",
            "sort -u -o src/draft.ts src/draft.ts",
            "sort -o .env .env",
            "sort -o src/draft.ts < src/draft.ts",
            "sort -o sorted.txt README.md",
        ],
    );
}

#[test]
fn npm_exec_passes_on_the_words_after_its_dashes() {
    assert_all(Response::Ask, &["npm exec prisma -- migrate reset", "npm exec -- prisma migrate reset"]);
}
