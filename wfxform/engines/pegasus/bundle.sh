#!/bin/sh
# wfxform-wrap, with the Python that it needs: a gzipped tar archive follows this script.
wfxform_home=$(cd "$(dirname "$0")" && pwd)/.${0##*/}.d
if [ ! -e "$wfxform_home/works" ]; then
    { mkdir -p "$wfxform_home" && tail -n +@first_line@ "$0" | tar -xzf - -C "$wfxform_home" &&
        @python@ -c '' && : >"$wfxform_home/works"; } </dev/null >/dev/null 2>&1
fi
[ ! -e "$wfxform_home/works" ] || exec @python@ "$wfxform_home/main.py" "$@"

# It cannot run here, as on another kind of processor. The task still can.
if [ "$1" = finish ]; then
    while [ "$1" != -- ]; do shift; done
    shift
    exec "$@"
fi
echo "wfxform-wrap: $1 steps aside: its own Python cannot run here" >&2
[ -z "$PEGASUS_WFXFORM_TIE" ] || : >"$PEGASUS_WFXFORM_TIE"
exit 0
