"""Language ecosystems: the files that show a repository has one, and the words that name one."""

from collections.abc import Iterable
from typing import NamedTuple


class Ecosystem(NamedTuple):
    endings: str  # of file names
    words: str  # only those that can mean nothing else, so not "go", "node", "yarn" or "cargo" alone


ECOSYSTEMS = {
    "npm": Ecosystem(
        "package.json .js .mjs .cjs .jsx .ts .tsx .vue .svelte",
        "npm, npx, pnpm, node.js, nodejs, node_modules, package.json, yarn.lock, yarn install, javascript, "
        "typescript, tsconfig, eslint, webpack, vitest",
    ),
    "python": Ecosystem(
        "pyproject.toml requirements.txt Pipfile .py .ipynb",
        "python, python3, pip, pypi, pytest, mypy, virtualenv, pyproject.toml, requirements.txt, django",
    ),
    "dotnet": Ecosystem(
        ".csproj .fsproj .vbproj .sln .slnx .props .cs .fs .vb",
        ".net, asp.net, dotnet, nuget, msbuild, csproj, c#, csharp, xunit, nunit",
    ),
    "go": Ecosystem("go.mod .go", "golang, go.mod, go.sum, gofmt, goroutine, goroutines, goproxy, go vet"),
    "rust": Ecosystem("Cargo.toml .rs", "rust, rustc, rustup, rustfmt, clippy, cargo.toml, crates.io"),
    "jvm": Ecosystem(
        "pom.xml .gradle .kts .sbt .java .kt .scala .groovy .clj",
        "java, jvm, jdk, kotlin, scala, maven, mvn, gradle, junit, pom.xml",
    ),
    "ruby": Ecosystem("Gemfile .gemspec .rb", "ruby, rubygems, gemfile, rspec, rubocop"),
    "php": Ecosystem("composer.json .php", "php, phpunit, composer.json, packagist, laravel"),
}


def ecosystems_of(paths: Iterable[str]) -> list[str]:
    """One file is enough to count."""
    listing = "\0".join([*paths, ""])
    return [
        name
        for name, ecosystem in ECOSYSTEMS.items()
        if any(f"{ending}\0" in listing for ending in ecosystem.endings.split())
    ]


def words_for(names: Iterable[str]) -> list[str]:
    return [word for name in names for word in ECOSYSTEMS[name].words.split(", ")]
