using System;
using System.IO;
using System.Reflection;

// Runs the SDK's compiler many times in one process, since most of a single run goes on starting it.
// A unit is a folder. Its `files` are copied to where its `arguments` expect them, so that paths are alike in all units.
static class Compile
{
    static void Main(string[] given)
    {
        MethodInfo compiler = Assembly.LoadFrom(given[0]).EntryPoint;
        foreach (string unit in File.ReadAllLines(given[1]))
        {
            string[] places = File.ReadAllLines(Path.Combine(unit, "files"));
            for (int index = 0; index < places.Length; index++)
            {
                Directory.CreateDirectory(Path.GetDirectoryName(places[index]));
                File.Copy(Path.Combine(unit, index.ToString()), places[index], true);
            }
            var said = new StringWriter();
            Console.SetOut(said);
            string[] arguments = { "/noconfig", "@" + Path.Combine(unit, "arguments") };
            int code = (int)compiler.Invoke(null, new object[] { arguments });
            File.WriteAllText(Path.Combine(unit, "errors"), code == 0 ? "" : said + " ");
        }
    }
}
