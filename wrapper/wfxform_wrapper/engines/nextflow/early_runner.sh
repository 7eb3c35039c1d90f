nxf_stage() {
    cd @workdir@
    cd .  # A shell looks at $OLDPWD, and a scratch directory will be gone.
    [[ -z ${NXF_SCRATCH:-} ]] || rmdir "$NXF_SCRATCH" || true
    export NXF_TASK_WORKDIR=$PWD
    nxf_launch() { @command@; }
}
nxf_unstage() { exit "${nxf_main_ret:-0}"; }
on_exit() { [[ -z ${NXF_SCRATCH:-} ]] || rm -rf "$NXF_SCRATCH"; }
nxf_main
