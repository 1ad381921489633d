//! Applies the rules and the settings to a call's effects, which gives the verdict.

use std::collections::BTreeMap;

use super::Guard;
use super::command_rules::command_rule_finding;
use crate::analysis::EffectRecord;
use crate::effect::Effect;
use crate::limits::Limit;
use crate::places::{file_name, normalize};
use crate::response::Response;
use crate::risk::{AtRisk, FileAtRisk, Risks, UnknownCause};
use crate::rule::{Context, InFiles, Rule};
use crate::rules::{DANGEROUS_CONTENT, DISCARD_WORK, ONLY_COPY, PROTECTED_PATH, altered_place};
use crate::verdict::{Changes, Finding, LostFiles, Savable, Verdict, safe_excerpt};

/// The most git queries for one call. A call that needs more gets a `too-complex` finding.
const MAX_GIT_EFFECTS: usize = 200;
const MAX_FINDINGS_OF_A_RULE: usize = 50;
const MAX_FILES_NAMED: usize = 5;

impl Guard<'_> {
    /// Applies every rule to every effect, so that turning one rule off hides nothing from the others.
    pub(super) fn verdict(&self, risks: &Risks) -> Verdict {
        let (effects, scanner) = (risks.effects, risks.scanner);
        let mut findings: Vec<Finding> = Vec::new();
        let mut asked_of_git: Vec<&EffectRecord> = Vec::new();
        let mut counts = BTreeMap::new();
        let too_many = EffectRecord::of_whole_call(Effect::Exceed(Limit::Steps));
        let mut lost_files = LostFiles::default();
        for (position, mut record) in
            effects.iter().enumerate().filter(|(_, record)| !record.effect.is_routine())
        {
            if record.written_file.is_none() && record.effect.asks_git() {
                if asked_of_git
                    .iter()
                    .any(|earlier| earlier.effect == record.effect && earlier.saved == record.saved)
                {
                    continue;
                } else if asked_of_git.len() < MAX_GIT_EFFECTS {
                    asked_of_git.push(record);
                } else {
                    record = &too_many;
                }
            }
            let at_risk = || risks.of(position);
            let context = Context {
                world: self.world,
                trusted_hosts: &self.settings.trusted_hosts,
                is_content: record.written_file.is_some(),
                places: scanner.places,
                site: record.site,
                at_risk: &at_risk,
            };
            let is_protected = record.written_file.is_none() && self.touches_protected(&record.effect);
            let applying = Rule::all()
                .filter(|rule| is_in_scope(rule, record) && (rule.applies)(&record.effect, &context));
            for rule in applying.chain(is_protected.then_some(&PROTECTED_PATH)) {
                let Some(mut finding) = self.finding(rule, record, &context) else { continue };
                let (savable, files) = self.savable_files(&finding, record, &context);
                finding.savable = savable;
                lost_files.add(&finding, files);
                let count = counts.entry((rule.id, finding.response)).or_insert(0);
                *count += 1;
                if *count <= MAX_FINDINGS_OF_A_RULE {
                    findings.push(finding);
                }
            }
            for finding in self.settings.commands.iter().filter_map(|rule| command_rule_finding(rule, record))
            {
                lost_files.add(&finding, Vec::new());
                findings.push(finding);
            }
        }
        for finding in findings
            .iter_mut()
            .filter(|finding| finding.response == Response::Ask && self.settings.denies_instead_of_asking)
        {
            finding.response = Response::Deny;
        }
        findings.retain(|finding| finding.response != Response::Off);
        let mut verdict = Verdict {
            findings,
            changes: Changes::of(effects, scanner.places),
            lost_files,
            denies_instead_of_asking: self.settings.denies_instead_of_asking,
        };
        verdict.sort_findings();
        verdict.findings.dedup();
        verdict
    }

    /// Whether saving files first would resolve the finding, and which files those are.
    fn savable_files(
        &self,
        finding: &Finding,
        record: &EffectRecord,
        context: &Context,
    ) -> (Savable, Vec<String>) {
        let paths = |files: Vec<&FileAtRisk>| files.iter().map(|file| file.path.clone()).collect();
        match (&record.effect, finding.response) {
            (Effect::EmptyInput(place), Response::Warn)
                if finding.rule == ONLY_COPY.id && context.exists(place) =>
            {
                (Savable::OnlyCopies, vec![place.path.clone()])
            }
            (effect @ (Effect::Delete { .. } | Effect::Write { .. }), Response::Warn)
                if finding.rule == ONLY_COPY.id =>
            {
                let is_known = context.risk().unknown.is_none();
                let savable = if is_known { Savable::OnlyCopies } else { Savable::SomeOnlyCopies };
                (savable, paths(context.only_copies(effect)))
            }
            (_, Response::Ask) if finding.rule == DISCARD_WORK.id && !record.is_guess => {
                let AtRisk { files, unknown } = context.risk();
                let is_savable = unknown.is_none()
                    && !files.is_empty()
                    && files.iter().all(|file| context.places.project_of(&file.path).is_some())
                    && !self.settings.chooses_response(&DISCARD_WORK, &self.surroundings.cwd);
                let savable = if is_savable { Savable::DiscardedWork } else { Savable::No };
                (savable, paths(files.iter().collect()))
            }
            _ => (Savable::No, Vec::new()),
        }
    }

    /// Builds a rule's finding. `None` if the effect is only a guess from unparsable text and the rule would
    /// only warn.
    fn finding(&self, mut rule: &Rule, record: &EffectRecord, context: &Context) -> Option<Finding> {
        let cwd = &self.surroundings.cwd;
        let default = if rule.asks_instead_of_denying(&record.effect, context) {
            Response::Ask
        } else {
            rule.default_response()
        };
        let mut response = self.settings.response_or(default, rule, cwd);
        let mut effect = record.effect.to_string();
        if rule.id == ONLY_COPY.id {
            effect += &self.describe_losses(
                &context.only_copies(&record.effect),
                context.risk().unknown,
                &record.effect,
            );
        } else if rule.id == DISCARD_WORK.id {
            let files: Vec<_> = context.risk().files.iter().collect();
            effect += &self.describe_losses(&files, context.risk().unknown, &record.effect);
        }
        if let Some(written) =
            record.written_file.as_ref().filter(|_| !matches!(record.effect, Effect::Exceed(_)))
        {
            response = self.settings.response_in_content(default, rule, &DANGEROUS_CONTENT, cwd);
            rule = &DANGEROUS_CONTENT;
            effect = format!("in {} {effect}", file_name(&written.path));
        }
        if record.is_guess {
            response = (response > Response::Warn).then_some(Response::Ask)?;
            effect += ", judging by the part of the text that could be parsed";
        }
        Some(Finding {
            rule: rule.id.to_owned(),
            response,
            part: safe_excerpt(if record.part.is_empty() { "this call" } else { &record.part }),
            effect: safe_excerpt(&effect),
            why: rule.why.to_owned(),
            instead: rule.instead.to_owned(),
            offset: record.offset,
            savable: Savable::No,
            way_to_allow: self.settings.way_to_allow(rule, cwd),
        })
    }

    /// A suffix that names the files that would be lost. Empty if the effect's description already names
    /// them.
    fn describe_losses(
        &self,
        files: &[&FileAtRisk],
        unknown: Option<UnknownCause>,
        effect: &Effect,
    ) -> String {
        let project = format!("{}/", self.surroundings.project);
        let names = files
            .iter()
            .take(MAX_FILES_NAMED)
            .map(|file| file.path.strip_prefix(&project).unwrap_or(&file.path));
        let names = names.collect::<Vec<_>>().join(", ");
        match (files, unknown) {
            ([], Some(cause)) => format!(", and {cause}"),
            ([], None) => String::new(),
            _ if files.iter().all(|file| is_named_by(effect, &file.path)) => String::new(),
            _ if files.len() > MAX_FILES_NAMED => {
                format!(": {names} and {} more", files.len() - MAX_FILES_NAMED)
            }
            _ => format!(": {names}"),
        }
    }
}

/// Whether the effect's description names this very file.
fn is_named_by(effect: &Effect, file: &str) -> bool {
    match effect {
        Effect::Discard { folder, paths, .. } => {
            paths.iter().any(|path| path == file || normalize(&format!("{}/{path}", folder.path)) == file)
        }
        _ => altered_place(effect).is_some_and(|place| place.path == file),
    }
}

/// Whether the rule applies where the effect happens: in the call itself, or in a file that the call writes.
fn is_in_scope(rule: &Rule, record: &EffectRecord) -> bool {
    match (&record.written_file, rule.in_files) {
        (None, _) | (_, InFiles::Yes) => true,
        (Some(written), InFiles::RunHere) => !written.runs_elsewhere,
        (Some(_), InFiles::No) => false,
    }
}
