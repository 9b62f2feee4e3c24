name: wikic check
description: Check the links and schemas of a folder of Markdown, and annotate each finding.
branding:
  icon: link
  color: green

inputs:
  paths:
    description: The files or folders to report on, one a line.
    default: .
  deny:
    description: Rules to make errors, with commas between, or `warnings` for every warning.
    default: ""
  baseline:
    description: A baseline file. The findings that it records are left out.
    default: ""
  sarif-file:
    description: Where to write a SARIF report as well, for upload to code scanning.
    default: ""
  binary:
    description: A wikic program to use. By default, this action's own version is used.
    default: ""
  build:
    description: With `true`, wikic is built from this action's source even if it has a release.
    default: "false"

runs:
  using: composite
  steps:
    - id: release
      if: inputs.binary == '' && inputs.build != 'true'
      shell: bash
      env:
        WIKIC_REPOSITORY: ${{ github.server_url }}/${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/download" "$RUNNER_TEMP/wikic" >> "$GITHUB_OUTPUT"

    - id: source
      if: inputs.binary == '' && steps.release.outputs.found != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/identify" >> "$GITHUB_OUTPUT"

    - id: cache
      if: steps.source.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/wikic
        key: wikic-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.key }}

    - if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/build" "$RUNNER_TEMP/wikic"

    # Saved here, because a cache that is saved at the end of the job is lost when the check fails.
    - if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/wikic
        key: ${{ steps.cache.outputs.cache-primary-key }}

    # Inputs reach the script as variables, so the shell never reads them as code.
    - shell: bash
      env:
        WIKIC_BINARY: ${{ inputs.binary || format('{0}/wikic/bin/wikic', runner.temp) }}
        WIKIC_PATHS: ${{ inputs.paths }}
        WIKIC_DENY: ${{ inputs.deny }}
        WIKIC_BASELINE: ${{ inputs.baseline }}
        WIKIC_SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/check"
