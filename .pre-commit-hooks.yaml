- id: ccaudit
  name: ccaudit
  description: Runs the audit that `args` names on the uncommitted changes, or on pre-commit's range
  entry: ccaudit run --changed
  language: rust
  pass_filenames: false
  always_run: true
- id: ccaudit-all
  name: ccaudit (all files)
  description: Runs the audit that `args` names on all files
  entry: ccaudit run
  language: rust
  pass_filenames: false
  always_run: true
- id: ccaudit-scan
  name: ccaudit guard scan
  description: Looks for secrets and dangerous content in the staged files
  entry: ccaudit guard scan --
  language: rust
  types: [text]
  require_serial: true
