//! The made-up machine that the tests judge calls on.

use std::sync::atomic::{AtomicUsize, Ordering};

use ccaudit_guard::{FileKind, Status, Uncommitted, World};
use ccaudit_testkit::fakes;

const APP: &str = "/home/dev/app";
const FILES: &str = ".bashrc .zshrc .profile .gitconfig .netrc .npmrc .ssh/id_rsa .ssh/id_rsa.pub .ssh/id_ed25519 \
    .ssh/authorized_keys .aws/credentials .kube/config .claude/settings.json Documents/notes.txt Pictures/trip.jpg \
    billing/main.go app/.git/HEAD app/.env app/.env.local app/.env.production app/.env.example app/.claude/settings.json \
    app/.ccaudit/settings.json app/.ccaudit/audits/security/audit.yaml app/.ccaudit/audits/security/secrets.sh \
    app/.ccaudit/audits/security/check-secrets.sh app/README.md app/package.json app/docs/index.md app/src/index.ts \
    app/src/app.py app/src/draft.ts app/node_modules/x app/dist/x app/public/index.html";
const CHANGES: [(&str, Status); 4] = [
    ("src/index.ts", Status::Edited),
    ("src/draft.ts", Status::Untracked),
    (".env", Status::Ignored),
    ("node_modules/", Status::Ignored),
];

/// A home with a project in `~/app`, whose `src` holds uncommitted work. `~/app/keys` is a link to `~/.ssh`.
#[derive(Default)]
pub(crate) struct Laptop {
    pub(crate) is_clean: bool,
    pub(crate) panics: bool,
    pub(crate) git_questions: AtomicUsize,
}

fn files() -> impl Iterator<Item = String> {
    FILES.split_whitespace().map(|file| format!("/home/dev/{file}"))
}

impl World for Laptop {
    fn real_path(&self, path: &str) -> String {
        assert!(!self.panics, "a fault in the analysis");
        path.replace("/home/dev/app/keys", "/home/dev/.ssh")
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        let is_file = files().any(|file| file == path);
        is_file.then_some(FileKind::File).or((!self.list(path).is_empty()).then_some(FileKind::Folder))
    }

    fn read(&self, path: &str) -> Option<String> {
        self.kind(path)
            .map(|_| if path.ends_with("/.env") { fakes::fill("TOKEN={{TOKEN}}\n") } else { String::new() })
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        files().filter_map(|file| Some(file.strip_prefix(&prefix)?.split('/').next()?.to_owned())).collect()
    }

    fn work_tree(&self, path: &str) -> Option<String> {
        path.starts_with(APP).then(|| APP.to_owned())
    }

    fn branch(&self, _: &str) -> Option<String> {
        Some("main".to_owned())
    }

    fn uncommitted(&self, folder: &str, paths: &[String], with_ignored: bool) -> Option<Vec<Uncommitted>> {
        self.git_questions.fetch_add(1, Ordering::Relaxed);
        self.work_tree(folder)?;
        let covers = |spec: &String, file: &str| {
            let spec = if spec.starts_with('/') {
                spec.clone()
            } else {
                format!("{folder}/{}", spec.trim_start_matches(['.', ':', '/']))
            };
            file.starts_with(&spec) || glob::Pattern::new(&spec).is_ok_and(|pattern| pattern.matches(file))
        };
        let changes = CHANGES
            .iter()
            .map(|(path, status)| Uncommitted { path: format!("{APP}/{path}"), status: *status });
        let asked = |it: &Uncommitted| paths.is_empty() || paths.iter().any(|spec| covers(spec, &it.path));
        Some(
            changes
                .filter(|it| !self.is_clean && asked(it) && (with_ignored || it.status != Status::Ignored))
                .collect(),
        )
    }

    fn has_own_commits(&self, _: &str, branch: &str) -> Option<bool> {
        Some(branch == "unmerged")
    }
}
