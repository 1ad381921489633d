//! The settings under `guard`, merged from the company's, the user's and the project's files.
//!
//! A project can only make the guard stricter, and a user cannot loosen what the company has set.

use ccaudit_config::{Key, Node, Problems, Reader, Shape, Value, nearest};

use crate::places::{is_under, normalize};
use crate::response::Response;
use crate::rules::Rule;
use crate::verdict::WayToAllow;

/// Who a settings file belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Company,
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
    /// The company has set `ask` to `deny`, so no later file can change it.
    has_fixed_ask: bool,
    /// Later files cannot add trusted hosts. The company has listed them itself, or has set a rule that a
    /// trusted host would be exempt from.
    has_fixed_hosts: bool,
    /// The company's file has a mistake, so no file may loosen anything.
    forbids_loosening: bool,
}

/// The rules that do not apply to a trusted host.
const RULES_ABOUT_HOSTS: [&str; 2] = ["download-and-run", "exfiltration"];

/// One setting that gives a rule an answer.
#[derive(Clone, Debug)]
struct Choice {
    rule: &'static str,
    response: Response,
    /// The folder in which the choice applies. Empty if it applies everywhere.
    folder: String,
    /// The choice is ignored if it is milder than the answer that would apply without it.
    only_tightens: bool,
    owner: Owner,
    /// Where the setting is written, as `FILE:LINE`.
    written_at: String,
}

/// One of the user's own rules, from `guard.commands`.
#[derive(Clone, Debug)]
pub(crate) struct CommandRule {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) response: Response,
    pub(crate) message: String,
    pub(crate) owner: Owner,
}

