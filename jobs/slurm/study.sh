# shellcheck shell=bash
# What strong.sh and weak.sh share. They run on the login node.

# Prints the comment that heads the script, and ends it.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
  exit 2
}

# submit_study STUDY RANKS BONES_A_RANK [OPTION OF SBATCH...] [-- ARGUMENT OF RUN...]
submit_study() {
  local study counts ranks bones_a_rank=$3 options=()
  [[ $2 =~ ^[1-9][0-9]*(,[1-9][0-9]*)*$ ]] || usage
  study=$(realpath -m -- "$1")
  IFS=, read -ra counts <<<"$2"
  shift 3
  while (($#)) && [[ $1 != -- ]]; do
    options+=("$1")
    shift
  done
  ((bones_a_rank > 0 || $# > 1)) || usage
  shift $(($# > 0))

  mkdir -p "$study"
  for ranks in "${counts[@]}"; do
    if [[ -e $study/ranks-$ranks ]]; then
      echo "$study/ranks-$ranks is finished." >&2
      continue
    fi
    sbatch --output="${study//%/%%}/ranks-$ranks.log" "${options[@]}" --ntasks="$ranks" \
      "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/timed_run.sh" \
      "$study/ranks-$ranks" $((bones_a_rank * ranks)) "$@"
  done
  echo "When the jobs have ended: python3 -m perf.scaling.plot ${study@Q}" >&2
}
