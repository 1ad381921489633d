//! `ccaudit trail report`.

use std::path::Path;
use std::process::ExitCode;

use anyhow::bail;
use ccaudit_trail::Trail;

use super::{ReadProgress, filters};
use crate::cli::FilterArguments;
use crate::environment;
use crate::output::text::{count, printable_line};
use crate::output::{Stdout, print_warning};
use crate::review::passed_files::Judge;

pub(super) fn execute(trail: &Trail, arguments: &FilterArguments, file: &Path) -> anyhow::Result<ExitCode> {
    let file = &ccaudit_sys::files::real_path(&std::path::absolute(file)?);
    if file.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        bail!("`{}` is not a file; name one, such as trail.html", file.display());
    }
    let (filter, mut reading) = (filters::resolve(arguments), ReadProgress::new("Reading part"));
    let mut report = trail.report(&filter, &environment::temp_dir(), &mut reading)?;
    let (shown, omitted) = (report.shown(), report.omitted);
    let damages = reading.finish();
    let mut judge = Judge::new(&damages, Some(file));
    report.add_reviews(|session| judge.session(session))?;
    let filters = filters::describe(&filter);
    ccaudit_sys::files::replace_private_with(file, |page| report.write_html(page, &filters, &damages))?;
    if omitted > 0 {
        print_warning(&format!(
            "the page has no room for the {omitted} oldest matches; `--until` or another filter reaches them"
        ));
    }
    Stdout::print_all(&format!(
        "Wrote {} to {}.\n",
        count(shown, "entry"),
        printable_line(&file.to_string_lossy())
    ))?;
    Ok(ExitCode::SUCCESS)
}
