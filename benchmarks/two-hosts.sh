#!/usr/bin/env bash
# Runs a command as two MPI ranks on two test hosts: network namespaces of this machine, with their
# own host names, joined by a throttled link. Nothing of them outlasts the command.
#
#   benchmarks/two-hosts.sh RATE COMMAND...      RATE is one way, as tc writes it: 4gbit
set -euo pipefail

if [ "$1" = --on-second-host ]; then
  # mpirun calls this in place of ssh, with the host's address and a command line.
  exec nsenter --target "$SECOND_HOST" --net --uts sh -c "${*:3}"
elif [ "$1" != --on-first-host ]; then
  exec unshare --map-root-user --net --uts "$0" --on-first-host "$@"
fi
rate=$2
PATH=$PATH:/usr/sbin

unshare --net --uts sleep infinity &
export SECOND_HOST=$!
trap 'kill $SECOND_HOST' EXIT
while [ "$(readlink "/proc/$SECOND_HOST/ns/uts")" = "$(readlink /proc/self/ns/uts)" ]; do sleep 0.01; done

ip link add cable mtu 65000 type veth peer name cable mtu 65000 netns "$SECOND_HOST"
set_up() {
  echo "hostname $1 && ip link set lo up && ip address add $2/24 dev cable && ip link set cable up &&
    tc qdisc add dev cable root tbf rate $rate burst 1mb latency 20ms"
}
sh -c "$(set_up first 10.0.0.1)"
"$0" --on-second-host 10.0.0.2 "$(set_up second 10.0.0.2)"

mpirun --allow-run-as-root --bind-to none -n 2 --host 10.0.0.1,10.0.0.2 \
  --mca plm_rsh_agent "$(realpath "$0") --on-second-host" \
  --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include cable --mca oob_tcp_if_include cable \
  "${@:3}"
