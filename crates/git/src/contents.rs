//! Which files a work tree or a commit holds, and what is in them.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use bstr::{BStr, BString, ByteSlice};

use crate::process::{command, output_and_warnings, run};
use crate::{Error, Result, WorkTree, check_ignore_file};

/// For commands whose time grows with the repository.
pub(crate) const TIMEOUT: Duration = Duration::from_mins(1);
/// Each untracked file is hashed, and remembered from one hook to the next.
const MAX_UNTRACKED_FILES: usize = 100_000;
/// Folders of installed packages. Their untracked files count as ignored even if no `.gitignore` says so, because they
/// are nobody's work and can number hundreds of thousands.
pub(crate) const PACKAGE_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

/// Git's name for some content. A SHA-256 name is cut to this length, which git accepts too.
pub type ObjectId = [u8; 20];

pub(crate) struct ListedFile {
    /// From the top of the work tree. A nested repository, or a folder that cannot be opened, is listed as one path.
    pub(crate) path: BString,
    /// A sparse checkout may leave the file out.
    pub(crate) may_be_absent: bool,
}

impl WorkTree {
    /// The work tree around a folder, unless it ignores that folder, as a repository of dotfiles would.
    pub fn owning(folder: &Path) -> Option<Self> {
        let is_ignored = |tree: &Self| {
            // If git cannot read the rules, listing the files fails later with a clear error.
            folder.ancestors().all(|above| check_ignore_file(above).is_ok())
                && tree.run(["check-ignore", "--quiet", "--no-index", &folder.to_string_lossy()]).is_ok()
        };
        Self::enclosing(folder).next().filter(|tree| tree.top == folder || !is_ignored(tree))
    }

    /// Every file that git does not ignore, and those that it tracks though they are gone.
    pub(crate) fn files(&self) -> Result<Vec<ListedFile>> {
        check_ignore_file(&self.top)?;
        let mut git = command(&self.top);
        git.args(["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"]).env("LC_ALL", "C");
        git.args(PACKAGE_FOLDERS.map(|name| format!("--exclude={name}/")));
        let (listing, warnings) = output_and_warnings(&mut git, TIMEOUT, Vec::new())?;
        let untracked = || listing.split_str("\0").filter_map(|line| line.strip_prefix(b"? "));
        let count = untracked().count();
        if count > MAX_UNTRACKED_FILES {
            // The list is sorted, so its middle is in the folder that holds most of the files, if there is one.
            let example = untracked().nth(count / 2).unwrap_or_default().to_str_lossy().into_owned();
            return Err(Error::TooManyUntracked {
                folder: self.top.clone(),
                limit: MAX_UNTRACKED_FILES,
                example,
            });
        }
        let lines = listing.split_str("\0").filter_map(|line| line.split_at_checked(2));
        let listed = lines.map(|(tag, path)| ListedFile {
            path: path.trim_end_with(|letter| letter == '/').into(),
            may_be_absent: tag == b"S ",
        });
        // Git names a folder that it cannot open only in a warning, and succeeds.
        let closed = warnings.split_str("warning: could not open directory '").skip(1).filter_map(|rest| {
            Some(ListedFile { path: rest.split_once_str("/': ")?.0.into(), may_be_absent: false })
        });
        Ok(listed.chain(closed).collect())
    }

