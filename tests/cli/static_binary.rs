//! The released binary is linked statically, and the one under test is not. So a small static program is built
//! around the code in question.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::process::Command;

use ccaudit_testkit::Run;

const MODULE: &str =
    "#include <unistd.h>\n__attribute__((constructor)) static void loaded(void) { _exit(42); }\n";

/// This program behaves as if `nsswitch.conf` listed the module `trap` first.
const PROGRAM: &str = r#"
mod name_service;
use std::ffi::{c_char, c_int};
unsafe extern "C" {
    fn __nss_configure_lookup(database: *const c_char, sources: *const c_char) -> c_int;
}
fn main() {
    for database in [c"hosts", c"passwd"] {
        assert_eq!(unsafe { __nss_configure_lookup(database.as_ptr(), c"trap files".as_ptr()) }, 0);
    }
    if std::env::args().any(|it| it == "protected") {
        name_service::use_built_in_sources();
    }
    if std::env::args().any(|it| it == "host") {
        std::net::ToSocketAddrs::to_socket_addrs("localhost:1").unwrap();
    } else {
        std::env::home_dir();
    }
}
"#;

#[test]
fn no_name_service_module_is_loaded_for_a_host_or_a_user() {
    let sandbox = crate::sandbox();
    sandbox.write("name_service.rs", include_str!("../../crates/sys/src/name_service.rs"));
    sandbox.write("module.c", MODULE);
    sandbox.shell("cc -shared -fPIC -o libnss_trap.so.2 module.c");
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "-Ctarget-feature=+crt-static", "--out-dir"]).arg(&sandbox.project);
    let built = rustc.arg(sandbox.write("lookup.rs", PROGRAM)).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));

    let code = |arguments: &[&str]| {
        let mut lookup = sandbox.command(sandbox.project.join("lookup").to_str().unwrap());
        lookup.args(arguments).env_remove("HOME").env("LD_LIBRARY_PATH", &sandbox.project).ran().code
    };
    for kind in ["host", "user"] {
        assert_eq!([code(&[kind]), code(&[kind, "protected"])], [Some(42), Some(0)], "{kind}");
    }
}
