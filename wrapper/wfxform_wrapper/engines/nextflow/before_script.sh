wfxform_before() {
@before@
{
    echo 'unset $(compgen -e)'
    export -p
    declare -f
    umask -p
    for limit in d f n s t v; do echo "ulimit -S -$limit $(ulimit -S -$limit)"; done
} >@state@
}
wfxform_before
