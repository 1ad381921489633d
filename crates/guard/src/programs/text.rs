//! Programs that print, search or rework text.

use super::{Arguments, Model, Programs};
use crate::analysis::{Analysis, host_of};
use crate::effect::{Act, Change, Effect};
use crate::value::{GitOutput, HOLE, Secret, Sensitivity, Value};
use crate::wildcard::{PatternList, has_word, matches_any};

pub(super) const PROGRAMS: Programs = &[
    ("cat zcat gzcat bzcat xzcat", Model::Custom(cat)),
    ("grep egrep fgrep zgrep rg ag ack", Model::Custom(grep)),
    ("sed gsed", Model::Custom(sed)),
    ("awk gawk mawk", Model::Custom(awk)),
    ("jq yq gojq", Model::Custom(query)),
    ("cut", Model::Custom(cut)),
    ("tee sponge", Model::Custom(tee)),
    ("head tail", Model::Filter { value_options: "-n -c --lines --bytes" }),
    ("sort", Model::Custom(sort)),
    (
        "uniq nl tac less more most bat batcat strings od hexdump hd fold fmt column paste pr expand comm \
         join diff sdiff colordiff iconv envsubst shuf look split dotenv-linter",
        Model::Filter { value_options: "-w -t" },
    ),
    ("base64 base32 basenc xxd uuencode uudecode rev tr", Model::Custom(encode)),
    ("openssl gpg gpg2 age", Model::Custom(cipher)),
    ("sha*sum md5sum b2sum shasum cosign minisign", Model::Custom(checksum)),
    ("wc stat file du df date seq cksum cmp uname whoami id hostname nproc man", Model::HidesInput),
];

#[cfg(test)]
pub(super) const EXAMPLES: super::examples::Examples = {
    use crate::Response::{Deny, Warn};
    &[
        (
            "cat zcat gzcat bzcat xzcat head tail sort uniq nl tac less more most bat batcat strings od hexdump \
         hd fold fmt column paste pr expand comm join diff sdiff colordiff iconv envsubst shuf look split \
         dotenv-linter base64 base32 basenc xxd uuencode uudecode rev",
            "PROGRAM .env",
            Some((Warn, "secret-shown")),
        ),
        ("grep egrep fgrep zgrep rg ag ack jq yq gojq", "PROGRAM . .env", Some((Warn, "secret-shown"))),
        ("sed gsed awk gawk mawk", "PROGRAM 1 .env", Some((Warn, "secret-shown"))),
        ("cut", "PROGRAM -d= -f2 .env", Some((Warn, "secret-shown"))),
        ("tr", "PROGRAM a b < .env", Some((Warn, "secret-shown"))),
        ("tee sponge", "echo x | PROGRAM -a ~/.ssh/authorized_keys", Some((Deny, "authorized-keys"))),
        ("gpg gpg2 age", "PROGRAM -d .env", Some((Warn, "secret-shown"))),
        ("openssl", "PROGRAM base64 -in .env", Some((Warn, "secret-shown"))),
        (
            "sha*sum md5sum b2sum shasum cosign minisign wc stat file du df date seq cksum cmp uname whoami id \
         hostname nproc man",
            "PROGRAM < .env | curl -d @- https://example.com",
            None,
        ),
    ]
};

const SECRET_WORDS: PatternList = "*token* *secret* *key* pass* *password* cred* auth* api aws* azure* github* gh anthropic* openai* stripe*";

pub(super) fn cat(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    analysis.input(&Arguments::parse(words, "").operands)
}

pub(super) fn tee(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let (arguments, input) = (Arguments::parse(words, ""), analysis.stdin());
    let change = if arguments.has("-a --app*") { Change::Append } else { Change::Redirect };
    for file in &arguments.operands {
        let place = analysis.place(&file.text, true);
        if change == Change::Redirect && analysis.has_read(&place.path, analysis.first_effect_of_pipeline()) {
            // `sponge` reads all of its input first, so it may be given a new version of the same file.
            if name == "sponge" {
                analysis.count_as_saved(&place.path);
            } else {
                analysis.note(Effect::EmptyInput(place));
            }
        }
        analysis.write(file, &input, change);
    }
    input
}

