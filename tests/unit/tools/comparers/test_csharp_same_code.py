import asyncio
import shutil

import pytest

from sonarremedy.tools.comparers.csharp.same_code import CSharpSameCode
from support.compiling import lab_with, verdicts

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("dotnet"), reason="needs the .NET SDK")]

CART = "My Shop/Cart.cs"
FILES = {
    "NuGet.config": "<configuration><packageSources><clear/></packageSources></configuration>",
    "My Shop/Shop.csproj": """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFrameworks>net10.0</TargetFrameworks><NuGetAudit>false</NuGetAudit></PropertyGroup>
  <ItemGroup><Compile Remove="Old.cs" /></ItemGroup>
</Project>""",
    "My Shop/Old.cs": "class Old { int Size() => 1; }",
    "My Shop/Modes.cs": "class Modes {\n#if RARE\nint Size() => 1;\n#endif\n}",
    CART: """\ufeffusing System.Text;
public class Cart
{
    public const int Limit = 100;
    private int total;

    public int Sum(int[] prices)
    {
        int total = 0;
        foreach (int price in prices) total += price;
        System.Diagnostics.Debug.Assert(prices.Length < 9);
        return total;
    }
}
""",
}
RENAME = ("int total = 0", "var sum = 0", "total += price;", "{ sum += price; }")
SAME = {"local": (CART, *RENAME, "return total", "return sum"), "using": (CART, "using System.Text;\n", "")}
OTHER = {
    "missed use": (CART, *RENAME),
    "constant": (CART, "100", "101"),
    "debug only": (CART, "< 9", "< 8"),
    "not built": ("My Shop/Old.cs", "1", "2"),
    "other configuration": ("My Shop/Modes.cs", "1", "2"),
    "broken": (CART, "return total", "return nothing"),
}


def test_only_edits_that_leave_the_assembly_alone_are_the_same_code(tmp_path):
    lab = lab_with(tmp_path, FILES)
    assert asyncio.run(lab.run(["dotnet", "restore", "My Shop", "--disable-build-servers"], 120)).code == 0

    found = verdicts(CSharpSameCode(), lab, SAME | OTHER)

    assert {name: found[name].missing for name in SAME} == dict.fromkeys(SAME, "")
    assert {name for name, verdict in found.items() if verdict.evidence == "same_code"} == set(SAME)
    assert "'nothing' does not exist" in found["broken"].missing
