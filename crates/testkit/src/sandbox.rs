use std::fmt;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Model, claude_program, fixture};

/// A temporary home and project, which are deleted when the test ends. Commands run with a cleared environment.
pub struct Sandbox {
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    model_url: Option<String>,
    has_own_etc: bool,
    _folder: TempDir,
}

impl Sandbox {
    /// `binary` is the ccaudit under test.
    pub fn new(binary: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["home", "project", "tmp", "bin"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        std::os::unix::fs::symlink(binary, root.join("bin/ccaudit")).unwrap();
        Self {
            home: root.join("home"),
            project: root.join("project"),
            root,
            model_url: None,
            has_own_etc: false,
            _folder: folder,
        }
    }

    /// Puts the real Claude Code on PATH, talking to `model`.
    #[must_use]
    pub fn with_claude(mut self, model: &Model) -> Self {
        std::os::unix::fs::symlink(claude_program(), self.root.join("bin/claude")).unwrap();
        self.model_url = Some(model.url());
        self
    }

    /// Runs every command in a private mount namespace, in which `../etc` is mounted on `/etc`.
    #[must_use]
    pub fn with_own_etc(mut self) -> Self {
        self.shell(
            "mkdir ../etc; for name in passwd group hosts nsswitch.conf ld.so.cache alternatives; do
               if [ -e /etc/$name ]; then cp -RP /etc/$name ../etc; fi
             done; touch ../etc/is-private",
        );
        self.has_own_etc = true;
        let ran = self.command("test").args(["-e", "/etc/is-private"]).ran();
        assert_eq!(ran.code, Some(0), "this test needs `unshare -Urm` and `mount` to work\n{ran}");
        self
    }

    /// Writes a file and creates its folders. Here and below, paths are relative to the project.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.project.join(path).exists()
    }

    /// Puts a bash script on PATH.
    pub fn program(&self, name: &str, script: &str) {
        // A child writes the file. Our own descriptor could leak into another test's fork, causing "Text file busy".
        let path = self.root.join("bin").join(name);
        self.command("tee").arg(&path).feed(format!("#!/bin/bash\n{script}\n"));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Puts an MCP server on PATH, and returns its path. Its one tool, `lookup`, answers with the text of
    /// `~/note`, which must need no escape in JSON. Each call is added to `~/mcp-calls`.
    pub fn mcp_server(&self) -> PathBuf {
        let script = fs::read_to_string(fixture("mcp-server.sh")).unwrap();
        self.program("notes-server", &format!("HOME={:?}\n{script}", self.home));
        self.root.join("bin/notes-server")
    }

    pub fn audit(&self, name: &str, yaml: &str) {
        self.write(format!(".ccaudit/audits/{name}/audit.yaml"), yaml);
    }

    /// Writes the check `AUDIT/NAME.sh` or `AUDIT/NAME.md`, named after its file, and an empty audit if
    /// there is none.
    pub fn check(&self, path: &str, frontmatter: &str, body: &str) {
        let path = Path::new(".ccaudit/audits").join(path);
        let prefix = if path.extension().unwrap() == "sh" { "# " } else { "" };
        let name = format!("name: {}", path.file_stem().unwrap().display());
        let header = ["---", &name].into_iter().chain(frontmatter.lines()).chain(["---"]);
        self.write(&path, header.map(|line| format!("{prefix}{line}\n")).collect::<String>() + body + "\n");
        if !self.exists(path.with_file_name("audit.yaml")) {
            self.write(path.with_file_name("audit.yaml"), "");
        }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(if self.has_own_etc { "unshare" } else { program });
        if self.has_own_etc {
            command.args(["-Urm", "sh", "-c", r#"mount --bind "$0" /etc && exec "$@""#]);
            command.arg(self.root.join("etc")).arg(program);
        }
        command
            .env_clear()
            .env("PATH", format!("{}/bin:/usr/local/bin:/usr/bin:/bin", self.root.display()))
            .env("HOME", &self.home)
            .env("TMPDIR", self.root.join("tmp"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            // If the system has its own `claude` on PATH, it must not reach a real server.
            .env("ANTHROPIC_BASE_URL", self.model_url.as_deref().unwrap_or("unreachable://"))
            .env("ANTHROPIC_API_KEY", "dummy")
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .current_dir(&self.project)
            .stdin(Stdio::null());
        command
    }

    /// A ccaudit command. `arguments` is split at spaces.
    pub fn ccaudit(&self, arguments: &str) -> Command {
        let mut command = self.command("ccaudit");
        command.args(arguments.split_whitespace());
        command
    }

    /// Runs a line of bash that must succeed, and returns its output.
    pub fn shell(&self, line: &str) -> String {
        let ran = self.command("bash").args(["-ec", line]).ran();
        assert_eq!(ran.code, Some(0), "{line}\n{ran}");
        ran.stdout
    }

    /// Commits everything, and first creates the repository if there is none.
    pub fn commit(&self) {
        self.shell(
            "git init -q -b main . 2>/dev/null; git config user.name Test; git config user.email test@example.com
             git add -A; git commit -q --allow-empty -m work",
        );
    }

    /// A captured hook payload, with its paths changed to this sandbox and without `transcript_path`.
    pub fn payload(&self, name: &str) -> Value {
        let text = fs::read_to_string(fixture(&format!("payloads/{name}.json"))).unwrap();
        let text = text.replace("/home/dev/project", self.project.to_str().unwrap());
        let mut payload: Value =
            serde_json::from_str(&text.replace("/home/dev", self.home.to_str().unwrap())).unwrap();
        payload.as_object_mut().unwrap().remove("transcript_path");
        payload
    }

    /// The loose entries of a trail that was installed with `--dest ../trail`, oldest first.
    pub fn entries(&self) -> Vec<Value> {
        let files = fs::read_dir(self.root.join("trail")).unwrap().map(|item| item.unwrap().path());
        let mut files: Vec<_> = files
            .filter(|file| file.to_str().is_some_and(|name| name.ends_with(".json") && name.contains("Z__")))
            .collect();
        files.sort();
        files.iter().map(|file| serde_json::from_slice(&fs::read(file).unwrap()).unwrap()).collect()
    }

    /// Runs ccaudit as Claude Code would, and returns its reply, or `null` if it prints nothing.
    pub fn hook(&self, arguments: &str, payload: &Value) -> Value {
        let ran = self.ccaudit(arguments).env("CLAUDE_PROJECT_DIR", &self.project).feed(payload.to_string());
        assert_eq!(ran.code, Some(0), "{ran}");
        if ran.stdout.is_empty() { Value::Null } else { serde_json::from_str(&ran.stdout).unwrap() }
    }
}

/// A command's exit code and output. `Display` shows the sandbox's path as `[ROOT]`, and omits a judge's time and cost.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    root: String,
}

impl fmt::Display for Ran {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut text = format!("exit {}\n{}", self.code.unwrap_or(-1), self.stdout);
        if !self.stderr.is_empty() {
            text += &format!("--- stderr\n{}", self.stderr);
        }
        let spending = regex::Regex::new(r"(?m) \([0-9.]+m?s(, \$[0-9.]+)?\)$").unwrap();
        formatter.write_str(&spending.replace_all(&text, "").replace(&self.root, "[ROOT]"))
    }
}

/// Runs a sandbox's command to its end.
pub trait Run {
    fn ran(&mut self) -> Ran;
    fn feed(&mut self, input: impl AsRef<[u8]>) -> Ran;
}

impl Run for Command {
    fn ran(&mut self) -> Ran {
        let output = self.output().unwrap();
        finished(self, &output)
    }

    fn feed(&mut self, input: impl AsRef<[u8]>) -> Ran {
        let ((reader, mut writer), input) = (std::io::pipe().unwrap(), input.as_ref());
        // `ccaudit run` does not wait long for input, so write as much as surely fits in the pipe before it starts.
        let (start, rest) = input.split_at(input.len().min(4096));
        writer.write_all(start).unwrap();
        let child = self.stdin(reader).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // Our copy of the reading end would block the writer after the child has gone.
        self.stdin(Stdio::null());
        std::thread::scope(|scope| {
            scope.spawn(move || writer.write_all(rest));
            finished(self, &child.wait_with_output().unwrap())
        })
    }
}

fn finished(command: &Command, output: &std::process::Output) -> Ran {
    let temp_dir =
        command.get_envs().find(|(name, _)| *name == "TMPDIR").and_then(|(_, value)| value).unwrap();
    Ran {
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        root: Path::new(temp_dir).parent().unwrap().display().to_string(),
    }
}
