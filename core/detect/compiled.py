"""Maven, Gradle, .NET and Go parts. Their tools fetch what they need, so they take no set-up."""

import re
from collections.abc import Iterator

from .part import CommittedFiles, Part, is_within, outermost, word

_JVM = ("*.java", "*.kt", "*.groovy", "*.scala", "*.properties")
_GRADLE_FILES = ("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts")
_PMD = "org.apache.maven.plugins:maven-pmd-plugin:3.28.0:pmd -Dformat=net.sourceforge.pmd.renderers.SarifRenderer"
_STATICCHECK = "honnef.co/go/tools/cmd/staticcheck@v0.8.2"
_SOLUTIONS, _PROJECTS = ("*.sln", "*.slnx"), ("*.csproj", "*.fsproj", "*.vbproj")
_TEST_PROJECT = re.compile(r"Microsoft\.NET\.Test\.Sdk|MSTest|xunit|nunit|TUnit|<IsTestProject>true", re.IGNORECASE)
_ONLY_COMPILES = "No tests were found, so the check shows only that a fix compiles."


def maven_parts(project: CommittedFiles) -> Iterator[Part]:
    for folder in outermost(project.folders_with("pom.xml")):
        tree = project.below(folder)
        maven, pom = f"{'./mvnw' if tree.has('mvnw') else 'mvn'} -B -q", tree.text("pom.xml")
        part = Part("Maven", folder, (*_JVM, "*pom.xml"), checks=[f"{maven} test"])
        part.test_report = "**/target/surefire-reports/TEST-*.xml"
        part.analyzer, part.analyzer_output = f"{maven} compile {_PMD}", "**/target/pmd.sarif.json"
        if "<module>" in pom:
            part.judge.append(
                f"If all modules take long, check with `{maven} test -pl {{modules}} -am`, "
                "and make this one a final check."
            )
        if "failsafe" in pom:
            part.judge.append(f"Integration tests do not run. To have them, make `{maven} verify` a final check.")
        if not any("src/test/" in path for path in tree.paths):
            part.judge.append(_ONLY_COMPILES)
        yield part


def gradle_parts(project: CommittedFiles) -> Iterator[Part]:
    for folder in outermost(project.folders_with(*_GRADLE_FILES)):
        tree = project.below(folder)
        if tree.has("pom.xml"):
            continue
        # A daemon would outlive the check, and hold the worktree's files.
        command = f"{'./gradlew' if tree.has('gradlew') else 'gradle'} test --console=plain --no-daemon"
        part = Part("Gradle", folder, (*_JVM, "*.gradle", "*.kts"), checks=[command])
        part.test_report = "**/build/test-results/**/TEST-*.xml"
        if tree.named("AndroidManifest.xml"):
            part.judge.append("An Android build needs ANDROID_HOME, or a copy of local.properties.")
        if not any("src/test/" in path for path in tree.paths):
            part.judge.append(_ONLY_COMPILES)
        yield part


def dotnet_parts(project: CommittedFiles) -> Iterator[Part]:
    solutions = outermost(project.folders_with(*_SOLUTIONS))
    for folder in solutions:
        tree = project.below(folder)
        names = [name for name in tree.named(*_SOLUTIONS) if "/" not in name]
        chosen = max(names, key=lambda name: tree.text(name).count("proj"))
        part = _dotnet(tree, [chosen])
        if len(names) > 1:
            part.judge.append(f"Of {', '.join(names)}, the one with the most projects is taken. Is that right?")
        yield part
    loose = [name for name in project.named(*_PROJECTS) if not any(is_within(name, each) for each in solutions)]
    if loose and not solutions and project.folders_with(*_PROJECTS):
        yield _dotnet(project, loose)


def _dotnet(tree: CommittedFiles, targets: list[str]) -> Part:
    part = Part("dotnet", tree.folder, ("*.cs", "*.fs", "*.vb", "*.razor", "*.cshtml", "*proj"))
    texts = {name: tree.text(name) for name in tree.named(*_PROJECTS)}
    tests = [name for name, text in texts.items() if _TEST_PROJECT.search(text)]
    programs = [name for name, text in texts.items() if "test" in name.lower() and ">Exe<" in text]
    flag = "--disable-build-servers"
    if tests:
        tested = [name for name in targets if name in tests] or targets
        # Microsoft.Testing.Platform takes its target only after a flag.
        platform = "Microsoft.Testing.Platform" in tree.text("global.json")
        for name in tested:
            target = f"--{'project' if name in texts else 'solution'} {word(name)}" if platform else word(name)
            part.checks.append(f"dotnet test {target}" + f" {flag}" * (not platform))
    elif programs:
        part.checks += (f"dotnet run --project {word(name)} {flag}" for name in programs)
        part.judge.append(f"{', '.join(programs)} is taken for the tests. Does it exit with an error when one fails?")
    else:
        part.checks += (f"dotnet build {word(name)} {flag}" for name in targets)
        part.judge.append(_ONLY_COMPILES)
    if len(built := targets if len(targets) == 1 else tests or programs) == 1:
        report = "-p:AnalysisMode=Recommended -p:ErrorLog=obj/findings.sarif%2Cversion=2.1"
        part.analyzer = f"dotnet build {word(built[0])} --no-incremental {flag} {report}"
        part.analyzer_output = "**/obj/findings.sarif"
    if any("<TargetFrameworkVersion>" in text for text in texts.values()):
        part.judge.append("A .NET Framework project needs `msbuild` and `vstest.console` in place of `dotnet`.")
    return part


def go_parts(project: CommittedFiles) -> Iterator[Part]:
    for folder in project.folders_with("go.mod"):
        tree = project.below(folder)
        if not tree.named("*.go"):
            continue
        part = Part("Go", folder, ("*.go",), checks=["go test ./..."])
        part.analyzer = f"go run {_STATICCHECK} -f sarif ./..."
        if not tree.named("*_test.go"):
            part.judge.append(_ONLY_COMPILES)
        yield part
