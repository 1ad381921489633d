#!/usr/bin/env bash
# ---
# name: secrets and dangerous content
# description: Credentials in files, and code that downloads and runs, steals or destroys
# ---
if [[ -z ${CCAUDIT_CHANGED_REGULAR_FILES-} ]]; then
  exec "$CCAUDIT_PROGRAM" guard scan "$CCAUDIT_PROJECT_DIR"
fi

xargs -0 -r "$CCAUDIT_PROGRAM" guard scan <"$CCAUDIT_CHANGED_REGULAR_FILES"
