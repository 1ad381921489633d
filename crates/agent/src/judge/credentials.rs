//! The files that no judge may read, as globs.

const IN_HOME: &[&str] = &[
    ".local/state/ccaudit/checkpoints/**",
    ".ssh/**",
    ".aws/**",
    ".azure/**",
    ".gnupg/**",
    ".kube/**",
    ".docker/config.json",
    ".config/gcloud/**",
    ".config/gh/**",
    ".cargo/credentials*",
    ".claude.json",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".vault-token",
];

const ANYWHERE: &[&str] = &[
    ".env",
    ".env.local",
    ".env.*.local",
    ".env.dev",
    ".env.development",
    ".env.test",
    ".env.staging",
    ".env.prod",
    ".env.production",
    ".envrc",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".git-credentials",
    ".credentials.json",
    "credentials.json",
    ".aws/credentials",
    ".ssh/**",
    ".claude/settings.local.json",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "*.pem",
    "*.key",
    "*.p12",
    "*.pfx",
    "*.jks",
    "*.keystore",
    "*.tfstate",
];

/// Globs relative to the home folder.
pub(crate) fn in_home() -> impl Iterator<Item = &'static str> {
    IN_HOME.iter().copied()
}

/// Globs that apply in every folder.
pub(crate) fn anywhere() -> impl Iterator<Item = &'static str> {
    ANYWHERE.iter().copied()
}
