//! The hash by which a repository names its contents.

use std::io::{self, Read};

use bstr::ByteSlice;
use sha1::{Digest, Sha1};
use sha2::Sha256;

use crate::{ObjectId, WorkTree};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ObjectFormat {
    /// Also used outside git.
    #[default]
    Sha1,
    Sha256,
}

impl ObjectFormat {
    /// The name that git would give to content of this length, with no filter applied.
    pub fn blob_id(self, content: impl Read, length: u64) -> io::Result<ObjectId> {
        match self {
            Self::Sha1 => hash_blob::<Sha1>(content, length),
            Self::Sha256 => hash_blob::<Sha256>(content, length),
        }
    }
}

impl WorkTree {
    /// Reads the format from `.git/config` without starting git. Git too follows no `include` for this setting.
    pub fn object_format(&self) -> ObjectFormat {
        format_in(&std::fs::read(self.shared_file("config")).unwrap_or_default().to_str_lossy())
    }
}

fn format_in(config: &str) -> ObjectFormat {
    let (mut section, mut format) = ("", ObjectFormat::Sha1);
    for line in config.lines() {
        let mut setting = line.split(['#', ';']).next().unwrap_or_default().trim();
        if let Some((name, rest)) = setting.strip_prefix('[').and_then(|header| header.split_once(']')) {
            (section, setting) = (name, rest);
        }
        if let Some((key, value)) = setting.split_once('=')
            && section.eq_ignore_ascii_case("extensions")
            && key.trim().eq_ignore_ascii_case("objectformat")
        {
            let is_sha256 = value.trim().trim_matches('"') == "sha256";
            format = if is_sha256 { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 };
        }
    }
    format
}

fn hash_blob<Hasher: Digest>(mut content: impl Read, length: u64) -> io::Result<ObjectId> {
    let (mut hasher, mut buffer) = (Hasher::new_with_prefix(format!("blob {length}\0")), [0; 32 << 10]);
    while let count @ 1.. = content.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
    }
    let digest = hasher.finalize();
    Ok(std::array::from_fn(|index| digest[index]))
}

#[cfg(test)]
mod tests {
    use super::ObjectFormat::{Sha1, Sha256};

    #[test]
    fn the_format_is_read_as_git_reads_it() {
        for (config, format) in [
            ("[core]\n\tbare = false\n", Sha1),
            ("[extensions]\n\tobjectformat = sha256\n", Sha256),
            ("[Extensions] objectFormat=\"sha256\" # by hand\r\n", Sha256),
            ("[extensions]\n\tobjectformat = sha1\n\tcompatobjectformat = sha256\n", Sha1),
            ("[extensions]\n#objectformat = sha256\n[other]\nobjectformat = sha256\n", Sha1),
        ] {
            assert_eq!(super::format_in(config), format, "{config}");
        }
    }
}
