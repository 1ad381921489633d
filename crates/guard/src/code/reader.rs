//! The reader's state, and its walk through lists of statements and arguments. `expressions.rs` works out their
//! values, and `calls.rs` says what each call does.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use ecow::EcoString;

use super::item::{Item, Kind};

use super::Language;
use super::lexer::Node;
use crate::analysis::Analysis;
use crate::limits::MAX_WORDS;
use crate::places::parent;
use crate::value::Value;

/// The name of the reader's `subject` while the arguments of an HTTP request are being read. Node's `request` module
/// has the same name, and its callbacks get a download in the same way.
pub(super) const REQUEST: &str = "request";

type Variables = HashMap<EcoString, Item, foldhash::fast::RandomState>;

/// Why the statements that follow do not run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum EarlyExit {
    Return,
    Exit,
}

/// Follows one piece of code, and reports its calls to the analysis.
pub(super) struct Reader<'r, 'a> {
    pub(super) analysis: &'r mut Analysis<'a>,
    pub(super) language: Language,
    pub(super) code: &'r Value,
    pub(super) variables: Variables,
    /// The value that the parameter of a callback or a block stands for, such as `r` in `fetch(url).then(r => …)`.
    pub(super) subject: Item,
    pub(super) printed: Value,
    pub(super) has_socket: bool,
    /// What the code has passed to calls that connect to a database or a cloud.
    pub(super) stores: Vec<Value>,
    /// The call that started a shell with no script.
    pub(super) shell_part: Option<(Rc<str>, usize)>,
    pub(super) is_in_endless_loop: bool,
    /// The reader is in code within a string, whose offsets are not those of the whole code.
    pub(super) is_interpolating: bool,
    /// The code is a stored program, whose functions count only when they are called.
    pub(super) follows_calls: bool,
    pub(super) arguments: &'r [Value],
    /// The same arguments, each without any `=value`.
    pub(super) argument_names: BTreeSet<&'r str>,
    /// The call whose arguments are being read will call any function among them.
    pub(super) calls_back: bool,
    /// The latest subcommand to be declared is the one that was asked for.
    pub(super) is_in_chosen_command: bool,
    /// How often each function has been called, by the offset of its body.
    pub(super) call_counts: BTreeMap<usize, usize>,
    /// The functions that are running, by the offsets of their bodies.
    pub(super) running: Vec<usize>,
    pub(super) early_exit: Option<EarlyExit>,
    pub(super) returned: Option<Item>,
}

impl<'r, 'a> Reader<'r, 'a> {
    pub(super) fn new(
        analysis: &'r mut Analysis<'a>,
        language: Language,
        code: &'r Value,
        path: Option<&str>,
        arguments: &'r [Value],
    ) -> Self {
        let variables = predefined_variables(language, path, arguments);
        let (subject, printed) = (Value::unknown().into(), Value::default());
        Self {
            follows_calls: analysis.is_in_script(),
            analysis,
            language,
            code,
            variables,
            subject,
            printed,
            has_socket: false,
            stores: Vec::new(),
            shell_part: None,
            is_in_endless_loop: false,
            is_interpolating: false,
            arguments,
            argument_names: arguments.iter().filter_map(|argument| argument.text.split('=').next()).collect(),
            calls_back: false,
            is_in_chosen_command: true,
            call_counts: BTreeMap::new(),
            running: Vec::new(),
            early_exit: None,
            returned: None,
        }
    }

    /// The statements of a block, or the arguments or members within brackets.
    pub(super) fn items(&mut self, mut nodes: &[Node], in_brackets: bool) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        while let Some(first) = nodes.first()
            && self.analysis.has_steps_left()
        {
            let imports = first.is("import") && !nodes.get(1).is_some_and(|next| next.is("."))
                || first.is("from") && self.language == Language::Python;
            let splits_at_comma =
                !imports && (in_brackets || !matches!(self.language, Language::Ruby | Language::Perl));
            let ends = |index: usize| {
                let node = &nodes[index];
                node.is("\n") && !nodes.get(index + 1).is_some_and(|next| next.is("."))
                    || node.is(";")
                    || node.is(",") && splits_at_comma
                    || node.is(":") && self.language == Language::Python && !in_brackets
            };
            let (mut statement, rest) =
                nodes.split_at((0..nodes.len()).find(|&index| ends(index)).unwrap_or(nodes.len()));
            nodes = rest.get(1..).unwrap_or_default();
            let mut key = EcoString::new();
            if let [label, mark, value @ ..] = statement
                && in_brackets
                && (mark.is(":")
                    || mark.is("=") && self.language == Language::Python
                    || mark.is("=>") && self.language != Language::JavaScript)
            {
                key = label.name().map_or_else(|| self.expression(&statement[..1]).value.text, Into::into);
                statement = value;
            }
            if imports {
                self.import(statement);
                // Read as an expression, `import subprocess as sp` would assign to `sp` again, as `with … as` does.
                if self.language == Language::Python {
                    continue;
                }
            }
            if !statement.is_empty() {
                let mut item = self.expression(statement);
                // A method in an object has its own name for a key.
                if !key.is_empty() || !statement.last().is_some_and(|node| node.is_group(b'{')) {
                    item.key = key;
                }
                if self.calls_back && matches!(item.kind, Kind::Function(_)) {
                    let subject = self.subject.members.first().unwrap_or(&self.subject).clone();
                    self.invoke(&item, &Item::default(), &[Item { key: EcoString::new(), ..subject }]);
                    self.early_exit = None;
                }
                // A later argument may be the callback for the address in the first.
                if items.is_empty() && self.subject.name == REQUEST {
                    self.subject = Value::downloaded(&crate::analysis::host_of(&item.value.text)).into();
                }
                let is_full = items.len() >= MAX_WORDS;
                match items.last_mut() {
                    Some(last) if is_full => last.value.taint.merge(&item.value.taint),
                    _ if in_brackets => items.push(item),
                    _ => {}
                }
            }
        }
        items
    }
}

/// The variables that give a program its own path and its arguments.
fn predefined_variables(language: Language, path: Option<&str>, arguments: &[Value]) -> Variables {
    let mut variables = Variables::default();
    if let Some(path) = path {
        for name in ["__file__", "__filename", "__FILE__", "import.meta.url"] {
            variables.insert(name.into(), Value::known(path).into());
        }
        for name in ["__dirname", "__dir__", "__DIR__", "import.meta.dirname", "import.meta.dir"] {
            variables.insert(name.into(), Value::known(parent(path)).into());
        }
    }
    if !arguments.is_empty() || path.is_some() {
        // Most languages put the names of the interpreter or the program before the arguments.
        let skipped = match language {
            Language::Ruby | Language::Perl => 0,
            Language::JavaScript if path.is_some() => 2,
            _ => 1,
        };
        let argument = |value| Item { name: "argv".into(), ..Item::from(value) };
        let values = std::iter::repeat_n(Value::unknown(), skipped).chain(arguments.iter().cloned());
        let list =
            Item { members: values.map(argument).collect(), kind: Kind::List, ..argument(Value::unknown()) };
        for name in ["sys.argv", "process.argv", "ARGV", "$ARGV", "$argv"] {
            variables.insert(name.into(), list.clone());
        }
    }
    variables
}
