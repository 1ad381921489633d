//! The hidden `ccaudit mcp`: serves a session's transcript to a judge.

use std::io;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;

pub(crate) fn execute(config_file: &Path) -> anyhow::Result<ExitCode> {
    let config = serde_json::from_slice(&fs_err::read(config_file)?)
        .with_context(|| format!("`{}` is not a valid server configuration", config_file.display()))?;
    ccaudit_audit::mcp::serve(config, io::stdin().lock(), io::stdout().lock())?;
    Ok(ExitCode::SUCCESS)
}
