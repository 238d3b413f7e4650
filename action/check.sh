#!/usr/bin/env bash
# Runs each check of action.yml, even if one fails, and writes the job's summary. $1 is the assay program.
set -uo pipefail

assay=$1
most_lines=50
read -r -d '' -a checks <<<"${INPUT_CHECKS//,/ }"
for check in "${checks[@]:-}"; do
    if [[ ! $check =~ ^(lint|dry-run|test|diff)$ ]]; then
        echo "::error title=assay::The input 'checks' takes one or more of lint, dry-run, test and diff."
        exit 2
    fi
done

base=${INPUT_BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}
common=(--format=github --deps "--project-dir=$INPUT_PROJECT_DIR")
[[ $INPUT_PROFILES_DIR ]] && common+=("--profiles-dir=$INPUT_PROFILES_DIR")
[[ $INPUT_TARGET ]] && common+=("--target=$INPUT_TARGET")
[[ $INPUT_ADAPTER ]] && common+=("--adapter=$INPUT_ADAPTER")
[[ $INPUT_VARS ]] && common+=("--vars=$INPUT_VARS")

log=$(mktemp) differences=$(mktemp)
trap 'rm -f "$log" "$differences"' EXIT

# GitHub shows few annotations, so the summary lists them too. Indented, nothing in them is read as Markdown.
as_code() {
    tr -d '\r' <"$log" |
        sed -E 's/^::[a-z]+ file=([^,]*),line=([0-9]+)[^:]*::/\1:\2: /; s/%0D//g; s/%0A/\n  /g; s/%25/%/g' |
        awk -v most="$most_lines" '
            NR <= most { print "    " $0 }
            END { if (NR > most) print "    ... and " NR - most " more lines in the log" }'
}

worst=0
for check in "${checks[@]}"; do
    own=()
    if [[ $check != diff ]]; then
        [[ $base ]] && own+=("--since=$base")
        [[ $check == test && $INPUT_FAIL_UNDER ]] && own+=("--fail-under=$INPUT_FAIL_UNDER")
    elif [[ $base ]]; then
        own+=("--summary=$differences" -- "$base")
    else
        printf '## assay diff: not run\n\nThis is no pull request, and no base was given.\n\n' >>"$GITHUB_STEP_SUMMARY"
        continue
    fi

    echo "assay $check"
    "$assay" "$check" "${common[@]}" "${own[@]}" 2>&1 | tee "$log"
    status=${PIPESTATUS[0]}
    ((status > worst)) && worst=$status
    case $status in
    0) verdict=passed ;;
    1) verdict=failed ;;
    *) verdict="could not run" && echo "::error title=assay::assay $check could not run. The job's summary says why." ;;
    esac
    {
        printf '## assay %s: %s\n\n' "$check" "$verdict"
        if [[ $check == diff && -s $differences ]]; then sed '1s/^#.*//' "$differences"; else as_code; fi
        echo
    } >>"$GITHUB_STEP_SUMMARY"
done
exit "$worst"
