#!/usr/bin/env bash
# ---
# name: quiet libraries
# description: Only the binary prints or reads the environment. Taking a stream's handle prints nothing
# ---
! grep -rnE --include='*.rs' --exclude-dir=testkit --exclude-dir=tests \
  '\be?print(ln)?!|io::std(out|err)\(\)($|[^.]|\.[^a])|env::(var|home_dir|temp_dir|current_dir)' crates
