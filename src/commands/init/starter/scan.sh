#!/usr/bin/env bash
# ---
# name: secrets and dangerous content
# description: Credentials in files, and code that downloads and runs, steals or destroys
# ---
if [[ -z ${CCAUDIT_CHANGED_FILES-} ]]; then
  exec "$CCAUDIT_PROGRAM" guard scan "$CCAUDIT_PROJECT_DIR"
fi

while IFS= read -r -d '' file; do
  [[ -L $file ]] || printf '%s\0' "$file"
done <"$CCAUDIT_CHANGED_FILES" | xargs -0 -r "$CCAUDIT_PROGRAM" guard scan
