"""assay as users install it: built, put in an environment of its own, and run far from the checkout."""

import json
import os
import shutil
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

import pytest
from support.commands import ROOT, call, commit_all, copy_shop, git
from support.projects import write_files

pytestmark = pytest.mark.slow

UV = ROOT / ".venv-installers" / "bin" / "uv"  # `make test-slow` installs it
PINS = ROOT / "requirements" / "dev.txt"
OTHER_DBT = Path(sysconfig.get_path("scripts")) / "dbt"
LITTER = ("packages/assay/target/manifest.json", "packages/assay/logs/dbt.log", "src/assay/__pycache__/x.pyc")
STRAY = ("packages/assay/profiles.yml", ".env", "notes.txt")  # which git does not ignore
FAILING_TEST = "select 'row-' || 'of-the-failure' as detail"


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The work tree as a repository of its own, with what use leaves lying in one."""
    folder = tmp_path_factory.mktemp("checkout")
    for path in git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (ROOT / path).is_file():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / path, folder / path)
    return write_files(commit_all(folder), dict.fromkeys(LITTER + STRAY, "litter"))


@pytest.fixture(scope="module")
def sources(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call(checkout, UV, "build", "--sdist", "--wheel", "--python", sys.executable, "--out-dir", folder)
    (wheel,), (sdist,) = folder.glob("*.whl"), folder.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{checkout.as_uri()}"}


@pytest.fixture(scope="module")
def built_shop(tmp_path_factory):
    shop = write_files(
        copy_shop(tmp_path_factory.mktemp("built") / "shop"), {"tests/fails.sql": FAILING_TEST}
    )
    call(shop, OTHER_DBT, "build", "--store-failures", "--exclude-resource-type", "unit_test", status=1)
    return shop


@pytest.fixture(scope="module")
def new_project(checkout, tmp_path_factory):
    """What `assay init` writes when it runs from the source."""
    folder = tmp_path_factory.mktemp("init")
    call(
        folder, sys.executable, "-B", "-m", "assay", "init", "new", env={"PYTHONPATH": str(checkout / "src")}
    )
    assert (folder / "new" / "dbt_project.yml").is_file()
    return files_in(folder / "new")


@pytest.fixture
def use(built_shop, new_project, tmp_path):
    """Runs four commands, each of which needs other files from the wheel."""

    def commands(assay, **variables):
        env = {"HOME": str(tmp_path), "PYTHONTZPATH": "", **variables}  # a system with no time zones
        shop = shutil.copytree(built_shop, tmp_path / "shop", ignore=shutil.ignore_patterns("assay"))
        with (shop / "profiles.yml").open("a") as profile:
            profile.write("      settings: {timezone: Europe/Paris}\n")

        results = json.loads(call(shop, assay, "test", "--format", "json", env=env).stdout)["results"]
        assert {result["status"] for result in results} == {"pass"}

        assert "order_total" in call(shop, assay, "profile", "orders", env=env).stdout

        call(shop, assay, "report", "--output", "page.html", env=env)
        assert "row-of-the-failure" in (shop / "page.html").read_text("utf-8")

        call(tmp_path, assay, "init", "new", env=env)
        assert files_in(tmp_path / "new") == new_project

    return commands


@pytest.fixture(scope="module")
def pip_environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pip")
    call(folder, sys.executable, "-m", "venv", "--without-pip", ".")
    return folder


def test_the_wheel_holds_the_source_and_the_dbt_package_and_nothing_else(checkout, sources):
    places = {"src/assay/": "assay/", "packages/assay/": "assay/dbt_package/"}
    wanted = {
        new + path.removeprefix(old)
        for old, new in places.items()
        for path in git(checkout, "ls-files", "-z", old).split("\0")[:-1]
    }
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted
        assert any(name.endswith(".dist-info/licenses/LICENSE") for name in wheel.namelist())


def test_the_sdist_holds_the_source_and_no_litter(checkout, sources):
    with tarfile.open(sources["sdist"]) as sdist:
        held = {name.partition("/")[2] for name in sdist.getnames()}
    assert held >= set(git(checkout, "ls-files", "-z", "src", "packages/assay").split("\0")[:-1])
    assert not held & {*LITTER, *STRAY}


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_with_pip_and_a_dbt_on_path_from_another_environment(source, sources, pip_environment, use, tmp_path):
    pip = (sys.executable, "-m", "pip", "--python", pip_environment)
    call(tmp_path, *pip, "uninstall", "--yes", "dbt-assay")
    call(tmp_path, *pip, "install", "--no-compile", "--constraint", PINS, sources[source])
    assert not (pip_environment / "bin" / "dbt").exists()

    use(pip_environment / "bin" / "assay", PATH=str(OTHER_DBT.parent))


def test_with_uv_tool_from_git_and_a_dbt_that_is_named(sources, built_shop, use, tmp_path):
    assay = uv_tool(tmp_path, sources["git"])
    refusal = call(built_shop, assay, "test", env={"PATH": str(assay.parent)}, status=2)
    assert "dbt is not on PATH" in refusal.stderr

    use(assay, PATH=str(assay.parent), ASSAY_DBT=str(OTHER_DBT))


def test_with_uv_tool_from_the_wheel_and_the_dbt_of_its_extra(sources, use, tmp_path):
    assay = uv_tool(tmp_path, f"dbt-assay[dbt] @ {sources['wheel'].as_uri()}")

    use(assay, PATH=str(assay.parent))


def uv_tool(folder, requirement):
    places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
    command = ("tool", "install", "--no-python-downloads", "--python", sys.executable, "--constraints", PINS)
    call(folder, UV, *command, requirement, env=os.environ | places)
    return folder / "bin" / "assay"


def files_in(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
