# Add this to docker-compose.yml for the FUSE gate, which makes namespaces and mounts.
# With these rights a job that becomes root can leave its container.
x-fuse: &fuse
  devices: [/dev/fuse]
  cap_add: [SYS_ADMIN]
  security_opt: ["apparmor=unconfined"]

services:
  worker1: *fuse
  worker2: *fuse
  worker3: *fuse
  slurm-worker1: *fuse
  slurm-worker2: *fuse
  slurm-worker3: *fuse
