#!/usr/bin/env bash
# Submits a study to a real Slurm of one machine, which this starts and stops, and compares the report with that of one
# process. It needs root. Slurm runs in namespaces of its own, so it sees only loopback, and nothing outlives the script.
set -euo pipefail
if [[ ${1:-} != inside ]]; then exec unshare --net --pid --fork --mount-proc --kill-child "$0" inside; fi

foster=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../build/foster")
scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
chmod 755 .

wait_until() {
  for _ in $(seq 600); do
    if "$@" >/dev/null 2>&1; then return; fi
    sleep 0.2
  done
  echo "Timed out waiting for: $*" >&2
  tail ./*.log report/work/*.out >&2
  return 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }
queue_is_empty() { local jobs && jobs=$(squeue --noheader) && [[ -z $jobs ]]; }

ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm's resolver refuses a host that has 127.0.0.1 alone
mkdir state spool
export SLURM_CONF=$scratch/slurm.conf
cat >slurm.conf <<END
ClusterName=foster
SlurmctldHost=$(hostname --short)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
NodeName=$(hostname --short) NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES State=DOWN
END
mungekey --create --keyfile=munge.key
munged --foreground --force --key-file=munge.key --socket="$scratch/munge.socket" --pid-file=munge.pid \
  --seed-file=munge.seed >munge.log 2>&1 &
wait_until test -S munge.socket
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
wait_until node_is_idle

cat >study.toml <<'END'
[[run]]
claims = ["npg.drift", "stop.bounded", "stop.maxweight-gap"]
models = ["two-queue", "gridworld"]
seconds = 120
steps = 1e5
END
"$foster" verify study.toml --out whole >/dev/null

# The partition is down, so the second shard is cancelled before it can start.
array=$("$foster" verify study.toml --out report --slurm 3 | awk '$1 == "array" { print $3 + 0 }')
scancel "${array}_2"
scontrol update PartitionName=all State=UP
wait_until queue_is_empty
grep -h -A2 '2 of 6 jobs are missing' report/work/*.out
test ! -e report/results.json

"$foster" verify study.toml --out report --slurm 3
wait_until queue_is_empty
for file in results.json report.md report.html; do cmp "whole/$file" "report/$file"; done
echo "The report from Slurm equals that of one process."
