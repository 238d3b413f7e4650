"""The options that name a project to measure."""

import argparse
from pathlib import Path

from assay.dbt.options import ProjectOptions
from assay.reparse.load import load_project


def project_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("project", type=Path)
    parser.add_argument("--profiles-dir", type=Path)
    parser.add_argument("--manifest", type=Path)
    parser.add_argument("--target", "-t")
    parser.add_argument("--dbt")
    return parser


def project_options(options):
    chosen = {name: getattr(options, name) for name in ("profiles_dir", "manifest", "target", "dbt")}
    return ProjectOptions(options.project, **chosen)


def named_project(options):
    return load_project(project_options(options))
