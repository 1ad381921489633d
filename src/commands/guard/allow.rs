//! `ccaudit guard allow`: turns a rule off in the user's settings.

use std::process::ExitCode;

use anyhow::{Context, bail};
use ccaudit_config::{Document, Problems, object_at, set};
use ccaudit_git::WorkTree;
use ccaudit_guard::{Response, Rule, Settings, posix_path, suggest_rule};

use crate::guard_setup::GuardSetup;
use crate::output::text::printable_line;
use crate::output::{Stdout, print_warning, problems};
use crate::settings::{self, company_file};

pub(super) fn execute(id: &str, only_here: bool) -> anyhow::Result<ExitCode> {
    let id = id.trim_matches(['[', ']']);
    let rule =
        Rule::find(id).with_context(|| format!("there is no built-in rule `{id}`; {}", suggest_rule(id)))?;
    let file = settings::user_file().context("there is no home folder to keep settings in; set HOME")?;
    let here = crate::folders::current()?;
    let document = Document::open(&file).map_err(problems::as_error)?;
    let project = WorkTree::enclosing(&here).next().map_or(here.clone(), |tree| tree.top);
    let folder = if only_here { posix_path(&project) } else { String::new() };
    if settings::load::<Settings>(None, &mut Problems::default()).is_kept_on_by_company(rule, &folder) {
        // This prints any problems in the settings, which may be why the rule is locked.
        GuardSetup::here()?;
        bail!(
            "company policy in {} keeps `{}` on, so nothing was changed; ask your administrator",
            company_file::path().display(),
            rule.id
        );
    }
    let project = project.to_str().context("this folder's name is not UTF-8, so settings cannot name it")?;
    let keys = if only_here { vec!["guard", "folders", project] } else { vec!["guard", "rules"] };
    let choices = keys.iter().try_fold(document.root(), |object, key| {
        object_at(&object, key)
            .with_context(|| format!("`{key}` in {} is not an object; repair it first", file.display()))
    })?;
    set(&choices, rule.id, &Response::Off.name().into());
    document.save()?;

    let scope = if only_here { format!("in {project}") } else { "everywhere".to_owned() };
    let done = format!("`{}` is off {scope}. To undo this, remove it from {}.", rule.id, file.display());
    Stdout::print_all(&format!("{}\n", printable_line(&done)))?;
    let setup = GuardSetup::here()?;
    let response = setup.settings.response(rule, &setup.surroundings.cwd);
    if setup.settings.is_kept_on_by_company(rule, &setup.surroundings.cwd) {
        print_warning(&format!("here it is still `{}`: company policy says so", response.name()));
    } else if response != Response::Off {
        print_warning(&format!(
            "here it is still `{}`: the project's settings or an entry under `folders` say so, or your settings have a mistake",
            response.name()
        ));
    }
    Ok(ExitCode::SUCCESS)
}
