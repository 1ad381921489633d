//! Keeps a statically linked program from loading the machine's name-service modules.
//!
//! To look up a host or a user, glibc loads each module that `/etc/nsswitch.conf` names, such as `myhostname` or
//! `sss`. Those are built for the machine's own glibc, and can crash a program that carries another. The sources
//! `files` and `dns` are part of glibc itself since 2.34.

/// Call it before the first lookup of a host or a user. It reads a file, so it is not done at every start. A
/// dynamically linked program keeps the machine's modules.
pub fn use_built_in_sources() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "both functions only read their arguments, which are constants")]
    {
        use std::ffi::{c_char, c_int, c_ulong};

        /// Asks for the address of the dynamic loader, which is 0 if there is none.
        const AT_BASE: c_ulong = 7;
        unsafe extern "C" {
            safe fn getauxval(kind: c_ulong) -> c_ulong;
            fn __nss_configure_lookup(database: *const c_char, sources: *const c_char) -> c_int;
        }

        if getauxval(AT_BASE) == 0 {
            for (database, sources) in [
                (c"hosts", c"files dns"),
                (c"services", c"files"),
                (c"passwd", c"files"),
                (c"group", c"files"),
            ] {
                unsafe { __nss_configure_lookup(database.as_ptr(), sources.as_ptr()) };
            }
        }
    }
}
