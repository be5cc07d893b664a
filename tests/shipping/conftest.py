import shutil

import pytest

from support.project import ROOT, run


@pytest.fixture(scope="session")
def copy_checkout():
    """Copies the working tree to a new Git repository, which a test may then delete."""

    def copy(folder):
        listing = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).stdout
        for name in listing.split("\0"):
            if (ROOT / name).is_file():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, folder / name)
        git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
        run(*git, "init", "--initial-branch=main")
        run(*git, "add", ".")
        run(*git, "commit", "--message=Copy")
        return folder

    return copy