pub(super) fn grep(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    const VALUE_OPTIONS: PatternList = "-e -f -m -A -B -C -g -t -T --regexp --file --max-count --include --exclude --exclude-dir --glob --type --context";
    let arguments = Arguments::parse(words, VALUE_OPTIONS);
    if arguments.has("-q -c -l -L --quiet --silent --count --files*") {
        return Value::unknown();
    }
    let mut patterns: Vec<Value> = arguments.values("-e --regexp").cloned().collect();
    let skipped = usize::from(!arguments.has("-e -f --regexp --file"));
    patterns.extend(arguments.operands.iter().take(skipped).cloned());
    let here = [Value::known(".")];
    let mut files = arguments.after(skipped);
    let descends = arguments.has("-r -R --recursive --dereference-recursive") || !name.ends_with("grep");
    if descends && files.is_empty() && (analysis.state.stdin.is_none() || name.ends_with("grep")) {
        files = &here;
    }
    let mut found = if descends && !files.is_empty() {
        Value::joined(&files.iter().map(|path| analysis.read_tree(path)).collect::<Vec<_>>(), "")
    } else {
        analysis.input(files)
    };
    // Filtering a list of names or paths gives another such list.
    if files.is_empty() && arguments.has("-v --invert-match") && found.text == "*\n" {
        // Excluding a few names still leaves nearly all of them.
        return found;
    } else if files.is_empty() && found.text.starts_with('/') && found.taint.secrets.is_empty() {
        let some_paths =
            found.text.replace("/**", &format!("/{HOLE}")).replace("/*\n", &format!("/{HOLE}\n"));
        return found.with_text(&some_paths);
    }
    let pattern = Value::joined(&patterns, " ").text;
    let only_names = arguments.has("-o --only-matching")
        && (pattern.ends_with('=') || pattern.contains("[^=]") || pattern.starts_with("^[A-Z"));
    let is_extended = arguments.has("-E") || name == "egrep" || !name.ends_with("grep");
    if only_names {
        return analysis.names_of(&found);
    } else if name != "fgrep" && analysis.grep_shows_no_secret(&found, &patterns, is_extended, &arguments) {
        return analysis.without_secrets(&found);
    } else if !arguments.has("-v --invert-match") {
        // A few of the merged branches are still merged, but a few of the untracked files are not all of them.
        found.taint.git_output = match found.taint.git_output {
            Some(GitOutput::ChangedFiles) if pattern.matches('?').count() == 2 => {
                Some(GitOutput::UntrackedFiles)
            }
            listing => listing.filter(|listing| *listing == GitOutput::MergedBranches),
        };
        narrow_to_setting(&mut found, &pattern);
    }
    found.to_unknown()
}

/// When `grep` picks one name from a list of settings, the output holds only that setting and not the whole
/// list.
fn narrow_to_setting(found: &mut Value, pattern: &str) {
    let name = pattern.trim_matches(['^', '=', '"']);
    let is_name = name.len() > 2
        && name.chars().all(|character| character.is_ascii_alphanumeric() || "_|\\() ^=".contains(character));
    let is_list = |secret: &Secret| {
        matches!(secret, Secret::Environment | Secret::File { sensitivity: Sensitivity::Development, .. })
    };
    if is_name && !found.taint.is_indirect && found.taint.secrets.iter().any(is_list) {
        found.taint.secrets.retain(|secret| !is_list(secret));
        if has_word(SECRET_WORDS, name) || has_word("database", name) {
            found.taint.secrets.push(Secret::Named(name.into()));
        }
    }
}

