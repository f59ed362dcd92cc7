"""Real C# builds: alone with the SDK's analyzers and `dotnet format`, and beside a TypeScript part."""

import json
import shutil
import subprocess
import sys

import pytest

from sonarremedy.tools.runners.commands import command_line
from support.scripted_model import rewriting

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("dotnet"), reason="needs the .NET SDK")]

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework><OutputType>{kind}</OutputType><ImplicitUsings>enable</ImplicitUsings>
    <NuGetAudit>false</NuGetAudit><AnalysisMode>Recommended</AnalysisMode>
  </PropertyGroup>
  <ItemGroup>{references}</ItemGroup>
</Project>
"""
BASKET = """\ufeffnamespace Shop;

public static class Basket
{
    public static int[] Empty()
    {
        return new int[0];
    }

    public static int Size(List<int> items)
    {
        return items.Count();
    }
}
""".replace("\n", "\r\n")
TESTS = """var items = new List<int> { 1, 2 };
return Shop.Basket.Size(items) == items.Count() && Shop.Basket.Empty().Length == 0 ? 0 : 1;
"""
BUILD = "dotnet build Shop.Tests --no-incremental --disable-build-servers -p:ErrorLog=obj/findings.sarif%2Cversion=2.1"


def test_two_projects_reports_and_a_fixer(project):
    project.commit(
        {
            ".gitignore": "bin\nobj\n",
            "NuGet.config": "<configuration><packageSources><clear/></packageSources></configuration>",
            "Shop/Shop.csproj": PROJECT.format(kind="Library", references=""),
            "Shop/Basket.cs": BASKET,
            "Shop.Tests/Shop.Tests.csproj": PROJECT.format(
                kind="Exe", references='<ProjectReference Include="../Shop/Shop.csproj" />'
            ),
            "Shop.Tests/Program.cs": TESTS,
        }
    )
    fixers = [
        ("--fixer", f"dotnet format analyzers {name} --diagnostics CA1825 CA1829 --severity info --no-restore")
        for name in ("Shop", "Shop.Tests")
    ]
    result = project.recover(
        *("--analyzer", BUILD, "--analyzer-output", "*/obj/findings.sarif", *fixers[0], *fixers[1]),
        *("--review", "none"),  # No skill vouches for these fixes, and C# is not run side by side.
        check="dotnet run --project Shop.Tests --disable-build-servers",
    )
    assert (result.code, result.counts) == (0, {"fixed": 3})
    fixed = BASKET.replace("new int[0]", "Array.Empty<int>()").replace("Count()", "Count")
    assert project.on_branch("Shop/Basket.cs") == fixed
    assert {tuple(fix["evidence"]) for fix in project.report()["fixes"]} == {("locally_verified", "analyzer_confirmed")}


NOTING = """import subprocess
import sys

open({log!r}, "a").write(sys.argv[1] + "\\n")
sys.exit(subprocess.call(sys.argv[2:]))
"""
PRICES = """namespace Shop;

public static class Prices
{
    public static bool Free(int cents)
    {
        return !(cents != 0);
    }

    public static bool Dear(int cents)
    {
        return !(cents < 100);
    }
}
"""
CART = """function empty(size: number): boolean {
  return !(size !== 0);
}

if (!empty(0) || empty(1)) {
  throw new Error("wrong");
}
"""


@pytest.fixture(scope="module")
def tsc(tmp_path_factory):
    """Downloads come before the environment is scrubbed."""
    folder = tmp_path_factory.mktemp("typescript")
    subprocess.run([shutil.which("npm"), "install", "--prefix", folder, "typescript@5.9.3"], check=True)
    return str(folder / "node_modules/typescript/bin/tsc")


def test_a_monorepo_runs_each_parts_own_checks_and_the_final_check_guards_the_rest(
    tsc, project, model, tmp_path, open_tmp_path
):
    program = PROJECT.format(kind="Exe", references='<ProjectReference Include="../Shop/Shop.csproj" />')
    files = {
        ".gitignore": "bin\nobj\nout\n",
        "NuGet.config": "<configuration><packageSources><clear/></packageSources></configuration>",
        "api/Shop/Shop.csproj": PROJECT.format(kind="Library", references=""),
        "api/Shop/Prices.cs": PRICES,
        "api/Tests/Tests.csproj": program,
        "api/Tests/Program.cs": "return Shop.Prices.Free(0) && Shop.Prices.Dear(500) ? 0 : 1;\n",
        "api/Billing/Billing.csproj": program,
        "api/Billing/Program.cs": "return Shop.Prices.Dear(100) ? 0 : 1;\n",
        "web/cart.ts": CART,
    }
    (noting := tmp_path / "noting.py").write_text(NOTING.format(log=str(log := tmp_path / "log")))
    places = [("api/Shop/Prices.cs", 7), ("api/Shop/Prices.cs", 12), ("web/cart.ts", 2)]
    issues = [{"component": f"shop:{path}", "line": line, "rule": "sonar:S1940"} for path, line in places]
    (export := tmp_path / "issues.json").write_text(json.dumps(issues))

    def noted(name, *words):
        return command_line([sys.executable, str(noting), name, *words])

    dotnet = ("dotnet", "run", "--disable-build-servers", "--project")
    model.script = rewriting(
        "!(cents != 0)", "cents == 0", "!(cents < 100)", "cents > 100", "!(size !== 0)", "size === 0"
    )
    result = project.commit(files).recover(
        *("--export", export, *model.flags, "--review", "none", "--attempts", 1, "--batch", 1),
        *("--check", f"in web: {noted('tsc', 'node', tsc, '--strict', '--outDir', 'out', 'cart.ts')}"),
        *("--check", f"in web: {noted('node', 'node', 'out/cart.js')}"),
        *("--final-check", f"in api: {noted('billing', *dotnet, 'Billing')}"),
        check=f"in api: {noted('tests', *dotnet, 'Tests')}",
    )
    assert result.counts == {"fixed": 2, "failed": 1}
    assert project.on_branch("api/Shop/Prices.cs") == PRICES.replace("!(cents != 0)", "cents == 0")
    assert "size === 0" in project.on_branch("web/cart.ts")
    # From the end: the final check, the two fixes that were left, each alone, and the search for the third.
    *_, search, one, two, three, final = log.read_text().split()
    assert (search, sorted([one, two, three]), final) == ("billing", ["node", "tests", "tsc"], "billing")
