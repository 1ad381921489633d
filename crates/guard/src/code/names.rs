//! The library calls that the guard knows. To add one, add its dotted name to `CALL_NAMES`, where `*` stands for any
//! text. `guard scan` builds its prefilter from the same rows.

use super::Language;
use crate::effect::{Act, Change};
use crate::wildcard::Table;

/// What a library function does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Call {
    Import,
    Run,
    /// Starts to put together a command that a later method runs.
    Prepare,
    Evaluate,
    Open,
    Read,
    Write(Change),
    Delete {
        whole: bool,
    },
    Copy,
    Move,
    Link,
    Permit,
    Request,
    Connect,
    Decode,
    Print,
    Variable,
    /// Yields the folder that this shell variable names.
    Folder(&'static str),
    Join,
    List,
    ChangeFolder,
    /// Connects to a database or a cloud.
    OpenStore,
    /// Marks a string as SQL, and hands it on.
    Statement,
    Query,
    Destroy(Act),
    /// Deletes every row of a table, unless a filter comes with it.
    DeleteRows,
    /// Drizzle's `db.delete(table)`, whose filter follows it.
    DeleteFromTable,
    /// Sequelize's `sync`, which drops every table when it is forced.
    Synchronize,
    BecomeRoot,
    Fork,
}

use Call::*;

const CALL_NAMES: &[(Call, &str)] = &[
    (Import, "require __import__ importlib.import_module import"),
    (
        Run,
        "os.system os.popen subprocess.* pty.spawn os.execl* os.execv* os.spawnl* os.spawnv* child_process.* execSync spawnSync execFileSync execa* \
        Bun.spawn* IO.popen Open3.* Kernel.system Process.spawn system shell_exec passthru popen proc_open",
    ),
    (Evaluate, "eval exec Function vm.run* instance_eval pickle.loads marshal.loads"),
    (Open, "open io.open codecs.open File.open File.new fopen fs.openSync fs.promises.open"),
    (
        Read,
        "*readFileSync fs.*readFile *createReadStream File.read* File.binread IO.read* file_get_contents readfile \
        Deno.readTextFile* Bun.file *dotenv_values read_file",
    ),
    (Write(Change::Append), "*appendFileSync fs.*appendFile"),
    (
        Write(Change::Replace),
        "*writeFileSync fs.*writeFile *createWriteStream fs.truncate* os.truncate File.write IO.write \
        file_put_contents Bun.write Deno.writeTextFile*",
    ),
    (
        Delete { whole: true },
        "*rmtree *rmSync fs.rm fs.*.rm fs.*rmdir* fs.remove fs.removeSync fs.emptyDir* rimraf* FileUtils.rm_r* FileUtils.remove_* \
        *remove_tree Deno.remove*",
    ),
    (
        Delete { whole: false },
        "os.remove os.unlink *unlinkSync fs.*unlink File.delete File.unlink FileUtils.rm* unlink",
    ),
    (Copy, "shutil.copy* *copyFileSync fs.*copyFile fs.cp* FileUtils.cp* copy"),
    (Move, "shutil.move os.rename os.replace fs.*rename* FileUtils.mv File.rename rename"),
    (Link, "os.symlink fs.*symlink* File.symlink FileUtils.ln_s*"),
    (Permit, "os.chmod fs.*chmod*"),
    (
        Connect,
        "socket.socket socket.create_connection net.connect net.createConnection net.Socket net.createServer tls.connect \
        TCPSocket.* TCPServer.* fsockopen stream_socket_client IO.Socket.INET* socket",
    ),
    (
        Request,
        "fetch globalThis.fetch requests.* httpx.* urllib3.* *urlopen *urlretrieve urllib*.Request axios axios.* got got.* \
        http.get http.request https.get https.request *HTTP*Connection smtplib.SMTP* Net.HTTP.* URI.open HTTParty.* Faraday.* \
        HTTP.Tiny.* LWP.* curl_init getstore getprint",
    ),
    (
        Decode,
        "*b64decode *b85decode base64.decode* atob base64_decode decode_base64 Base64.*decode64 *unhexlify *.fromhex \
        zlib.decompress codecs.decode gzinflate str_rot13",
    ),
    (Print, "print pprint* console.* puts p pp echo say printf *stdout.write var_dump print_r"),
    (Variable, "os.getenv getenv os.environ.get ENV.fetch Deno.env.get"),
    (Folder("HOME"), "*Path.home *homedir Dir.home"),
    (Folder("PWD"), "os.getcwd process.cwd *Path.cwd Dir.pwd getcwd"),
    (Folder("TMPDIR"), "tempfile.gettempdir os.tmpdir Dir.tmpdir"),
    (
        Join,
        "os.path.join os.path.abspath os.path.realpath *expanduser *expandvars path.join path.resolve File.join File.expand_path \
        Path pathlib.Path Pathname* glob glob.glob Dir.glob URI URI.parse",
    ),
    (List, "os.walk os.scandir"),
    (ChangeFolder, "os.chdir process.chdir Dir.chdir chdir"),
    (
        OpenStore,
        "*sql*.connect psycopg*.connect asyncpg.connect duckdb.connect mongoose.connect *Redis *.from_url *MongoClient \
        *create_engine *create_app Database *.Database *DatabaseSync better-sqlite3 *Pool *pg.Client *createClient *sql*.createConnection \
        *Sequelize boto3.client boto3.resource",
    ),
    (
        Query,
        "*.execute *.executescript *.exec_driver_sql *.query *.exec *.raw *.unsafe *executeRaw* *.prepare db.run \
        Database().run *.Database().run DB.statement DB.unprepared",
    ),
    (
        Destroy(Act::DestroyData),
        "*.flushall *.flushdb *.flushAll *.flushDb *.drop_database *.dropDatabase *.drop_all *.drop_collection \
        *.dropCollection *.delete_collection *.drop_table *.drop_tables *.dropTable* *.dropAllTables *.dropSchema \
        *.__table__.drop",
    ),
    (
        Destroy(Act::DestroyInfrastructure),
        "*.delete_bucket *.terminate_instances *.delete_db_* *.delete_stack *.delete_cluster \
        *.delete_table *.delete_namespace *ucket*.objects.all().delete",
    ),
    (
        DeleteRows,
        "*.objects.all().delete *.query.delete *.query().delete *.deleteMany *.delete_many *.delete_all *.destroy_all \
        *.drop *.table().truncate *.table().delete",
    ),
    (Statement, "text sqlalchemy*.text db.text *sql.SQL"),
    (Synchronize, "*equelize.sync *equelize().sync"),
    (BecomeRoot, "os.setuid *setuid"),
    (Fork, "os.fork fork Process.fork"),
];

