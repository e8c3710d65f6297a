"""Pins in requirements files, pom.xml, Gradle's files, Gemfile and composer.json."""

from dataclasses import replace

import pytest

from stoat_client.fingerprints import Unanchorable, judge
from tests.support.fingerprints import baseline_of, edit, pairs, source

CATALOG = """[versions]
ok-http = "6.1"
b = "2.5"
[libraries]
okhttp = { module = "com.acme:okhttp", version.ref = "ok-http" }
b = { module = "com.acme:b", version.ref = "b" }
[plugins]
lint = { id = "com.acme.lint", version = { ref = "ok.http" } }
[bundles]
web = ["okhttp"]
"""
WORKSPACE = """[workspace.dependencies]
acme = "6.1"
b = "2.5"
[dependencies]
acme.workspace = true
b.workspace = true
[target.'cfg(unix)'.dependencies]
acme = { workspace = true, optional = true }
"""
POM = """<project xmlns="urn:pom"><parent><artifactId>base</artifactId><version>1</version></parent>
<properties><a>6.1</a><acme.version>${a}.0</acme.version><b>2.5</b></properties>
<dependencies>
<dependency><groupId>org.acme</groupId><artifactId>core</artifactId><version>${acme.version}</version></dependency>
<dependency><groupId>org.acme</groupId><artifactId>b</artifactId><version>${b}</version></dependency>
</dependencies></project>
"""
FILES = {
    "libs.versions.toml": (
        CATALOG,
        """libraries.okhttp libraries.okhttp.version libraries.okhttp.version.ref okhttp com.acme:okhttp
        plugins.lint com.acme.lint bundles.web versions.ok-http""",
    ),
    "Cargo.toml": (WORKSPACE, "acme dependencies.acme dependencies.acme.workspace target.cfg(unix)"),
    "pom.xml": (POM, "core org.acme:core acme.version"),
}
# In each, the anchored package is at 6.1 and another one is at 2.5.
MANIFESTS = r"""
    requirements.txt#Django ⟶ -r base.txt⏎django[argon2]==6.1 \⏎  --hash=sha256:0⏎django-filter==2.5 # django
    requirements/dev.in#acme ⟶ -e git+https://git.test/acme@6.1#egg=acme⏎b==2.5
    constraints-3.txt#acme_core ⟶ # why \⏎Acme.Core @ https://files.test/6.1.zip⏎b==2.5
    composer.json#acme/core ⟶ {"require": {"Acme/Core": "^6.1", "acme/b": "2.5"}}
    composer.json#php ⟶ {"require": {"php": "*", "b": "2.5"}, "config": {"platform": {"php": "6.1"}}}
    Gemfile#rails ⟶ group :test do⏎ gem "rails", "~> 6.1"⏎ gem "b", "2.5"⏎end
    Gemfile#rails ⟶ v = "6.1"⏎w = "2.5"⏎gem "rails", "~> #{v}"⏎gem "b", w
    Gemfile#rails ⟶ git "https://git.test/r", tag: "6.1" do⏎ gem "rails"⏎end⏎gem "b", "2.5"
    Gemfile#ruby ⟶ ruby "6.1"⏎gem "b", "2.5"
    build.gradle#core ⟶ dependencies {⏎ api 'a:core:6.1'⏎ api 'a:b:2.5'⏎}
    build.gradle#a:core ⟶ dependencies {⏎ api group: 'a', name: 'core',⏎ version: '6.1'⏎ api 'a:b:2.5' }
    build.gradle#core ⟶ ext { v = '6.1'; w = '2.5' }⏎dependencies { api "a:core:${rootProject.ext.v}" }
    build.gradle#core ⟶ def v = '6.1'⏎def w = '2.5'⏎dependencies { api 'a:core:' + v }
    build.gradle#minSdk ⟶ android {⏎ minSdk 6.1⏎ targetSdk 2.5⏎}
    build.gradle.kts#core ⟶ val v by extra("6.1")⏎dependencies {⏎ api("a:core:$v")⏎ api("a:b:2.5")⏎}
    build.gradle.kts#core ⟶ dependencies {⏎ api("a:core") { version { strictly("6.1") } }⏎ api("a:b:2.5") }
    build.gradle.kts#a.lint ⟶ plugins {⏎ id("a.lint") version "6.1"⏎ kotlin("jvm") version "2.5"⏎}
    gradle.properties#acme.version ⟶ acme.version = 6.1⏎b=2.5
    pom.xml#parent ⟶ <project>2.5<parent><artifactId>a</artifactId><version>6.1</version></parent></project>
"""
EDITS = r"""
    requirements.txt#a ⟶ a>=1,<2⏎b ⟶ b⏎A <2, >=1  # why ⟶ valid
    requirements.txt#a ⟶ a==1 ⟶ a==1; os_name == "nt" ⟶ changed
    requirements.txt#a ⟶ a==1 ⟶ # a==1 ⟶ missing
    Gemfile#a ⟶ gem 'a', :require => false ⟶ gem("a",⏎ require: false) # why ⟶ valid
    Gemfile#a ⟶ gem "a" ⟶ group :test do⏎ gem "a"⏎end ⟶ changed
    Gemfile#a ⟶ if x⏎ gem "a"⏎end ⟶ if x⏎else⏎ gem "a"⏎end ⟶ changed
    Gemfile#a ⟶ gem "a" if x ⟶ gem "a" unless x ⟶ changed
    build.gradle#b ⟶ api 'a:b:1' ⟶ api(⏎"a:b:1") // why ⟶ valid
    build.gradle#b ⟶ api 'a:b:1' ⟶ testImplementation 'a:b:1' ⟶ changed
    build.gradle#b ⟶ api 'a:b:1' ⟶ /* api 'a:b:1' */ ⟶ missing
    build.gradle#b ⟶ if (x) { f() } else { api 'a:b:1' } ⟶ if (x) { api 'a:b:1' } else { f() } ⟶ changed
    build.gradle#b ⟶ if (x) { f() }⏎else { api 'a:b:1' } ⟶ if (y) { f() }⏎else { api 'a:b:1' } ⟶ changed
    build.gradle#b ⟶ ext.v = [b: '1']⏎api "a:b:$v.b" ⟶ ext.v = [b: '2']⏎api "a:b:$v.b" ⟶ changed
    gradle.properties#v ⟶ v=1⏎v=2 ⟶ v=2⏎v=1 ⟶ changed
"""
SPELLINGS = [(f"{path}#{name}", text) for path, (text, names) in FILES.items() for name in names.split()]


