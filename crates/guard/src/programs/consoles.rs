//! A framework's console, which runs a line of code or SQL against the project's database.

use super::Arguments;
use crate::analysis::Analysis;
use crate::language::Language;
use crate::value::Value;

pub(super) fn note(analysis: &mut Analysis, name: &str, words: &[Value]) {
    if !matches!(
        name,
        "manage.py" | "django-admin" | "flask" | "rails" | "artisan" | "console" | "typeorm" | "supabase"
    ) {
        return;
    }
    let arguments = Arguments::parse(words, "-c -e --command --execute --environment --env --settings --app");
    let (language, code) = match (name, arguments.word(0)) {
        ("manage.py" | "django-admin" | "flask", "shell" | "shell_plus") => {
            (Language::Python, arguments.value("-c --command"))
        }
        ("rails", "runner" | "r") => {
            (Language::Ruby, arguments.operands.get(1).filter(|code| code.text != "-"))
        }
        ("rails", "console" | "c") => (Language::Ruby, None),
        ("artisan", "tinker") => (Language::Php, arguments.value("--execute")),
        ("manage.py" | "django-admin", "dbshell")
        | ("rails", "dbconsole" | "db")
        | ("console", "dbal:run-sql" | "doctrine:query:sql")
        | ("typeorm", "query")
        | ("supabase", "db") => {
            super::databases::client(analysis, name, words);
            return;
        }
        _ => return,
    };
    let code = code.cloned().unwrap_or_else(|| analysis.stdin());
    analysis.in_subshell(|analysis| {
        if let Some(environment) = arguments.value("-e --environment --settings") {
            analysis.state.environment_name = Some(environment.text.clone());
        }
        analysis.run_code(language, &code, &[]);
    });
}