const COMPILED_CALL_NAMES: &[(Call, &str)] = &[
    (Run, "exec.Command ProcessBuilder *getRuntime().exec commandLine"),
    (Prepare, "*Command.new"),
    (Delete { whole: true }, "os.RemoveAll *fs.remove_dir_all"),
    (Folder("HOME"), "os.UserHomeDir *.home_dir"),
];

static CALLS: Table<Call> = Table::new(CALL_NAMES);
static COMPILED_CALLS: Table<Call> = Table::new(COMPILED_CALL_NAMES);

/// Node's `Buffer.from(text, encoding)` decodes its text if it is given one of these encodings.
pub(super) const DECODING_BUFFER: &str = "Buffer.from";
pub(super) const BUFFER_ENCODINGS: [&str; 3] = ["base64", "base64url", "hex"];

/// The names under which code finds all of its environment variables.
pub(super) const ENVIRONMENTS: [&str; 8] =
    ["os.environ", "process.env", "Deno.env", "Bun.env", "ENV", "%ENV", "$ENV", "$_ENV"];

/// What the function with this dotted name does, if we know it.
pub(super) fn look_up(language: Language, name: &str) -> Option<Call> {
    match (language, name) {
        (Language::Ruby | Language::Perl | Language::Php, "exec" | "spawn") => Some(Run),
        (Language::Compiled, _) => COMPILED_CALLS.get(name),
        (Language::Ruby, "sh") => Some(Run),
        // Eloquent's `User::truncate()`. In other languages that word shortens a file or a text.
        (Language::Php, _) if name.ends_with(".truncate") => Some(DeleteRows),
        (Language::JavaScript, _) if name.ends_with("db.delete") => Some(DeleteFromTable),
        (Language::Perl, "get") => Some(Request),
        (Language::JavaScript, "exec" | "open" | "copy" | "rename" | "print")
        | (Language::Python, "system" | "copy" | "rename") => None,
        (_, "subprocess.list2cmdline") => None,
        _ => CALLS.get(name),
    }
}

/// Each pattern in the tables that applies to `language`, with its meaning.
pub(super) fn patterns(language: Language) -> impl Iterator<Item = (Call, &'static str)> {
    let rows = if language == Language::Compiled { COMPILED_CALL_NAMES } else { CALL_NAMES };
    rows.iter()
        .flat_map(|(call, patterns)| patterns.split_ascii_whitespace().map(|pattern| (*call, pattern)))
        .filter(move |(_, pattern)| look_up(language, pattern).is_some())
}

/// Whether a function with this last name loads a module, as `require` and `import_module` do.
pub(super) fn is_import_function(name: &str) -> bool {
    let imports = CALL_NAMES.iter().filter(|(call, _)| *call == Import);
    imports.flat_map(|(_, names)| names.split([' ', '.'])).any(|known| known == name)
}

/// Functions and methods that return what they were given, unchanged for our purposes.
pub(super) static IDENTITY_FUNCTIONS: Table<()> = Table::new(&[(
    (),
    "*.unwrap *.strip *.trim *.chomp *.toString *.to_s *.resolve *.absolute *.expanduser *.as_posix str String",
)]);
/// Functions and methods whose result contains their arguments in another form, so a secret in them stays readable.
pub(super) static CONVERTERS: Table<()> = Table::new(&[(
    (),
    "*dumps *stringify *encode* *Encode* encode* btoa dict list bytes repr Buffer.* *urlencode *.quote* *.join \
    *.format *.compress *.gzip* Object.* *URLSearchParams Blob compile join *.decode JSON.* json.load* yaml.*load *.b2a* *hexlify",
)]);
