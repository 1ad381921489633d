//! The settings under `guard`. A project's can only tighten.

use ccaudit_config::{Key, Node, Problems, Reader, Shape, Value, nearest};

use crate::places::{is_under, normal};
use crate::response::Response;
use crate::rules::Rule;

/// Whose file some settings come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    User,
    Project,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub(crate) denies_instead_of_asking: bool,
    choices: Vec<Choice>,
    pub(crate) trusted_hosts: Vec<String>,
    pub(crate) protected_paths: Vec<String>,
    pub(crate) private_paths: Vec<String>,
    pub(crate) commands: Vec<CommandRule>,
}

#[derive(Clone, Debug)]
struct Choice {
    rule: &'static str,
    response: Response,
    /// Empty for everywhere.
    folder: String,
    only_tightens: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct CommandRule {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) response: Response,
    pub(crate) message: String,
}

/// What the paths in one settings file are relative to.
pub struct Origin<'a> {
    pub owner: Owner,
    pub base: &'a str,
    pub home: &'a str,
}

const RESPONSE: Shape = Shape::Choice(&["off", "warn", "ask", "deny"]);
const TEXTS: Shape = Shape::List(&Shape::Text);
const COMMAND_KEYS: [Key; 4] = [
    Key::new("program", Shape::Text, "The program that the rule is about."),
    Key::new("args", TEXTS, "Arguments that must appear in this order. They may hold `*`."),
    Key::new("response", RESPONSE, "The answer. Default: `deny`."),
    Key::new("message", Shape::Text, "What the model is told. It is required."),
];

impl Settings {
    /// As absolute paths, which may hold wildcards.
    pub fn private_paths(&self) -> &[String] {
        &self.private_paths
    }

    pub const KEYS: [Key; 7] = [
        Key::new(
            "ask",
            Shape::Choice(&["ask", "deny"]),
            "`deny` refuses what would ask, so that an unattended run goes on.",
        ),
        Key::new("rules", Shape::Map(&RESPONSE), "A rule's answer, by its id."),
        Key::new(
            "folders",
            Shape::Map(&Shape::Map(&RESPONSE)),
            "The same, while the agent works in that folder. The nearest folder wins.",
        ),
        Key::new(
            "trustedHosts",
            TEXTS,
            "Code may be run from, and secrets sent to, these hosts and their subdomains.",
        ),
        Key::new("protectedPaths", TEXTS, "May not be changed or deleted."),
        Key::new(
            "privatePaths",
            TEXTS,
            "May not be read either. A search of a folder above them is not stopped.",
        ),
        Key::new("commands", Shape::List(&Shape::Object(&COMMAND_KEYS)), "Your own rules."),
    ];

    /// How a rule is answered for an agent in `cwd`. Of the user's choices, that for the nearest folder wins.
    pub fn response(&self, rule: &Rule, cwd: &str) -> Response {
        self.response_or(rule.default_response(), rule, cwd)
    }

    /// The same, with another answer where nobody has chosen one.
    pub(crate) fn response_or(&self, default: Response, rule: &Rule, cwd: &str) -> Response {
        let choices =
            || self.choices.iter().filter(|choice| choice.rule == rule.id && is_under(cwd, &choice.folder));
        let users = choices().filter(|choice| !choice.only_tightens).max_by_key(|choice| choice.folder.len());
        let tightened = choices().filter(|choice| choice.only_tightens).map(|choice| choice.response);
        tightened.fold(users.map_or(default, |choice| choice.response), Response::max)
    }

    /// Whether any setting chooses the rule's answer for an agent in `cwd`.
    pub(crate) fn chooses_response(&self, rule: &Rule, cwd: &str) -> bool {
        self.choices.iter().any(|choice| choice.rule == rule.id && is_under(cwd, &choice.folder))
    }

    /// Whether `ccaudit guard allow` would turn the rule off for an agent in `cwd`. It cannot overrule a project's
    /// settings, or the user's own choice for a folder.
    pub(crate) fn can_be_allowed(&self, rule: &Rule, cwd: &str) -> bool {
        !self.choices.iter().any(|choice| {
            choice.rule == rule.id
                && choice.response >= Response::Ask
                && is_under(cwd, &choice.folder)
                && (choice.only_tightens || !choice.folder.is_empty())
        })
    }

    /// Adds the value of one file's `guard` key. If that has an error, nothing in it loosens.
    pub fn apply(&mut self, node: &Node, reader: &mut Reader, origin: &Origin) {
        let mut problems = Problems::default();
        let mut own = Self::default();
        own.read(node, &mut Reader { source: reader.source, problems: &mut problems }, origin);
        let only_tightens = origin.owner == Owner::Project || problems.has_errors();
        problems.iter().for_each(|problem| reader.problems.add(problem.clone()));

        self.denies_instead_of_asking |= own.denies_instead_of_asking;
        self.choices.extend(own.choices.into_iter().map(|choice| Choice { only_tightens, ..choice }));
        self.trusted_hosts.extend(own.trusted_hosts.into_iter().filter(|_| !only_tightens));
        self.protected_paths.extend(own.protected_paths);
        self.private_paths.extend(own.private_paths);
        self.commands.extend(own.commands);
    }

