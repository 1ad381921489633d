# Stands in for git in a check that runs from a git hook. It gives the hook's variables to commands on the user's
# repository, and keeps them from every other. git_hook.rs writes the definitions above this line.
# shellcheck shell=sh disable=SC2030,SC2031,SC2154,SC3013

# Prints which repository git would work on with these arguments: `own`, `detached` (the user's too, but git
# cannot find it from the work tree), or nothing for any other.
repository() (
  while [ $# -gt 0 ]; do
    case $1 in
      -C) [ $# -gt 1 ] && CDPATH='' cd -P -- "${2:-.}" 2>/dev/null && shift || exit ;;
      --git-dir) [ $# -gt 1 ] && export GIT_DIR="$2" && shift || exit ;;
      --git-dir=*) export GIT_DIR="${1#*=}" ;;
      -c | --work-tree | --namespace | --config-env | --attr-source) [ $# -gt 1 ] && shift || exit ;;
      # These make another work tree, and would write its index over the one that is being committed.
      init | init-db | clone | worktree) exit ;;
      -*) ;;
      *) break ;;
    esac
    shift
  done
  found=$("$real_git" rev-parse --absolute-git-dir 2>/dev/null)
  if [ -n "$found" ] && [ "$found" -ef "$own_git_dir" ]; then
    echo own
  elif [ -n "$detached_work_tree" ] && [ -z "${GIT_DIR-}" ]; then
    case $(pwd -P)/ in
      "${detached_work_tree%/}"/*)
        around=$("$real_git" -C "$detached_work_tree" rev-parse --absolute-git-dir 2>/dev/null)
        [ "$found" != "$around" ] || echo detached
        ;;
    esac
  fi
)

target=$(repository "$@")
# Git Bash may spell the folder differently, so an index copy is known by the folder that it is in.
if [ -n "${GIT_INDEX_FILE-}" ] && [ "${GIT_INDEX_FILE%[/\\]*}" -ef "$index_copies" ]; then
  if [ -n "$target" ]; then GIT_INDEX_FILE=$pending_index; else unset GIT_INDEX_FILE; fi
fi
[ -z "$target" ] || restore_variables
[ "$target" != detached ] || export GIT_DIR="$own_git_dir" GIT_WORK_TREE="$detached_work_tree"
exec "$real_git" "$@"
