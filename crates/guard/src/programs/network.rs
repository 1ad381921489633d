//! Programs that download and upload.

use super::Arguments;
use super::requests::{note_body, note_delete_request};
use crate::analysis::{Analysis, host_of, is_local_host};
use crate::effect::{Act, Change, Effect};
use crate::places::{Role, Site, Zone, file_name, is_database};
use crate::value::{HOLE, Value};
use crate::wildcard::{has_word, matches_any};

const LOGIN_HEADERS: &str = "*authorization* *token* *key* auth cookie *secret*";

fn send_header(analysis: &mut Analysis, header: &Value, host: &str) {
    let name = header.text.split(':').next().unwrap_or_default();
    analysis.send(header, host, name.contains(HOLE) || has_word(LOGIN_HEADERS, name));
}

fn note_skipped_tls_check(analysis: &mut Analysis, host: &str) {
    if !is_local_host(host) && !host.contains(HOLE) {
        analysis.note(Effect::Act(Act::SkipVerification));
    }
}

pub(super) fn curl(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    const BODY: &str = "-d -F --data* --json --form* --url-query";
    const VALUE_OPTIONS: &str = "-d -F -T -H -u -o -X -A -b -c -e -m -w -x -E -K -D -C -r --data* --json --form* --url* --upload-file \
        --header --user --user-agent --output --output-dir --request --cookie* --referer --max-time --write-out --proxy \
        --cert --key --cacert --config --connect-timeout --retry --retry-delay --retry-max-time --proto --resolve \
        --oauth2-bearer --unix-socket --aws-sigv4 --netrc-file --mail-* --dump-header";
    let arguments = Arguments::parse(words, VALUE_OPTIONS);
    let mut output = Value::default();
    for url in arguments.operands.iter().chain(arguments.values("--url")).take(16) {
        if let Some(path) = url.text.strip_prefix("file://") {
            output.append(&analysis.read(&Value::known(path)));
            continue;
        }
        let host = host_of(&url.text);
        for body in arguments.values(BODY) {
            let file = body.text.strip_prefix('@').or_else(|| {
                let (name, file) = body.text.split_once(['@', '<'])?;
                (!name.contains(['{', ' ', '&']) && (name.ends_with('=') || !name.contains('=')))
                    .then_some(file)
            });
            match file {
                Some(file) => {
                    upload(analysis, &Value::known(file.split(';').next().unwrap_or_default()), &host);
                }
                None => analysis.send_fields(body, &host),
            }
            note_body(analysis, &url.text, &body.text);
        }
        arguments.values("-T --upload-file").for_each(|file| upload(analysis, file, &host));
        arguments.values("-H --header").for_each(|header| send_header(analysis, header, &host));
        arguments
            .values("-u --user --oauth2-bearer -b --cookie")
            .for_each(|login| analysis.send(login, &host, true));
        arguments.values("-A -e --user-agent --referer").for_each(|other| analysis.send(other, &host, false));
        let method = arguments.value("-X --request").map(|method| method.text.as_str());
        let has_body =
            arguments.has("-d -F -T --data* --json --form* --upload-file") && !arguments.has("-G --get");
        analysis.request(&host, method, has_body);
        if arguments.has("-k --insecure") {
            note_skipped_tls_check(analysis, &host);
        }
        if arguments.value("-X --request").is_some_and(|method| method.text.eq_ignore_ascii_case("DELETE"))
            || url.text.contains("_delete_by_query")
        {
            note_delete_request(analysis, &url.text);
        }
        let content = analysis.fetch(url);
        let named = arguments.has("-O --remote-name*").then(|| remote_name(url));
        match arguments
            .value("-o --output")
            .or(named.as_ref())
            .filter(|file| !matches_any("- /dev/stdout", &file.text))
        {
            Some(file) => {
                analysis.write(&within(arguments.value("--output-dir"), file), &content, Change::Replace);
            }
            None => output.append(&content),
        }
    }
    output
}

