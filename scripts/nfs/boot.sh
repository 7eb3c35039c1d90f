# What the server and the clients both do first. The host's files are their root, read-only.
set -eu
# shellcheck disable=SC1091
. "$RUN/settings"
here=$(dirname "$0")
root=$RUN/../root
cd "$here/../.."

unpacked() {
    LD_LIBRARY_PATH=$root/usr/lib/x86_64-linux-gnu:$root/lib/x86_64-linux-gnu \
        PATH=$root/usr/sbin:$root/sbin:$PATH "$@"
}

mount -t proc proc /proc
mount -t sysfs sysfs /sys
mkdir -p /dev/shm /dev/pts
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
for folder in /run /tmp /var/tmp /dev/shm /mnt; do mount -t tmpfs tmpfs $folder; done
unpacked modprobe -d "$root" -a nfsd nfsv3 nfsv4 veth fuse overlay
# The home directory is opened to the tests' user too, since Python may be installed there.
for folder in /etc /var/lib "$HOME"; do
    mkdir -p "/run/upper$folder" "/run/work$folder"
    mount -t overlay overlay "$folder" \
        -o "lowerdir=$folder,upperdir=/run/upper$folder,workdir=/run/work$folder"
done
grep -q '^_rpc:' /etc/passwd || echo '_rpc:x:990:990::/run/rpcbind:/bin/false' >>/etc/passwd
printf '%s\n' "127.0.0.1 localhost" "10.0.0.1 server" "10.0.1.2 head" "10.0.2.2 worker1" \
    "10.0.3.2 worker2" >/etc/hosts

mkdir -p /mnt/disk /var/lib/nfs
mount /dev/ubda /mnt/disk
chmod 1777 /mnt/disk
ip link set lo up
ip link set vec0 up
