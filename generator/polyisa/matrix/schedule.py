"""Runs every test program of a build on every chosen CPU."""

import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from polyisa.matrix import bochs, cpus, jobs
from polyisa.matrix.build import Build
from polyisa.matrix.cpus import HOST, Cpu
from polyisa.matrix.jobs import Job, Outcome
from polyisa.matrix.results import Results


def run_matrix(build: Build, chosen: Sequence[Cpu], timeout: float) -> list[Results]:
    results = {library.name: Results(library) for library in build.libraries}

    def record(cpu: Cpu, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            results[outcome.job.library.name].add(cpu, outcome)

    whole = [Job(library, program) for library in build.libraries for program in library.programs]
    regular = [cpu for cpu in chosen if not cpu.reserve]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = pool.map(lambda cpu: _run_on(cpu, whole, build, timeout), regular)
        for cpu, outcomes in zip(regular, runs, strict=True):
            record(cpu, outcomes)
    for cpu in chosen:
        if cpu.reserve and (rest := [job for r in results.values() for job in _jobs_left(r)]):
            record(cpu, _run_on(cpu, rest, build, timeout))
    if HOST in chosen:
        for library_results in results.values():
            record(HOST, _run_capped(library_results, build, timeout))
    return list(results.values())


def _run_capped(results: Results, build: Build, timeout: float) -> list[Outcome]:
    """A library's own tests may reach only the selected target, which a cap can lower."""
    library = results.library
    return [
        jobs.run(
            Job(library, program, frozenset(library.targets.values()) - {target}),
            build.launcher,
            {**cpus.variables(HOST, build), "POLYISA_MAX_TARGET": target},
            timeout,
        )
        for target in dict.fromkeys(variant.target for variant in results.unrun())
        for program in library.programs
        if not program.generated
    ]


def _jobs_left(results: Results) -> list[Job]:
    """The host does not count, so that the same variants are emulated on every machine."""
    library = results.library
    wanted = {variant.target for variant in results.unrun(counting_host=False)}
    done = frozenset(library.targets.values()) - wanted
    return [Job(library, program, done) for program in library.programs if wanted]


def _run_on(cpu: Cpu, work: Sequence[Job], build: Build, timeout: float) -> list[Outcome]:
    start = time.monotonic()
    variables = cpus.variables(cpu, build)
    if cpu.emulator == "bochs":
        outcomes = bochs.run(work, cpu.model, variables, timeout)
    else:
        launcher = cpus.command(cpu, build)
        outcomes = [jobs.run(job, launcher, variables, timeout) for job in work]
    sys.stderr.write(f"ran on {cpu.name} in {time.monotonic() - start:.1f} s\n")
    return outcomes