    fn read(&mut self, node: &Node, reader: &mut Reader, origin: &Origin) {
        let Some(fields) = reader.fields(node, &Self::KEYS) else { return };
        let ask = fields.get("ask").and_then(|node| reader.choice(node, &[("ask", false), ("deny", true)]));
        self.denies_instead_of_asking = ask.unwrap_or_default();
        fields.get("rules").inspect(|rules| self.read_choices(rules, "", reader, origin));
        for (folder, rules) in fields.get("folders").map(|node| pairs(node, reader)).unwrap_or_default() {
            if let Some(folder) = reader.text(folder) {
                self.read_choices(rules, &origin.path(folder), reader, origin);
            }
        }
        let mut texts = |key| -> Vec<&str> {
            fields.get(key).map_or(&[][..], Node::items).iter().filter_map(|it| reader.text(it)).collect()
        };
        self.trusted_hosts = texts("trustedHosts")
            .into_iter()
            .map(|host| crate::analysis::host_of(host.trim_start_matches("*.")))
            .collect();
        self.protected_paths = texts("protectedPaths").into_iter().map(|path| origin.path(path)).collect();
        self.private_paths = texts("privatePaths").into_iter().map(|path| origin.path(path)).collect();
        if let Some(at) = fields.key("trustedHosts").filter(|_| origin.owner == Owner::Project) {
            reader.warn(
                at,
                "a project cannot trust a host, so this is ignored",
                "move it to ~/.ccaudit/settings.json",
            );
        }
        self.commands = fields
            .get("commands")
            .map_or(&[][..], Node::items)
            .iter()
            .filter_map(|it| command_rule(it, reader))
            .collect();
    }

    fn read_choices(&mut self, node: &Node, folder: &str, reader: &mut Reader, origin: &Origin) {
        for (key, value) in pairs(node, reader) {
            let (Some(id), Some(response)) = (reader.text(key), reader.choice(value, &Response::BY_NAME))
            else {
                continue;
            };
            let Some(rule) = Rule::find(id) else {
                reader.warn(key.at, format!("there is no rule `{id}`"), suggest_rule(id));
                continue;
            };
            if origin.owner == Owner::Project && response < rule.default_response() {
                let hint = format!("to loosen it yourself, run `ccaudit guard allow {} --here`", rule.id);
                reader.warn(key.at, "a project can only make the guard stricter, so this is ignored", hint);
            } else {
                self.choices.push(Choice {
                    rule: rule.id,
                    response,
                    folder: folder.to_owned(),
                    only_tightens: false,
                });
            }
        }
    }
}

pub fn suggest_rule(typed: &str) -> String {
    let similar = nearest(typed, Rule::all().map(|rule| rule.id));
    similar
        .map_or_else(|| "`ccaudit guard rules` lists them".to_owned(), |id| format!("did you mean `{id}`?"))
}

impl Origin<'_> {
    fn path(&self, written: &str) -> String {
        let written = &ccaudit_sys::files::posix_form(written).replace('\\', "/");
        normal(&match ["~", "$HOME", "${HOME}"].iter().find_map(|home| written.strip_prefix(home)) {
            Some(rest) => format!("{}/{rest}", self.home),
            None if written.starts_with('/') => written.to_owned(),
            None if written.starts_with("**") => format!("/{}", written.replacen("**/", "*", 1)),
            None => format!("{}/{written}", self.base),
        })
    }
}

fn pairs<'n>(node: &'n Node, reader: &mut Reader) -> &'n [(Node, Node)] {
    match &node.value {
        Value::Map(pairs) => pairs,
        _ => reader
            .expected(node, "keys with values", r#"write an object, such as {"sudo": "off"}"#)
            .unwrap_or_default(),
    }
}

fn command_rule(node: &Node, reader: &mut Reader) -> Option<CommandRule> {
    let fields = reader.fields(node, &COMMAND_KEYS)?;
    let (Some(program), Some(message)) = (fields.get("program"), fields.get("message")) else {
        reader.error(
            node.at,
            "a command rule needs `program` and `message`",
            r#"write {"program": "npm", "message": "Use pnpm."}"#,
        );
        return None;
    };
    let listed = fields
        .get("args")
        .map_or(&[][..], Node::items)
        .iter()
        .filter_map(|it| reader.text(it))
        .collect::<Vec<_>>();
    let mut words = reader
        .text(program)?
        .split_whitespace()
        .chain(listed.into_iter().flat_map(str::split_whitespace))
        .map(str::to_owned);
    Some(CommandRule {
        program: words.next()?,
        arguments: words.collect(),
        response: fields
            .get("response")
            .and_then(|node| reader.choice(node, &Response::BY_NAME))
            .unwrap_or(Response::Deny),
        message: reader.text(message)?.to_owned(),
    })
}
