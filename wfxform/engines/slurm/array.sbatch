#!/bin/sh
@dependency@
set -- @numbers@
shift "$SLURM_ARRAY_TASK_ID"
set -- "$1" "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
# Some tools would take these as the part of their input to work on.
unset SLURM_ARRAY_JOB_ID SLURM_ARRAY_TASK_ID SLURM_ARRAY_TASK_COUNT
unset SLURM_ARRAY_TASK_MIN SLURM_ARRAY_TASK_MAX SLURM_ARRAY_TASK_STEP
exec /bin/sh @worker@ "$1" "$2" >>"$1.log" 2>&1