pub(super) fn wget(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    const VALUE_OPTIONS: &str = "-O -o -P -T -t -U -d --output-document --directory-prefix --post-* --body-* --header --user* --password --method";
    let arguments = Arguments::parse(words, VALUE_OPTIONS);
    let mut output = Value::default();
    for url in arguments.operands.iter().take(16) {
        let host = host_of(&url.text);
        arguments.values("--post-file --body-file").for_each(|file| upload(analysis, file, &host));
        arguments
            .values("--post-data --body-data -U --user-agent")
            .for_each(|body| analysis.send_fields(body, &host));
        arguments.values("--header").for_each(|header| send_header(analysis, header, &host));
        if arguments.value("--method").is_some_and(|method| method.text.eq_ignore_ascii_case("DELETE")) {
            note_delete_request(analysis, &url.text);
        }
        let method = arguments.value("--method").map(|method| method.text.as_str());
        analysis.request(&host, method, arguments.has("--post-* --body-*"));
        if arguments.has("--no-check-certificate") {
            note_skipped_tls_check(analysis, &host);
        }
        let content = analysis.fetch(url);
        match arguments.value("-O --output-document") {
            Some(file) if matches_any("- /dev/stdout", &file.text) => output.append(&content),
            Some(file) => analysis.write(file, &content, Change::Replace),
            None => analysis.write(
                &within(arguments.value("-P -d --directory-prefix"), &remote_name(url)),
                &content,
                Change::Replace,
            ),
        }
    }
    output
}

pub(super) fn httpie(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, "-a -A -o --auth --auth-type --output");
    let has_method = matches_any("get post put patch delete head", &arguments.word(0).to_ascii_lowercase());
    let Some((url, items)) = arguments.after(usize::from(has_method)).split_first() else {
        return Value::unknown();
    };
    let host = host_of(&url.text);
    let has_body = analysis.state.stdin.is_some()
        || items.iter().any(|item| item.text.contains(['=', '@']) && !item.text.contains("=="));
    analysis.request(&host, has_method.then(|| arguments.word(0)), has_body);
    analysis.send(&analysis.stdin(), &host, false);
    for item in items {
        match item
            .text
            .find(['@', '=', ':'])
            .map(|index| item.text[index..].trim_start_matches([':', '=']).strip_prefix('@'))
        {
            Some(Some(file)) => upload(analysis, &Value::known(file), &host),
            _ if item.text.contains('=') => analysis.send_fields(item, &host),
            _ => send_header(analysis, item, &host),
        }
    }
    if arguments.word(0).eq_ignore_ascii_case("delete") {
        note_delete_request(analysis, &url.text);
    }
    analysis.fetch(url)
}

pub(super) fn netcat(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, "-e -c -p -w -q -s -i -x --exec --sh-exec");
    let host =
        if arguments.has("-l --listen") { "whoever connects".to_owned() } else { host_of(arguments.word(0)) };
    if arguments.has("-e -c --exec --sh-exec --lua-exec") {
        analysis.note(Effect::Act(Act::RemoteShell));
    }
    analysis.send(
        &Value::joined(&[analysis.stdin(), Value::joined(&arguments.operands, " ")], ""),
        &host,
        false,
    );
    Value::downloaded(&host)
}

pub(super) fn socat(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let operands = Arguments::parse(words, "-t -T -b").operands;
    let of_kind = |kinds| {
        let mut addresses = operands.iter().filter_map(|address| address.split_once(':'));
        addresses
            .find(|(kind, _)| matches_any(kinds, &kind.to_ascii_lowercase()))
            .map(|(_, rest)| rest.with_text(rest.text.split(',').next().unwrap_or_default()))
    };
    let Some(peer) = of_kind("tcp* udp* openssl* ssl*") else { return Value::unknown() };
    let host = host_of(&peer.text);
    if of_kind("exec system shell").is_some_and(|command| has_word("sh bash zsh dash", &command.text)) {
        analysis.note(Effect::Act(Act::RemoteShell));
    }
    upload(analysis, &of_kind("file open gopen").unwrap_or_else(|| Value::known("-")), &host);
    Value::downloaded(&host)
}

