#!/usr/bin/env bash
# Runs the example on a one-node Slurm and locally, and compares the results. With a FOLDER as its
# argument, it runs copies of the study there, whose config.yaml has an output under results/.
#
# Use a disposable Debian machine, as root: it writes /etc/slurm/slurm.conf. It needs the packages
# slurmctld, slurmd, slurm-client, munge and iproute2, and netsvm[slurm] on the PATH. The daemons
# run in a network namespace of their own.
set -euo pipefail

if [[ ${1:-} != inside ]]; then
  exec unshare --net --uts bash "$0" inside "${1:+$(realpath "$1")}"
fi

conf=/etc/slurm/slurm.conf # Job steps read no other place.
if [[ -e $conf ]]; then
  echo "$conf exists, so this machine may be part of a real cluster." >&2
  exit 2
fi
work=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}"; wait; rm "$conf"; echo "The runs are in $work"' EXIT
mkdir "$work"/{state,spool}
cat >"$conf" <<END
ClusterName=trial
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=8000
PartitionName=trial Nodes=localhost Default=YES State=UP
END

cd "$work"
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Without a second address, localhost does not resolve.
install -d -o munge -g munge /run/munge
setpriv --reuid munge --regid munge --clear-groups munged --foreground 2>munged.log &
daemons+=($!)
sleep 1
slurmctld -D 2>slurmctld.log &
daemons+=($!)
slurmd -D -N localhost 2>slurmd.log &
daemons+=($!)
timeout 60 bash -c 'until [[ $(sinfo --noheader --format %T) == idle ]]; do sleep 1; done'

for place in local cluster; do
  if [[ -n $2 ]]; then
    cp --recursive "$2" "$place"
    continue
  fi
  netsvm init "$place"
  sed -i 's/pairs: 10/pairs: 2/; s/repeats: 3/repeats: 1/' "$place/config.yaml"
  echo 'controls: {shuffles: 2}' >>"$place/config.yaml"
done
(cd local && netsvm run config.yaml)
submit() {
  netsvm run config.yaml --slurm -- --default-resources slurm_partition=trial \
    --set-resources kernel:mem_mb=2345 \
    --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2
}
(cd cluster && submit && submit 2>again.log && grep 'Nothing to be done' again.log)
diff --recursive --exclude '*.xlsx' --exclude netsvm-files.json --exclude work --exclude logs \
  {local,cluster}/results
echo "The results are identical, from $(grep -c '_slurm_rpc_submit_batch_job' slurmctld.log) Slurm jobs."
