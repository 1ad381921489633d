//! Secrets that are recognised by the name or the text around them.

use super::{Random, assert_clean, assert_found_in, values};
use crate::alphabet::{ALNUM, Alphabet, BASE64};
use crate::is_secret_name;

const ASSIGNMENTS: &[&str] = &[
    "DB_PASSWORD=§",
    "export PGPASSWORD='§' # production",
    "MYSQL_PWD=§ mysql -h db",
    "    12\tSTRIPE_KEY=\"§\"\r\n",
    "config/.env:3:SESSION_SECRET=§\n",
    "\"A=1\\nAPI_TOKEN=§\\nB=2\"",
    "ENV API_TOKEN §",
    "aws_secret_access_key = §",
    "aws configure set aws_secret_access_key §",
    "spring.datasource.password=§",
    "  password: §\n  host: db",
    "    token: §",
    "client-key-data: §",
    "secret_key_base: >-\n  §\n",
    "- name: DB_PASSWORD\n  value: \"§\"",
    "{\"name\":\"API_KEY\",\"value\":\"§\"}",
    "{\"apiKey\":\"§\",\"a\":1}",
    "{\\\"client_secret\\\": \\\"§\\\"}",
    "{\"auth\": \"§\"}",
    "const API_KEY: &str = \"§\";",
    "var apiKey string = \"§\"",
    "apiKey := `§`",
    "'password' => '§',",
    "os.environ[\"SERVICE_TOKEN\"] = \"§\"",
    "os.getenv(\"SECRET_KEY\", \"§\")",
    "connect(password=\"§\")",
    "SECRET_KEY = (\n    b\"§\"\n)",
    "#define API_KEY \"§\"",
    "<password>§</password>",
    "<add key=\"ClearTextPassword\" value=\"§\" />",
    "Server=db;Password=§;Database=app",
    "https://host/path?access_token=§&page=2",
    "machine host login me password §",
    "//registry.npmjs.org/:_authToken=§",
    "mysql --password=§ app",
    "login --password § --user me",
    "API_KEY_BILLING=§",
    "RELEASE_COOKIE=§",
    "erlangCookie: §",
    "beam.smp -setcookie § -noshell",
    "curl -H 'Authorization: Bearer §' host",
    "> Authorization: Basic §\r\n",
    "{\"Authorization\": \"Token §\"}",
    "curl -H \"X-Api-Key: §\" host",
    "curl -u me:§ host",
    "postgres://app:§@db.example.com:5432/app",
    "redis://:§@cache",
    "https://me@corp.com:§@host/a@b",
];

#[test]
fn a_random_value_is_found_in_every_syntax() {
    let mut random = Random(1);
    for value in [random.text(ALNUM, 20), random.hex(32), random.text(ALNUM, 71), random.text(BASE64, 1500)] {
        assert_found_in(ASSIGNMENTS, &value);
    }
}

#[test]
fn a_placeholder_is_clean_in_every_syntax() {
    for value in [
        "",
        "xxxxxxxxxxxxxxxxxxxxxxxx",
        "<your key>",
        "${DB_PASSWORD_V2}",
        "$DB_PASSWORD_V2",
        "{{db_Passw0rd}}",
        "changeme",
        "password",
        "postgres",
        "********",
        "your-api-key-here",
        "test-password-123",
        "$(pass show db2)",
        "[REDACTED by ccaudit: password]",
    ] {
        assert_clean(ASSIGNMENTS, value);
    }
}

/// The rates in the manual; `--nocapture` prints them.
#[test]
#[allow(clippy::print_stdout)]
fn random_values_are_found_nearly_always() {
    const TRIES: usize = 10_000;
    const SYMBOLS: &Alphabet = &ALNUM.with(b"!@#$%^&*()-_=+");
    type Generate = fn(&mut Random) -> String;
    let cases: [(&str, Generate, usize); 6] = [
        ("DB_PASSWORD=", |random| random.text(ALNUM, 20), 9_980),
        ("DB_PASSWORD=", |random| random.text(ALNUM, 12), 9_700),
        ("DB_PASSWORD=", |random| random.text(SYMBOLS, 20), 9_400),
        ("API_TOKEN=", |random| random.text(ALNUM, 20), 9_900),
        ("aws_secret_access_key=", |random| random.text(&ALNUM.with(b"+/"), 40), 9_980),
        ("client_secret: ", |random| random.hex(32), 9_990),
    ];
    let mut random = Random(2);
    for (name, generate, least) in cases {
        let found = (0..TRIES)
            .map(|_| generate(&mut random))
            .filter(|value| values(&format!("{name}{value}\n")) == [value])
            .count();
        println!("{name} {found} of {TRIES}");
        assert!(found >= least, "{name} {found}");
    }
}

