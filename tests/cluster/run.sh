#!/usr/bin/env bash
# Runs a sweep through the Slurm profile on a one-node cluster, and compares its results with a local run's.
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
    unshare --net --mount --pid --fork --kill-child --mount-proc "$0" --inside "$work"
    exit
fi

work=$2
unset "${!SLURM_@}" "${!SBATCH_@}"
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Name lookup wants an address besides 127.0.0.1.
mkdir "$work"/{etc,state,spool,local,cluster}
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
    for _ in {1..100}; do "$@" && return; sleep 0.2; done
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

sweep() { kentropy run sweep --configfile "$root/tests/cluster/sweep.yaml" "$@"; }
(cd "$work/local" && sweep)
# Smaller batches than the local run's. This cluster has no accounting database, hence squeue and no account.
(cd "$work/cluster" && sweep --profile slurm --config "grid={batch_seconds: 0.3}" \
    --slurm-status-command squeue --slurm-no-account --slurm-init-seconds-before-status-checks 2 \
    --seconds-between-status-checks 2)

completed=$(grep -c JobState=COMPLETED "$work/jobs.txt")
((completed > 0))
# Each manifest records the batch size that its run was given.
diff --recursive --ignore-matching-lines '^ *"batch_seconds": ' "$work/local/results" "$work/cluster/results"
kentropy audit "$work/cluster/results"
echo "$completed Slurm jobs gave the same samples, selections, tables and figures as a local run."
