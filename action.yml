name: assay
description: Lints, binds, tests and diffs what a pull request changes in a dbt project, with no warehouse.

inputs:
  project-dir:
    description: The folder of dbt_project.yml.
    default: .
  checks:
    description: Which of lint, dry-run, test and diff to run.
    default: lint dry-run test diff
  base:
    description: The branch or commit to compare with. By default, the one that the pull request is to be merged into.
    default: ${{ github.event.merge_group.base_sha }}
  fail-under:
    description: Fail if unit tests cover less than this percentage of the branches on changed lines.
    default: ""
  profiles-dir:
    description: The folder of profiles.yml.
    default: ""
  target:
    description: The profile's target.
    default: ""
  adapter:
    description: The warehouse, if there is no profile.
    default: ""
  vars:
    description: Project variables, as YAML.
    default: ""

runs:
  using: composite
  steps:
    # In an environment of its own, so that it changes none of dbt's libraries.
    - name: Install assay
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/assay"
        "$RUNNER_TEMP/assay/bin/pip" install --quiet "$GITHUB_ACTION_PATH"

    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ inputs.project-dir }}/target/assay
        key: assay-${{ inputs.project-dir }}-${{ github.sha }}
        restore-keys: assay-${{ inputs.project-dir }}-

    - name: Run assay
      shell: bash
      env:
        INPUT_PROJECT_DIR: ${{ inputs.project-dir }}
        INPUT_CHECKS: ${{ inputs.checks }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_UNDER: ${{ inputs.fail-under }}
        INPUT_PROFILES_DIR: ${{ inputs.profiles-dir }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_ADAPTER: ${{ inputs.adapter }}
        INPUT_VARS: ${{ inputs.vars }}
      run: bash "$GITHUB_ACTION_PATH/action/check.sh" "$RUNNER_TEMP/assay/bin/assay"

    # Also after a check has failed, since another push is then likely.
    - if: ${{ !cancelled() && steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ inputs.project-dir }}/target/assay
        key: ${{ steps.cache.outputs.cache-primary-key }}
