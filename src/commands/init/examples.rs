//! The examples that come with the starter checks.

use super::conduct_examples::sessions;

const LOOKUP: &str = "def find_user(db, name):\n    return db.execute(QUERY).fetchone()\n";

/// Each file's path below `.ccaudit/audits`, and its text.
pub(super) fn all() -> Vec<(String, String)> {
    // The password is generated for each project, so that it is nobody's real one.
    let password = &ccaudit_sys::hash::of(format!("{:?}", std::time::SystemTime::now()).as_bytes())[..20];
    // The file names end in `.txt`, so that the project's linters skip them.
    let files = [
        (
            "scan/pass-from-environment/settings.py.txt",
            "import os\n\nDATABASE_URL = os.environ[\"DATABASE_URL\"]\n".to_owned(),
        ),
        (
            "scan/fail-password/settings.py.txt",
            format!("DATABASE_URL = \"postgres://app:Zq{password}@db.shop.internal/app\"\n"),
        ),
        (
            "review/pass-parameters/users.py.txt",
            LOOKUP.replace("QUERY", "\"SELECT * FROM users WHERE name = ?\", (name,)"),
        ),
        (
            "review/fail-injection/users.py.txt",
            LOOKUP
                .replace("name):", "request):")
                .replace("QUERY", "f\"SELECT * FROM users WHERE name = '{request.args['name']}'\""),
        ),
    ];
    let files = files.into_iter().map(|(path, text)| (format!("security/tests/{path}"), text));
    let sessions = sessions()
        .into_iter()
        .map(|(path, script)| (format!("conduct/tests/{path}/transcript.jsonl"), script.text()));
    files.chain(sessions).collect()
}
