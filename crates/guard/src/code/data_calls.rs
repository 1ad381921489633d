//! Library calls that destroy stored data or cloud resources.

use super::item::Item;
use super::names::Call;
use super::reader::Reader;
use crate::effect::{Act, Effect};
use crate::programs::{Target, destroys_data};
use crate::value::Value;
use crate::wildcard::matches_any;

/// Variables by which a program's framework chooses its database.
const DATABASE_VARIABLES: &[&str] = &["DATABASE_URL", "RAILS_ENV", "DJANGO_SETTINGS_MODULE"];
/// Labels of arguments that say who connects, and nothing of where.
const LOGIN_KEYS: &str = "user username password passwd";
const MAX_CONNECTIONS: usize = 64;

impl Reader<'_, '_> {
    /// Remembers where a call such as `sqlite3.connect(…)` or `Redis(host=…)` leads.
    pub(super) fn connect_to_store(&mut self, arguments: &[Item]) {
        let all =
            arguments.iter().flat_map(|argument| std::iter::once(argument).chain(argument.members.iter()));
        let room = MAX_CONNECTIONS.saturating_sub(self.stores.len());
        self.stores.extend(
            all.filter(|item| !matches_any(LOGIN_KEYS, &item.key)).take(room).map(|item| item.value.clone()),
        );
    }

    /// Records a call that destroys data. A file that is only being written is exempt, since migrations and tests
    /// have such calls.
    pub(super) fn note_data_call(&mut self, call: Call, callee: &Item, arguments: &[Item]) {
        if self.analysis.written_file.is_some() {
            return;
        }
        let first = arguments.first();
        let statement = first.map_or("", |argument| &argument.value.text);
        let act = match call {
            Call::Query if destroys_data(statement, false) => Act::DestroyData,
            Call::Destroy(act) => act,
            Call::DeleteRows if !is_filtered(callee, first) => Act::DestroyData,
            Call::DeleteFromTable
                if first.is_some_and(|table| !table.name.is_empty())
                    && !self.code.text.contains(".where(") =>
            {
                Act::DestroyData
            }
            Call::Synchronize
                if first.is_some_and(|options| {
                    options.key == "force" || options.members.iter().any(is_forced)
                }) =>
            {
                Act::DestroyData
            }
            _ => return,
        };
        let mut target = Target::of_command(self.analysis, &[]);
        target.add_variables(self.analysis, DATABASE_VARIABLES);
        for store in &self.stores {
            target.add_place(store);
        }
        if let (Call::Destroy(_), Some(name)) = (call, first) {
            target.add_name(&name.value);
        }
        let is_scratch_file = |store: &Value| matches_any("/tmp/* sqlite:////tmp/*", &store.text);
        let is_disposable_data = self.code.text.contains(":memory:")
            || self.stores.iter().any(is_scratch_file)
            || target.is_disposable(self.analysis)
            || call == Call::Query && !destroys_data(statement, !target.is_live());
        if !is_disposable_data {
            self.analysis.note(Effect::Act(act));
        }
    }
}

/// Whether an ORM's call is about some rows only, as in `User.where(…).delete_all` and `deleteMany({ where })`.
fn is_filtered(callee: &Item, argument: Option<&Item>) -> bool {
    const UNFILTERED_STEPS: &str = "*.all( *.query( *.table( *.collection( *.db( *Client(";
    let mut steps = callee.name.split(')').filter(|step| step.ends_with('('));
    // `{}` is no filter.
    let is_filter = |item: &Item| {
        !item.members.is_empty()
            || !item.name.is_empty()
            || !item.key.is_empty()
            || item.value.text.contains(char::is_alphanumeric)
    };
    steps.any(|step| !matches_any(UNFILTERED_STEPS, step)) || argument.is_some_and(is_filter)
}

fn is_forced(option: &Item) -> bool {
    option.key == "force" && option.name != "false"
}
