import pytest

from wfxform.engines.slurm.job_script import read_script
from wfxform.formats.source import Source
from wfxform.model.batch import Script
from wfxform.model.errors import BadInput

SCRIPT = """#!/bin/bash
#SBATCH --mem=16G --gres=gpu:v100:2   # --time=1
#SBATCH -t 02:00:00
#SBATCH --partition "gpu-v100" -qhigh --nice
##SBATCH --account=old
#WFXFORM --io=400

module purge; module add python/3.11 tensorflow
#SBATCH --time=5
export X=$(touch {marker})
cat > input <<END
not a command
END
for f in *.fa; do
  OMP_NUM_THREADS=2 srun -n 4 --exact \\
     /opt/bin/blastp -query "$f;x" 2>&1 | gzip > out.gz
done
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_script_is_read_and_nothing_in_it_runs(tmp_path, newline):
    text = SCRIPT.format(marker=tmp_path / "ran").replace("\n", newline)
    assert read_script(Source(tmp_path / "job.sh", text.encode())) == Script(
        estimate_s=7200,
        queue="gpu-v100",
        qos="high",
        nice=100,
        gpus_per_node=2,
        memory_per_node_bytes=16 << 30,
        io_mb_per_s=400,
        modules=("python", "tensorflow"),
        commands=("touch", "cat", "blastp", "gzip"),
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("srun -p gpu --mpi pmix -J fit -l python a.py", ("python",)),
        ("mpirun -np 4 --bind-to core --mca btl self -hostfile hosts lmp", ("lmp",)),
        ("time -p env -i -u HOME blastp", ("blastp",)),
        ("x=$((1<<3))\nblastp", ("blastp",)),
        ('echo "<<start" # a <<b\nblastp', ("blastp",)),
        ("cat <<'END-1'\ntext\nEND-1\nblastp", ("cat", "blastp")),
        ("cat <<-\\END\n\ttext\n\tEND\nblastp", ("cat", "blastp")),
    ],
)
def test_commands_are_told_from_options_and_documents(tmp_path, text, commands):
    assert read_script(Source(tmp_path / "job.sh", text.encode())).commands == commands


def test_indented_option_is_a_comment_as_it_is_to_sbatch(tmp_path):
    text = b"#!/bin/sh\n  #SBATCH -t 5\n#SBATCH -p big\n  module -q load gcc/12\n"
    assert read_script(Source(tmp_path / "job.sh", text)) == Script(queue="big", modules=("gcc",))


@pytest.mark.parametrize(
    "line", ["#WFXFORM --io=lots", "#WFXFORM --io=1,5", "#SBATCH --time=soon", "#SBATCH --mem=1,5G"]
)
def test_bad_directive_is_named(tmp_path, line):
    with pytest.raises(BadInput, match=r"job\.sh:2: "):
        read_script(Source(tmp_path / "job.sh", f"#!/bin/sh\n{line}\n".encode()))
