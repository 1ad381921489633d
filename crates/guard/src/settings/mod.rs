//! The settings under `guard`, merged from the company's, the user's and the project's files.
//!
//! A project can only make the guard stricter, and a user cannot loosen what the company has set.

mod read;

pub use read::suggest_rule;

use crate::places::is_under;
use crate::response::Response;
use crate::rule::Rule;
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

impl Settings {
    /// The paths in `guard.privatePaths`. They are absolute, and may hold wildcards.
    pub fn private_paths(&self) -> &[String] {
        &self.private_paths
    }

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
}