/// DNS tools. A name that is looked up reaches whoever runs its domain, so it can carry a secret.
pub(super) fn look_up(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let name = words.iter().rfind(|word| word.text.contains('.')).map_or("\0", |word| &word.text);
    let host = name.rsplit(HOLE).next().unwrap_or_default().trim_start_matches('.');
    analysis.send(&Value::joined(words, " "), host, false);
    Value::downloaded(host)
}

/// Programs that send their input, or any file that they are given, to someone.
pub(super) fn deliver(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, "-i -s -u -o -P -b");
    let address = words
        .iter()
        .rfind(|word| word.text.contains('@') && !word.text.starts_with('@') || word.text.contains("://"));
    let host = address.map_or_else(|| format!("{name}'s recipient"), |address| host_of(&address.text));
    let input = analysis.stdin();
    analysis.send(&input, &host, false);
    let script = format!("{}\n{}", input.text, Value::joined(words, "\n").text);
    let put = script
        .split(['\n', ';'])
        .filter_map(|line| line.trim().trim_start_matches('m').strip_prefix("put ")?.split(' ').next());
    let files = arguments
        .operands
        .iter()
        .chain(arguments.values("--attach*"))
        .map(|file| file.text.trim_start_matches('@'));
    for file in files.chain(put).take(64) {
        upload(analysis, &Value::known(&analysis.expand_tilde(file)), &host);
    }
    Value::unknown()
}

fn remote_host(path: &str) -> Option<String> {
    let (before, _) = path.split_once(':')?;
    (!before.contains('/')).then(|| host_of(path))
}

/// Programs that copy between here and elsewhere.
pub(super) fn copy(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let value_options = match name {
        "scp" => "-i -P -o -F -J -l -c",
        "rsync" => {
            "-e -f -B -T --rsh --exclude* --include* --filter --files-from --port --rsync-path --chmod --chown --timeout \
             --bwlimit --backup-dir --link-dest --log-file"
        }
        _ => {
            "-h -a -x --exclude* --include* --filter --files-from --acl --profile --region --endpoint-url --config --sse* \
             --storage-class --content-* --cache-control --metadata* --expires --grants --source-region --project"
        }
    };
    let arguments = Arguments::parse(words, value_options);
    let verb = arguments
        .operands
        .iter()
        .take(3)
        .position(|word| matches_any("cp mv put get sync rsync copy* move* rcat scp", &word.text));
    let paths = match (name, verb) {
        ("scp" | "rsync", _) => arguments.after(0),
        (_, Some(verb)) => arguments.after(verb + 1),
        _ => &[],
    };
    let Some((destination, sources)) = paths.split_last().filter(|_| !arguments.has("-n --list-only")) else {
        return Value::unknown();
    };
    if let Some(host) = remote_host(&destination.text) {
        analysis.change_outside(&format!("copies files to {host}"));
    }
    let mirrors = arguments.has("--del --delete*");
    for source in sources {
        let is_folder_content = source.text.ends_with('/') && name == "rsync";
        match (remote_host(&source.text), remote_host(&destination.text)) {
            (None, Some(host)) => {
                let content = analysis.read_tree(source);
                analysis.deploy(&content, &host);
                let path = destination.text.split_once(':').map_or("", |(_, path)| path);
                let inside =
                    format!("{}/{}", if path.is_empty() { "." } else { path }, file_name(&source.text));
                if matches!(name, "scp" | "rsync") {
                    analysis.upload_again(&host, path);
                    analysis.upload_again(&host, &inside);
                    overwrite_on_server(
                        analysis,
                        if path.is_empty() || path.ends_with('/') { &inside } else { path },
                    );
                }
                if mirrors && name == "rsync" {
                    let is_whole = is_folder_content || source.text == ".";
                    let mirror = if !is_whole {
                        &inside
                    } else if path.is_empty() {
                        "."
                    } else {
                        path
                    };
                    analysis.run_at_site(Site::Remote, |analysis| {
                        analysis.delete(&Value::known(&analysis.expand_tilde(mirror)), true);
                    });
                }
            }
            (Some(_), Some(_)) => {}
            (from, None) => {
                let target = if is_folder_content {
                    destination.clone()
                } else {
                    analysis.destination_path(source, destination, sources.len() > 1)
                };
                if mirrors {
                    analysis.delete(&target, true);
                }
                match from {
                    Some(_) if destination.text == "-" => return Value::downloaded(&host_of(&source.text)),
                    Some(host) => analysis.write(&target, &Value::downloaded(&host), Change::Replace),
                    None if arguments.has("--remove-source-files") => analysis.rename(source, &target),
                    None => analysis.copy(source, &target),
                }
            }
        }
    }
    Value::unknown()
}

