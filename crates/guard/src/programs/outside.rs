//! Commands that change something other than local files, which a checkpoint cannot undo. These effects are
//! only reported, and no rule judges them.

use ccaudit_git::Action;

use super::Arguments;
use crate::analysis::{Analysis, is_local_host};
use crate::effect::Effect;
use crate::places::Site;
use crate::value::{HOLE, Value};
use crate::wildcard::{PatternList, matches_any};

/// Options that come before a subcommand in one of these programs, and take a value.
const VALUE_OPTIONS: PatternList = "-n -R -C -X --namespace --context --kubeconfig --kube-context --repo --method --profile --region \
    --project --output --endpoint-url --filter --workspace --registry --prefix --cwd --config --env --app --host";
/// The subcommand is among the first words. Later ones only name what it acts on.
const MAX_WORDS_READ: usize = 32;

const PUBLISHES: &str = "publishes a package";
const CHANGES_CLOUD: &str = "changes cloud resources";
const CHANGES_CLUSTER: &str = "changes cluster resources";
const CHANGES_DATABASE: &str = "changes a database";
const CHANGES_PACKAGES: &str = "changes the system's packages";
const CHANGES_SERVICES: &str = "changes the system's services";
const DEPLOYS: &str = "deploys or changes a hosted app";

const FORGE_VERBS: PatternList = "create new edit update close reopen delete comment note review approve ready lock unlock upload \
    set remove add run rerun cancel enable disable fork rename archive transfer";
const CLOUD_VERBS: PatternList = "create* delete* update* put* modify* deploy* terminate* start* stop* restart* reboot* run-* \
    attach* detach* add* remove* set-* register* deregister* associate* disassociate* authorize* revoke* enable* disable* \
    invoke publish* send* submit resize restore* rm rb mb";
const MIGRATION_VERBS: PatternList = "migrate migrate:* db:migrate* db:seed* db:rollback* db:create* db:setup* db:schema:load \
    migration:run migration:revert doctrine:migrations:migrate ecto.migrate ecto.rollback seed:run loaddata";

pub(super) fn note(analysis: &mut Analysis, name: &str, words: &[Value]) {
    if analysis.written_file.is_some() {
        return;
    }
    let arguments = || Arguments::parse(&words[..words.len().min(MAX_WORDS_READ)], VALUE_OPTIONS);
    let phrase = match name {
        "gh" | "glab" => {
            if analysis.places.notes_steps {
                note_forge_step(analysis, name, words);
            }
            return forge(analysis, name, &arguments());
        }
        _ => of_service(name, &arguments).or_else(|| {
            // Changes to a new container's system disappear with the container.
            of_system(name, &arguments).filter(|_| analysis.state.site != Site::Throwaway)
        }),
    };
    if let Some(phrase) = phrase {
        analysis.change_outside(phrase);
    }
}

fn has_verb(arguments: &Arguments, verbs: &str, within: usize) -> bool {
    arguments.operands.iter().take(within).any(|word| matches_any(verbs, &word.text))
}

fn of_service(name: &str, arguments: &dyn Fn() -> Arguments) -> Option<&'static str> {
    let first = |verbs| has_verb(&arguments(), verbs, 1);
    let early = |verbs| has_verb(&arguments(), verbs, 2);
    Some(match name {
        "npm" | "pnpm" | "bun" | "cargo" | "poetry" | "uv" | "pdm" | "hatch" | "flit" | "lerna"
        | "changeset" | "vsce" | "deno" | "jsr" | "maturin"
            if first("publish yank deprecate") =>
        {
            PUBLISHES
        }
        "yarn" | "dart" | "flutter" | "gradle" | "gradlew" if early("publish") => PUBLISHES,
        "twine" | "gem" | "nuget" if first("upload push yank") => PUBLISHES,
        "dotnet" if first("nuget") && early("push") => PUBLISHES,
        "mvn" | "mvnw" if has_verb(&arguments(), "deploy", 4) => PUBLISHES,
        "docker" | "podman" | "nerdctl" | "docker-compose" | "buildah"
            if first("push")
                || first("image compose manifest") && early("push")
                || first("build buildx") && arguments().has("--push") =>
        {
            "publishes an image"
        }
        "kubectl" | "oc"
            if first(
                "apply create delete patch replace scale edit label annotate set expose run drain cordon uncordon taint",
            ) || first("rollout") && early("restart undo pause resume") =>
        {
            CHANGES_CLUSTER
        }
        "helm" if first("install upgrade uninstall delete rollback") => CHANGES_CLUSTER,
        "terraform" | "tofu" | "terragrunt" | "pulumi" | "cdk" | "sam" | "serverless" | "sls" | "sst"
            if first("apply destroy import up deploy remove") =>
        {
            CHANGES_CLOUD
        }
        "aws" | "gcloud" | "az" | "doctl" | "gsutil" | "hcloud"
            if !first("config configure auth login account components help")
                && has_verb(&arguments(), CLOUD_VERBS, if name == "aws" { 2 } else { 4 }) =>
        {
            CHANGES_CLOUD
        }
        "vercel" | "vc" if arguments().has("--prod") || first("deploy promote rollback redeploy") => DEPLOYS,
        "fly" | "flyctl" | "netlify" | "firebase" | "wrangler" | "railway" if early("deploy up publish") => {
            DEPLOYS
        }
        "prisma" if first("migrate db") && early("dev deploy push seed execute") => CHANGES_DATABASE,
        "supabase" if first("db") && early("push") => CHANGES_DATABASE,
        "alembic" if first("upgrade downgrade") => CHANGES_DATABASE,
        "drizzle-kit" if first("push migrate") => CHANGES_DATABASE,
        "rails" | "rake" | "manage.py" | "django-admin" | "artisan" | "console" | "knex" | "sequelize"
        | "sequelize-cli" | "typeorm" | "mix" | "flyway"
            if first(MIGRATION_VERBS) && !first("*:status *:make *:list") =>
        {
            CHANGES_DATABASE
        }
        "createdb" | "dropdb" | "pg_restore" | "mongorestore" | "mongoimport" => CHANGES_DATABASE,
        "mail" | "mailx" | "sendmail" | "msmtp" | "swaks" => "sends mail",
        _ => return None,
    })
}

