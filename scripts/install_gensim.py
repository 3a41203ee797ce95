"""Build gensim, which the preset `paper` needs, and install it for this Python. It takes a C++ compiler.

gensim has no wheel for Python 3.14, and the C files in its source release are too old to compile there.
Without them, its own build makes new ones.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

VERSION = "4.4.0"


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def main() -> None:
    with TemporaryDirectory() as scratch:
        pip("download", f"gensim=={VERSION}", "--no-deps", "--no-binary", "gensim", "--dest", scratch)
        shutil.unpack_archive(Path(scratch, f"gensim-{VERSION}.tar.gz"), scratch)
        source = Path(scratch, f"gensim-{VERSION}")
        for generated in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
            generated.unlink()
        # The release lacks the source of its Levenshtein index, so this build has none. FastText does not use it.
        (source / "gensim/similarities/fastss.pyx").write_text("FastSS = editdist = None\n")
        pip("install", source)


if __name__ == "__main__":
    main()
