//! Sets up the real Codex in a sandbox, and trusts its hooks as a user would.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Model, Sandbox, agent_program};

/// The path of the user's Codex settings, relative to the project.
pub const CONFIG: &str = "../home/.codex/config.toml";

/// Puts Codex on PATH. Its settings connect it only to `model`, and turn off its sandbox and approvals.
pub fn install(sandbox: &Sandbox, model: &Model) {
    let system =
        if cfg!(target_os = "macos") { ("darwin", "apple-darwin") } else { ("linux", "unknown-linux-musl") };
    let (chip, architecture) =
        (if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" }, std::env::consts::ARCH);
    let path = format!("@openai/codex-{}-{chip}/vendor/{architecture}-{}/bin/codex", system.0, system.1);
    std::os::unix::fs::symlink(agent_program("codex", &path), sandbox.root.join("bin/codex")).unwrap();
    let settings = format!(
        r#"model_provider = "scripted"
sandbox_mode = "danger-full-access"
approval_policy = "never"
allow_login_shell = false

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{}/v1"
experimental_bearer_token = "dummy-key"
stream_max_retries = 0
request_max_retries = 0

[features]
apps = false
plugins = false
shell_snapshot = false
"#,
        model.url()
    );
    sandbox.write(CONFIG, settings);
}

pub fn add_settings(sandbox: &Sandbox, toml: &str) {
    sandbox.write(CONFIG, format!("{}\n{toml}\n", sandbox.read(CONFIG)));
}

pub fn trust_project(sandbox: &Sandbox) {
    let table = format!("[projects.{:?}]", sandbox.project);
    if !sandbox.read(CONFIG).contains(&table) {
        add_settings(sandbox, &format!("{table}\ntrust_level = \"trusted\""));
    }
}

/// Trusts each new hook, under the key and the hash that Codex itself reports.
pub fn trust_hooks(sandbox: &Sandbox) {
    for hook in hooks(sandbox).iter().filter(|hook| hook["trustStatus"] == "untrusted") {
        add_settings(
            sandbox,
            &format!("[hooks.state.{}]\ntrusted_hash = {}", hook["key"], hook["currentHash"]),
        );
    }
}

/// The hooks that Codex finds for a session in the project.
pub fn hooks(sandbox: &Sandbox) -> Vec<Value> {
    let mut server = sandbox.command("codex");
    server.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = server.spawn().unwrap();
    let mut requests = server.stdin.take().unwrap();
    for request in [
        json!({ "id": 1, "method": "initialize", "params": { "clientInfo": { "name": "test", "version": "1" } } }),
        json!({ "method": "initialized" }),
        json!({ "id": 2, "method": "hooks/list", "params": { "cwds": [sandbox.project] } }),
    ] {
        writeln!(requests, "{request}").unwrap();
    }
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let reply = lines
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap())
        .find(|reply| reply["id"] == 2);
    drop(requests);
    server.wait().unwrap();
    let reply = reply.expect("Codex did not list its hooks");
    reply["result"]["data"][0]["hooks"].as_array().unwrap_or_else(|| panic!("{reply}")).clone()
}
