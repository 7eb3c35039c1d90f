"""Small Pegasus documents, as plain values that a test can alter before saving them."""

import yaml


def job(job_id, name="tool", inputs=(), outputs=(), arguments=(), **more):
    uses = [{"lfn": lfn, "type": "input"} for lfn in inputs]
    uses += [{"lfn": lfn, "type": "output"} for lfn in outputs]
    return {
        "type": "job",
        "name": name,
        "id": job_id,
        "arguments": list(arguments),
        "uses": uses,
        **more,
    }


def gather(parts=("a", "b", "c"), **more):
    """A producer for each part and a `cat` of them all, with no stated edge."""
    jobs = [job(f"p{index}", "make", outputs=[part]) for index, part in enumerate(parts)]
    jobs.append(job("all", "cat", parts, ["whole"], parts, stdout="whole"))
    return {"pegasus": "5.0", "name": "gather", "jobs": jobs, **more}


def tool(name, pfn, type="installed", site="local", **more):
    return {"name": name, "sites": [{"name": site, "pfn": pfn, "type": type}], **more}


def tools(*entries):
    return {"pegasus": "5.0", "transformations": list(entries)}


def replicas(**places):
    entries = [{"lfn": n, "pfns": [{"site": "local", "pfn": pfn}]} for n, pfn in places.items()]
    return {"pegasus": "5.0", "replicas": entries}


def sites(**profiles):
    entries = [{"name": name, "profiles": stated} for name, stated in profiles.items()]
    return {"pegasus": "5.0", "sites": entries}


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = document if isinstance(document, str) else yaml.safe_dump(document, sort_keys=False)
    path.write_text(text)
    return path


def load(path):
    return yaml.safe_load(path.read_bytes())


def jobs_of(path):
    return {entry["id"]: entry for entry in load(path)["jobs"]}
