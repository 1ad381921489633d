//! Reads the `guard` key of one settings file, and reports its mistakes.

use super::{Choice, CommandRule, Origin, Owner, Settings};
use crate::places::normalize;
use crate::response::Response;
use crate::rule::Rule;
use ccaudit_config::{Key, Node, Problems, Reader, Shape, Value, nearest};

const RESPONSE: Shape = Shape::Choice(&["off", "warn", "ask", "deny"]);
const TEXTS: Shape = Shape::List(&Shape::Text);
const COMMAND_KEYS: [Key; 4] = [
    Key::new("program", Shape::Text, "The program that the rule is about."),
    Key::new("args", TEXTS, "Arguments that must appear in this order. They may hold `*`."),
    Key::new("response", RESPONSE, "The answer. Default: `deny`."),
    Key::new("message", Shape::Text, "The message that the agent gets. Required."),
];

/// The rules that do not apply to a trusted host.
const RULES_ABOUT_HOSTS: [&str; 2] = ["download-and-run", "exfiltration"];

impl Settings {
    pub const KEYS: [Key; 7] = [
        Key::new(
            "ask",
            Shape::Choice(&["ask", "deny"]),
            "With `deny`, the guard denies a call instead of asking, so an unattended run does not wait.",
        ),
        Key::new("rules", Shape::Map(&RESPONSE), "A rule's answer, by its id."),
        Key::new(
            "folders",
            Shape::Map(&Shape::Map(&RESPONSE)),
            "Answers by rule id that apply while the agent works in a folder. The nearest folder wins.",
        ),
        Key::new(
            "trustedHosts",
            TEXTS,
            "Code may be run from, and secrets sent to, these hosts and their subdomains.",
        ),
        Key::new("protectedPaths", TEXTS, "Paths that the agent may not change or delete."),
        Key::new(
            "privatePaths",
            TEXTS,
            "Paths that the agent may not read, change or delete. A search of a folder above them is not stopped.",
        ),
        Key::new("commands", Shape::List(&Shape::Object(&COMMAND_KEYS)), "Your own rules."),
    ];

    /// Merges in the value of one file's `guard` key. Apply the company's file first. A value that has an
    /// error can only tighten.
    pub fn apply(&mut self, node: &Node, reader: &mut Reader, origin: &Origin) {
        let mut problems = Problems::default();
        let mut own = Self::default();
        own.read(node, &mut Reader { source: reader.source, problems: &mut problems }, origin, self);
        let only_tightens = origin.owner == Owner::Project || problems.has_errors() || self.forbids_loosening;
        for problem in problems.iter() {
            reader.problems.add(problem.clone());
        }

        if !only_tightens && !self.has_fixed_hosts {
            self.trusted_hosts.extend(own.trusted_hosts);
        }
        if origin.owner == Owner::Company {
            let is_about_hosts =
                |choice: &Choice| RULES_ABOUT_HOSTS.contains(&choice.rule) && choice.response > Response::Off;
            self.has_fixed_hosts = own.has_fixed_hosts || own.choices.iter().any(is_about_hosts);
            self.has_fixed_ask = own.denies_instead_of_asking;
        }
        self.denies_instead_of_asking |= own.denies_instead_of_asking;
        self.choices.extend(own.choices.into_iter().map(|choice| Choice { only_tightens, ..choice }));
        self.protected_paths.extend(own.protected_paths);
        self.private_paths.extend(own.private_paths);
        self.commands.extend(own.commands);
    }

