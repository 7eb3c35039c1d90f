"""Drive the real Pegasus planner on the mini-cluster's HTCondor pool."""

import re
import shutil
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest

from tests.cluster.support import eventually
from tests.engines.pegasus.samples import load, save

needs_planner = pytest.mark.skipif(
    not shutil.which("pegasus-plan"), reason="pegasus-plan is not on PATH, and in no registry"
)


class Project:
    """A folder with a site `pool` whose jobs share a directory."""

    def __init__(self, cluster, **properties):
        self.cluster, self.folder = cluster, cluster.directory
        home = Path(shutil.which("pegasus-plan")).resolve().parent.parent
        local = [self._directory("sharedScratch", "local"), self._directory("localStorage", "out")]
        pool = {
            "pegasus": {"style": "condor", "auxillary.local": "true"},
            "condor": {"universe": "vanilla"},
            "env": {"PEGASUS_HOME": str(home), "PATH": "/usr/bin:/bin"},
        }
        sites = [
            {"name": "local", "directories": local},
            {
                "name": "pool",
                "directories": [
                    self._directory("sharedScratch", "scratch") | {"sharedFileSystem": True}
                ],
                "profiles": pool,
            },
        ]
        save(self.folder / "sites.yml", {"pegasus": "5.0", "sites": sites})
        settings = {
            "pegasus.data.configuration": "sharedfs",
            "pegasus.monitord.events": "false",
            "dagman.retry": 0,
            **properties,
        }
        lines = (f"{key} = {value}\n" for key, value in settings.items())
        save(self.folder / "pegasus.properties", "".join(lines))

    def _directory(self, kind, name):
        path = self.folder / name
        servers = [{"url": f"file://{path}", "operation": "all"}]
        return {"type": kind, "path": str(path), "fileServers": servers}

    def set_variables(self, **values):
        catalog = load(self.folder / "sites.yml")
        profiles = catalog["sites"][1]["profiles"]
        profiles["env"] = {k: v for k, v in (profiles["env"] | values).items() if v is not None}
        save(self.folder / "sites.yml", catalog)

    def save_sites_as_xml(self):
        root = Element("sitecatalog", xmlns="http://pegasus.isi.edu/schema/sitecatalog")
        root.set("version", "4.1")
        for site in load(self.folder / "sites.yml")["sites"]:
            parent = SubElement(root, "site", handle=site["name"])
            for each in site["directories"]:
                kind = re.sub("S", "-s", each["type"])
                directory = SubElement(parent, "directory", type=kind, path=each["path"])
                SubElement(directory, "file-server", each["fileServers"][0])
            for namespace, entries in site.get("profiles", {}).items():
                for key, value in entries.items():
                    SubElement(parent, "profile", namespace=namespace, key=key).text = value
        save(self.folder / "sites.xml", tostring(root, "unicode"))
        (self.folder / "sites.yml").unlink()

    def transform(self, *options):
        return self.cluster.wfxform_json("transform", "workflow.yml", "-o", "split.yml", *options)

    def plan(self, workflow, *options, name="run", behind=()):
        places = ["--dir", "submit", "--relative-dir", name, "--output-dir", f"{name}-output"]
        words = ["pegasus-plan", "--sites", "pool", *places, *options, workflow]
        self.cluster.run(*behind, *words, timeout=400)
        return Plan(self, name)


class Plan:
    def __init__(self, project, name):
        self.cluster = project.cluster
        self.submit = project.folder / "submit" / name
        self.work = project.folder / "scratch" / name
        self.output = project.folder / f"{name}-output"
        self.outcomes = {}
        self.dag = self.submit / load(self.submit / "braindump.yml")["dag"]

    def compute_jobs(self):
        """By their ids in the workflow."""
        texts = (path.read_text() for path in self.submit.rglob("*.sub"))
        computing = (text for text in texts if "+pegasus_job_class = 1\n" in text)
        return {re.search(r'pegasus_wf_dax_job_id = "(.*)"', text)[1] for text in computing}

    def parents(self, node):
        edges = [line.split() for line in self.dag.read_text().splitlines() if "CHILD" in line]
        return {edge[1] for edge in edges if edge[-1] == node}

    def run(self):
        """Run it, or its rescue, and give DAGMan's status."""
        before = len(self._statuses())
        self.cluster.run("pegasus-run", self.submit)
        return self.wait(before)

    def wait(self, before=0):
        def look():
            # The last cleanup job deletes the spools, some seconds after the last task.
            with suppress(FileNotFoundError):
                for path in self.work.glob(".wfxform/*/outcome"):
                    self.outcomes[path.parent.name] = path.read_text()
            events = "".join(log.read_text() for log in self.submit.glob("*-0.log"))
            assert "Job was held" not in events, events[-2000:]
            return self._statuses()[before:]

        return eventually(look, "end of the workflow", within_s=500)[0]

    def _statuses(self):
        """DAGMan's own, once its monitor has ended too. pegasus-dagman hides a failure."""
        log = Path(f"{self.dag}.dagman.log")
        if not (ended := log.exists() and log.read_text().count("(return value ")):
            return []
        text = Path(f"{self.dag}.dagman.out").read_text()
        return [int(status) for status in re.findall(r"EXITING WITH STATUS (\d+)", text)][:ended]

    def outputs(self):
        return {path.name: path.read_bytes() for path in self.output.iterdir()}

    def adopted(self):
        return {name for name, outcome in self.outcomes.items() if "adopted\tyes" in outcome}

    def records(self, job):
        """Kickstart's record of each attempt."""
        return [load(path)[0] for path in sorted(self.submit.rglob(f"*_{job}.out.*"))]