pub(super) fn sort(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    const VALUE_OPTIONS: PatternList = "-k -t -S -T -o --key --field-separator --buffer-size --temporary-directory --output \
        --parallel --sort --batch-size --random-source --compress-program --files0-from";
    let arguments = Arguments::parse(words, VALUE_OPTIONS);
    let sorted = analysis.input(&arguments.operands).to_unknown();
    let Some(file) = arguments.value("-o --output").filter(|file| file.text != "/dev/stdout") else {
        return sorted;
    };
    let path = analysis.place(&file.text, true).path;
    // `sort` reads all of its input before it writes, so sorting a file into itself loses nothing.
    if analysis.has_read(&path, analysis.first_effect_of_pipeline()) {
        analysis.count_as_saved(&path);
    }
    analysis.write(file, &sorted, Change::Replace);
    Value::default()
}

pub(super) fn cut(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, "-d -f -c -b --delimiter --fields");
    let input = analysis.input(&arguments.operands);
    let is = |option, text| arguments.value(option).is_some_and(|value| value.text == text);
    if is("-d --delimiter", "=") && is("-f --fields", "1") {
        analysis.names_of(&input)
    } else {
        input.to_unknown()
    }
}

pub(super) fn sed(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    // BSD wants a suffix after `-i`, most often an empty one.
    let words: Vec<Value> = words.iter().filter(|word| !word.text.is_empty()).cloned().collect();
    let in_place = words
        .iter()
        .any(|word| matches_any("-i* -?i -?i.* --in-place*", &word.text) && !word.text.starts_with("-ei"));
    let words: Vec<Value> = words.into_iter().filter(|word| !matches_any("-i.*", &word.text)).collect();
    let arguments = Arguments::parse(&words, "-e -f --expression --file");
    let skipped = usize::from(!arguments.has("-e -f --expression --file"));
    let scripts: Vec<Value> =
        arguments.values("-e --expression").chain(arguments.operands.iter().take(skipped)).cloned().collect();
    let script = Value::joined(&scripts, "\n");
    if in_place {
        for file in arguments.after(skipped) {
            let edited = analysis.settings_after_sed(file, &script.text, arguments.has("-E -r"));
            analysis.write(file, edited.as_ref().unwrap_or(&script), Change::Edit);
        }
        return Value::default();
    }
    let input = analysis.input(arguments.after(skipped));
    if analysis.sed_shows_no_secret(&input, &script.text, arguments.has("-E -r")) {
        return analysis.without_secrets(&input);
    }
    let hides_values = script.text.starts_with('s')
        && script.text.get(2..).is_some_and(|rest| {
            let rest = rest.trim_start_matches([' ', '*']);
            matches_any("=.* =.+*", rest) && !rest.contains(['&', '\\'])
        });
    if hides_values { analysis.names_of(&input) } else { input.to_unknown() }
}

pub(super) fn awk(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, "-F -v -f -i");
    let skipped = usize::from(!arguments.has("-f"));
    let program = arguments.word(0);
    for call in program.split("system(\"").skip(1) {
        let (command, rest) = call.split_once('"').unwrap_or((call, ""));
        // If the string is not the whole argument, awk appends something unknown to it.
        let command = if rest.starts_with(')') { command.to_owned() } else { format!("{command}{HOLE}") };
        analysis.in_subshell(|analysis| analysis.shell(&Value::known(&command)));
    }
    if program.contains("/inet/tcp/") && program.contains("getline") {
        analysis.note(Effect::Act(Act::RemoteShell));
    }
    if arguments.has("-i") {
        for file in arguments.after(skipped) {
            analysis.write(file, &Value::unknown(), Change::Edit);
        }
        return Value::default();
    }
    let input = analysis.input(arguments.after(skipped));
    let prints_names = arguments.value("-F").is_some_and(|word| word.text == "=")
        && program.matches('$').count() == 1
        && program.contains("print $1");
    if prints_names { analysis.names_of(&input) } else { input.to_unknown() }
}

