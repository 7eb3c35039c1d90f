#!/bin/sh
@dependency@
exec /bin/sh @worker@ @number@ "$SLURM_JOB_ID"
