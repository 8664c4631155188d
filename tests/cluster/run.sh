#!/usr/bin/env bash
# Runs a sweep, and a data set in shards, through the Slurm profile on a one-node cluster, and compares their
# results with local runs'. `run.sh sweep` or `run.sh shards` does only the one.
# The cluster has network, mount and process namespaces of its own: it sees only loopback, it cannot meet a
# Slurm that this machine already runs, and nothing that it starts outlives this script.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$PATH:/usr/sbin:/sbin

if [[ ${1:-} != --inside ]]; then
    for program in unshare ip munged slurmctld slurmd sbatch; do
        command -v $program >/dev/null || {
            echo "$program is missing. On Debian: apt-get install slurmctld slurmd slurm-client munge iproute2" >&2
            exit 2
        }
    done
    [[ $EUID == 0 ]] || { echo "Starting Slurm needs root: use sudo, or a container." >&2; exit 2; }
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    chmod 755 "$work"
    unshare --net --mount --pid --fork --kill-child --mount-proc "$0" --inside "$work" "$@"
    exit
fi

work=$2
shift 2
unset "${!SLURM_@}" "${!SBATCH_@}"
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Name lookup wants an address besides 127.0.0.1.
mkdir "$work"/{etc,state,spool}
cat >"$work/etc/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$work/munge.socket
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc=$work/jobs.txt
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=test Nodes=localhost Default=YES State=UP
CONF
# The executor's nested srun ignores SLURM_CONF.
mount --bind "$work/etc" /etc/slurm

await() {
    for _ in {1..1500}; do "$@" && return; sleep 0.2; done
    tail "$work"/*.log >&2
    return 1
}
node_is_idle() { [[ $(sinfo --noheader --format %T 2>/dev/null) == idle ]]; }

(umask 077 && head -c 1024 /dev/urandom >"$work/munge.key")
munged --foreground --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" &>"$work/munged.log" &
await test -S "$work/munge.socket"
slurmctld -D -c &>"$work/slurmctld.log" &
slurmd -D -N localhost &>"$work/slurmd.log" &
await node_is_idle

# This cluster has no accounting database, hence squeue and no account.
on_slurm=(--profile slurm --slurm-status-command squeue --slurm-no-account
    --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2)
completed() { grep -c JobState=COMPLETED "$work/jobs.txt" || true; }

# Each manifest records the batch size that its run was given.
same_results() { diff --recursive --ignore-matching-lines '^ *"batch_seconds": ' local/results cluster/results; }

check_sweep() {
    local run=(kentropy run sweep --configfile "$root/tests/cluster/sweep.yaml")
    (cd local && "${run[@]}")
    (cd cluster && "${run[@]}" "${on_slurm[@]}" --config "grid={batch_seconds: 0.3}")
    same_results
    kentropy audit cluster/results
}

surveys() { find cluster -path '*/solved/big/survey_shards/*' ! -name '.*' -exec stat --format '%n %i %w' {} + | sort; }
has_a_survey() { [[ $(surveys) ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

check_shards() {
    # More rows than a pool holds, sorted so that no two shards are alike.
    mkdir shards
    python -c 'import numpy as np
for at in range(4):
    np.save(f"shards/{at}.npy", np.random.default_rng(at).normal(at, 1, (40_000, 3)))'
    local run=(kentropy run sweep --configfile "$root/tests/cluster/shards.yaml")
    (cd local && "${run[@]}" --cores 1)

    # A job for each shard, one at a time at first, so that the kill falls between shards.
    run+=("${on_slurm[@]}" --config "grid={batch_seconds: 0.01}")
    (cd cluster && exec "${run[@]}" --jobs 1) &
    local killed=$!
    await has_a_survey
    kill -KILL $killed
    wait $killed || true
    scancel --me
    await queue_is_empty
    surveys >kept.txt
    (($(wc -l <kept.txt) < 4))
    [[ ! -e cluster/results/manifest.json ]]

    (cd cluster && "${run[@]}")
    [[ $(surveys | wc -l) == 4 && -z $(surveys | comm -13 - kept.txt) ]]
    echo "The killed run had finished $(wc -l <kept.txt) of 4 shards, which were not surveyed again."
    same_results
    kentropy audit cluster/results --data shards | tee audit.txt
    grep --quiet '2  C_K over every row' audit.txt
    rm -r shards
    kentropy audit cluster/results
}

for check in ${@:-sweep shards}; do
    mkdir -p "$work/$check"/{local,cluster}
    cd "$work/$check"
    : >>"$work/jobs.txt"
    before=$(completed)
    "check_$check"
    jobs=$(($(completed) - before))
    ((jobs > 0))
    echo "$check: $jobs Slurm jobs gave the same bytes as a local run."
done
