name: ccaudit
description: Runs an audit on what a pull request, a push or a merge queue changes, with the audits of its base
inputs:
  audit:
    description: The name of a folder in .ccaudit/audits/
    required: true
  working-directory:
    description: The project's folder in the checkout
    default: .
  sarif:
    description: A file to write the results to as SARIF, from working-directory
    default: ""
  all-files:
    description: With `true`, audits all files and not only the changed ones
    default: "false"
  audits-from:
    description: The commit to take the audits from, in place of the base
    default: ""
outputs:
  base:
    description: The commit that the changes were compared with. Empty for a run on all files
    value: ${{ steps.audit.outputs.base }}
  sarif:
    description: The full path of the SARIF file, if one was written
    value: ${{ steps.audit.outputs.sarif }}
runs:
  using: composite
  steps:
    - id: audit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # A branch's name is chosen by a stranger, so no expression may stand in `run`.
      run: bash "$GITHUB_ACTION_PATH/scripts/github-action"
      env:
        INPUT_AUDIT: ${{ inputs.audit }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_ALL_FILES: ${{ inputs.all-files }}
        INPUT_AUDITS_FROM: ${{ inputs.audits-from }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        PUSH_BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
