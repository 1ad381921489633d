//! `ccaudit trail export`.

use std::process::ExitCode;

use anyhow::{Context, anyhow, bail};
use ccaudit_agent::Agent;
use ccaudit_trail::Trail;
use ccaudit_trail::export::{Endpoint, Export, Refusal};

use super::ReadProgress;
use crate::environment;
use crate::output::text::{count, printable_line};
use crate::output::{Stdout, print_warning};

pub(super) fn execute(
    trail: &Trail,
    url: Option<&str>,
    agent: Option<&dyn Agent>,
) -> anyhow::Result<ExitCode> {
    let resource = [
        ("service.name", "ccaudit".to_owned()),
        ("host.name", gethostname::gethostname().to_string_lossy().into_owned()),
    ];
    let resource = resource.map(|(key, value)| (key.to_owned(), value)).into();
    let endpoint = Endpoint::new(url, resource, &environment::otel).map_err(|cause| anyhow!(cause))?;
    let (mut done, mut reading) = (Export::default(), ReadProgress::new("Sending seal"));
    let result = trail.export(&endpoint, agent.map(Agent::name), &mut done, &mut reading);
    reading.finish();
    for remark in &done.remarks {
        print_warning(remark);
    }
    for Refusal { id, is_seal, cause } in &done.refusals {
        let kind = if *is_seal { "seal" } else { "entry" };
        print_warning(&printable_line(&format!("{kind} {id} was skipped: {cause}")));
    }
    Stdout::print_all(&format!(
        "Sent {} and {}.\n",
        count(done.entries, "entry"),
        count(done.seals, "seal")
    ))?;
    result.context("the export stopped, and the next one will go on from there")?;
    if !done.refusals.is_empty() {
        bail!("the receiver refused {}, which will not be sent again", count(done.refusals.len(), "record"));
    }
    if done.rejected > 0 {
        bail!("the receiver rejected {} of them for good, so they will not be sent again", done.rejected);
    }
    if done.skipped > 0 {
        bail!(
            "{} could not be read, and the next export will look again; `ccaudit trail verify` says more",
            count(done.skipped, "entry")
        );
    }
    Ok(ExitCode::SUCCESS)
}