fn of_system(name: &str, arguments: &dyn Fn() -> Arguments) -> Option<&'static str> {
    let first = |verbs| has_verb(&arguments(), verbs, 1);
    Some(match name {
        "apt" | "apt-get" | "yum" | "dnf" | "zypper" | "apk" | "brew" | "snap" | "port" | "winget"
        | "choco" | "scoop"
            if first("install reinstall add del remove uninstall purge autoremove *upgrade") =>
        {
            CHANGES_PACKAGES
        }
        "pacman" if arguments().has("-S -R -U") && !arguments().has("-s -i") || arguments().has("-R") => {
            CHANGES_PACKAGES
        }
        "dpkg" if arguments().has("-i -r -P --install --remove --purge") => CHANGES_PACKAGES,
        "npm" | "pnpm" if first("i install add uninstall remove") && arguments().has("-g --global") => {
            CHANGES_PACKAGES
        }
        "systemctl" | "service" | "launchctl" | "brew"
            if has_verb(
                &arguments(),
                "start stop restart reload enable disable mask unmask load unload",
                2,
            ) =>
        {
            CHANGES_SERVICES
        }
        _ => return None,
    })
}

fn forge(analysis: &mut Analysis, name: &str, arguments: &Arguments) {
    match (arguments.word(0), arguments.word(1)) {
        ("pr" | "mr", "create" | "new") => {
            let folder = analysis.place(".", true);
            analysis.note(Effect::OpenPullRequest { folder });
        }
        ("pr" | "mr", "merge") => {
            analysis.change_outside("merges a pull request");
            // To delete the local branch, `gh` first checks out the base branch.
            if name == "gh" && arguments.has("-d --delete-branch") {
                analysis.note(Effect::ChangeUnknownFiles);
            }
        }
        ("pr" | "mr", "checkout") => analysis.note(Effect::ChangeUnknownFiles),
        ("api", path) => {
            // A field makes the request a POST, but a GraphQL query is also a POST and changes nothing.
            let has_fields = arguments.has("-f -F --field --raw-field --input");
            let is_query =
                path == "graphql" && !arguments.operands.iter().any(|word| word.text.contains("mutation"));
            let method = arguments.value("-X --method").map(|method| method.text.as_str());
            if !is_query && sends_data(method, has_fields) {
                analysis.change_outside(&format!("changes something through `{name} api`"));
            }
        }
        ("config" | "alias" | "auth" | "extension", _) => {}
        (subject, verb) if matches_any(FORGE_VERBS, verb) => {
            analysis.change_outside(&format!("runs `{name} {subject} {verb}`"));
        }
        _ => {}
    }
}

/// Records the git step of a `gh` or `glab` command that sends commits or changes local branches.
fn note_forge_step(analysis: &mut Analysis, name: &str, words: &[Value]) {
    let (head, base) =
        if name == "gh" { ("-H --head", "-B --base") } else { ("-s --source-branch", "-b --target-branch") };
    let arguments = Arguments::parse(words, &format!("{head} {base} -R --repo -t --title -b --body"));
    let branch = |options| arguments.value(options).map(|word| word.text.as_str().replace(HOLE, "?"));
    let action = match (arguments.word(0), arguments.word(1)) {
        ("pr" | "mr", "create" | "new") => Action::PullRequest { head: branch(head), base: branch(base) },
        ("repo", "create" | "new") if arguments.has("--push") => {
            Action::PullRequest { head: None, base: None }
        }
        ("pr" | "mr", "checkout" | "merge") | ("repo", "sync") => Action::ChangeHistory,
        _ => return,
    };
    analysis.note_step(action, true);
}

fn sends_data(method: Option<&str>, has_body: bool) -> bool {
    method.map_or(has_body, |method| !matches_any("get head options", &method.to_ascii_lowercase()))
}

impl Analysis<'_> {
    pub(crate) fn change_outside(&mut self, phrase: &str) {
        self.note(Effect::ChangeOutside(phrase.into()));
    }

    /// Records an HTTP request. Without a `method`, a request with a body is a POST.
    pub(crate) fn request(&mut self, host: &str, method: Option<&str>, has_body: bool) {
        if sends_data(method, has_body) && !is_local_host(host) {
            self.change_outside(&format!("sends data to {host}"));
        }
    }
}