    /// Reads one file's settings. `earlier` holds the files before it, so that overruled values can be
    /// reported.
    fn read(&mut self, node: &Node, reader: &mut Reader, origin: &Origin, earlier: &Self) {
        let Some(fields) = reader.fields(node, &Self::KEYS) else { return };
        if let Some(node) = fields.get("ask")
            && let Some(denies) = reader.choice(node, &[("ask", false), ("deny", true)])
        {
            self.denies_instead_of_asking = denies;
            if !denies && earlier.has_fixed_ask {
                reader.overruled(node.at, "guard.ask");
            }
        }
        if let Some(rules) = fields.get("rules") {
            self.read_choices(rules, "", reader, origin, earlier);
        }
        for (folder, rules) in fields.get("folders").map(|node| pairs(node, reader)).unwrap_or_default() {
            if let Some(folder) = reader.text(folder) {
                self.read_choices(rules, &origin.path(folder), reader, origin, earlier);
            }
        }
        let mut texts = |key| -> Vec<&str> {
            fields.get(key).map_or(&[][..], Node::items).iter().filter_map(|item| reader.text(item)).collect()
        };
        self.trusted_hosts = texts("trustedHosts")
            .into_iter()
            .map(|host| crate::analysis::host_of(host.trim_start_matches("*.")))
            .collect();
        self.protected_paths = texts("protectedPaths").into_iter().map(|path| origin.path(path)).collect();
        self.private_paths = texts("privatePaths").into_iter().map(|path| origin.path(path)).collect();
        let adds_host = self.trusted_hosts.iter().any(|host| !earlier.trusted_hosts.contains(host));
        match (fields.key("trustedHosts"), origin.owner) {
            (Some(_), Owner::Company) => self.has_fixed_hosts = true,
            (Some(at), _) if earlier.has_fixed_hosts && adds_host => {
                reader.overruled(at, "guard.trustedHosts");
            }
            (Some(at), Owner::Project) => reader.warn(
                at,
                "a project cannot trust a host, so this is ignored",
                "move it to ~/.ccaudit/settings.json",
            ),
            _ => {}
        }
        for node in fields.get("commands").map_or(&[][..], Node::items) {
            let Some(rule) = command_rule(node, reader, origin.owner) else { continue };
            let overrules = |other: &CommandRule| {
                other.owner == Owner::Company
                    && other.response > rule.response
                    && other.program.eq_ignore_ascii_case(&rule.program)
                    && rule.arguments.starts_with(&other.arguments)
            };
            if earlier.commands.iter().any(overrules) {
                reader.overruled(node.at, "guard.commands");
            }
            self.commands.push(rule);
        }
    }

    fn read_choices(
        &mut self,
        node: &Node,
        folder: &str,
        reader: &mut Reader,
        origin: &Origin,
        earlier: &Self,
    ) {
        for (key, value) in pairs(node, reader) {
            let (Some(id), Some(response)) = (reader.text(key), reader.choice(value, &Response::BY_NAME))
            else {
                continue;
            };
            let Some(rule) = Rule::find(id) else {
                reader.warn(key.at, format!("there is no rule `{id}`"), suggest_rule(id));
                continue;
            };
            let is_overruled = earlier.overrules(rule, response, folder);
            if is_overruled {
                reader.overruled(key.at, rule.id);
            }
            let usual = earlier.company_response(rule, folder).unwrap_or(rule.default_response());
            if origin.owner == Owner::Project && response < usual {
                if is_overruled {
                    continue;
                }
                let hint = format!("to loosen it yourself, run `ccaudit guard allow {} --here`", rule.id);
                reader.warn(key.at, "a project can only make the guard stricter, so this is ignored", hint);
            } else {
                self.choices.push(Choice {
                    rule: rule.id,
                    response,
                    folder: folder.to_owned(),
                    only_tightens: false,
                    owner: origin.owner,
                    written_at: format!("{}:{}", reader.source.path.display(), key.at.line),
                });
            }
        }
    }
}

/// A hint for a rule id that does not exist.
pub fn suggest_rule(typed: &str) -> String {
    let similar = nearest(typed, Rule::all().map(|rule| rule.id));
    similar
        .map_or_else(|| "`ccaudit guard rules` lists them".to_owned(), |id| format!("did you mean `{id}`?"))
}

impl Origin<'_> {
    /// Makes a path from a settings file absolute. `~` is the home folder, and a leading `**` is any folder.
    fn path(&self, written: &str) -> String {
        let written = &ccaudit_sys::files::posix_form(written).replace('\\', "/");
        normalize(&match ["~", "$HOME", "${HOME}"].iter().find_map(|home| written.strip_prefix(home)) {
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

fn command_rule(node: &Node, reader: &mut Reader, owner: Owner) -> Option<CommandRule> {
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
        .filter_map(|item| reader.text(item))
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
        owner,
    })
}
