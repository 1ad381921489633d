#!/usr/bin/env bash
# ---
# name: doc links
# description: Each relative link in the docs leads to a file
# ---
status=0
while IFS=: read -r page line link; do
  target=${link#](}
  if [[ $target != http* && ! -e $(dirname "$page")/$target ]]; then
    echo "$page:$line: there is no $target"
    status=1
  fi
done < <(grep -noE '\]\([^)#]+' README.md docs/*.md)
exit "$status"
