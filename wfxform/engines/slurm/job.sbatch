#!/bin/sh
@dependency@
exec /bin/sh @worker@ @numbers@ "$SLURM_JOB_ID"