#[test]
fn a_realistic_human_password_is_found() {
    let templates =
        ["DB_PASSWORD=§", "password: §", "password = \"§\"", "mysql://root:§@db/app", "curl -u me:§ host"];
    assert_found_in(&templates, &["Winter", "2031", "!"].concat());
    assert_found_in(&["amqp://app:§@queue"], &["hunter", "2"].concat());
    assert_found_in(&["amqp://app:§@queue"], &["Wint", "@", "r2031"].concat());
}

#[test]
fn basic_credentials_are_judged_decoded() {
    // `user:password`
    assert_clean(&["Authorization: Basic §", "\"auth\": \"§\""], &["dXNlcjpw", "YXNzd29yZA=="].concat());
    // A short user and password, which encode to less than a key's length.
    assert_found_in(&["Authorization: Basic §", "_auth=§"], &["bWU6aHVu", "dGVyMg=="].concat());
}

#[test]
fn hashes_ids_and_public_keys_are_clean() {
    let mut random = Random(3);
    let templates = [
        "checksum = \"§\"",
        "password_hash: §",
        "CACHE_KEY=§",
        "key = \"§\"",
        "PUBLIC_KEY=§",
        "GPG_KEY=§",
        "\"NextToken\": \"§\"",
        "token: sha256:§",
        "token = \"0x§\"",
        "\"src/token\": \"§\"",
        "src/token.rs:§",
        "secret_id=§",
        "§  secret.txt",
        "password: $2b$12$§",
        "DEPLOY_KEY=\"ssh-ed25519 §\"",
        "STRIPE_KEY=pk_live_§",
        "author: §",
        "\"AWS::IAM::AccessKey\": \"§\"",
        "arn:aws:secretsmanager:eu-west-1:1:secret:§",
        "--starting-token §",
    ];
    assert_clean(&templates, &random.hex(40));
}

#[test]
fn a_uuid_counts_only_under_a_name_that_leaves_no_doubt() {
    let mut random = Random(4);
    let uuid = [8, 4, 4, 4, 12].map(|length| random.hex(length)).join("-");
    assert_found_in(
        &["API_KEY=§", "client_secret: §", "Authorization: Bearer §", "\"SecretID\": \"§\""],
        &uuid,
    );
    assert_clean(&["\"ClientToken\": \"§\"", "tenantKey: §", "API_KEY_ID=§", "revoked token §"], &uuid);
}

#[test]
fn a_numbered_key_in_hex_counts_only_in_a_listing() {
    let key = Random(5).hex(32);
    assert_found_in(&["{\"key1\": \"§\"}", "{\\\"key2\\\":\\\"§\\\"}", "Key1\n------\n§"], &key);
    assert_clean(&["let key1 = \"§\";", "Key2 = §", "{\"key\": \"§\"}", "{\"primaryKey\": \"§\"}"], &key);
}

#[test]
fn a_cookie_counts_if_its_name_gives_access() {
    let value = Random(6).text(ALNUM, 32);
    assert_found_in(&["COOKIE=§", "session_cookie = \"§\"", "- name: ERLANG_COOKIE\n  value: §"], &value);
    assert_clean(&["CSRF_COOKIE=§", "ERLANG_COOKIE_HASH=§", "SET-COOKIE: theme=§", "sync_cookie: §"], &value);
}

#[test]
fn a_key_of_capitals_alone_counts_unless_it_is_words() {
    let mut random = Random(9);
    let capitals = &Alphabet::NONE.with(&Vec::from_iter(b'A'..=b'Z'));
    let found =
        (0..1000).filter(|_| values(&format!("ERLANG_COOKIE={}", random.text(capitals, 20))).len() == 1);
    assert!(found.count() >= 970);
    assert_clean(&["API_KEY=§"], "REPLACETHISWITHANOTHERVALUE");
}

#[test]
fn a_password_is_found_below_the_line_that_announces_it() {
    let mut random = Random(7);
    let (mixed, hex) = (random.text(ALNUM, 24), random.hex(32));
    let sentence = "Use this password to sign in:\n\n§\n";
    assert_found_in(
        &[
            sentence,
            "The password of ann was reset.\nNew value: §",
            "masterauth\n§\n",
            "/app/db/password\r\n§",
        ],
        &mixed,
    );
    assert_found_in(&[sentence], &hex);
    assert_clean(
        &["The password of ann was reset.\nRequest: §", "reset the password\n§", "passwd\n§.bak"],
        &mixed,
    );
    assert_clean(
        &["The hash of the password is:\n§", "Moved the password to a file in commit: §", "passwd\n§"],
        &hex,
    );
}

