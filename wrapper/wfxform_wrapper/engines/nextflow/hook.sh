wfxform_task=$PWD
eval "wfxform_plain() $(declare -f nxf_launch | tail -n +2)"
nxf_launch() {
    local status=75
    [[ -d @run@ ]] && { @wrapper@ nextflow adopt @run@ "$wfxform_task"; status=$?; }
    case $status in 0 | 74 | 129 | 1[3-9]?) return $status ;; *) wfxform_plain ;; esac
}
