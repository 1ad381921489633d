#!/usr/bin/env bash
# ---
# name: quiet libraries
# description: Only the binary prints or reads the environment
# ---
! grep -rnE --include='*.rs' --exclude-dir=testkit --exclude-dir=tests \
  '\be?print(ln)?!|io::(stdout|stderr)\(|env::(var|home_dir|temp_dir|current_dir)' crates