/// Who owns a settings file, and the folders that its paths are relative to.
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
    /// The paths in `guard.privatePaths`. They are absolute, and may hold wildcards.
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

    /// The rule's answer for an agent that works in `cwd`. Among one owner's choices, the nearest folder's
    /// wins.
    pub fn response(&self, rule: &Rule, cwd: &str) -> Response {
        self.response_or(rule.default_response(), rule, cwd)
    }

    /// Like [`Self::response`], but returns `default` if no setting chooses an answer.
    pub(crate) fn response_or(&self, default: Response, rule: &Rule, cwd: &str) -> Response {
        self.deciding_choice(default, rule, cwd).map_or(default, |choice| choice.response)
    }

    /// The answer when `rule` finds something in a file's content. It is the milder of the answers of `rule`
    /// and `content_rule`. If the company has set one of the two, a user cannot bypass it by turning off the
    /// other.
    pub(crate) fn response_in_content(
        &self,
        default: Response,
        rule: &Rule,
        content_rule: &Rule,
        cwd: &str,
    ) -> Response {
        let response = self.response_or(default, rule, cwd).min(self.response(content_rule, cwd));
        let by_company = |rule: &Rule| self.company_response(rule, cwd);
        let floor = match (by_company(rule), by_company(content_rule)) {
            (None, None) => Response::Off,
            (own, cap) => own.unwrap_or(default).min(cap.unwrap_or(content_rule.default_response())),
        };
        response.max(floor)
    }

    /// The file and line that decide the rule's answer for an agent in `cwd`. `None` for its default.
    pub fn origin_of(&self, rule: &Rule, cwd: &str) -> Option<&str> {
        self.deciding_choice(rule.default_response(), rule, cwd).map(|choice| choice.written_at.as_str())
    }

    /// Whether company policy stops a user from turning the rule off in `folder`. An empty `folder` means
    /// everywhere.
    pub fn is_kept_on_by_company(&self, rule: &Rule, folder: &str) -> bool {
        self.lowest_allowed(rule, folder) > Response::Off
    }

    /// Call this if the company's file has a mistake. From then on, no file's settings can loosen a rule.
    pub fn forbid_loosening(&mut self) {
        (self.forbids_loosening, self.has_fixed_hosts) = (true, true);
        self.trusted_hosts.clear();
        for choice in &mut self.choices {
            choice.only_tightens = true;
        }
    }

    /// The choice that sets the rule's answer: the strictest of the company's nearest choice, the user's
    /// nearest choice, and every choice that can only tighten.
    fn deciding_choice(&self, default: Response, rule: &Rule, cwd: &str) -> Option<&Choice> {
        let (by_user, by_company) =
            (self.nearest(Owner::User, rule, cwd), self.nearest(Owner::Company, rule, cwd));
        let replaces_default = by_user.is_some() || by_company.is_some();
        let tightening = self
            .choices_for(rule, cwd)
            .filter(|choice| choice.only_tightens && (replaces_default || choice.response >= default));
        // `max_by_key` takes the last of equal answers, so in a tie the company's file is the one reported.
        by_user.into_iter().chain(tightening).chain(by_company).max_by_key(|choice| choice.response)
    }

    fn choices_for(&self, rule: &Rule, cwd: &str) -> impl Iterator<Item = &Choice> {
        self.choices.iter().filter(move |choice| choice.rule == rule.id && is_under(cwd, &choice.folder))
    }

    fn nearest(&self, owner: Owner, rule: &Rule, cwd: &str) -> Option<&Choice> {
        let owners =
            self.choices_for(rule, cwd).filter(|choice| choice.owner == owner && !choice.only_tightens);
        owners.max_by_key(|choice| choice.folder.len())
    }

    fn company_response(&self, rule: &Rule, cwd: &str) -> Option<Response> {
        if self.forbids_loosening {
            let by_company = self.choices_for(rule, cwd).filter(|choice| choice.owner == Owner::Company);
            return Some(
                by_company.map(|choice| choice.response).fold(rule.default_response(), Response::max),
            );
        }
        self.nearest(Owner::Company, rule, cwd).map(|choice| choice.response)
    }

    fn lowest_allowed(&self, rule: &Rule, folder: &str) -> Response {
        self.company_response(rule, folder).unwrap_or(Response::Off)
    }

    /// Whether the company's settings overrule this answer in `folder`, or in a folder below it.
    fn overrules(&self, rule: &Rule, response: Response, folder: &str) -> bool {
        let is_stricter_below = |choice: &Choice| {
            choice.owner == Owner::Company
                && choice.rule == rule.id
                && choice.response > response
                && is_under(&choice.folder, folder)
        };
        response < self.lowest_allowed(rule, folder) || self.choices.iter().any(is_stricter_below)
    }

    /// Whether any setting chooses the rule's answer for an agent in `cwd`.
    pub(crate) fn chooses_response(&self, rule: &Rule, cwd: &str) -> bool {
        self.choices.iter().any(|choice| choice.rule == rule.id && is_under(cwd, &choice.folder))
    }

    /// What the user must do to allow the rule. `ccaudit guard allow` cannot overrule the company, a
    /// project's settings, or the user's own choice for a folder.
    pub(crate) fn way_to_allow(&self, rule: &Rule, cwd: &str) -> WayToAllow {
        let outlasts_command = |choice: &Choice| {
            choice.response >= Response::Ask && (choice.only_tightens || !choice.folder.is_empty())
        };
        if self.lowest_allowed(rule, cwd) >= Response::Ask {
            WayToAllow::AskAdministrator
        } else if self.choices_for(rule, cwd).any(outlasts_command) {
            WayToAllow::EditRuleSetting
        } else {
            WayToAllow::AllowCommand
        }
    }

    /// Merges in the value of one file's `guard` key. Apply the company's file first. A value that has an
    /// error can only tighten.
    pub fn apply(&mut self, node: &Node, reader: &mut Reader, origin: &Origin) {
        let mut problems = Problems::default();
        let mut own = Self::default();
        own.read(node, &mut Reader { source: reader.source, problems: &mut problems }, origin, self);
        let only_tightens = origin.owner == Owner::Project || problems.has_errors() || self.forbids_loosening;
        problems.iter().for_each(|problem| reader.problems.add(problem.clone()));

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
            fields.get(key).map_or(&[][..], Node::items).iter().filter_map(|it| reader.text(it)).collect()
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
        owner,
    })
}
