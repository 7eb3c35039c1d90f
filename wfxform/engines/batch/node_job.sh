#!/bin/sh
export PATH  # HTCondor gives a job none; the shell has a default.
if @command@ >"$1.draft" 2>"$1.err"; then mv "$1.draft" "$1.out"; fi
: >"$1.ended"