#[test]
fn a_passphrase_is_found_in_quotes_that_hold_its_name_too() {
    let templates = ["Environment=\"BORG_PASSPHRASE=§\"", "docker run -e 'DB_PASSWORD=§' app"];
    assert_found_in(&templates, "copper lantern walrus meadow");
    assert_clean(&templates, "must not be left empty");
}

#[test]
fn a_ceph_key_is_known_by_its_form() {
    let tail = Random(8).text(ALNUM, 34);
    let templates = ["[client.rbd]\n\tkey = §\n", "{\"entity\":\"osd.0\",\"key\":\"§\"}"];
    assert_found_in(&templates, &format!("AQB{tail}A=="));
    assert_clean(&templates, &format!("AQx{tail}A=="));
}

#[test]
fn code_is_clean() {
    let expressions = [
        "self.config.b64Value",
        "getPbkdf2Key(x509, v3)",
        "os.environ['DB_PW']",
        "utf8Decoder",
        "r'[!#$%&*+^_|~0-9A-Za-z]{1,}'",
        "&mut Sha256Ctx",
        "Option<Zeroizing<Vec<u8>>>",
        "process.env.OAUTH2_CLIENT_PW;",
        "\"/run/secrets/db_pw_v2\"",
        "\"Enter it again\"",
        "\"X-Amz-Security-Header\"",
        "kCFHTTPAuthenticationSchemeNTLM,",
    ];
    for expression in expressions {
        assert_clean(&["password = §", "api_key: §", "f(token=§)"], expression);
    }
    assert_clean(
        &[
            "http://localhost:8080/@scope/pkg1",
            "ssh://git@host:22/a",
            "docker run -u 1000:1000 app",
            "ii  passwd  1:4.13+dfsg1-1+deb12u1",
        ],
        "",
    );
}

#[test]
fn secret_names_are_told_from_other_names() {
    let secret = "AWS_SECRET_ACCESS_KEY GITHUB_TOKEN DB_PASSWORD PGPASSWORD STRIPE_KEY apiKey client_secret MYSQL_PWD APIKey \
                  SECRET_KEY_BASE DB_PASS _authToken x-api-key API_KEY_2 token SSH_PRIVATE_KEY";
    let other = "PWD OLDPWD KEY SSH_AUTH_SOCK PUBLIC_KEY TOKEN_URL PASSWORD_FILE MAX_TOKENS CACHE_KEY PRIMARY_KEY PATH \
                 TOKENIZERS_PARALLELISM GOOGLE_APPLICATION_CREDENTIALS GIT_ASKPASS GIT_AUTHOR_NAME monkey bypass has_password";
    for name in secret.split(' ') {
        assert!(is_secret_name(name), "{name}");
    }
    for name in other.split(' ').chain([""]) {
        assert!(!is_secret_name(name), "{name}");
    }
}

#[test]
fn a_comparison_with_an_expression_is_code() {
    let rest = "?(l||s(e,0),ie(e,u,g),z2(e,u,a,d,t,i,0,f,c,m)):(u&16384&&g===537079928&&s(e,127)";
    for name in ["e.token", "return e.token", "if(password", "this.apiKey"] {
        for operator in ["===", "==", " === ", "!==", ">=", ">", "<="] {
            for operand in ["10", "-1", "T.name", "$2", "n[0]", "f(A)", "9&&!Q"] {
                let code = format!("{name}{operator}{operand}{rest}");
                assert!(values(&code).is_empty(), "{code}");
            }
        }
    }
}

#[test]
fn a_literal_in_a_comparison_is_a_secret() {
    let (key, password) = (["q8Zr2LxV", "7mKd0TfB", "w4NcH9sJ"].concat(), ["x9(Kq", "7!vZr2Lw"].concat());
    for (before, value, after) in [
        ("if(e.token===\"", &key, "\")return"),
        ("if password == '", &password, "':"),
        ("[ $TOKEN == ", &key, " ]"),
        ("/a?token==", &key, "&page=2"),
        ("DB_PASSWORD==", &password, "\n"),
        ("<db:password>", &password, "\n"),
    ] {
        let text = format!("{before}{value}{after}");
        assert_eq!(values(&text), [value.as_str()], "{text}");
    }
}
