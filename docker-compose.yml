# The mini-cluster: a head and three unequal workers. See docs/internals/cluster.md.
#
#     cluster/demo          HTCondor
#     cluster/demo slurm    the profile `slurm`
#
# Nothing is published, and the networks have no route out. Each head draws its cluster's secret
# at the first start.
name: wfxform

x-node: &node
  image: wfxform-node
  pull_policy: never
  environment:
    SLOTS: ${SLOTS:-2 2 2}
  # Both engines close every possible descriptor at each job's start.
  ulimits:
    nofile: 4096

x-build: &build
  context: .
  args:
    PEGASUS: ${PEGASUS:-false}

x-health: &health
  interval: 5s
  timeout: 20s
  retries: 3
  start_period: 90s

# Only the FUSE gate needs these, to make its namespaces and mounts. The default gate does not.
x-fuse: &fuse
  devices: [/dev/fuse]
  cap_add: [SYS_ADMIN]
  security_opt: ["apparmor=unconfined"]

x-condor: &condor
  <<: *node
  command: [condor]
  volumes: ["shared:/shared", "condor-secret:/run/cluster"]
  networks: [condor]
  healthcheck:
    <<: *health
    test: [CMD, /opt/wfxform/cluster/node, check, condor]

x-condor-worker: &condor-worker
  <<: [*condor, *fuse]
  depends_on:
    head: {condition: service_healthy}

x-slurm: &slurm
  <<: *node
  profiles: [slurm]
  command: [slurm]
  volumes: ["shared:/shared", "slurm-secret:/run/cluster"]
  healthcheck:
    <<: *health
    test: [CMD, /opt/wfxform/cluster/node, check, slurm]

# slurmctld looks its workers' names up when it starts, before their containers exist.
x-slurm-hosts: &slurm-hosts
  extra_hosts:
    - head=10.77.0.100
    - worker1=10.77.0.11
    - worker2=10.77.0.12
    - worker3=10.77.0.13

x-slurm-worker: &slurm-worker
  <<: [*slurm, *slurm-hosts, *fuse]
  depends_on:
    slurm-head: {condition: service_healthy}

services:
  head: {<<: *condor, hostname: head, build: *build}
  worker1: {<<: *condor-worker, hostname: worker1, cpus: 1}
  worker2: {<<: *condor-worker, hostname: worker2, cpus: 0.5}
  worker3: {<<: *condor-worker, hostname: worker3, cpus: 0.25}

  slurm-head:
    <<: [*slurm, *slurm-hosts]
    hostname: head
    build: *build
    networks: {slurm: {ipv4_address: 10.77.0.100}}
  slurm-worker1:
    <<: *slurm-worker
    hostname: worker1
    cpus: 1
    networks: {slurm: {ipv4_address: 10.77.0.11}}
  slurm-worker2:
    <<: *slurm-worker
    hostname: worker2
    cpus: 0.5
    networks: {slurm: {ipv4_address: 10.77.0.12}}
  slurm-worker3:
    <<: *slurm-worker
    hostname: worker3
    cpus: 0.25
    networks: {slurm: {ipv4_address: 10.77.0.13}}

networks:
  condor:
    internal: true
  slurm:
    internal: true
    ipam:
      config: [{subnet: 10.77.0.0/24}]

volumes:
  shared:
  condor-secret:
  slurm-secret:
