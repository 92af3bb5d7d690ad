import { join } from 'node:path'
import { SERVICE_RANGE } from '../network.ts'
import { BRIDGE, NODE_ADDRESS, NODE_NAME } from './addresses.ts'
import type { Hierarchy } from './cgroups.ts'
import { quoted, readOnlyBut } from './shell.ts'

/** The kubelet refuses to start unless it reads these. They are the whole machine's, so it is shown plain files. */
const KERNEL_SETTINGS: Readonly<Record<string, number>> = {
  'vm/overcommit_memory': 1,
  'vm/panic_on_oom': 0,
  'kernel/panic': 10,
  'kernel/panic_on_oops': 1,
  'kernel/keys/root_maxkeys': 1_000_000,
  'kernel/keys/root_maxbytes': 25_000_000,
}

/** These belong to the network namespace. */
const NETWORK_SETTINGS: Readonly<Record<string, string>> = {
  'ipv4/ip_forward': '1',
  'bridge/bridge-nf-call-iptables': '1',
  // Above any port that the machine hands out, so that one of those is always free in here to be exposed on.
  'ipv4/ip_local_port_range': '61000 65535',
  'ipv4/tcp_tw_reuse': '1',
}

export const CONFINED = 'the node is confined'

/** The script that furnishes the node's new namespaces, prints `CONFINED`, and then keeps them alive. */
export function confinement(directory: string, cgroups: readonly Hierarchy[]): string {
  return ['set -eu', ...files(directory), ...sysfs(cgroups), ...settings(), ...network()]
    .concat([
      // The kubelet needs shared mounts. unshare made them private first, so none reaches the machine.
      'mount --make-rshared /',
      `echo ${CONFINED}`,
      'exec sleep infinity',
    ])
    .join('\n')
}

/** With its own `/run`, `/var/lib` and `/var/log`, every program can keep its default paths. */
function files(directory: string): string[] {
  return [
    ...readOnlyBut(directory),
    'mount -t tmpfs -o mode=755 tmpfs /run',
    ...['lib', 'log'].flatMap((name) => {
      const own = quoted(join(directory, name))
      return [`mkdir ${own}`, `mount --bind ${own} /var/${name}`]
    }),
    'mkdir /var/lib/tmp /run/settings',
  ]
}

/** Only the hierarchies that the machine has are mounted, because a new one would be the whole machine's. */
function sysfs(cgroups: readonly Hierarchy[]): string[] {
  return [
    'umount --recursive /sys',
    'mount -t sysfs -o ro sysfs /sys',
    'mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup',
    ...cgroups.flatMap(({ controllers }) => {
      const options = controllers.join()
      const isNamed = options.startsWith('name=')
      const at = quoted(`/sys/fs/cgroup/${options.replace('name=', '')}`)
      const links = controllers.length > 1 ? controllers : []
      return [
        `mkdir ${at}`,
        `mount -t cgroup -o ${quoted(isNamed ? `none,${options}` : options)} cgroup ${at}`,
        ...links.map((name) => `ln -s ${at} ${quoted(`/sys/fs/cgroup/${name}`)}`),
      ]
    }),
  ]
}

function settings(): string[] {
  return [
    'mount --bind /proc/sys /proc/sys',
    'mount --bind /proc/sys/net /proc/sys/net',
    'mount -o remount,bind,ro /proc/sys',
    ...Object.entries(KERNEL_SETTINGS).flatMap(([name, value], index) => [
      `echo ${value} > /run/settings/${index}`,
      `mount --bind /run/settings/${index} /proc/sys/${name}`,
    ]),
  ]
}

/** No link leads to the machine, and there is no default route. */
function network(): string[] {
  return [
    `hostname ${NODE_NAME}`,
    'ip link set lo up',
    // Without an address of its own, a bridge takes another whenever a Pod comes or goes.
    `ip link add ${BRIDGE} address 02:00:0a:58:00:01 type bridge`,
    `ip address add ${NODE_ADDRESS}/24 dev ${BRIDGE}`,
    `ip link set ${BRIDGE} up`,
    `ip route add ${SERVICE_RANGE} dev ${BRIDGE}`,
    ...Object.entries(NETWORK_SETTINGS).map(([name, value]) => `echo ${value} > /proc/sys/net/${name}`),
  ]
}