@pytest.mark.parametrize(("anchor", "manifest"), pairs(MANIFESTS) + SPELLINGS)
def test_a_pin_expires_with_the_version_that_it_resolves_to_and_no_other(anchor, manifest):
    assert edit(anchor, manifest, manifest.replace("6.1", "7.0")).state == "changed"
    assert edit(anchor, manifest, manifest.replace("2.5", "3.0")).state == "valid"


@pytest.mark.parametrize(("anchor", "old", "new", "state"), pairs(EDITS))
def test_a_pin_covers_its_conditions_but_not_its_layout(anchor, old, new, state):
    assert edit(anchor, old, new).state == state


def test_stating_the_same_version_in_place_changes_nothing():
    inline = CATALOG.replace('version.ref = "ok-http"', 'version = "6.1"')
    assert edit("libs.versions.toml#libraries.okhttp", CATALOG, inline).state == "valid"
    assert edit("pom.xml#core", POM, POM.replace("${acme.version}", "6.1.0")).state == "valid"


def test_a_pin_shows_the_line_of_its_version():
    assert source("libs.versions.toml", CATALOG).part("libraries.okhttp").spans == ((2, 2), (5, 5))


def test_a_baseline_from_before_references_were_resolved_still_holds_and_now_follows_them():
    path, key = "libs.versions.toml", "libraries.okhttp"
    unresolved = source("plain.toml", CATALOG).part(key).fingerprint
    baseline = replace(baseline_of(f"{path}#{key}", {path: CATALOG}), fingerprint=unresolved)
    versions = [CATALOG, CATALOG.replace("2.5", "3.0"), CATALOG.replace("6.1", "7.0")]
    results = [
        judge(baseline, source(path, text), before=lambda _: source(path, CATALOG)) for text in versions
    ]
    assert [result.state for result in results] == ["valid", "valid", "changed"]
    assert judge(baseline, source(path, CATALOG)).state == "valid"


def test_properties_that_multiply_are_refused():
    properties = "".join(f"<p{n}>{f'${{p{n + 1}}}' * 9}</p{n}>" for n in range(15))
    with pytest.raises(Unanchorable, match="too many properties"):
        source("pom.xml", f"<project><properties>{properties}</properties></project>").part("p0")
