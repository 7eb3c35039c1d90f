# Shared by cluster/demo and cluster/podman-demo: sets `compose`, and `engines` from the arguments.
if docker compose version &>/dev/null; then
    compose=(docker compose --profile slurm)
elif command -v docker-compose >/dev/null; then
    compose=(docker-compose --profile slurm)
else
    echo "Install Docker Compose 2.24 or later, as 'docker compose' or 'docker-compose'." >&2 && exit 2
fi

choose_engines() {
    case ${1:-condor} in
    condor | slurm) engines=("${1:-condor}") ;;
    both) engines=(condor slurm) ;;
    *) echo "usage: cluster/${0##*/} [condor|slurm|both] [--grid N] [--pixels N]" >&2 && exit 2 ;;
    esac
}
