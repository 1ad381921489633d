//! Fake credentials. They are built at run time, so that no source file contains something that looks like a real one.

/// Letters and digits that look random, and are the same for the same seed.
pub fn noise(seed: u64, length: usize) -> String {
    const ALPHABET: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let mut state = seed;
    let next = |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        char::from(ALPHABET[(state >> 33) as usize % ALPHABET.len()])
    };
    (0..length).map(next).collect()
}

pub fn github_token(seed: u64) -> String {
    ["gh", "p_", &noise(seed, 36)].concat()
}

/// Replaces each `{{KIND}}` placeholder in `text` with a fake credential of that kind.
pub fn fill(text: &str) -> String {
    let armour = |word| ["-----", word, " RSA PRIVATE", " KEY-----"].concat();
    let values = [
        ("TOKEN", github_token(1)),
        ("GITHUB_TOKEN", github_token(1)),
        ("AWS_KEY", ["AK", "IA", &noise(2, 16).to_uppercase().replace(['0', '1', '8', '9'], "Q")].concat()),
        ("AWS_SECRET", noise(3, 40)),
        ("SLACK_TOKEN", ["xo", "xb-482915736204-5927310486152-", &noise(4, 24)].concat()),
        ("STRIPE_KEY", ["sk", "_live_", &noise(5, 24)].concat()),
        ("ANTHROPIC_KEY", ["sk-", "ant-api03-", &noise(6, 93), "AA"].concat()),
        ("NPM_TOKEN", ["np", "m_", &noise(7, 36)].concat()),
        ("PASSWORD", noise(8, 20)),
        (
            "PRIVATE_KEY",
            [armour("BEGIN"), noise(9, 64), noise(10, 64), noise(11, 64), armour("END")].join("\n"),
        ),
        ("SSH_PUBKEY", format!("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{}", noise(12, 43))),
    ];
    values.iter().fold(text.to_owned(), |text, (name, value)| text.replace(&format!("{{{{{name}}}}}"), value))
}
