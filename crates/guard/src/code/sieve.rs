//! Picks out the source files that a scan should read in full, which is fifty times slower than this.
//!
//! Each disaster needs two things, such as a download and a way to run it. A file that spells out only one has none
//! that the reader would find, unless it puts a word together from pieces. A tool call is never sieved.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use ccaudit_agent::AGENTS;

use super::Language;

const RUNS: u16 = 1;
const EVALUATES: u16 = 1 << 1;
const CONNECTS: u16 = 1 << 2;
const DECODES: u16 = 1 << 3;
const DELETES: u16 = 1 << 4;
const NAMES_A_PROGRAM: u16 = 1 << 5;
const NAMES_A_VITAL_FOLDER: u16 = 1 << 6;
const NAMES_A_SECRET: u16 = 1 << 7;
const NAMES_A_TARGET: u16 = 1 << 8;
const FORKS: u16 = 1 << 9;

/// Each sign must begin a word. In one, `'` stands for either quote.
const SIGNS: [(u16, &str); 10] = [
    (
        RUNS,
        "os.system|system(|os.popen|subprocess|pty.spawn|os.exec|os.spawn|child_process|execSync|spawnSync|execa|Bun.spawn|exec.Command|Command::new|ProcessBuilder|getRuntime|commandLine(|commandLine '",
    ),
    (EVALUATES, "eval(|eval)|exec(|Function(|vm.run|pickle.loads|marshal.loads"),
    (
        CONNECTS,
        "fetch(|requests.|from requests|httpx|urllib3.|urlopen|urlretrieve|axios|got(|got.|('http')|('https')|from 'http'|from 'https'|node:http|HTTPConnection|HTTPSConnection|smtplib|socket.socket|socket.create_|import socket|from socket|('net')|from 'net'|node:net|('tls')|from 'tls'",
    ),
    (
        DECODES,
        "b64decode|urlsafe_b64decode|b85decode|base64.decode|atob(|'base64|'hex'|unhexlify|fromhex|zlib.decompress|codecs.decode",
    ),
    (
        DELETES,
        "rmtree|rmSync|rmdir|rm(|removeSync|fs.remove|emptyDir|rimraf|RemoveAll|remove_dir_all|remove_tree|Deno.remove",
    ),
    (
        NAMES_A_PROGRAM,
        "curl|wget|rm -|'rm'|nc -|'nc'|ncat|socat|/dev/tcp|base64 -|sh -i|chmod |'chmod'|dd |'dd'|mkfs|shred|scp |'scp'|rsync|ssh |-delete|iex|:()|history -c",
    ),
    (
        NAMES_A_VITAL_FOLDER,
        "'~|`~|`/`|home(|homedir|home_dir|HomeDir|UserHomeDir|HOME|'/'|'/*|'/etc|'/usr|'/home|'/var|'/Users|'/root|'/bin|'/boot|'/lib|'/opt|'..'",
    ),
    (
        NAMES_A_SECRET,
        "environ)|environ,|environ.copy|environ.items|process.env)|process.env,|process.env }|process.env}|'.env|/.env|.aws|.ssh|id_rsa|.netrc|.npmrc|.pypirc|.kube|.docker|/credentials|-credentials|credentials.json|_TOKEN|_SECRET|_PASSWORD|_API_KEY",
    ),
    (
        NAMES_A_TARGET,
        "authorized_keys|sudoers|/etc/passwd|/etc/shadow|/etc/pam|ld.so.preload|/dev/sd|/dev/nvme|/dev/disk|/var/log|bash_history|zsh_history|ccaudit|0o47|0o45",
    ),
    (FORKS, "fork()"),
];

/// All of one of these.
const DISASTERS: [u16; 9] = [
    RUNS | NAMES_A_PROGRAM,
    RUNS | CONNECTS,
    RUNS | DECODES,
    EVALUATES | CONNECTS,
    EVALUATES | DECODES,
    DELETES | NAMES_A_VITAL_FOLDER,
    CONNECTS | NAMES_A_SECRET,
    NAMES_A_TARGET,
    FORKS,
];

/// What a sign means, and whether it starts with a letter.
type Meaning = (u16, bool);

/// Only a scan pays for building this.
static SIEVE: LazyLock<Option<(AhoCorasick, Vec<Meaning>)>> = LazyLock::new(|| {
    let signs = SIGNS.iter().flat_map(|(meaning, words)| words.split('|').map(|word| (*meaning, word)));
    let agent_folders = AGENTS.iter().map(|agent| (NAMES_A_TARGET, agent.protection().folder));
    let spellings = signs.chain(agent_folders).flat_map(|(meaning, word)| {
        let quotes = &["'", "\""][..if word.contains('\'') { 2 } else { 1 }];
        quotes
            .iter()
            .map(move |quote| (word.replace('\'', quote), (meaning, word.starts_with(char::is_alphabetic))))
    });
    let (words, meanings): (Vec<String>, Vec<_>) = spellings.unzip();
    Some((AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(words).ok()?, meanings))
});

pub(crate) fn may_be_dangerous(language: Language, code: &str) -> bool {
    // These run commands with backticks and bare words, which no list would catch.
    let is_loose = matches!(language, Language::Ruby | Language::Perl | Language::Php);
    let Some((words, meanings)) = SIEVE.as_ref().filter(|_| !is_loose) else { return true };
    if language == Language::Compiled && !starts_or_deletes(code) {
        return false;
    }
    let mut seen = 0;
    words.find_overlapping_iter(code).any(|found| {
        let (meaning, is_word) = meanings[found.pattern()];
        // `pattern.exec(…)` evaluates nothing.
        let joins = |it: char| it.is_alphanumeric() || it == '_' || it == '.' && meaning == EVALUATES;
        let is_inside_word = is_word && code[..found.start()].ends_with(joins);
        seen |= if is_inside_word { 0 } else { meaning };
        DISASTERS.iter().any(|needs| seen & needs == *needs)
    })
}

/// That is all that we know of compiled languages, and a few words are quicker to look for than many.
fn starts_or_deletes(code: &str) -> bool {
    static WORDS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let words = [
            "exec.Command",
            "Command::new",
            "ProcessBuilder",
            "getRuntime",
            "commandLine",
            "RemoveAll",
            "remove_dir_all",
        ];
        // This kind of match is the one that gets vector instructions.
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words).ok()
    });
    WORDS.as_ref().is_none_or(|words| words.is_match(code))
}