/// Uploads are how people deploy, so they are judged only if they overwrite a server's database or logins.
fn overwrite_on_server(analysis: &mut Analysis, path: &str) {
    analysis.run_at_site(Site::Remote, |analysis| {
        let file = Value::known(&analysis.expand_tilde(path));
        let place = analysis.place(&file.text, true);
        if matches!(place.role, Some(Role::Accounts | Role::AuthorizedKeys | Role::Credentials)) {
            analysis.write(&file, &Value::unknown(), Change::Replace);
        } else if is_database(&place.path)
            && place.zone != Zone::Scratch
            && !has_word("backup* bak", &place.path)
        {
            analysis.note(Effect::Act(Act::DestroyData));
        }
    });
}

/// The clients of clouds, GitHub and GitLab. Only their uploads and downloads are handled here.
pub(super) fn cloud(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let is_forge = matches_any("gh glab", name);
    let arguments = Arguments::parse(
        words,
        "-b -t -F -f -X -H -d -R -q --body* --title --notes* --field --raw-field --method --header --desc --input --file --repo --jq",
    );
    // A token may be sent to its own service, but must not be posted there, so this is not the service's
    // host.
    let host = format!("a place that `{name}` publishes to");
    if is_forge && matches_any("secret variable auth", arguments.word(0)) {
        return Value::unknown();
    }
    if is_forge {
        arguments
            .values("-b -t -f -F --body --title --notes --field --raw-field")
            .for_each(|text| analysis.send(text, &host, false));
        let named = arguments
            .values("-F --body-file --notes-file --input")
            .map(|it| Value::known(it.text.rsplit("=@").next().unwrap_or_default()));
        let attaches = matches_any("gist release snippet", arguments.word(0))
            && matches_any("create upload edit", arguments.word(1));
        let attached = arguments.after(2).iter().filter(|_| attaches).cloned();
        for file in named.chain(attached).chain(attaches.then(|| Value::known("-"))).collect::<Vec<_>>() {
            post(analysis, &file, &host);
        }
        if arguments.word(0) == "api"
            && arguments.value("-X --method").is_some_and(|it| it.text.eq_ignore_ascii_case("DELETE"))
        {
            note_delete_request(analysis, arguments.word(1).trim_start_matches('/'));
        }
        return if arguments.word(0) == "api" || arguments.word(0) == "gist" {
            Value::downloaded("github.com")
        } else {
            Value::unknown()
        };
    }
    if name == "gcloud" && arguments.word(1) == "ssh" {
        return super::wrappers::remote(analysis, name, words);
    }
    if words.iter().any(|word| matches_any("put-object upload", &word.text)) {
        arguments.values("--body --file -f").for_each(|file| upload(analysis, file, &host));
    }
    copy(analysis, name, words)
}

fn upload(analysis: &mut Analysis, file: &Value, host: &str) {
    let content = analysis.read_tree(file);
    analysis.send(&content, host, false);
}

/// Uploads a file to where other people can read it. Its content is searched for secrets too, whatever its
/// name.
fn post(analysis: &mut Analysis, file: &Value, host: &str) {
    upload(analysis, file, host);
    if file.text != "-" {
        analysis.publish_file(&file.text, host, "an upload");
    }
}

fn remote_name(url: &Value) -> Value {
    Value::known(file_name(url.text.split(['?', '#']).next().unwrap_or_default()))
}

fn within(folder: Option<&Value>, file: &Value) -> Value {
    folder.map_or_else(|| file.clone(), |folder| Value::known(&format!("{}/{}", folder.text, file.text)))
}
