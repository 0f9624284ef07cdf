"""Prints the jar lock for a Neo4j version: `python -m graphmem.store.local.lock_jars VERSION`.

For maintainers: it needs Maven.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from graphmem.store.local.jars import sha256

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>graphmem</groupId><artifactId>lock</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{}</version>
</dependency></dependencies></project>"""


def lock_lines(version: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(version))
        options = ["includeScope=runtime", "outputAbsoluteArtifactFilename=true", "outputFile=list"]
        command = ["mvn", "-q", "-B", "dependency:list", *(f"-D{option}" for option in options)]
        subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
        listed = [word for word in Path(folder, "list").read_text().split() if ":jar:" in word]
    lines = []
    for entry in listed:
        group, artifact, _, *classifier, jar_version, _, path = entry.split(":")
        lines.append(f"{group}:{artifact}:{jar_version}:{''.join(classifier)} {sha256(Path(path))}")
    return sorted(lines)


if __name__ == "__main__":
    print("\n".join(lock_lines(sys.argv[1])))