    /// HEAD's commit. `None` before the first commit.
    pub fn head(&self) -> Result<Option<String>> {
        // An old `git rev-list --ignore-missing HEAD` would fail before the first commit.
        match self.run(["rev-parse", "--quiet", "--verify", "HEAD^{commit}"]) {
            Ok(output) => Ok(Some(output.trim_ascii().to_str_lossy().into_owned())),
            Err(Error::Refused(stderr)) if stderr.is_empty() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Whether `commit` is `other` or comes before it. False if git cannot say.
    pub fn is_ancestor(&self, commit: &str, other: &str) -> bool {
        self.run(["merge-base", "--is-ancestor", "--end-of-options", commit, other]).is_ok()
    }

    /// Where HEAD parted from `reference`.
    pub fn merge_base(&self, reference: &str) -> Result<String> {
        self.line(["merge-base", "--end-of-options", reference, "HEAD"])
    }

    /// The ids that these files would get in a commit, after filters and the conversion of line ends.
    pub(crate) fn ids_if_committed(&self, paths: &[&BStr]) -> Result<Vec<Option<ObjectId>>> {
        let escaped = |path: &&BStr| path.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
        let input = paths.iter().flat_map(|path| [b"\"", &escaped(path)[..], b"\"\n"].concat()).collect();
        Ok(run(TIMEOUT, &self.top, ["hash-object", "--stdin-paths"], input)?.lines().map(parse_id).collect())
    }

    /// The ids in the index, for those of these files that git's own stamps show as untouched. No file is read.
    pub(crate) fn ids_in_index(&self, paths: &[&BStr]) -> Result<HashMap<BString, ObjectId>> {
        let touched = self.run(["diff-files", "-z", "--name-only"])?;
        let touched: HashSet<&[u8]> = touched.split_str("\0").collect();
        let wanted: HashSet<&[u8]> = paths.iter().map(|path| path.as_bytes()).collect();
        let mut ids = HashMap::new();
        // The tag `H` leaves out files that git has been told not to look at.
        for line in self.run(["ls-files", "-z", "-v", "--stage"])?.split_str("\0") {
            if let Some((facts, path)) = line.strip_prefix(b"H ").and_then(|rest| rest.split_once_str("\t"))
                && wanted.contains(path)
                && !touched.contains(path)
                && let Some(id) = facts.split_str(" ").nth(1).and_then(parse_id)
            {
                ids.insert(path.into(), id);
            }
        }
        Ok(ids)
    }

    /// The content for each id. `None` for content that is missing or larger than `max_bytes`.
    pub(crate) fn read_objects(&self, ids: &[ObjectId], max_bytes: usize) -> Result<Vec<Option<Vec<u8>>>> {
        let cat_file = |mode, ids: &mut dyn Iterator<Item = &ObjectId>| {
            let lines =
                ids.flat_map(|id| id.iter().map(|byte| format!("{byte:02x}")).chain(["\n".to_owned()]));
            run(TIMEOUT, &self.top, ["cat-file", mode], lines.collect::<String>().into_bytes())
        };
        let sizes = cat_file("--batch-check=%(objectsize)", &mut ids.iter())?;
        let size = |line: &[u8]| line.to_str().ok()?.parse().ok().filter(|size| *size <= max_bytes);
        let sizes: Vec<Option<usize>> = sizes.lines().map(size).collect();
        let output =
            cat_file("--batch=", &mut ids.iter().zip(&sizes).filter_map(|(id, size)| size.and(Some(id))))?;
        // Each content stands between an empty header line and a line end.
        let mut rest = &output[..];
        let take = |size: Option<usize>| {
            let (record, after) = rest.split_at_checked(size? + 2)?;
            rest = after;
            Some(record[1..record.len() - 1].to_vec())
        };
        Ok(sizes.into_iter().map(take).collect())
    }

    /// Whether git records the execute bit here.
    pub(crate) fn tracks_file_modes(&self) -> bool {
        self.run(["config", "--bool", "--default=true", "core.filemode"])
            .is_ok_and(|value| value.starts_with(b"true"))
    }

    /// Bytes for a cache key, which change whenever HEAD, a reference, the staged content or the configuration does.
    pub fn history_state(&self) -> Result<Vec<u8>> {
        let head = format!("{:?} {:?}", self.head()?, self.branch()).into_bytes();
        Ok([
            head,
            self.run(["config", "--list"])?,
            self.run(["for-each-ref"])?,
            self.run(["ls-files", "--stage", "-z"])?,
        ]
        .concat())
    }

    /// Makes `folder` a repository in which all of its files are uncommitted changes.
    pub fn init(folder: &Path) -> Result<()> {
        run(TIMEOUT, folder, ["init", "--quiet", "--template="], Vec::new())?;
        let commit = "-c user.name=ccaudit -c user.email=ccaudit@example.com -c core.hooksPath=none commit --quiet --allow-empty --no-gpg-sign -m start";
        run(TIMEOUT, folder, commit.split(' '), Vec::new()).map(drop)
    }

    pub(crate) fn run<const N: usize>(&self, arguments: [&str; N]) -> Result<Vec<u8>> {
        self.run_with_input(arguments, Vec::new())
    }

    /// The output of a command that prints one line.
    pub(crate) fn line<const N: usize>(&self, arguments: [&str; N]) -> Result<String> {
        Ok(self.run(arguments)?.trim_ascii().to_str_lossy().into_owned())
    }

    pub(crate) fn lines<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Result<Vec<String>> {
        let output = self.run_with_input(arguments, Vec::new())?;
        Ok(output.lines().map(|line| line.to_str_lossy().into_owned()).collect())
    }

    pub(crate) fn run_with_input<'a>(
        &self,
        arguments: impl IntoIterator<Item = &'a str>,
        input: Vec<u8>,
    ) -> Result<Vec<u8>> {
        run(TIMEOUT, &self.top, arguments, input)
    }
}

pub(crate) fn parse_id(hex: &[u8]) -> Option<ObjectId> {
    let mut id = ObjectId::default();
    for (byte, pair) in id.iter_mut().zip(hex.get(..40)?.chunks(2)) {
        *byte = (char::from(pair[0]).to_digit(16)? << 4 | char::from(pair[1]).to_digit(16)?) as u8;
    }
    Some(id)
}
