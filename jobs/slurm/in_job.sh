# shellcheck shell=bash
# What the batch scripts do inside their job. MORPHVQ names the program, if it is neither this
# checkout's build nor on the PATH, and SLURM_MPI_TYPE replaces pmix.

built=$(realpath -m "$(dirname "${BASH_SOURCE[0]}")/../../build/morphvq")
program=${MORPHVQ:-$([[ -x $built ]] && echo "$built" || echo morphvq)}

# Runs morphvq on all of the job's tasks, and returns its status.
launch() {
  # One thread a CPU, whatever the login shell had set. Since Slurm 22.05, srun does not inherit
  # the CPUs of a task. All ranks end together, and killing the last would hide their status.
  local cpus=${SLURM_CPUS_PER_TASK:-1}
  OMP_NUM_THREADS=$cpus srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$cpus" \
    --kill-on-bad-exit=0 --wait=60 "$program" "$@"
}

# A time of this job, in seconds since 1970. Nothing, if it has none.
job_time() {
  SLURM_TIME_FORMAT=%s scontrol show job "$SLURM_JOB_ID" | sed -En "s/.* $1=([0-9]+)( .*|$)/\1/p"
}

# How long the program may work. The rest is for starting MPI and for saving.
working_seconds() {
  local year=31536000 end left
  end=$(job_time EndTime)
  left=$((${end:-$((EPOCHSECONDS + year))} - EPOCHSECONDS))
  echo $((left > 480 ? left - 120 : left * 3 / 4))
}

# Lists what a run with these arguments has saved.
saved_work() {
  local folder=
  while (($#)); do
    case $1 in
      -o | --output) folder=${2-} ;;
      --output=*) folder=${1#*=} ;;
      -o*) folder=${1#-o} ;;
    esac
    shift
  done
  # Progress adds a file, or renews a loop's. Hidden files are unfinished.
  find "$(realpath -m -- "$folder/checkpoints")" -type f ! -name '.*' \
    \( -name '*-loop*' -printf '%f %T@\n' -o -printf '%f\n' \) 2>/dev/null | sort || true
}

# was_stopped STATUS DEADLINE. A rank that finds no place to save leaves without ending MPI, at
# which Slurm kills the others, and srun reports that. Any other kill is a failure.
was_stopped() {
  local exit_stopped=75 killed=137
  (($1 == exit_stopped)) && return
  (($1 == killed)) && { ((EPOCHSECONDS >= $2)) || [[ -n $(job_time PreemptTime) ]]; }
}

# `morphvq run` with these arguments. If it is stopped early, the job returns to the queue.
run_or_requeue() {
  local status=0 limit deadline before
  before=$(saved_work "$@")
  limit=$(working_seconds)
  deadline=$((EPOCHSECONDS + limit))
  launch run "$@" --time-limit "${limit}s" || status=$?
  was_stopped $status $deadline || return $status
  if ((EPOCHSECONDS >= deadline)) && [[ $(saved_work "$@") == "$before" ]]; then
    echo "error: this job saved nothing in its $limit s, and nor would the next." \
      "Submit it again with more --time or more tasks: the earlier work is kept." >&2
    return 1
  fi
  echo "Job $SLURM_JOB_ID goes back into the queue." >&2
  # Without Incomplete, this would bring back a job that has just been cancelled.
  scontrol requeue Incomplete "$SLURM_JOB_ID"
  return $status
}