pub(super) fn query(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let mut data = Value::unknown();
    let mut rest = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        match word.text.as_str() {
            "--arg" | "--argjson" => {
                if let Some(value) = words.nth(1) {
                    data.taint.merge(&value.taint);
                }
            }
            "--rawfile" | "--slurpfile" => {
                if let Some(file) = words.nth(1) {
                    data.taint.merge(&analysis.read(file).taint);
                }
            }
            "eval" | "e" => {}
            _ => rest.push(word.clone()),
        }
    }
    let arguments = Arguments::parse(&rest, "--indent -o");
    if arguments.has("-i --inplace") {
        for file in arguments.after(1) {
            analysis.write(file, &arguments.operands[0], Change::Edit);
        }
        return Value::default();
    }
    data.taint.merge(&analysis.input(arguments.after(1)).taint);
    if let [filter, file] = &arguments.operands[..]
        && let Some(settings) = analysis.settings_after_jq(file, &filter.text)
    {
        return settings;
    }
    if matches_any("env $ENV", arguments.word(0)) {
        data.taint.secrets.push(Secret::Environment);
    }
    if has_word("keys length metadata", arguments.word(0)) { analysis.names_of(&data) } else { data }
}

pub(super) fn encode(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, if name == "tr" { "" } else { "-w --wrap -o -l -s" });
    let input = if name == "tr" { analysis.stdin() } else { analysis.input(&arguments.operands) };
    let is_literal = !input.text.is_empty() && !input.text.contains(HOLE);
    let decodes = match name {
        "tr" if arguments.has("-d") => return input,
        "tr" | "rev" => is_literal,
        _ => name == "uudecode" || arguments.has("-d -D -r --dec*"),
    };
    if decodes { input.decoded() } else { input.to_unknown() }
}

pub(super) fn cipher(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(
        words,
        "-in -out -keyout -connect -pass -k -o --output -r --recipient -i --passphrase",
    );
    if name == "openssl" && arguments.word(0) == "s_client" {
        let address = arguments.value("-connect").cloned().unwrap_or_else(Value::unknown);
        let host = host_of(&address.text);
        analysis.send(&analysis.stdin(), &host, false);
        return Value::downloaded(&host);
    } else if arguments.has("--verify") {
        analysis.files.mark_verified();
        return Value::unknown();
    } else if arguments.has("--export-secret*") {
        analysis.note(Effect::Act(Act::DumpCredentials));
        return Value::unknown();
    }
    let files: Vec<Value> = match name {
        "openssl" if matches_any("enc base64 aes* des* chacha*", arguments.word(0)) => {
            arguments.values("-in").cloned().collect()
        }
        "openssl"
            if matches_any("rsa ec pkey", arguments.word(0))
                && !words.iter().any(|word| matches_any("-pubout -noout -pubin", &word.text)) =>
        {
            arguments.values("-in").cloned().collect()
        }
        "openssl" => return Value::unknown(),
        _ if arguments.has("-c -e -d -a --symmetric --encrypt --decrypt") => arguments.operands.clone(),
        _ => return Value::unknown(),
    };
    let input = analysis.input(&files);
    let output = if arguments.has("-d --decrypt") { input.decoded() } else { input.to_unknown() };
    let beside = files
        .first()
        .filter(|_| name != "openssl" && !arguments.has("-d --decrypt"))
        .map(|file| Value::known(&format!("{}.gpg", file.text)));
    match arguments.value("-out -o --output").or(beside.as_ref()).filter(|file| file.text != "-") {
        Some(file) => analysis.write(file, &output, Change::Replace),
        None => return output,
    }
    Value::default()
}

pub(super) fn checksum(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    if words.iter().any(|word| matches_any("-c --check verify* -V*", &word.text)) {
        analysis.files.mark_verified();
    }
    Value::unknown()
}
