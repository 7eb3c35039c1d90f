# The mini-cluster: a head and three unequal workers. See docs/internals/cluster.md.
#
#     cluster/demo [condor|slurm|both]           with Docker
#     cluster/podman-demo [condor|slurm|both]    with Podman
#
# Nothing is published, and the networks have no route out. Each head draws its cluster's secret
# at the first start.
name: wfxform

x-node: &node
  image: wfxform-node
  pull_policy: never
  environment:
    SLOTS: ${SLOTS:-3 3 3}
  # Both engines close every possible descriptor at each job's start.
  ulimits:
    nofile: 4096
    # Podman asks for more than a nested machine may grant.
    nproc: 16384

x-build: &build
  context: .
  args:
    BASE: ${BASE:-debian:12-slim}
    PEGASUS: ${PEGASUS:-false}

x-health: &health
  interval: 5s
  timeout: 20s
  retries: 3
  start_period: 90s

# Addresses are fixed, because slurmctld looks its workers' names up before their containers exist,
# and Podman 4 has no name service on an internal network.
x-condor: &condor
  <<: *node
  command: [condor]
  volumes: ["shared:/shared", "condor-secret:/run/cluster"]
  extra_hosts: [head=10.77.1.100, worker1=10.77.1.11, worker2=10.77.1.12, worker3=10.77.1.13]
  healthcheck:
    <<: *health
    test: [CMD, /opt/wfxform/cluster/node, check, condor]

x-slurm: &slurm
  <<: *node
  profiles: [slurm]
  command: [slurm]
  volumes: ["shared:/shared", "slurm-secret:/run/cluster"]
  extra_hosts: [head=10.77.0.100, worker1=10.77.0.11, worker2=10.77.0.12, worker3=10.77.0.13]
  healthcheck:
    <<: *health
    test: [CMD, /opt/wfxform/cluster/node, check, slurm]

# An engine that is free to choose tends to take the first worker, so that one is of middle speed.
x-worker1: &worker1 {hostname: worker1, cpus: 0.5}
x-worker2: &worker2 {hostname: worker2, cpus: 0.25}
x-worker3: &worker3 {hostname: worker3, cpus: 1}

# A worker waits for its head by itself. Without systemd, Podman runs no health check to depend on.
services:
  head:
    <<: *condor
    hostname: head
    build: *build
    networks: {condor: {ipv4_address: 10.77.1.100}}
  worker1:
    <<: [*condor, *worker1]
    depends_on: [head]
    networks: {condor: {ipv4_address: 10.77.1.11}}
  worker2:
    <<: [*condor, *worker2]
    depends_on: [head]
    networks: {condor: {ipv4_address: 10.77.1.12}}
  worker3:
    <<: [*condor, *worker3]
    depends_on: [head]
    networks: {condor: {ipv4_address: 10.77.1.13}}

  slurm-head:
    <<: *slurm
    hostname: head
    build: *build
    networks: {slurm: {ipv4_address: 10.77.0.100}}
  slurm-worker1:
    <<: [*slurm, *worker1]
    depends_on: [slurm-head]
    networks: {slurm: {ipv4_address: 10.77.0.11}}
  slurm-worker2:
    <<: [*slurm, *worker2]
    depends_on: [slurm-head]
    networks: {slurm: {ipv4_address: 10.77.0.12}}
  slurm-worker3:
    <<: [*slurm, *worker3]
    depends_on: [slurm-head]
    networks: {slurm: {ipv4_address: 10.77.0.13}}

networks:
  condor:
    internal: true
    ipam:
      config: [{subnet: 10.77.1.0/24}]
  slurm:
    internal: true
    ipam:
      config: [{subnet: 10.77.0.0/24}]

volumes:
  shared:
  condor-secret:
  slurm-secret:
