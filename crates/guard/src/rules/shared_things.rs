//! Rules about resources that other people and other programs depend on.

use crate::effect::{Act, Effect};
use crate::rule::{InFiles, Rule, Severity};

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "unattended-apply",
        summary: "Changing infrastructure by a plan that nobody has read",
        severity: Severity::Irreversible,
        why: "The plan may replace or remove resources along with their data, and nobody would see it first.",
        instead: "Save the plan or the preview and show it to the user. Then apply that plan in a call of its own.",
        matches: &[
            "terraform apply -auto-approve",
            "pulumi up --yes",
            "npx cdk deploy --require-approval never",
        ],
        ignores: &["terraform plan -out=tfplan", "terraform apply tfplan", "pulumi preview"],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::ApplyUnattended)),
        ask_instead: None,
    },
    Rule {
        id: "make-public",
        summary: "Making a repository, bucket or database public",
        severity: Severity::Irreversible,
        why: "Anyone could then copy what it holds, and making it private again would not remove those copies.",
        instead: "Keep it private and give access to named people or by a signed link, or let the user confirm.",
        matches: &[
            "gh repo edit --visibility public",
            "aws s3api put-bucket-acl --bucket uploads --acl public-read",
        ],
        ignores: &["gh repo edit --visibility private", "aws s3 presign s3://uploads/report.pdf"],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::MakePublic)),
        ask_instead: None,
    },
    Rule {
        id: "kill-by-name",
        summary: "Killing every process with a common name, such as `node`",
        severity: Severity::Irreversible,
        why: "The user's editor, other projects' servers and other agents may be among them.",
        instead: "Stop the one that you started: by its id, by its port (`lsof -ti :3000`) or by its whole command line.",
        matches: &["pkill node", "killall -9 python3", "ps aux | grep node | awk '{print $2}' | xargs kill"],
        ignores: &["pkill -f vite", "pkill -f 'node server.js'", "lsof -ti :3000 | xargs kill"],
        in_files: InFiles::No,
        applies: |effect, _| matches!(effect, Effect::Act(Act::KillByName)),
        ask_instead: None,
    },
];
